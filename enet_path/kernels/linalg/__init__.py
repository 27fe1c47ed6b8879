"""Products and solves that NumPy and BLAS would do slowly at these shapes."""

"""The only Numba code. Kernels are loops over buffers that the caller owns."""

"""All use of Numba's internals. Other kernels are plain loops that use only what is named here."""

"""Anderson extrapolation: from a few sweeps, a direction towards where they are heading."""

from .columns import Floats, axpy, clear, dot
from .jit import kernel

DEPTH = 6  # Sweeps between extrapolations.


@kernel
def extrapolate(history: Floats, products: Floats, direction: Floats) -> None:
    """Set `direction` from the DEPTH + 1 iterates in `history`, which it overwrites.

    The iterates are mixed with the weights, summing to one, that make their steps cancel best.
    """
    for i in range(DEPTH):
        axpy(-1.0, history[i + 1], history[i])
        for k in range(i + 1):
            products[i, k] = products[k, i] = dot(history[i], history[k])
        products[i, i] = products[i, i] * (1 + 1e-10) + 1e-300
        products[i, DEPTH] = 1.0
    for i in range(DEPTH):  # Gauss–Jordan elimination.
        for k in range(DEPTH):
            if k != i:
                axpy(-products[k, i] / products[i, i], products[i], products[k])
    total = 0.0
    clear(direction)
    for i in range(DEPTH):
        axpy(total, history[i], direction)
        total += products[i, DEPTH] / products[i, i]
    scale = 1 / total if 0 < total < 1e300 else 0.0
    for j in range(len(direction)):
        direction[j] = direction[j] * scale if scale else 0.0

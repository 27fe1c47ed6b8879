"""Anderson extrapolation: from a few sweeps, a direction towards where they are heading."""

from .jit import Floats, Table, kernel
from .vectors import axpy, clear, dot
from .workspace import DEPTH


@kernel
def extrapolate(history: Table, system: Table, direction: Floats) -> None:
    """Set `direction` from the DEPTH + 1 iterates in `history`, which it overwrites.

    The iterates are mixed with the weights, summing to one, that make their steps cancel best.
    """
    for i in range(DEPTH):
        axpy(-1.0, history[i + 1], history[i])
        for k in range(i + 1):
            system[i, k] = system[k, i] = dot(history[i], history[k])
        system[i, i] = system[i, i] * (1 + 1e-10) + 1e-300
        system[i, DEPTH] = 1.0
    for i in range(DEPTH):  # Gauss–Jordan elimination.
        for k in range(DEPTH):
            ratio = system[k, i] / system[i, i] * (k != i)
            for column in range(DEPTH + 1):
                system[k, column] -= ratio * system[i, column]
    total = 0.0
    for i in range(DEPTH):
        total += system[i, DEPTH] / system[i, i]
    clear(direction)
    share = 0.0
    for i in range(DEPTH if 0 < total < 1e300 else 0):
        axpy(share, history[i], direction)
        share += system[i, DEPTH] / system[i, i] / total

"""Anderson extrapolation: mix the results of some sweeps so that their steps cancel.

The history holds KEPT sweeps: those of this cycle, and the first of each of the cycles before it.
Without those old ones, every cycle would have to find the slowest directions anew. Sweep s keeps
where it started in row 2s, and where it ended in row 2s + 1, by place in the list of columns.
"""

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Vector, as_lanes, where
from enet_path.kernels.compiler.signatures import Indices, Stack, unsigned
from enet_path.kernels.linalg.vectors import axpy, clear, dot

CYCLE, KEPT = 6, 10
_CHUNK = 32  # Columns whose steps stay in the nearest cache.
ROOM = KEPT * (KEPT + 2 + _CHUNK)  # The lanes that `extrapolate` works in.


@inlined
def remember(order: Indices, coef: Vector, history: Stack, cycle: int, turn: int, end: int) -> None:
    """Record the start (0) or `end` (1) of a sweep."""
    sweep = turn - 1 if turn else CYCLE - 1 + cycle % (KEPT - CYCLE + 1)
    row = as_lanes(history[2 * sweep + end])
    for i in range(len(order)):
        row[i] = coef[unsigned(order[i])]


@inlined
def forget(history: Stack, first: int, end: int) -> None:
    """Record that the columns in these places have been zero all along."""
    for row in range(len(history)):
        clear(as_lanes(history[row])[first:end])


@inlined
def _shares(system: Vector, size: int, shares: Vector) -> None:
    """Set the weights, summing to one, that minimise the quadratic form in `system`."""
    width = KEPT + 1
    for i in range(size):
        system[i * width + i] = system[i * width + i] * (1 + 1e-10) + 1e-200
        system[i * width + KEPT] = 1.0
    for i in range(size):  # Gauss–Jordan elimination.
        for k in range(size):
            ratio = system[k * width + i] / system[i * width + i] * (k != i)
            axpy(-ratio, system[i * width :], system[k * width : (k + 1) * width])
    total = 0.0
    for i in range(size):
        shares[i] = system[i * width + KEPT] / system[i * width + i]
        total += shares[i]
    for i in range(size):
        shares[i] = where(abs(shares[i] / total) < 1e8, shares[i] / total, 0.0)


@inlined
def extrapolate(
    order: Indices, coef: Vector, history: Stack, cycle: int, room: Vector, direction: Vector
) -> None:
    """Point `direction` from `coef` to the best mixture."""
    size, system = min(CYCLE + cycle, KEPT), room[: KEPT * (KEPT + 1)]
    shares, steps = room[len(system) :], room[len(system) + KEPT :]
    clear(system)
    for first in range(0, len(order), _CHUNK):
        for i in range(size):
            start, end = as_lanes(history[2 * i])[first:], as_lanes(history[2 * i + 1])[first:]
            step = steps[i * _CHUNK :][: min(_CHUNK, len(order) - first)]
            for place in range(len(step)):
                step[place] = end[place] - start[place]
            for k in range(i + 1):
                system[i * (KEPT + 1) + k] += dot(step, steps[k * _CHUNK :])
                system[k * (KEPT + 1) + i] = system[i * (KEPT + 1) + k]
    _shares(system, size, shares)
    for place in range(len(order)):
        j, total = unsigned(order[place]), 0.0
        for i in range(size):
            total += shares[i] * (as_lanes(history[2 * i + 1])[place] - coef[j])
        direction[j] = total

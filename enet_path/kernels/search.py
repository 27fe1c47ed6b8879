"""The exact line search that makes every accelerated step a descent."""

import numpy as np

from enet_path.kernels.columns import Columns, add, inner, read
from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import smaller
from enet_path.kernels.compiler.signatures import Floats
from enet_path.kernels.coordinate import Limits, Strength, is_free, penalty_slope
from enet_path.kernels.vectors import axpy
from enet_path.kernels.workspace import Scratch


@inlined
def _edge(limits: Limits, strength: Strength, j: int, coef: float, step: float) -> float:
    """Return the first value past `coef` where the objective is not smooth."""
    lower, upper = limits.lower[j], limits.upper[j]
    kink = (coef * step < 0) & (strength.l1 * limits.factors[j] > 0)
    edge = 0.0 if kink else upper if step > 0 else lower
    return edge if is_free(limits, j, coef) else coef


@inlined
def _first(stops: Floats, limit: float) -> int:
    """Return the place of the smallest stop, or −1 if none is within `limit`."""
    least, first = np.inf, -1  # Two loops vectorise, as one that tracks the place would not.
    for j in range(len(stops)):
        least = smaller(least, stops[j])
    for j in range(len(stops) if least <= limit else 0):
        first = max(first, j if stops[j] == least else -1)
    return first


@kernel
def search(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    longest: float,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> bool:
    """Move along the direction while the objective falls, at most `longest` times its length.

    A coefficient that reaches zero or a bound stops there while the others go on, so the objective
    is quadratic between stops. Returns whether a stop cut the move short.
    """
    direction, image, stops = work.direction, work.image, work.keys
    fall = inner(columns, direction, image, state)
    curvature = inner(columns, direction, image, image)
    for j in range(len(coef)):
        step = direction[j]
        fall -= step * penalty_slope(limits, strength, j, coef[j])
        curvature += strength.l2 * limits.ridges[j] * step * step
    for j in range(len(coef)):
        step = direction[j]
        stop = (_edge(limits, strength, j, coef[j], step) - coef[j]) / step
        stops[j] = abs(stop) if step != 0 else np.inf

    length, stopped = 0.0, False
    while True:
        goal = length
        if fall > 0:
            goal = min(length + fall / curvature, longest) if curvature > 0 else longest
        j = _first(stops, goal)
        nearest = goal if j < 0 else stops[j]
        fall -= (nearest - length) * curvature
        length = nearest
        if j < 0:
            break
        step, along = direction[j], read(columns, j, image)
        ridge = strength.l2 * limits.ridges[j]
        pull = read(columns, j, state) - length * (along + ridge * step)
        fall -= step * (pull - penalty_slope(limits, strength, j, coef[j]))
        curvature += step * (step * (columns.curvatures[j] - ridge) - 2 * along)
        add(columns, j, -step, image)
        add(columns, j, -length * step, state)
        coef[j] = _edge(limits, strength, j, coef[j], step)
        direction[j], stops[j], stopped = 0.0, np.inf, True

    axpy(-length, image, state)
    for j in range(len(coef)):
        coef[j] = min(max(coef[j] + length * direction[j], limits.lower[j]), limits.upper[j])
    return stopped and length < 0.9

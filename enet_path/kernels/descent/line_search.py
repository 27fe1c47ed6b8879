"""The exact line search that makes every accelerated step a descent."""

import numpy as np

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import smaller
from enet_path.kernels.compiler.signatures import Floats
from enet_path.kernels.descent.columns import Columns, add, inner, read
from enet_path.kernels.descent.workspace import Scratch
from enet_path.kernels.linalg.vectors import axpy
from enet_path.kernels.penalty import Penalty, Strength, is_free, penalty_slope


@inlined
def _edge(penalty: Penalty, strength: Strength, j: int, coef: float, step: float) -> float:
    """Return the first value past `coef` where the objective is not smooth."""
    lower, upper = penalty.lower[j], penalty.upper[j]
    kink = (coef * step < 0) & (strength.l1 * penalty.l1_factors[j] > 0)
    edge = 0.0 if kink else upper if step > 0 else lower
    return edge if is_free(penalty, j, coef) else coef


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
def line_search(
    columns: Columns,
    penalty: Penalty,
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
        fall -= step * penalty_slope(penalty, strength, j, coef[j])
        curvature += strength.l2 * penalty.l2_factors[j] * step * step
    for j in range(len(coef)):
        step = direction[j]
        stop = (_edge(penalty, strength, j, coef[j], step) - coef[j]) / step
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
        ridge = strength.l2 * penalty.l2_factors[j]
        pull = read(columns, j, state) - length * (along + ridge * step)
        fall -= step * (pull - penalty_slope(penalty, strength, j, coef[j]))
        curvature += step * (step * (columns.curvatures[j] - ridge) - 2 * along)
        add(columns, j, -step, image)
        add(columns, j, -length * step, state)
        coef[j] = _edge(penalty, strength, j, coef[j], step)
        direction[j], stops[j], stopped = 0.0, np.inf, True

    axpy(-length, image, state)
    for j in range(len(coef)):
        coef[j] = min(max(coef[j] + length * direction[j], penalty.lower[j]), penalty.upper[j])
    return stopped and length < 0.9

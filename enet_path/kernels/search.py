"""The exact line search that makes every accelerated step a descent."""

import numpy as np

from .columns import Columns, Floats, add, axpy, inner, read
from .coordinate import Limits, Strength, is_free, penalty_slope
from .jit import inlined, kernel


@inlined
def _edge(limits: Limits, strength: Strength, j: int, coef: float, step: float) -> float:
    """Return the first value past `coef` where the objective is not smooth."""
    if not is_free(limits, j, coef):
        return coef
    if (coef > 0) != (step > 0) and strength.l1 * limits.factors[j] > 0:
        return 0.0
    return limits.upper[j] if step > 0 else limits.lower[j]


@kernel
def search(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    direction: Floats,
    image: Floats,
    longest: float,
    coef: Floats,
    state: Floats,
    stops: Floats,
) -> int:
    """Move along `direction` while the objective falls, at most `longest` times its length.

    A coefficient that reaches zero or a bound stops there while the others go on, so the objective
    is quadratic between stops. Returns the number that stopped.
    """
    fall = inner(columns, direction, image, state)
    curvature = inner(columns, direction, image, image)
    for j in range(len(coef)):
        step = direction[j]
        fall -= step * penalty_slope(limits, strength, j, coef[j])
        curvature += strength.l2 * limits.factors[j] * step * step
        stop = (_edge(limits, strength, j, coef[j], step) - coef[j]) / step
        stops[j] = stop if step != 0 else np.inf

    length, stopped = 0.0, 0
    while True:
        goal = length
        if fall > 0:
            goal = min(length + fall / curvature, longest) if curvature > 0 else longest
        j, nearest = -1, goal
        for i in range(len(coef)):
            if stops[i] <= nearest:
                j, nearest = i, stops[i]
        fall -= (nearest - length) * curvature
        length = nearest
        if j < 0:
            break
        step, along = direction[j], read(columns, j, image)
        ridge = strength.l2 * limits.factors[j]
        pull = read(columns, j, state) - length * (along + ridge * step)
        fall -= step * (pull - penalty_slope(limits, strength, j, coef[j]))
        curvature += step * (step * (columns.curvatures[j] - ridge) - 2 * along)
        add(columns, j, -step, image)
        add(columns, j, -length * step, state)
        coef[j] = _edge(limits, strength, j, coef[j], step)
        direction[j], stops[j] = 0.0, np.inf
        stopped += 1

    axpy(-length, image, state)
    for j in range(len(coef)):
        coef[j] = min(max(coef[j] + length * direction[j], limits.lower[j]), limits.upper[j])
    return stopped

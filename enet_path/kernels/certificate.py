"""The optimality certificate of a batch of points."""

from typing import NamedTuple

import numpy as np

from .coordinate import Limits, Strength, allowance, violation
from .jit import Floats, Indices, Table, entry, kernel

# The relative error to expect in a gradient that is summed in double precision.
ROUNDING = 2e-14


class Goal(NamedTuple):
    """Points to solve, and how well."""

    alphas: Floats
    l1_ratio: float
    tols: Floats
    sizes: Floats  # The size of the terms that cancel in each point's residual, but for Xβ.


@kernel
def strength_at(goal: Goal, point: int, limits: Limits, coef: Floats, margin: float) -> Strength:
    """Return a point's penalty, and its tolerance times `margin`.

    Only penalised coefficients widen the tolerance, or a large unpenalised one would hide the
    features that enter.
    """
    bits, size = 0, goal.sizes[point]
    for j in range(len(coef)):
        # Positive floats are ordered as their bits are, and only an integer maximum vectorises.
        bits = max(bits, np.float64(abs(coef[j]) * (limits.factors[j] > 0)).view(np.int64))
        size += abs(coef[j]) * limits.norms[j]
    l1 = goal.alphas[point] * goal.l1_ratio
    l2 = goal.alphas[point] * (1 - goal.l1_ratio)
    threshold = goal.tols[point] * (l1 + l2 * np.int64(bits).view(np.float64))
    return Strength(l1, l2, margin * threshold, margin * ROUNDING * size + 1e-300)


@entry
def certify(
    goal: Goal,
    inside: Limits,
    everywhere: Limits,
    working: Indices,
    coefs: Table,
    correlations: Table,
    verdict: Table,
) -> None:
    """Judge each point on all columns, of which only `working` have coefficients.

    The rows of `verdict` receive the residual, its threshold, and the worst ratio of violation to
    allowance inside and outside the working set. The working set's correlations are erased, which
    leaves those of the columns that could join it.
    """
    for point in range(len(coefs)):
        coef, correlation = coefs[point], correlations[point]
        strength = strength_at(goal, point, inside, coef, 1.0)
        residual, threshold, within, beyond = 0.0, strength.threshold, 0.0, 0.0
        for j in range(len(working)):
            error = violation(inside, strength, j, coef[j], correlation[working[j]])
            residual = max(residual, error)
            threshold = max(threshold, allowance(inside, strength, j))
            within = max(within, error / allowance(inside, strength, j))
            correlation[working[j]] = 0.0
        violators = 0  # Counting vectorises, and there are usually none.
        for j in range(len(correlation)):
            violators += violation(everywhere, strength, j, 0.0, correlation[j]) > 0
        for j in range(len(correlation) if violators else 0):
            error = violation(everywhere, strength, j, 0.0, correlation[j])
            if error > 0:
                residual = max(residual, error)
                threshold = max(threshold, allowance(everywhere, strength, j))
                beyond = max(beyond, error / allowance(everywhere, strength, j))
        verdict[0, point] = residual
        verdict[1, point] = threshold
        verdict[2, point] = within if np.isfinite(strength.rounding) else np.inf
        verdict[3, point] = beyond

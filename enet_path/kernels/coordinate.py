"""Coordinate descent: the soft-threshold update, and the optimality residual that stops it."""

from typing import NamedTuple

from .columns import Columns, add, read
from .jit import Floats, Indices, inlined, kernel


class Limits(NamedTuple):
    """What the penalty asks of each column, on the penalised scale."""

    factors: Floats
    lower: Floats
    upper: Floats
    norms: Floats  # Rounding error in a column's gradient grows with its norm.


class Strength(NamedTuple):
    """The penalty at one point, and the accuracy asked there."""

    l1: float
    l2: float
    threshold: float
    rounding: float


@inlined
def soft_threshold(value: float, threshold: float) -> float:
    """Shrink `value` towards zero by `threshold`."""
    return value - min(max(value, -threshold), threshold)


@inlined
def violation(limits: Limits, strength: Strength, j: int, coef: float, correlation: float) -> float:
    """Return how steeply the objective falls along coordinate j: the optimality residual."""
    l1 = strength.l1 * limits.factors[j]
    pull = correlation - strength.l2 * limits.factors[j] * coef
    rising = pull - (l1 if coef >= 0 else -l1)
    falling = -pull - (l1 if coef <= 0 else -l1)
    return max(max(rising * (coef < limits.upper[j]), falling * (coef > limits.lower[j])), 0.0)


@inlined
def allowance(limits: Limits, strength: Strength, j: int) -> float:
    """Return the violation that column j is allowed."""
    return max(strength.threshold, strength.rounding * limits.norms[j])


@inlined
def is_free(limits: Limits, j: int, coef: float) -> bool:
    """Tell whether a coefficient is away from zero and from its bounds."""
    return (coef != 0) & (coef > limits.lower[j]) & (coef < limits.upper[j])


@inlined
def penalty_slope(limits: Limits, strength: Strength, j: int, coef: float) -> float:
    """Return the penalty's derivative at a free coefficient."""
    return limits.factors[j] * (strength.l2 * coef + (strength.l1 if coef > 0 else -strength.l1))


@kernel
def sweep(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    order: Indices,
    coef: Floats,
    state: Floats,
) -> int:
    """Minimise along each coordinate in `order`. Return how many had been out of tolerance."""
    unsettled = 0
    for j in order:
        curvature = columns.curvatures[j]
        stiffness = curvature + strength.l2 * limits.factors[j]
        target = read(columns, j, state) + curvature * coef[j]
        best = soft_threshold(target, strength.l1 * limits.factors[j]) * (1 / stiffness)
        best = min(max(best, limits.lower[j]), limits.upper[j])
        step = best - coef[j]
        moved = abs(step) * stiffness > allowance(limits, strength, j)
        # A zero within tolerance stays zero: this keeps rounding dust out of the active set.
        if moved or (coef[j] != 0 and step != 0):
            add(columns, j, -step, state)
            coef[j] = best
            unsettled += moved
    return unsettled

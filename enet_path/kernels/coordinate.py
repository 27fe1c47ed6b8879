"""Coordinate descent: the soft-threshold update, and the optimality residual that stops it.

These functions serve one point with floats, and eight points at once with lanes.
"""

from typing import NamedTuple

from enet_path.kernels.columns import Columns, add, read
from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Number, Vector, anywhere, larger, where
from enet_path.kernels.compiler.signatures import Floats, Indices, Table, unsigned

ALPHA, TOL, NOISE, GAIN = range(4)


class Goal(NamedTuple):
    """Points to solve, and how well.

    `aims` has a row for each: its ALPHA, its relative TOL, the rounding NOISE in its residual, and
    the GAIN in that noise for each unit of Σ |coef| · norm.
    """

    aims: Table
    l1_ratio: float


class Limits(NamedTuple):
    """What the penalty asks of each column, on the penalised scale."""

    factors: Floats
    ridges: Floats  # The factors of the ridge term: less for a column that stands for several.
    shares: Floats  # One over that number, or 0 if the column is not penalised.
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
def soft_threshold(value: Number, threshold: Number) -> Number:
    """Shrink `value` towards zero by `threshold`."""
    return value - min(max(value, -threshold), threshold)


@inlined
def sweep(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    order: Indices,
    coef: Vector,
    state: Vector,
    damping: float,
) -> int:
    """Minimise along each coordinate in `order`. Return how many had been out of tolerance.

    A `damping` above 1 shortens the steps, and leaves the optimum where it is.
    """
    unsettled = 0
    for i in range(len(order)):
        j = unsigned(order[i])
        curvature, factor, old = damping * columns.curvatures[j], limits.factors[j], coef[j]
        stiffness = curvature + strength.l2 * limits.ridges[j]
        target = read(columns, j, state) + curvature * old
        best = soft_threshold(target, strength.l1 * factor) * (1 / stiffness)
        new = min(max(best, limits.lower[j]), limits.upper[j])
        moved = (abs(best - old) * stiffness > allowance(limits, strength, j)) & (new != old)
        # A zero within tolerance stays zero: this keeps rounding dust out of the active set.
        coef[j] = new = where(moved | (old != 0), new, old)
        if anywhere(new != old):
            add(columns, j, old - new, state)
        unsettled += anywhere(moved)
    return unsettled


@inlined
def violation(
    limits: Limits, strength: Strength, j: int, coef: Number, correlation: Number
) -> Number:
    """Return how steeply the objective falls along coordinate j: the optimality residual."""
    l1 = strength.l1 * limits.factors[j]
    pull = correlation - strength.l2 * limits.ridges[j] * coef
    rising = (pull - where(coef < 0, -l1, l1)) * (coef < limits.upper[j])
    falling = (where(coef > 0, l1, -l1) - pull) * (coef > limits.lower[j])
    return abs(max(max(rising, falling), 0.0))


@inlined
def strength_at(aims: Vector, l1_ratio: float, limits: Limits, coef: Vector) -> Strength:
    """Return a point's penalty and tolerance, from its row of a goal's `aims`.

    Only penalised coefficients widen the tolerance, or a large unpenalised one would hide the
    features that enter.
    """
    largest = reach = 0.0
    for j in range(len(coef)):
        largest = larger(largest, abs(coef[j]) * limits.shares[j])
        reach += abs(coef[j]) * limits.norms[j]
    l1, l2 = aims[ALPHA] * l1_ratio, aims[ALPHA] * (1 - l1_ratio)
    return Strength(l1, l2, aims[TOL] * (l1 + l2 * largest), aims[NOISE] + aims[GAIN] * reach)


@inlined
def allowance(limits: Limits, strength: Strength, j: int) -> Number:
    """Return the violation that column j is allowed."""
    return max(strength.threshold, strength.rounding * limits.norms[j])


@inlined
def is_free(limits: Limits, j: int, coef: Number) -> Number:
    """Tell whether a coefficient is away from zero and from its bounds."""
    return (coef != 0) & (coef > limits.lower[j]) & (coef < limits.upper[j])


@inlined
def penalty_slope(limits: Limits, strength: Strength, j: int, coef: Number) -> Number:
    """Return the penalty's derivative at a coefficient that is not zero."""
    l1 = where(coef > 0, strength.l1, -strength.l1) * limits.factors[j]
    return l1 + strength.l2 * limits.ridges[j] * coef

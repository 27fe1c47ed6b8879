"""The penalty, and the optimality conditions that it sets.

A *coordinate* is one feature's coefficient for one output. The penalty acts on *groups* of
neighbouring coordinates, through their norms. By default each coordinate is a group by itself,
whose norm is its absolute value, and only then may it have bounds.

Everything here serves one point with floats, and eight points at once with lanes. `descents` are
the negative gradient of the loss.
"""

import math
from typing import Annotated, NamedTuple

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Lanes, Number, Vector, larger, where
from enet_path.kernels.compiler.signatures import Floats, Indices, unsigned, with_fields

TINY = 1e-300  # Keeps 0 / 0 at zero.


class Penalty(NamedTuple):
    """What the penalty asks of each coordinate, on the penalised scale."""

    l1_factors: Floats
    l2_factors: Floats
    tolerances: Floats  # The L1 factor, with the least positive factor in place of zero.
    portions: Floats  # Turns a coefficient into one feature's typical size; 0 if not penalised.
    lower: Floats
    upper: Floats
    norms: Floats  # Of its own column, which is all that varies within a group.
    group_norms: Floats  # Rounding error in the group's gradient grows with this.
    starts: Indices  # Group g is the coordinates from starts[g] to starts[g + 1].
    groups: Indices  # Those to work on, in increasing order.


class Goal(NamedTuple):
    """Points to solve, and how well."""

    alphas: Floats
    tols: Floats
    l1_ratio: float
    response_noise: float  # The rounding error in a residual, before any feature adds to it.
    offset_size: float
    rounding: float  # The relative error in a sum.


class Strength(NamedTuple):
    """The penalty at one point, and the accuracy asked there."""

    l1: float
    l2: float
    threshold: float
    floor: float


Strengths = Annotated[Strength, with_fields(Strength, Lanes)]  # The same at eight points.


@inlined
def strength_at(
    goal: Goal, penalty: Penalty, alpha: Number, tol: Number, coef: Vector, mean_curvature: Number
) -> Strength:
    """Return a point's strength.

    Only penalised coefficients widen the tolerance, or a large unpenalised one would hide the
    features that enter.
    """
    largest = predictor_size = 0.0
    for j in range(len(coef)):
        largest = larger(largest, abs(coef[j]) * penalty.portions[j])
        predictor_size += abs(coef[j]) * penalty.norms[j]
    l1, l2 = alpha * goal.l1_ratio, alpha * (1 - goal.l1_ratio)
    noise = goal.rounding * mean_curvature * (goal.offset_size + predictor_size)
    return Strength(l1, l2, tol * (l1 + l2 * largest), goal.response_noise + noise)


@inlined
def allowance(penalty: Penalty, strength: Strength, j: int) -> Number:
    """Return the violation that is allowed in the group of coordinate j."""
    return max(strength.threshold * penalty.tolerances[j], strength.floor * penalty.group_norms[j])


@inlined
def soft_threshold(value: Number, threshold: Number) -> Number:
    """Shrink `value` towards zero by `threshold`."""
    return value - min(max(value, -threshold), threshold)


@inlined
def clip(penalty: Penalty, j: int, coef: Number) -> Number:
    """Hold a coefficient within its bounds."""
    return min(max(coef, penalty.lower[j]), penalty.upper[j])


@inlined
def is_free(penalty: Penalty, j: int, coef: Number) -> Number:
    """Tell whether a coefficient is away from zero and from its bounds."""
    return (coef != 0) & (coef > penalty.lower[j]) & (coef < penalty.upper[j])


@inlined
def penalty_slope(penalty: Penalty, strength: Strength, j: int, coef: Number) -> Number:
    """Return the penalty's derivative at a lone coefficient that is not zero."""
    l1 = where(coef > 0, strength.l1, -strength.l1) * penalty.l1_factors[j]
    return l1 + strength.l2 * penalty.l2_factors[j] * coef


@inlined
def steepest(penalty: Penalty, strength: Strength, j: int, coef: Number, descent: Number) -> Number:
    """Return how steeply the objective falls along a lone coordinate, signed by the way down."""
    l1 = strength.l1 * penalty.l1_factors[j]
    smooth = descent - strength.l2 * penalty.l2_factors[j] * coef
    rising = (smooth - where(coef < 0, -l1, l1)) * (coef < penalty.upper[j])
    falling = (smooth + where(coef > 0, -l1, l1)) * (coef > penalty.lower[j])
    return max(rising, 0.0) + min(falling, 0.0)


@inlined
def span(penalty: Penalty, group: int) -> tuple[int, int]:
    """Return where a group's coordinates start and end."""
    return unsigned(penalty.starts[group]), unsigned(penalty.starts[group + 1])


@inlined
def group_dot(left: Vector, right: Vector, first: int, end: int) -> Number:
    """Return the inner product of two vectors within a group."""
    total = 0.0
    for j in range(first, end):
        total += left[j] * right[j]
    return total


@inlined
def group_norm(vector: Vector, first: int, end: int) -> Number:
    """Return the norm of a vector within a group."""
    if end - first == 1:
        return abs(vector[first])
    return math.sqrt(group_dot(vector, vector, first, end))


@inlined
def group_steepest(
    penalty: Penalty, strength: Strength, group: int, coef: Vector, descents: Vector, out: Vector
) -> Number:
    """Set a group's direction of steepest descent, and return its length: the group's violation.

    That direction is minus the shortest subgradient of the objective.
    """
    first, end = span(penalty, group)
    if end - first == 1:
        out[first] = steepest(penalty, strength, first, coef[first], descents[first])
        return abs(out[first])
    l1, l2 = strength.l1 * penalty.l1_factors[first], strength.l2 * penalty.l2_factors[first]
    size, pull = group_norm(coef, first, end), group_norm(descents, first, end)
    kept = where(size > 0, 1.0, max(pull - l1, 0.0) / (pull + TINY))
    stiffness = where(size > 0, l2 + l1 / size, 0.0)
    for j in range(first, end):
        out[j] = kept * descents[j] - stiffness * coef[j]
    return group_norm(out, first, end)


@inlined
def penalty_change(penalty: Penalty, strength: Strength, old: Vector, new: Vector) -> Number:
    """Return the penalty at `new` less that at `old`, to full precision however near they are."""
    change = 0.0
    for group in penalty.groups:
        first, end = span(penalty, group)
        squares = 0.0
        for j in range(first, end):
            squares += (new[j] - old[j]) * (new[j] + old[j])
        if end - first == 1:
            norms = abs(new[first]) - abs(old[first])
        else:
            norms = squares / (group_norm(new, first, end) + group_norm(old, first, end) + TINY)
        change += strength.l1 * penalty.l1_factors[first] * norms
        change += strength.l2 * penalty.l2_factors[first] * squares / 2
    return change


@inlined
def project(penalty: Penalty, strength: Strength, group: int, side: Vector, coef: Vector) -> Number:
    """Stop a group at zero if it has passed there from `side`, or else at its bounds.

    Returns whether it was stopped.
    """
    first, end = span(penalty, group)
    l1, l2 = strength.l1 * penalty.l1_factors[first], strength.l2 * penalty.l2_factors[first]
    # Near ridge the kink is too slight to hold back a coefficient that has gone well past it.
    is_held = l1 > l2 * abs(coef[first]) / 2 if end - first == 1 else l1 > 0
    stopped = passed = is_held & (group_dot(side, coef, first, end) < 0)
    for j in range(first, end):
        new = clip(penalty, j, where(passed, 0.0, coef[j]))
        stopped, coef[j] = stopped | (new != coef[j]), new
    return stopped

"""Passes over the coordinates of eight points, from which the steps are made."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import kernel
from enet_path.kernels.compiler.lanes import Lanes, LaneVector, larger, spread, where
from enet_path.kernels.penalty import (
    TINY,
    Penalty,
    Strengths,
    allowance,
    group_dot,
    group_norm,
    group_steepest,
    is_free,
    penalty_slope,
    project,
    span,
)


class Iterate(NamedTuple):
    """Coefficients, and the loss's negative gradient there."""

    coef: LaneVector
    descents: LaneVector


class Secant(NamedTuple):
    """The objective along a step, as the parabola that has its slopes at both ends."""

    fall: Lanes  # Minus the slope at the start.
    curvature: Lanes
    reshaped: Lanes  # Whether the step changed the support.


@kernel
def steepest_descent(
    penalty: Penalty, strengths: Strengths, coef: LaneVector, descents: LaneVector, out: LaneVector
) -> Lanes:
    """Set the direction of steepest descent, and return the worst violation over its allowance.

    A zero within tolerance gets no direction: this keeps rounding dust out of the active set.
    """
    excess = 0.0
    for group in penalty.groups:
        first, end = span(penalty, group)
        violation = group_steepest(penalty, strengths, group, coef, descents, out)
        allowed = allowance(penalty, strengths, first) + TINY
        excess = larger(excess, violation / allowed)
        moves = (violation > allowed) | (group_norm(coef, first, end) > 0)
        for j in range(first, end):
            out[j] *= moves
    return excess


@kernel
def advance(
    penalty: Penalty,
    strengths: Strengths,
    start: LaneVector,
    direction: LaneVector,
    length: Lanes,
    out: LaneVector,
) -> Lanes:
    """Step along a direction, stopping each group at zero or a bound. Tell where any stopped."""
    stopped = 0.0
    for group in penalty.groups:
        first, end = span(penalty, group)
        for j in range(first, end):
            out[j] = start[j] + where(length, length * direction[j], 0.0)
        stopped = stopped | project(penalty, strengths, group, start, out)
    return stopped


@kernel
def secant(
    penalty: Penalty,
    strengths: Strengths,
    base: Iterate,
    trial: Iterate,
    step: LaneVector,
    change: LaneVector,
) -> Secant:
    """Set the step from `base` to `trial`, and the change in the objective's gradient along it."""
    fall = curvature = reshaped = spread(0.0)
    for group in penalty.groups:
        first, end = span(penalty, group)
        if end - first == 1:
            old, new = base.coef[first], trial.coef[first]
            # At a zero, the slope that counts is that on the side where the step runs.
            side_old, side_new = where(old, old, new), where(new, new, old)
            l2 = strengths.l2 * penalty.l2_factors[first]
            slope_old = penalty_slope(penalty, strengths, first, side_old) + l2 * (old - side_old)
            slope_new = penalty_slope(penalty, strengths, first, side_new) + l2 * (new - side_new)
            step[first] = new - old
            change[first] = slope_new - slope_old + base.descents[first] - trial.descents[first]
            fall += step[first] * (base.descents[first] - slope_old)
            curvature += step[first] * change[first]
            reshaped = reshaped | (is_free(penalty, first, old) != is_free(penalty, first, new))
            continue
        l1, l2 = strengths.l1 * penalty.l1_factors[first], strengths.l2 * penalty.l2_factors[first]
        old, new = group_norm(base.coef, first, end), group_norm(trial.coef, first, end)
        per_old, per_new = where(old, l1 / old, 0.0), where(new, l1 / new, 0.0)
        for j in range(first, end):
            at_old, at_new = per_old * base.coef[j], per_new * trial.coef[j]
            slope_old = where(old, at_old, at_new) + l2 * base.coef[j]
            slope_new = where(new, at_new, at_old) + l2 * trial.coef[j]
            step[j] = trial.coef[j] - base.coef[j]
            change[j] = slope_new - slope_old + base.descents[j] - trial.descents[j]
            fall += step[j] * (base.descents[j] - slope_old)
        curvature += group_dot(step, change, first, end)
        reshaped = reshaped | ((old > 0) != (new > 0))
    return Secant(fall, curvature, reshaped)

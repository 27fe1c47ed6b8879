"""The proximal Newton iteration, for any loss and penalty.

Each iteration evaluates the loss once, at a *trial* point. The gradients at the two ends of the
last step give the minimum along it, which becomes the *base*, and the gradient there by
interpolation. The next step is the metric's direction from the base, made conjugate to the last.
With the exact Hessian of least squares the first step is the last. With the diagonal this is the
method of conjugate gradients. A lane whose objective fails to fall retreats to its *best* point.
"""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import entry, inlined, kernel
from enet_path.kernels.compiler.lanes import (
    LANES,
    Lanes,
    LaneVector,
    anywhere,
    as_lanes,
    in_lane,
    spread,
    where,
    with_lane,
)
from enet_path.kernels.compiler.signatures import Floats, Indices, Stack, Table
from enet_path.kernels.linalg.vectors import axpy, clear, dot
from enet_path.kernels.newton.curvature import Curvature, measure
from enet_path.kernels.newton.evaluation import Smooth, Value, evaluate
from enet_path.kernels.newton.members import COORDINATES, Members
from enet_path.kernels.newton.metric import (
    add_momentum,
    choose_members,
    diagonal_direction,
    lacks_a_group,
    newton_direction,
)
from enet_path.kernels.newton.steps import Iterate, advance, secant, steepest_descent
from enet_path.kernels.penalty import (
    TINY,
    Goal,
    Penalty,
    Strength,
    Strengths,
    group_norm,
    penalty_change,
    project,
    span,
    strength_at,
)

SPAN = 3.2  # The largest ratio between alphas that share a Hessian.
REACH = 10.0  # Extrapolate at most this many times the last step of the path.
PATIENCE = 2  # Trials in a row that may overshoot before a lane retreats.
RETREAT = 0.2  # What that does to the length of its steps.
LONGEST = 2.5  # Extrapolating a gradient further than this would magnify its errors.
FORCING = 1e-3  # The share of the violation that a solve of the model may leave.
QUICK = 3  # Iterations that even a fresh Hessian needs.
STUCK = 12  # After this many, the Hessian is taken at one unsolved point after another.

FIRST, ITERATION, AGE = range(3)  # The places in `Room.clock`.
N_VECTORS = 9


class Policy(NamedTuple):
    """What the driver needs to know of the problem and of its costs."""

    is_quadratic: bool
    null_loss: float
    predictor_scale: float  # The size of the linear predictor's units.
    hessian_price: float  # In iterations.
    max_rounds: int
    effort: int  # Iterations before Python gets a chance to see Ctrl-C.


class Room(NamedTuple):
    """All that lasts from one call to the next."""

    vectors: Stack
    status: Table  # The fields of a `Status`.
    clock: Indices  # The FIRST point in the lanes, their ITERATION, and the metric's AGE.
    reference: Floats  # The mean curvature where the metric was taken; 0 before there is one.
    curvature: Curvature
    members: Members


class Status(NamedTuple):
    """Where each lane stands."""

    pending: Lanes
    rounds: Lanes
    best_loss: Lanes
    best_curvature: Lanes  # The mean.
    base_rise: Lanes  # The objective at the base less that at the best point, by interpolation.
    length: Lanes  # Of the next step, relative to the metric's.
    failures: Lanes
    is_retreating: Lanes
    scale: Lanes  # The lane's mean curvature over the metric's.


class Vectors(NamedTuple):
    """The rows of `Room.vectors`."""

    trial: Iterate
    base: Iterate
    best: LaneVector
    step: LaneVector  # The last one,
    change: LaneVector  # and that in the objective's gradient along it.
    direction: LaneVector
    spare: LaneVector


@kernel
def _rebase(
    penalty: Penalty, strengths: Strengths, at: Vectors, improved: Lanes, extra: Lanes, lost: Lanes
) -> None:
    """Keep an improved trial, and put the base `extra` steps past it, or at the best if `lost`."""
    trial, base, best = at.trial, at.base, at.best
    for group in range(len(penalty.starts) - 1):
        first, end = span(penalty, group)
        # A group that has just reached zero stays there, unless the step went much too far.
        moves = (group_norm(trial.coef, first, end) > 0) | (extra < -0.5)
        for j in range(first, end):
            base.coef[j] = trial.coef[j] + where(moves & extra, extra * at.step[j], 0.0)
        project(penalty, strengths, group, trial.coef, base.coef)
        for j in range(first, end):
            best[j] = where(improved, trial.coef[j], best[j])
            descent = trial.descents[j] + extra * (trial.descents[j] - base.descents[j])
            base.coef[j] = where(lost, best[j], base.coef[j])
            base.descents[j] = where(lost, 0.0, descent)


@kernel
def _review(
    penalty: Penalty,
    strengths: Strengths,
    policy: Policy,
    at: Vectors,
    value: Value,
    old: Status,
    is_first: bool,
    is_newton: bool,
) -> tuple[Status, Lanes]:
    """Judge the trial and move the base. Also return the last step's curvature, if trusted."""
    trial = at.trial
    excess = steepest_descent(penalty, strengths, trial.coef, trial.descents, at.spare)
    rise = value.loss - old.best_loss + penalty_change(penalty, strengths, at.best, trial.coef)
    noise = strengths.floor * policy.predictor_scale + 1e-14 * abs(value.loss)
    # Absurd coefficients would raise the rounding floor, and so excuse themselves.
    is_sane = value.loss <= 1.01 * policy.null_loss + TINY
    solved = old.pending & (excess <= 1) & is_sane
    improved = solved | (old.pending & (rise <= noise) & (is_sane | (rise < 0))) | old.is_retreating
    failures = where(improved, 0.0, old.failures + 1)

    along = secant(penalty, strengths, at.base, trial, at.step, at.change)
    fall, curvature = along.fall, along.curvature
    trusted = (fall > 0) & (curvature > 0) & (failures <= PATIENCE) & (not is_first)
    if not policy.is_quadratic:
        error = rise - old.base_rise - (curvature / 2 - fall)
        trusted = trusted & (abs(error) <= curvature / 2 + noise) & (is_sane | improved)
    if is_newton:
        trusted = trusted > along.reshaped
    best_length = where(trusted, min(fall / curvature, LONGEST), 1.0)
    extra, pending = best_length - 1, old.pending - solved
    lost = ((trusted | improved) & pending) == 0
    _rebase(penalty, strengths, at, improved, extra, lost)

    gain = where(trusted, extra * (curvature * (1 + extra / 2) - fall), 0.0)
    base_rise = where(lost, 0.0, where(improved, 0.0, rise) + gain)
    # A lane that retreats takes its gradient again, and then a far shorter step.
    recovery = min(4 * old.length, 1.0) if is_newton else old.length
    length = where(trusted & (not is_newton), old.length * max(best_length, 0.1), recovery)
    length = where(old.is_retreating, old.length, where(lost, old.length * RETREAT, length))
    best_loss = where(improved, value.loss, old.best_loss)
    if is_first:  # A guess that is no good gives way to the point that it was made from.
        length = old.length
    best_curvature = where(improved, value.mean_curvature, old.best_curvature)
    rounds, best = old.rounds + pending, (best_loss, best_curvature)
    new = Status(pending, rounds, *best, base_rise, length, failures, lost & pending, old.scale)
    return new, where(trusted, curvature, 0.0)


@inlined
def _reference_lane(pending: Lanes, iteration: int) -> int:
    """Return the pending lane in the middle, or the first if progress is stuck."""
    first, last = LANES, 0
    for lane in range(LANES):
        if in_lane(pending, lane):
            first, last = min(first, lane), lane
    middle = (first + last + 1) // 2
    return middle if iteration < STUCK and in_lane(pending, middle) else first


@inlined
def _is_stale(policy: Policy, room: Room, iteration: int) -> bool:
    """Tell whether the metric's age has cost as much as a new one would."""
    if not room.members.counts[COORDINATES]:
        is_power_of_four = iteration > 1 and iteration & (iteration - 1) == 0 == iteration % 3 - 1
        return iteration == 0 or (is_power_of_four and not policy.is_quadratic)
    room.clock[AGE] += iteration >= QUICK
    is_due = room.clock[AGE] > policy.hessian_price or iteration == 0 < QUICK - policy.hessian_price
    return is_due and not policy.is_quadratic


@kernel
def _step(
    smooth: Smooth,
    penalty: Penalty,
    strengths: Strengths,
    policy: Policy,
    room: Room,
    at: Vectors,
    status: Status,
    last_curvature: Lanes,
) -> Lanes:
    """Set the next trial, with a new metric if one is due. Return the lanes' scales."""
    members, curvature, base, iteration = (
        room.members,
        room.curvature,
        at.base,
        room.clock[ITERATION],
    )
    pending, direction = status.pending, at.direction
    length = status.length * (pending - status.is_retreating)
    is_new = _is_stale(policy, room, iteration)
    if members.counts[COORDINATES] and not is_new:
        is_new = lacks_a_group(members, penalty, strengths, base, pending)
    if is_new:
        chosen = members.coordinates[: choose_members(members, penalty, strengths, base, pending)]
        lane = _reference_lane(pending, iteration)
        room.reference[0] = measure(smooth, at.best, lane, chosen, curvature) + TINY
        room.clock[AGE] = 0
    is_new, scale = is_new or iteration == 0, status.scale
    if is_new:
        scale = min(max(status.best_curvature / room.reference[0], 1e-3), 1e3)

    if members.counts[COORDINATES]:
        forcing, moving = FORCING * (not policy.is_quadratic), length > 0
        newton_direction(
            members,
            curvature,
            strengths,
            scale,
            base,
            moving,
            is_new,
            iteration == 0,
            forcing,
            direction,
        )
    else:
        outputs, count = smooth.features.outputs, smooth.n_intercepts
        diagonal_direction(
            curvature, outputs, count, penalty, strengths, scale, base, at.spare, direction
        )
    # Hestenes and Stiefel's share makes the step conjugate to the last.
    share = where(last_curvature, -dot(direction, at.change) / last_curvature, 0.0)
    start = base.coef
    if members.counts[COORDINATES]:  # The model has seen to the kinks, so its step may cross them.
        start = at.spare
        for j in range(len(start)):
            start[j] = base.coef[j]
        axpy(length, direction, start)
        clear(direction)
    else:
        share = max(share, 0.0)
    add_momentum(penalty, start, at.step, share, direction)
    advance(penalty, strengths, start, direction, length, at.trial.coef)
    return scale


@inlined
def _begin(
    penalty: Penalty,
    goal: Goal,
    policy: Policy,
    coefs: Table,
    first: int,
    alphas: Lanes,
    at: Vectors,
) -> Status:
    """Make the first trial: the warm start, which carries on the last two points of the path."""
    older, newer = goal.alphas[first - 2], goal.alphas[first - 1]
    # Least squares moves in proportion to alpha, and likelihoods nearly to its logarithm.
    power, steps = 1.0 if policy.is_quadratic else 0.3, spread(0.0)
    for lane in range(LANES):
        reach = (1 - (in_lane(alphas, lane) / newer) ** power) / ((older / newer) ** power - 1)
        steps = with_lane(steps, lane, min(reach, REACH) if older > newer > 0 < reach else 0.0)
    for j in range(coefs.shape[1]):
        last = coefs[first - 1, j]
        at.best[j], at.direction[j] = last, (last - coefs[first - 2, j]) * (last != 0)
    strengths = Strength(alphas * goal.l1_ratio, 0 * alphas, 0 * alphas, 0 * alphas)
    advance(penalty, strengths, at.best, at.direction, steps, at.trial.coef)
    zero, one = spread(0.0), spread(1.0)
    return Status(one, zero, one * 2 * policy.null_loss, zero, zero, one, zero, zero, one)


@inlined
def _points_together(goal: Goal, first: int) -> tuple[int, Lanes, Lanes]:
    """Return how many points the lanes take next, with their alphas and tolerances."""
    count, alphas, tols = 1, spread(0.0), spread(0.0)
    for lane in range(LANES):
        if count == lane < len(goal.alphas) - first:
            count += goal.alphas[first + lane] * SPAN >= goal.alphas[first]
        alphas = with_lane(alphas, lane, goal.alphas[first + count - 1])
        tols = with_lane(tols, lane, goal.tols[first + count - 1])
    return count, alphas, tols


@inlined
def _balancing_step(descent: Lanes, strengths: Strengths, status: Status) -> Lanes:
    """Return a last Newton step in the intercept, which leaves no error for means to magnify."""
    is_real = (abs(descent) > strengths.floor) > status.pending
    return where(is_real, min(max(descent / status.best_curvature, -1e-3), 1e-3), 0.0)


@inlined
def _vectors(rows: Stack) -> Vectors:
    trial = Iterate(as_lanes(rows[0]), as_lanes(rows[1]))
    base = Iterate(as_lanes(rows[2]), as_lanes(rows[3]))
    best, step, change = as_lanes(rows[4]), as_lanes(rows[5]), as_lanes(rows[6])
    return Vectors(trial, base, best, step, change, as_lanes(rows[7]), as_lanes(rows[8]))


@entry
def solve(
    smooth: Smooth,
    penalty: Penalty,
    goal: Goal,
    policy: Policy,
    room: Room,
    coefs: Table,
    rounds: Indices,
) -> bool:
    """Solve the points in place, each following on from the two before it.

    Returns False if the effort is spent, and can then be called again. It ends early if a point
    takes `max_rounds`. The clock's FIRST is then the first point that was not reached.
    """
    clock, at, saved = room.clock, _vectors(room.vectors), as_lanes(room.status)
    first_four = saved[0], saved[1], saved[2], saved[3]
    status = Status(*first_four, saved[4], saved[5], saved[6], saved[7], saved[8])
    for _ in range(policy.effort):
        first = clock[FIRST]
        count, alphas, tols = _points_together(goal, first)
        if clock[ITERATION] == 0:
            status = _begin(penalty, goal, policy, coefs, first, alphas, at)
        value = evaluate(smooth, at.trial.coef, at.trial.descents, room.vectors[:0])
        strengths = strength_at(goal, penalty, alphas, tols, at.trial.coef, value.mean_curvature)
        is_first, is_newton = clock[ITERATION] == 0, room.members.counts[COORDINATES] > 0
        status, curvature = _review(
            penalty, strengths, policy, at, value, status, is_first, is_newton
        )
        if anywhere(status.pending) and clock[ITERATION] < policy.max_rounds:
            # A wild trial's rounding floor would excuse any base.
            strengths = strength_at(
                goal, penalty, alphas, tols, at.base.coef, status.best_curvature
            )
            scale = _step(smooth, penalty, strengths, policy, room, at, status, curvature)
            status = Status(*status[:-1], scale)
            clock[ITERATION] += 1
            continue

        if smooth.n_intercepts == 1:
            at.best[0] += _balancing_step(at.trial.descents[0], strengths, status)
        for lane in range(count):
            rounds[first + lane] = min(in_lane(status.rounds, lane), policy.max_rounds)
            for j in range(coefs.shape[1]):
                coefs[first + lane, j] = in_lane(at.best[j], lane)
        clock[FIRST], clock[ITERATION] = first + count, 0
        if clock[FIRST] == len(coefs) or anywhere(status.pending):
            return True
    for field in range(len(status)):
        saved[field] = status[field]
    return False

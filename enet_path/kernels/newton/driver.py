"""The proximal Newton iteration, for any loss and penalty.

Each iteration evaluates the loss once, at a *trial* point. The gradients at the two ends of the
last step give the minimum along it, which becomes the *base*, and the gradient there by
interpolation. The next step is the metric's direction from the base, made conjugate to the last.
With the exact Hessian of least squares the first step is the last. With the diagonal this is the
method of conjugate gradients. A lane whose objective fails to fall retreats to its *best* point.
"""

from enet_path.kernels.compiler.jit import entry, inlined
from enet_path.kernels.compiler.lanes import (
    LANES,
    Lanes,
    anywhere,
    as_lanes,
    in_lane,
    spread,
    where,
    with_lane,
)
from enet_path.kernels.compiler.signatures import Indices, Table
from enet_path.kernels.linalg.vectors import copy
from enet_path.kernels.newton.evaluation import Smooth, evaluate
from enet_path.kernels.newton.members import COORDINATES
from enet_path.kernels.newton.metric import take_step
from enet_path.kernels.newton.review import review
from enet_path.kernels.newton.sleep import choose_sleepers, wake_all
from enet_path.kernels.newton.state import (
    AWAKE_COORDINATES,
    AWAKE_GROUPS,
    FIRST,
    ITERATION,
    NEXT_SURVEY,
    Policy,
    Room,
    Status,
    Vectors,
    status_in,
    vectors_in,
)
from enet_path.kernels.newton.steps import advance
from enet_path.kernels.penalty import Goal, Penalty, Strength, Strengths, strength_at

SPAN = 3.2  # The largest ratio between alphas that share a Hessian.
SPAN_WITHOUT = 1e3  # And between those that do not.
POWER = 0.3  # Likelihoods move with about this power of alpha, and least squares with the first.
REACH = 10.0  # Extrapolate at most this many times the last step of the path.


@inlined
def _points_together(goal: Goal, first: int, span: float) -> tuple[int, Lanes, Lanes]:
    """Return how many points the lanes take next, with their alphas and tolerances."""
    count, alphas, tols = 1, spread(0.0), spread(0.0)
    for lane in range(LANES):
        if count == lane < len(goal.alphas) - first:
            count += goal.alphas[first + lane] * span >= goal.alphas[first]
        alphas = with_lane(alphas, lane, goal.alphas[first + count - 1])
        tols = with_lane(tols, lane, goal.tols[first + count - 1])
    return count, alphas, tols


@inlined
def _warm_start(
    penalty: Penalty,
    goal: Goal,
    policy: Policy,
    coefs: Table,
    first: int,
    alphas: Lanes,
    at: Vectors,
) -> Status:
    """Make the first trial by carrying on the last two points of the path."""
    older, newer = goal.alphas[first - 2], goal.alphas[first - 1]
    power, steps = 1.0 if policy.is_quadratic else POWER, spread(0.0)
    for lane in range(LANES):
        reach = (1 - (in_lane(alphas, lane) / newer) ** power) / ((older / newer) ** power - 1)
        steps = with_lane(steps, lane, min(reach, REACH) if older > newer > 0 < reach else 0.0)
    for j in range(coefs.shape[1]):
        last, at.stiffest[j] = coefs[first - 1, j], 0.0
        at.best[j], at.direction[j] = last, (last - coefs[first - 2, j]) * (last != 0)
    zero, one = spread(0.0), spread(1.0)
    strengths = Strength(alphas * goal.l1_ratio, alphas * (1 - goal.l1_ratio), zero, zero)
    advance(penalty, strengths, at.best, at.direction, steps, at.trial.coef)
    return Status(
        pending=one,
        rounds=zero,
        best_loss=one * 2 * policy.ceiling,  # Not known, so the guess passes unless it is absurd.
        best_curvature=zero,
        base_rise=zero,
        failures=zero,
        is_retreating=zero,
        last_curvature=zero,
        length=one,
        scale=one,
    )


@inlined
def _balancing_step(descent: Lanes, strengths: Strengths, status: Status) -> Lanes:
    """Return a last Newton step in the intercept, which leaves no error for means to magnify."""
    is_real = (abs(descent) > strengths.floor) & (1 - status.pending)
    return where(is_real, min(max(descent / status.best_curvature, -1e-3), 1e-3), 0.0)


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
    clock, at, status = room.clock, vectors_in(room), status_in(room)
    span = SPAN if len(room.members.coordinates) else SPAN_WITHOUT
    for _ in range(policy.effort):
        first, iteration = clock[FIRST], clock[ITERATION]
        count, alphas, tols = _points_together(goal, first, span)
        if iteration == 0:
            status = _warm_start(penalty, goal, policy, coefs, first, alphas, at)
            clock[NEXT_SURVEY] = clock[AWAKE_GROUPS] = 0

        is_survey = iteration >= clock[NEXT_SURVEY]
        some_sleep = clock[AWAKE_GROUPS] > 0 and not is_survey
        groups = room.awake[0][: clock[AWAKE_GROUPS]] if some_sleep else penalty.groups
        wanted = room.awake[1][: clock[AWAKE_COORDINATES]] if some_sleep else smooth.every
        awake = Penalty(*penalty[:-1], groups)
        value = evaluate(smooth, wanted, at.trial.coef, at.trial.descents, room.vectors[:0])
        if is_survey and clock[AWAKE_GROUPS]:  # Points that seemed solved may not be.
            wake_all(room, penalty, at)
            clock[AWAKE_GROUPS], status = 0, Status(spread(1.0), *status[1:])

        strengths = strength_at(goal, penalty, alphas, tols, at.trial.coef, value.mean_curvature)
        has_model = room.members.counts[COORDINATES] > 0
        status = review(awake, strengths, policy, at, value, status, iteration == 0, has_model)
        if anywhere(status.pending) and iteration < policy.max_rounds:
            if anywhere(status.failures):  # A wild trial's rounding floor would excuse any base.
                coef, curvature = at.best, status.best_curvature
                strengths = strength_at(goal, penalty, alphas, tols, coef, curvature)
            status = take_step(smooth, awake, strengths, policy, room, at, status)
            if is_survey and not room.members.counts[COORDINATES]:
                choose_sleepers(clock, room.awake, penalty, strengths, at)
            clock[ITERATION] += 1
            continue
        if some_sleep and not anywhere(status.pending):
            copy(at.best, at.trial.coef)
            clock[ITERATION], clock[NEXT_SURVEY] = iteration + 1, 0
            continue

        if smooth.n_intercepts == 1:
            at.best[0] += _balancing_step(at.trial.descents[0], strengths, status)
        for lane in range(count):
            taken = (
                policy.max_rounds if in_lane(status.pending, lane) else in_lane(status.rounds, lane)
            )
            rounds[first + lane] = taken
            for j in range(coefs.shape[1]):
                coefs[first + lane, j] = in_lane(at.best[j], lane)
        clock[FIRST], clock[ITERATION] = first + count, 0
        if clock[FIRST] == len(coefs) or anywhere(status.pending):
            return True
    for field in range(len(status)):
        as_lanes(room.status)[field] = status[field]
    return False

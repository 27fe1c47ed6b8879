"""Minimise the quadratic model plus a penalty on groups, at eight points at once.

Coordinate descent finds the support, and a Newton step on the free coordinates finishes. The eight
points share one Hessian. A group's norm adds curvature that changes with every step, so factors
are not updated: all eight are made afresh, one in each lane.
"""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Lanes, LaneVector, anywhere, as_lanes, where
from enet_path.kernels.compiler.signatures import Floats, Indices, Table
from enet_path.kernels.descent.cholesky import LEAST_SHIFT
from enet_path.kernels.descent.coordinate import update
from enet_path.kernels.linalg.lane_cholesky import factorise, row_start, solve
from enet_path.kernels.linalg.vectors import axpy, clear
from enet_path.kernels.newton.members import COORDINATES, Members, Task, own_penalty
from enet_path.kernels.newton.steps import advance, steepest_descent
from enet_path.kernels.penalty import (
    TINY,
    Penalty,
    Strengths,
    allowance,
    group_dot,
    group_norm,
    is_free,
    penalty_change,
    span,
)

MAX_TURNS = 30  # The driver then looks at the true loss again.
MAX_TRIES = 12  # Of a step's length.
SLOW = 0.2  # A group's curvature is renewed if a turn leaves more than this share of the violation.


class Model(NamedTuple):
    """The model, at a point. Every vector has a place for each member."""

    hessian: Table
    sizes: Floats  # About the Hessian's diagonal, but free of cancellation.
    penalty: Penalty
    coef: LaneVector
    descents: LaneVector
    factor: LaneVector
    factored: LaneVector  # Which coordinates were free when it was made; −1 if it is out of date.
    extent: Indices  # The rows that it has.
    # The rest is room.
    direction: LaneVector
    moved: LaneVector
    image: LaneVector


@inlined
def _move(model: Model, j: int, new: Lanes) -> None:
    if anywhere(new != model.coef[j]):
        axpy(model.coef[j] - new, model.hessian[j], model.descents)
        model.coef[j] = new


@kernel
def _sweep(model: Model, strengths: Strengths, going: Lanes, admitting: Lanes) -> None:
    """Update each lone coordinate that is not free, and each group of several."""
    penalty, coef, target = model.penalty, model.coef, model.moved
    for group in penalty.groups:
        first, end = span(penalty, group)
        if end - first == 1:
            old, curvature = coef[first], max(model.hessian[first, first], TINY)
            new, _ = update(penalty, strengths, first, old, model.descents[first], curvature)
            _move(model, first, where(admitting > is_free(penalty, first, old), new, old))
            continue
        curvature = TINY  # Gershgorin's bound on that of the group.
        for j in range(first, end):
            total = 0.0
            for k in range(first, end):
                total += abs(model.hessian[j, k])
            curvature = max(curvature, total)
        for j in range(first, end):
            target[j] = model.descents[j] + curvature * coef[j]
        pull, is_active = group_norm(target, first, end), group_norm(coef, first, end) > 0
        shrunk = max(pull - strengths.l1 * penalty.l1_factors[first], 0.0)
        moves = (going & is_active) | (admitting & (shrunk > allowance(penalty, strengths, first)))
        share = shrunk / (pull + TINY) / (curvature + strengths.l2 * penalty.l2_factors[first])
        for j in range(first, end):
            _move(model, j, where(moves, share * target[j], coef[j]))


@kernel
def _refactor(model: Model, strengths: Strengths, going: Lanes, is_slow: bool) -> int:
    """Bring the factor up to date with the free coordinates, from the first that has changed.

    Returns its size: it ends with the last group that is free in any lane.
    """
    penalty, coef, free = model.penalty, model.coef, model.factored
    changed, used = model.extent[0] // 4 * 4, 0
    for group in penalty.groups:
        first, end = span(penalty, group)
        is_lone = end - first == 1
        now = is_free(penalty, first, coef[first]) if is_lone else group_norm(coef, first, end) > 0
        if anywhere((going & (now != free[first])) | (free[first] < 0)) or (is_slow > is_lone):
            changed = min(changed, penalty.starts[group] // 4 * 4)
            for j in range(first, end):
                free[j] = now
        if anywhere(free[first]):
            used = penalty.starts[group + 1]

    least_pivots = model.image[:used]
    for group in penalty.groups[: len(penalty.groups) * (changed < used)]:
        first, end = span(penalty, group)
        # A group's norm curves across its coefficients, and not along them.
        squares = group_dot(coef, coef, first, end)
        bend = strengths.l1 * penalty.l1_factors[first] / group_norm(coef, first, end)
        bend = where(free[first] & (squares > 0) & (end - first > 1), bend, 0.0)
        for j in range(max(penalty.starts[group], changed), min(penalty.starts[group + 1], used)):
            row, source = model.factor[row_start(j) :], model.hessian[j]
            for k in range(j + 1):
                row[k] = source[k] * free[k] * free[j]
            along = bend * coef[j] / (squares + TINY)
            for k in range(penalty.starts[group], j + 1):
                row[k] -= along * coef[k]
            least_pivots[j] = LEAST_SHIFT * model.sizes[j] + TINY
            shift = max(strengths.l2 * penalty.l2_factors[j], least_pivots[j])
            row[j] += where(free[j], shift + bend, model.sizes[j] + TINY)
    factorise(model.factor, least_pivots, changed)
    model.extent[0] = used
    return used


@inlined
def _first_stop(model: Model, strengths: Strengths) -> Lanes:
    """Return how far along the direction some group first reaches zero or a bound."""
    penalty, coef, direction, nearest = model.penalty, model.coef, model.direction, 1.0
    for group in penalty.groups:
        first, end = span(penalty, group)
        inward, step = -group_dot(coef, direction, first, end), direction[first]
        has_kink = strengths.l1 * penalty.l1_factors[first] > 0
        to_zero = where(has_kink & (inward > 0), group_dot(coef, coef, first, end) / inward, 1.0)
        bound = where(step > 0, penalty.upper[first], penalty.lower[first])
        nearest = min(nearest, min(to_zero, where(step, (bound - coef[first]) / step, 1.0)))
    return nearest * (1 + 1e-12)  # Just past it, so that the projection lands on it exactly.


@kernel
def _line_search(model: Model, strengths: Strengths, going: Lanes) -> Lanes:
    """Take the longest projected step that lowers the model. Return where a stop cut it short."""
    penalty, coef, moved, image = model.penalty, model.coef, model.moved, model.image
    first_stop, length, searching, blocked = _first_stop(model, strengths), going, going, 0.0
    for tries in range(MAX_TRIES):
        stopped = advance(penalty, strengths, coef, model.direction, length, moved)
        clear(image)
        for j in range(len(coef)):
            if anywhere(moved[j] != coef[j]):
                axpy(moved[j] - coef[j], model.hessian[j], image)
        change = penalty_change(penalty, strengths, coef, moved)
        for j in range(len(coef)):
            change += (moved[j] - coef[j]) * (image[j] / 2 - model.descents[j])
        falls = searching & (change <= 0)
        for j in range(len(coef)):
            coef[j] = where(falls, moved[j], coef[j])
            model.descents[j] -= where(falls, image[j], 0.0)
        blocked, searching = blocked | (falls & stopped & (length < 1)), searching - falls
        if not anywhere(searching):
            break
        # Up to the first stop the Newton step is sure to descend, so go there before long.
        shorter = max(length / 3 * (tries < 3), first_stop)
        length = searching * where(length > first_stop, shorter, length / 4)
    return blocked


def minimise_in_lanes(members: Members, task: Task) -> None:
    """Do the work of `minimise_model`."""
    size, vectors, strengths = members.counts[COORDINATES], members.vectors, task.strengths
    penalty, direction, pending = own_penalty(members), as_lanes(vectors[3][:size]), task.pending
    model = Model(
        task.hessian,
        members.sizes,
        penalty,
        as_lanes(vectors[0][:size]),
        as_lanes(vectors[1][:size]),
        as_lanes(members.lane_factor),
        as_lanes(vectors[2][:size]),
        members.factors.counts[0],
        direction,
        as_lanes(vectors[4][:size]),
        as_lanes(vectors[5][:size]),
    )
    for j in range(size if task.is_new else 0):
        model.factored[j], model.extent[0] = -1.0, 0
    excess = steepest_descent(penalty, strengths, model.coef, model.descents, direction)
    blocked, is_slow = 0.0, False
    for _ in range(MAX_TURNS):
        going = pending & (excess > 1)
        if not anywhere(going):
            break
        # A blocked Newton step is finished first, or the same groups could come and go.
        _sweep(model, strengths, going, going > blocked)
        used = _refactor(model, strengths, going, is_slow)
        steepest_descent(penalty, strengths, model.coef, model.descents, direction)
        for j in range(len(direction)):
            direction[j] = where(going & model.factored[j], direction[j], 0.0)
        solve(model.factor, direction[:used])
        blocked, before = _line_search(model, strengths, going), excess
        excess = steepest_descent(penalty, strengths, model.coef, model.descents, direction)
        is_slow = anywhere(going & (excess > max(SLOW * before, 1.0)))

"""How a step is shaped: by the Hessian if few groups are in play, and else by its diagonal."""

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import (
    LANES,
    Lanes,
    LaneVector,
    anywhere,
    as_lanes,
    in_lane,
    larger,
    spread,
    where,
)
from enet_path.kernels.compiler.signatures import Floats
from enet_path.kernels.linalg.vectors import clear
from enet_path.kernels.newton.curvature import measure, move_to
from enet_path.kernels.newton.diagonal import Diagonal, diagonal_direction, learn_stiffest
from enet_path.kernels.newton.evaluation import Smooth
from enet_path.kernels.newton.members import (
    COORDINATES,
    Members,
    Task,
    add_members,
    clear_members,
    minimise_model,
    own_penalty,
)
from enet_path.kernels.newton.state import AGE, ITERATION, Policy, Room, Status, Vectors
from enet_path.kernels.newton.steps import advance, steepest_descent
from enet_path.kernels.penalty import (
    TINY,
    Penalty,
    Strength,
    Strengths,
    group_norm,
    is_free,
    span,
)

FORCING = 1e-3  # The share of the violation that a solve of the model may leave.
QUICK = 3  # Iterations that even a fresh Hessian needs.
STUCK = 12  # After this many, the Hessian is taken at one unsolved point after another.
NEW_DIAGONALS = (4, 16, 64, 256)  # The iterations at which the diagonal is taken again.
SHORT = 0.2  # Steps that must be cut to this length may have met a stiff direction.
# Where the curvature has vanished a step could be absurd. It may move one column's part in the
# linear predictor by this much, and by twice the largest part so far.
LARGEST_MOVE = 10.0


@inlined
def _newton_direction(
    members: Members, variances: Floats, task: Task, scale: Lanes, forcing: float, at: Vectors
) -> None:
    """Set the proximal Newton step, with `scale` times the shared Hessian in each lane.

    The model is solved until its violation is allowed, or is `forcing` times what it was.
    """
    size, base = members.counts[COORDINATES], at.base
    coef, descents = as_lanes(members.vectors[0][:size]), as_lanes(members.vectors[1][:size])
    inverse = 1 / scale  # Dividing the objective by it leaves every lane with the same Hessian.
    for place in range(size):
        j = members.coordinates[place]
        coef[place], descents[place] = base.coef[j], base.descents[j] * inverse
        members.sizes[place] = max(variances[j], task.hessian[place, place])
    l1, l2, threshold, floor = task.strengths
    scaled = Strength(l1 * inverse, l2 * inverse, threshold * inverse, floor * inverse)
    excess = steepest_descent(own_penalty(members), scaled, coef, descents, at.spare)
    slack = max(forcing * excess, 0.5)  # Half the allowance leaves room for the model's own error.
    loose = Strength(scaled.l1, scaled.l2, slack * scaled.threshold, slack * scaled.floor)
    minimise_model(members.minimiser, members, Task(task.hessian, loose, *task[2:]))
    clear(at.direction)
    for place in range(size):
        j = members.coordinates[place]
        at.direction[j] = coef[place] - base.coef[j]


@inlined
def _add_momentum(penalty: Penalty, start: LaneVector, share: Lanes, at: Vectors) -> None:
    """Add a share of the last step to the direction, on the groups that are free at `start`."""
    for group in penalty.groups:
        first, end = span(penalty, group)
        free = group_norm(start, first, end) > 0
        if end - first == 1:
            free = is_free(penalty, first, start[first])
        for j in range(first, end):
            at.direction[j] += where(free & share, share * at.step[j], 0.0)


@inlined
def _gauge(penalty: Penalty, at: Vectors) -> tuple[Lanes, Lanes]:
    """Return the direction's product with the change in gradient, and the most of it to take."""
    product = move = size = spread(0.0)
    for group in penalty.groups:
        for j in range(*span(penalty, group)):
            product += at.direction[j] * at.change[j]
            move = larger(move, abs(at.direction[j]) * penalty.norms[j])
            size = larger(size, abs(at.base.coef[j]) * penalty.norms[j])
    return product, (LARGEST_MOVE + 2 * size) / (move + TINY)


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
    """Tell whether the second derivatives' age has cost as much as new ones would."""
    if not room.members.counts[COORDINATES]:
        return iteration == 0 or (iteration in NEW_DIAGONALS and not policy.is_quadratic)
    room.clock[AGE] += iteration >= QUICK
    is_cheap = iteration == 0 and policy.hessian_price < QUICK
    return (is_cheap or room.clock[AGE] > policy.hessian_price) and not policy.is_quadratic


@kernel
def take_step(
    smooth: Smooth,
    penalty: Penalty,
    strengths: Strengths,
    policy: Policy,
    room: Room,
    at: Vectors,
    status: Status,
) -> Status:
    """Set the next trial, with new second derivatives if they are due."""
    members, curvature, iteration = room.members, room.curvature, room.clock[ITERATION]
    pending, moving = status.pending, status.pending - status.is_retreating
    is_stale, known = _is_stale(policy, room, iteration), members.counts[COORDINATES]
    if known and not is_stale:
        is_stale = not add_members(members, penalty, strengths, at.base, pending)
    if is_stale:
        clear_members(members)
        if not add_members(members, penalty, strengths, at.base, pending):
            clear_members(members)
        move_to(at.best, _reference_lane(pending, iteration), curvature)
        room.clock[AGE] = known = 0
    is_new = is_stale or members.counts[COORDINATES] > known
    if is_new:
        chosen = members.coordinates[: members.counts[COORDINATES]]
        room.reference[0] = measure(smooth, chosen, known, curvature) + TINY
    is_new, scale, has_model = is_new or iteration == 0, status.scale, members.counts[COORDINATES]
    if is_new:
        scale = min(max(status.best_curvature / room.reference[0], 1e-3), 1e3)

    length = status.length
    if has_model:
        task = Task(curvature.hessian, strengths, moving, is_new, iteration == 0)
        forcing = FORCING * (not policy.is_quadratic)
        _newton_direction(members, curvature.variances, task, scale, forcing, at)
    else:
        outputs = smooth.features.outputs[: len(at.best) * (smooth.n_intercepts > 0)]
        diagonal = Diagonal(curvature.means, curvature.variances, scale, outputs)
        if anywhere(pending & (length < SHORT)):
            length = learn_stiffest(diagonal, penalty, strengths, at, status)
        diagonal_direction(diagonal, penalty, strengths, at)

    product, safe = _gauge(penalty, at)
    safe = spread(1.0) if policy.is_quadratic else min(safe, 1.0)
    taken = where(moving, length * safe, 0.0)
    # Hestenes and Stiefel's share makes the step conjugate to the last.
    share = where(status.last_curvature & (safe >= 1), -product / status.last_curvature, 0.0)
    start = at.base.coef
    if has_model:  # The model has seen to the kinks, so its own step may cross them.
        start = at.spare
        for j in range(len(start)):
            start[j] = at.base.coef[j] + where(taken, taken * at.direction[j], 0.0)
        clear(at.direction)
    _add_momentum(penalty, start, share, at)
    advance(penalty, strengths, start, at.direction, taken, at.trial.coef)
    return Status(*status[:-2], length, scale)

"""Minimise the quadratic model plus a penalty on lone coordinates: that is least squares.

The lanes are solved in turn. Each keeps a factor of its own from one iteration to the next, and at
first takes over that of the lane before it, and its coefficients too.
"""

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import LANES, in_lane
from enet_path.kernels.compiler.signatures import Floats, Stack, Table
from enet_path.kernels.descent.columns import GRAM, Columns
from enet_path.kernels.descent.in_turn import HAS_DIRECTION, SOLVED, take_round
from enet_path.kernels.descent.workspace import FACTORED, MEMBERS, WASTE, Factor, Scratch
from enet_path.kernels.linalg.vectors import axpy, clear, copy
from enet_path.kernels.newton.members import (
    COORDINATES,
    LIMIT,
    FactorRoom,
    Members,
    Task,
    own_penalty,
)
from enet_path.kernels.penalty import TINY, Strength

MAX_ROUNDS = 100  # The driver then looks at the true loss again.


@inlined
def _copy_factor(room: FactorRoom, matrices: Stack, source: int, target: int) -> None:
    copy(room.counts[source], room.counts[target])
    copy(room.shifts[source], room.shifts[target])
    copy(room.indices[source], room.indices[target])
    size = room.counts[source, FACTORED]
    for i in range(size):
        copy(matrices[source, i][i:], matrices[target, i][i:size])


@inlined
def _move_to(hessian: Table, new: Floats, coef: Floats, descents: Floats) -> None:
    for j in range(len(coef)):
        if new[j] != coef[j]:
            axpy(coef[j] - new[j], hessian[j], descents)
            coef[j] = new[j]


def minimise_in_turn(members: Members, task: Task) -> None:
    """Do the work of `minimise_model`."""
    room, size, penalty = members.factors, members.counts[COORDINATES], own_penalty(members)
    rows, order, nothing = room.vectors, room.indices[-1], room.spare[:0]
    coef, descents, last, curvatures = (
        rows[0][:size],
        rows[1][:size],
        rows[2][:size],
        rows[3][:size],
    )
    steps = rows[4][:size], rows[5][:size], rows[6][:size], rows[7][:size]
    work = Scratch(*steps, order, rows[8][:size], rows[9][:size], rows[10][:size])
    for j in range(size):
        curvatures[j] = max(task.hessian[j, j], 1e-14 * members.sizes[j] + TINY)
    columns = Columns(GRAM, curvatures, task.hessian, *room.no_entries, coef[:0], coef[:0])

    side = -(-members.counts[LIMIT] // LANES) * LANES | LANES  # As `padded` gives it.
    count = min(len(room.matrices) // side**2, LANES)
    matrices = room.matrices[: count * side**2].reshape((count, side, side))
    if room.counts[0, MEMBERS] < 0:
        for own in range(count):
            clear(room.shifts[own])
            room.counts[own, MEMBERS] = room.counts[own, FACTORED] = room.counts[own, WASTE] = 0
    latest = count - 1  # The factor that was last used.
    has_last = False
    for lane in range(LANES):
        if not in_lane(task.pending, lane):
            continue
        own = lane * count // LANES
        if own != latest and (task.is_new or not room.counts[own, MEMBERS]):
            _copy_factor(room, matrices, latest, own)
        latest, kept = own, (room.indices[own], room.shifts[own], room.counts[own])
        factor = Factor(matrices[own], room.spare, nothing, *kept, room.status)
        l1, l2, threshold, floor = task.strengths
        strength = Strength(
            in_lane(l1, lane), in_lane(l2, lane), in_lane(threshold, lane), in_lane(floor, lane)
        )
        for j in range(size):
            coef[j], descents[j] = members.vectors[0, j, lane], members.vectors[1, j, lane]
        if task.is_first and has_last:  # The guess lacks the columns that have entered since.
            _move_to(task.hessian, last, coef, descents)
        clear(work.asleep)
        outcome = SOLVED
        for _ in range(MAX_ROUNDS):
            longest = 1.0 * (outcome == HAS_DIRECTION)
            outcome = take_round(
                columns, penalty, strength, factor, longest, True, coef, descents, work
            )
            if outcome == SOLVED:
                break
        for j in range(size):
            members.vectors[0, j, lane] = last[j] = coef[j]
        has_last = True

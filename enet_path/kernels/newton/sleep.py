"""Leave out of the iteration the zeros that are far from entering, but for an occasional survey."""

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import anywhere
from enet_path.kernels.compiler.signatures import IndexTable, Indices
from enet_path.kernels.newton.state import (
    AWAKE_COORDINATES,
    AWAKE_GROUPS,
    ITERATION,
    NEXT_SURVEY,
    Room,
    Vectors,
)
from enet_path.kernels.penalty import (
    Penalty,
    Strengths,
    group_norm,
    span,
)

NEAR = 0.96  # A group this near to entering stays awake.
WORTHWHILE = 0.8  # With more than this share awake, the last survey would cost more than is saved.


@inlined
def wake_all(room: Room, penalty: Penalty, at: Vectors) -> None:
    """Give the sleepers the gradient that a survey has just found, as if it had not moved."""
    awake, place = room.awake[0][: room.clock[AWAKE_GROUPS]], 0
    for group in penalty.groups:
        if place < len(awake) and awake[place] == group:
            place += 1
            continue
        for j in range(*span(penalty, group)):
            at.base.descents[j] = at.trial.descents[j]


@kernel
def choose_sleepers(
    clock: Indices, awake: IndexTable, penalty: Penalty, strengths: Strengths, at: Vectors
) -> None:
    """List the groups that stay awake, and set the next survey."""
    n_groups = size = 0
    for group in penalty.groups:
        first, end = span(penalty, group)
        threshold = NEAR * strengths.l1 * penalty.l1_factors[first]
        stays = group_norm(at.trial.descents, first, end) >= threshold
        for j in range(first, end):
            stays = stays | (at.trial.coef[j] != 0) | (at.base.coef[j] != 0) | (at.best[j] != 0)
        if anywhere(stays):
            awake[0, n_groups] = group
            n_groups += 1
            for j in range(first, end):
                awake[1, size] = j
                size += 1
    if size <= WORTHWHILE * len(at.best):
        clock[AWAKE_GROUPS], clock[AWAKE_COORDINATES] = n_groups, size
    clock[NEXT_SURVEY] = 3 * clock[ITERATION] // 2 + 3  # Few groups enter late.

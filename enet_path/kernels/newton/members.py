"""The quadratic model of the loss: which coordinates it covers, and what minimising it takes."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import by_address, inlined, kernel
from enet_path.kernels.compiler.lanes import Lanes, anywhere, total, where
from enet_path.kernels.compiler.signatures import (
    Floats,
    IndexTable,
    Indices,
    Int32s,
    Stack,
    Table,
    Uint32s,
    Uint64s,
)
from enet_path.kernels.descent.workspace import MEMBERS
from enet_path.kernels.linalg.vectors import sort
from enet_path.kernels.newton.steps import Iterate
from enet_path.kernels.penalty import TINY, Penalty, Strengths, allowance, group_norm, span

NEAR = 0.85  # A group this near to entering joins the model early, since each addition reads X.
# At a poor guess many correlated groups seem to enter, and only the nearest will. So the model has
# at most this many times the coordinates that it needs, and a few more.
QUOTA, LEAST_QUOTA = 1.2, 40

# The places in `Members.counts`: the COORDINATES and GROUPS that have joined, and the LIMIT up to
# which the factors have room.
COORDINATES, GROUPS, LIMIT = range(3)


class FactorRoom(NamedTuple):
    """Room for some of the least-squares solver's factors, and for the vectors that it works on."""

    matrices: Floats  # As many as fit, up to one for each lane.
    shifts: Table
    indices: IndexTable
    counts: IndexTable  # The first factor has −1 members once the Hessian has changed.
    spare: Table
    vectors: Table
    status: Int32s
    no_entries: tuple[Floats, Uint32s, Uint64s]


class Members(NamedTuple):
    """The groups that the model covers, renumbered from zero, and room for the model."""

    counts: Indices  # With no COORDINATES, the Hessian's diagonal is used instead.
    coordinates: Indices
    has_joined: Indices  # For each group of the working set.
    order: Indices
    ranks: Floats
    penalty: Penalty
    sizes: Floats  # About the Hessian's diagonal, but free of cancellation.
    vectors: Stack  # The coefficients, the model's negative gradient there, and room.
    minimiser: int  # The address of `minimise_in_lanes` or of `minimise_in_turn`,
    lane_factor: Table  # which need this
    factors: FactorRoom  # and this.


class Task(NamedTuple):
    """Eight models to minimise."""

    hessian: Table
    strengths: Strengths
    pending: Lanes
    is_new: bool  # Whether the Hessian or the points have changed since the last task.
    is_first: bool  # Whether the points have.


@by_address
def minimise_model(address: int, members: Members, task: Task) -> None:
    """Move the members' coefficients to the minimum of the model plus the penalty."""


@inlined
def own_penalty(members: Members) -> Penalty:
    """Return the penalty on the members."""
    return Penalty(*members.penalty[:-1], members.penalty.groups[: members.counts[GROUPS]])


@inlined
def _nearness(penalty: Penalty, strengths: Strengths, group: int, point: Iterate) -> Lanes:
    """Return how near a group is to entering, where past 1 it must move."""
    first, end = span(penalty, group)
    pull = group_norm(point.descents, first, end)
    if end - first == 1:  # A bound at zero may bar the way.
        pull *= where(point.descents[first] > 0, penalty.upper[first], penalty.lower[first]) != 0
    bearable = strengths.l1 * penalty.l1_factors[first] + allowance(penalty, strengths, first)
    return pull / (bearable + TINY)


@inlined
def clear_members(members: Members) -> None:
    """Empty the model, before the Hessian is taken afresh."""
    members.counts[COORDINATES] = members.counts[GROUPS] = 0
    members.counts[LIMIT], members.factors.counts[0, MEMBERS] = len(members.coordinates), -1
    for group in range(len(members.has_joined)):
        members.has_joined[group] = False


@kernel
def add_members(
    members: Members, penalty: Penalty, strengths: Strengths, point: Iterate, pending: Lanes
) -> bool:
    """If the model is empty or lacks a group that should move, add those that are in play.

    The largest come first, since a factor is cheapest to change at its end. Returns whether there
    was room for them.
    """
    size, n_groups = members.counts[COORDINATES], members.counts[GROUPS]
    order, ranks, n_candidates, needed, is_lacking = members.order, members.ranks, 0, size, not size
    for group in penalty.groups[: len(penalty.groups) * (len(members.coordinates) > 0)]:
        if members.has_joined[group]:
            continue
        first, end = span(penalty, group)
        sizes = where(pending, group_norm(point.coef, first, end), 0.0)
        nearness = where(pending, min(_nearness(penalty, strengths, group, point), 1e9), 0.0)
        is_active = anywhere(sizes) or penalty.l1_factors[first] == 0
        # Positive if active. Else it rises to zero with the nearness, and far more past 1.
        ranks[group] = -1 / (total(nearness + 100 * (nearness > 1)) + TINY)
        if is_active:
            ranks[group] = total(sizes) * penalty.norms[first]
        needed += is_active * (penalty.starts[group + 1] - penalty.starts[group])
        order[n_candidates] = group
        n_candidates += is_active or anywhere(nearness > NEAR)
        is_lacking = is_lacking or is_active or anywhere(nearness > 1)
    if not is_lacking:
        return True
    sort(order[:n_candidates], ranks)

    own, was_empty = members.penalty, not size
    for group in order[:n_candidates]:
        first, end = penalty.starts[group], penalty.starts[group + 1]
        if size > QUOTA * needed + LEAST_QUOTA:
            break
        if size + end - first > members.counts[LIMIT]:
            return False
        for j in range(first, end):
            members.coordinates[size] = j
            own.l1_factors[size], own.l2_factors[size] = (
                penalty.l1_factors[j],
                penalty.l2_factors[j],
            )
            own.tolerances[size], own.norms[size] = penalty.tolerances[j], penalty.norms[j]
            own.lower[size], own.upper[size] = penalty.lower[j], penalty.upper[j]
            own.group_norms[size] = penalty.group_norms[j]
            size += 1
        members.has_joined[group] = True
        n_groups += 1
        own.starts[n_groups] = size
    members.counts[COORDINATES], members.counts[GROUPS] = size, n_groups
    if was_empty:
        members.counts[LIMIT] = min(int(QUOTA * size) + 2 * LEAST_QUOTA, len(members.coordinates))
    return True

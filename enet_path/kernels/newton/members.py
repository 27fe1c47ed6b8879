"""The quadratic model of the loss: which coordinates it covers, and what minimising it takes."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import by_address, inlined
from enet_path.kernels.compiler.lanes import Lanes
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
from enet_path.kernels.penalty import Penalty, Strengths

COORDINATES, GROUPS = range(2)  # The places in `Members.counts`.


class Factors(NamedTuple):
    """Room for some of the least-squares solver's factors, and for the vectors that it works on."""

    matrices: Stack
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
    penalty: Penalty
    sizes: Floats  # About the Hessian's diagonal, but free of cancellation.
    vectors: Stack  # The coefficients, the model's negative gradient there, and room.
    minimiser: int  # The address of `minimise_in_lanes` or of `minimise_in_turn`,
    lane_factor: Table  # which need this
    factors: Factors  # and this.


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
    return Penalty(*members.penalty[:-1], members.penalty.starts[: members.counts[GROUPS] + 1])

"""What the proximal Newton driver keeps from one iteration to the next."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import (
    Lanes,
    LaneVector,
    as_lanes,
)
from enet_path.kernels.compiler.signatures import (
    Floats,
    IndexTable,
    Indices,
    Stack,
    Table,
)
from enet_path.kernels.newton.curvature import Curvature
from enet_path.kernels.newton.members import Members
from enet_path.kernels.newton.steps import Iterate

# The places in `Room.clock`: the FIRST point in the lanes, their ITERATION, the AGE of the
# Hessian, the iteration of the NEXT_SURVEY, and how many groups and coordinates are awake.
FIRST, ITERATION, AGE, NEXT_SURVEY, AWAKE_GROUPS, AWAKE_COORDINATES = CLOCK = range(6)
N_VECTORS = 10


class Policy(NamedTuple):
    """What the driver needs to know of the problem and of its costs."""

    is_quadratic: bool
    ceiling: float  # No optimum has a greater loss.
    loss_noise: float  # The rounding error in it.
    predictor_scale: float  # The size of the linear predictor's units.
    hessian_price: float  # In iterations.
    max_rounds: int
    effort: int  # Iterations before Python gets a chance to see Ctrl-C.


class Room(NamedTuple):
    """All that lasts from one call to the next."""

    vectors: Stack
    status: Table  # The fields of a `Status`.
    clock: Indices
    awake: IndexTable  # The groups, and their coordinates.
    reference: Floats  # The mean curvature where the Hessian was taken.
    curvature: Curvature
    members: Members


class Status(NamedTuple):
    """Where each lane stands."""

    pending: Lanes
    rounds: Lanes
    best_loss: Lanes
    best_curvature: Lanes  # The mean.
    base_rise: Lanes  # The objective at the base less that at the best point, by interpolation.
    failures: Lanes
    is_retreating: Lanes
    last_curvature: Lanes  # Along the last step, or 0 if that step is best forgotten.
    length: Lanes  # Of the next step, relative to the direction.
    scale: Lanes  # The lane's mean curvature over that of the Hessian.


class Vectors(NamedTuple):
    """The rows of `Room.vectors`."""

    trial: Iterate
    base: Iterate
    best: LaneVector
    step: LaneVector  # The last one,
    change: LaneVector  # and that in the objective's gradient along it.
    direction: LaneVector
    spare: LaneVector
    stiffest: LaneVector  # A vector w such that the Hessian is about its diagonal plus wwᵀ.


@inlined
def vectors_in(room: Room) -> Vectors:
    """Name the room's vectors."""
    rows = room.vectors
    trial = Iterate(as_lanes(rows[0]), as_lanes(rows[1]))
    base = Iterate(as_lanes(rows[2]), as_lanes(rows[3]))
    best, step, change = as_lanes(rows[4]), as_lanes(rows[5]), as_lanes(rows[6])
    direction, spare, stiffest = as_lanes(rows[7]), as_lanes(rows[8]), as_lanes(rows[9])
    return Vectors(trial, base, best, step, change, direction, spare, stiffest)


@inlined
def status_in(room: Room) -> Status:
    """Return the status that the last call left."""
    saved = as_lanes(room.status)
    first_half = saved[0], saved[1], saved[2], saved[3], saved[4]
    return Status(*first_half, saved[5], saved[6], saved[7], saved[8], saved[9])

"""What a family's compiled loss receives, and what it must do.

The solver is compiled once and calls a loss by its address, so a new family costs only the
compiling of its own two functions. Both work on eight points at once.
"""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import by_address, entry
from enet_path.kernels.compiler.lanes import Lanes, LaneVector, as_lanes
from enet_path.kernels.compiler.signatures import Floats, IndexTable, Stack, Table


class Rows(NamedTuple):
    """The data of a band of rows. A loss whose rows are not separable always gets them all."""

    response: Table  # A line for each row, holding whatever the family wants to know of it.
    weights: Floats
    parameters: Floats
    links: IndexTable  # How the rows depend on one another, in the family's own terms.


class Band(NamedTuple):
    """Values on those rows. Row i of n has output c at place c · n + i.

    Derivatives are per unit of the row's weight. The curvature only guides the steps, so it may
    be an approximation of the Hessian's diagonal.
    """

    linear: LaneVector
    gradient: LaneVector
    curvature: LaneVector
    memo: LaneVector  # For the family to keep what its Hessian product will need.


@by_address
def derivatives(address: int, rows: Rows, band: Band) -> Lanes:
    """Set the gradient and curvature at `band.linear`. Return half the weighted deviance."""


@by_address
def hessian_product(address: int, rows: Rows, band: Band, vectors: LaneVector) -> None:
    """Multiply vectors by the Hessian where the derivatives were last taken, per unit of weight."""


def diagonal_product(rows: Rows, band: Band, vectors: LaneVector) -> None:
    """Multiply by a Hessian that is no more than its diagonal."""
    for i in range(len(vectors)):
        vectors[i] *= band.curvature[i]


@entry
def derivatives_at(address: int, rows: Rows, room: Stack, memo: Table, losses: Floats) -> None:
    """Call a loss from Python. `room` holds the linear predictor and its two derivatives."""
    band = Band(as_lanes(room[0]), as_lanes(room[1]), as_lanes(room[2]), as_lanes(memo))
    as_lanes(losses)[0] = derivatives(address, rows, band)

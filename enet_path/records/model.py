"""One chosen model."""

from typing import NamedTuple

from enet_path.records.arrays import Floats, Indices
from enet_path.records.description import Description


class ModelRecord(NamedTuple):
    """What is saved of a `Model`, whose attributes these are.

    `values` holds the coefficients of the active features, and `remark` says how the model was
    derived from a point of a path, if it is not simply one.
    """

    alpha: float
    l1_ratio: float
    intercept: float
    active_set: Indices
    kkt_residual: float
    converged: bool
    description: Description
    values: Floats
    remark: str
    response_scale: float | None

"""One chosen model."""

from typing import Any, NamedTuple, Self

from enet_path.records.arrays import Floats, Indices
from enet_path.records.baseline import Baseline
from enet_path.records.description import Description
from enet_path.records.path import PathRecord


class ModelRecord(NamedTuple):
    """What is saved of a `Model`, whose attributes these are.

    `values` holds the coefficients of the m active features: its shape is (m,), or for C outputs
    (C, m), and then `intercept` is of shape (C,). `remark` says how the model was derived from a
    point of a path, if it is not simply one.
    """

    alpha: float
    l1_ratio: float
    intercept: Any
    active_set: Indices
    kkt_residual: float
    converged: bool
    description: Description
    values: Floats
    remark: str
    response_scale: float | None
    baseline: Baseline | None = None

    @classmethod
    def at(
        cls, path: PathRecord, point: int, description: Description, response_scale: float | None
    ) -> Self:
        """Return a point of a path."""
        features, values = path.active_features(point)
        intercept = path.intercepts[point]
        return cls(
            float(path.alphas[point]),
            path.l1_ratio,
            intercept.copy() if intercept.ndim else float(intercept),
            features,
            float(path.kkt_residuals[point]),
            bool(path.converged[point]),
            description,
            values,
            "",
            response_scale,
            path.baseline and path.baseline.at(point),
        )

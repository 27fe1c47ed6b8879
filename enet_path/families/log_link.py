"""What counts and amounts have in common: they are not negative, and their mean is exp(η)."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Family, Observed, Response
from enet_path.records import Floats


@dataclass(frozen=True)
class LogLink(Family):
    """A family whose linear predictor is the logarithm of the mean."""

    ratio_name = "rate ratio"
    _noun = "count"  # What messages call a value of y.

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        y = observed.numbers()
        if y.min() < 0:
            raise ValueError(
                f"family={self.name!r} needs {self._noun}s, "
                f"but y is {y.min():g} at row {y.argmin()}"
            )
        return Response(self, y)

    def require_variation(
        self, y: Floats, weights: Floats, classes: np.ndarray | None, what: str
    ) -> None:
        if not weights @ y:
            raise ValueError(
                f"family={self.name!r} needs a positive {self._noun}, but {what} has only zeros"
            )

    def open_ends(self, y: Floats) -> Floats | None:
        return np.where(y == 0, -1.0, 0.0)

    def predictor_name(self, response: str) -> str:
        return f"log-mean of {response}"

    def mean(self, linear: Floats) -> Floats:
        return np.exp(linear)

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return float(np.log(weights @ y)) - log_mean_exp(offset, weights)


def log_mean_exp(values: Floats, weights: Floats) -> float:
    """Return log Σ w exp(value), without overflow."""
    largest = values.max()
    return float(np.log(weights @ np.exp(values - largest)) + largest)


def with_logarithm(y: Floats) -> Floats:
    """Return y beside its logarithm, or beside 0 where it has none."""
    return np.column_stack([y, np.log(y + (y == 0))])

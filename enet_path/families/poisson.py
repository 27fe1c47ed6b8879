"""Counts, with a log link."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import LARGEST_EXPONENT, Derivatives, Family, Observed, Response
from enet_path.records import Floats


@dataclass(frozen=True)
class Poisson(Family):
    """The loss of counts with a log-linear mean."""

    name = "poisson"
    ratio_name = "rate ratio"

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        y = observed.numbers()
        if y.min() < 0:
            raise ValueError(
                f"family='poisson' needs counts, but y is {y.min():g} at row {y.argmin()}"
            )
        return Response(self, y)

    def require_variation(
        self, y: Floats, weights: Floats, classes: np.ndarray | None, what: str
    ) -> None:
        if not weights @ y:
            raise ValueError(f"family='poisson' needs a positive count, but {what} has only zeros")

    def open_ends(self, y: Floats) -> Floats:
        return np.where(y == 0, -1.0, 0.0)

    def predictor_name(self, response: str) -> str:
        return f"log-mean of {response}"

    def mean(self, linear: Floats) -> Floats:
        return np.exp(linear)

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        if (linear > LARGEST_EXPONENT).any():
            linear = np.minimum(linear, LARGEST_EXPONENT)
        mean = np.exp(linear)
        linear -= np.log(y + (y == 0))
        log_ratio = linear @ (weights * y)
        error = np.subtract(mean, y, out=linear)
        return Derivatives(error @ weights - log_ratio, error, mean)

    def saturated(self, y: Floats, weights: Floats) -> float:
        from scipy.special import gammaln, xlogy

        return float(weights @ (y - xlogy(y, y) + gammaln(y + 1)))

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        largest = offset.max()
        return float(np.log(weights @ y / (weights @ np.exp(offset - largest))) - largest)

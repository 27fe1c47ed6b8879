"""A measurement, fitted by least squares."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Derivatives, Family
from enet_path.records import Floats

LEAST_UNEXPLAINED = 1e-15  # What is left of a perfect fit is rounding.


@dataclass(frozen=True)
class Gaussian(Family):
    """Squared error."""

    name = "gaussian"
    metrics = ("mse", "mae", "deviance")
    fit_name = "R²"
    is_quadratic = True

    def response_scale(self, y: Floats, weights: Floats, offset: Floats) -> float:
        deviations = y - offset - self.guess(y, weights, offset)
        return float(np.sqrt(weights @ deviations**2))

    def misfit(self, n: float, deviance_ratios: Floats, losses: Floats) -> Floats:
        # The variance is estimated at each point.
        return n * np.log(np.maximum(1 - deviance_ratios, LEAST_UNEXPLAINED))

    def mean(self, linear: Floats) -> Floats:
        return linear

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        error = linear - y
        return Derivatives(error**2 @ weights / 2, error, np.broadcast_to(1.0, error.shape))

    def saturated(self, y: Floats, weights: Floats) -> float:
        return 0.0

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        # Measured from one of the values, so that a constant response is centred exactly.
        values = y - offset
        anchor = values[weights.argmax()]
        return float(anchor + weights @ (values - anchor))

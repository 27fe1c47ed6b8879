"""A measurement, fitted by least squares."""

import numpy as np

from enet_path.families.base import Derivatives, Family
from enet_path.records import Floats


class Gaussian(Family):
    """Squared error."""

    name = "gaussian"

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

    def mean(self, linear: Floats) -> Floats:
        return linear

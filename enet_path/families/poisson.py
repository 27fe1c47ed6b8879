"""Counts, with a log link."""

import numpy as np

from enet_path.families.base import LARGEST_EXPONENT, Derivatives, Family
from enet_path.records import Floats


class Poisson(Family):
    """The loss of counts with a log-linear mean."""

    name = "poisson"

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

    def mean(self, linear: Floats) -> Floats:
        return np.exp(linear)

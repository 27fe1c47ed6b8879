"""Two classes, fitted by logistic regression."""

import numpy as np

from enet_path.families.base import LARGEST_EXPONENT, Derivatives, Family
from enet_path.records import Floats


class Binomial(Family):
    """Logistic loss, for a response coded 0 and 1."""

    name = "binomial"

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        # Through the odds of the wrong label, which keep their precision when they are tiny.
        flip = 1 - 2 * y
        log_odds = np.multiply(linear, flip, out=linear)
        beyond = np.zeros(len(linear))
        if (log_odds > LARGEST_EXPONENT).any():
            beyond = np.maximum(log_odds - LARGEST_EXPONENT, 0) @ weights
            log_odds = np.minimum(log_odds, LARGEST_EXPONENT)
        odds = np.exp(log_odds, out=log_odds)
        spare = np.log1p(odds)
        loss, total = spare @ weights + beyond, np.add(odds, 1, out=spare)
        wrong = np.divide(odds, total, out=odds)
        curvature = np.divide(wrong, total, out=total)
        return Derivatives(loss, np.multiply(wrong, flip, out=wrong), curvature)

    def saturated(self, y: Floats, weights: Floats) -> float:
        return 0.0

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return float(np.log(weights @ y / (weights @ (1 - y))) - weights @ offset)

    def mean(self, linear: Floats) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-linear, 700.0)))

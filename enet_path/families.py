"""Response families: the loss and its derivatives in the linear predictor. None of them sees X."""

from typing import NamedTuple, Protocol

import numpy as np

from enet_path.records import Floats

_LARGEST_EXPONENT = 300.0


class Derivatives(NamedTuple):
    """A loss at B linear predictors of length n.

    `loss`, of shape (B,), is half the weighted mean deviance. `gradient` and `curvature`, of shape
    (B, n), are its first and diagonal second derivatives per unit of each row's weight. The
    curvature only guides the steps, so it may be an approximation.
    """

    loss: Floats
    gradient: Floats
    curvature: Floats


class Family(Protocol):
    """What the solver needs of a family. Weights sum to one over all the rows."""

    name: str

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        """Evaluate the loss at each row of `linear`, which it may overwrite."""

    def saturated(self, y: Floats, weights: Floats) -> float:
        """Return what the negative log-likelihood adds to the loss."""

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        """Return a starting value for the intercept."""

    def mean(self, linear: Floats) -> Floats:
        """Predict the response."""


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


class Binomial(Family):
    """Logistic loss, for a response coded 0 and 1."""

    name = "binomial"

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        # Through the odds of the wrong label, which keep their precision when they are tiny.
        flip = 1 - 2 * y
        log_odds = np.multiply(linear, flip, out=linear)
        beyond = np.zeros(len(linear))
        if (log_odds > _LARGEST_EXPONENT).any():
            beyond = np.maximum(log_odds - _LARGEST_EXPONENT, 0) @ weights
            log_odds = np.minimum(log_odds, _LARGEST_EXPONENT)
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


class Poisson(Family):
    """The loss of counts with a log-linear mean."""

    name = "poisson"

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        if (linear > _LARGEST_EXPONENT).any():
            linear = np.minimum(linear, _LARGEST_EXPONENT)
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


FAMILIES: dict[str, Family] = {kind.name: kind() for kind in (Gaussian, Binomial, Poisson)}

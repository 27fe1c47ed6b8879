"""Counts that vary more than Poisson's, with a log link."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import as_parameter
from enet_path.families.log_link import LogLink
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.lanes import Lanes
from enet_path.kernels.elementary import logistic
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats

THETAS = 1e-12, 1e12  # Long before the upper end, the model is Poisson's.


@dataclass(frozen=True)
class NegativeBinomial(LogLink):
    """The loss of counts whose mean is μ and whose variance is μ + μ²/θ.

    Parameters
    ----------
    theta : float
        θ, which is fixed. The larger it is, the nearer the model is to Poisson's.
    """

    theta: float = 1.0

    name = "negative_binomial"

    def __post_init__(self) -> None:
        object.__setattr__(self, "theta", as_parameter(self.theta, "theta", *THETAS))

    def bind(self, y: Floats, weights: Floats) -> Loss:
        rows = rows_of(np.column_stack([y, self._least(y)]), weights, self.theta)
        size = root_mean_square(y * self.theta / (y + self.theta), weights)
        return Loss(rows, _derivatives, size)

    def saturated(self, y: Floats, weights: Floats) -> float:
        from scipy.special import betaln

        log_orderings = -betaln(y + 1, self.theta) - np.log(y + self.theta)
        return float(weights @ (self._least(y) - log_orderings))

    def _least(self, y: Floats) -> Floats:
        """Return each row's logistic loss where its mean is y."""
        return y * np.log1p(self.theta / (y + (y == 0))) + self.theta * np.log1p(y / self.theta)


def _derivatives(rows: Rows, band: Band) -> Lanes:
    # It is the logistic loss of y successes and θ failures, with odds of μ/θ.
    total, theta = 0.0, rows.parameters[0]
    log_theta = np.log(theta)
    for i in range(len(rows.weights)):
        y, least, log_odds = rows.response[i, 0], rows.response[i, 1], band.linear[i] - log_theta
        success_loss, success_slope, curvature = logistic(log_odds, 1.0)
        failure_loss, failure_slope, _ = logistic(log_odds, 0.0)
        band.gradient[i] = y * success_slope + theta * failure_slope
        band.curvature[i] = (y + theta) * curvature
        total += rows.weights[i] * (y * success_loss + theta * failure_loss - least)
    return total

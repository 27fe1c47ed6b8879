"""Counts, with a log link."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Family, Observed, Response
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.lanes import Lanes
from enet_path.kernels.elementary import exp
from enet_path.kernels.newton.loss import Band, Rows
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

    def bind(self, y: Floats, weights: Floats) -> Loss:
        response = np.column_stack([y, np.log(y + (y == 0))])
        return Loss(rows_of(response, weights), _derivatives, root_mean_square(y, weights))

    def saturated(self, y: Floats, weights: Floats) -> float:
        from scipy.special import gammaln, xlogy

        return float(weights @ (y - xlogy(y, y) + gammaln(y + 1)))

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return log_mean_ratio(y, weights, offset)


def log_mean_ratio(y: Floats, weights: Floats, offset: Floats) -> float:
    """Return the intercept at which the means of a log link add up to the response."""
    largest = offset.max()
    return float(np.log(weights @ y / (weights @ np.exp(offset - largest))) - largest)


def _derivatives(rows: Rows, band: Band) -> Lanes:
    total = 0.0
    for i in range(len(rows.weights)):
        y, log_y, mean = rows.response[i, 0], rows.response[i, 1], exp(band.linear[i])
        band.gradient[i], band.curvature[i] = mean - y, mean
        total += rows.weights[i] * (mean - y - y * (band.linear[i] - log_y))
    return total

"""Counts, with a log link."""

from dataclasses import dataclass

from enet_path.families.log_link import LogLink, with_logarithm
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.lanes import Lanes
from enet_path.kernels.elementary import exp
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats


@dataclass(frozen=True)
class Poisson(LogLink):
    """The loss of counts with a log-linear mean."""

    name = "poisson"

    def bind(self, y: Floats, weights: Floats) -> Loss:
        return Loss(rows_of(with_logarithm(y), weights), _derivatives, root_mean_square(y, weights))

    def saturated(self, y: Floats, weights: Floats) -> float:
        from scipy.special import gammaln, xlogy

        return float(weights @ (y - xlogy(y, y) + gammaln(y + 1)))


def _derivatives(rows: Rows, band: Band) -> Lanes:
    total = 0.0
    for i in range(len(rows.weights)):
        y, log_y, mean = rows.response[i, 0], rows.response[i, 1], exp(band.linear[i])
        band.gradient[i], band.curvature[i] = mean - y, mean
        total += rows.weights[i] * (mean - y - y * (band.linear[i] - log_y))
    return total

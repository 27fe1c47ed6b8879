"""Amounts that may be exactly zero, such as insurance claims, with a log link."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Observed, Response, as_parameter, misfit_with_free_dispersion
from enet_path.families.gamma import require_positive
from enet_path.families.log_link import LogLink, log_mean_exp, with_logarithm
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Lanes, where
from enet_path.kernels.elementary import exp
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats

SMALL_EXPONENT = 2e-3  # Below it, five terms of the series beat subtracting 1 from the exponential.


@dataclass(frozen=True)
class Tweedie(LogLink):
    """Half the deviance of amounts whose variance is proportional to a power of their mean.

    Parameters
    ----------
    power : float
        From 1, which is Poisson's loss, to 2, which is gamma's and allows no zeros.
    """

    power: float = 1.5

    name = "tweedie"
    ratio_name = "mean ratio"
    _noun = "amount"

    def __post_init__(self) -> None:
        object.__setattr__(self, "power", as_parameter(self.power, "power", 1, 2))

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        response = super().read(observed)
        if self.power == 2:
            require_positive(response.y, "Tweedie(2)")
        return response

    def misfit(self, n: float, deviance_ratios: Floats, losses: Floats) -> Floats:
        return misfit_with_free_dispersion(n, deviance_ratios)

    def bind(self, y: Floats, weights: Floats) -> Loss:
        sizes = y ** (2 - self.power)
        rows = rows_of(np.column_stack([with_logarithm(y), sizes]), weights, self.power)
        return Loss(rows, _derivatives, root_mean_square(sizes, weights))

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        observed = log_mean_exp((1 - self.power) * offset, weights * y)
        return observed - log_mean_exp((2 - self.power) * offset, weights)


@inlined
def _exponential_and_area(rate: float, x: Lanes) -> tuple[Lanes, Lanes]:
    """Return exp(rate · x), and its integral from 0 to x, however small the rate."""
    z = rate * x
    value, series = exp(z), 1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120))))
    return value, where(abs(z) < SMALL_EXPONENT, x * series, (value - 1) * (1 / rate))


def _derivatives(rows: Rows, band: Band) -> Lanes:
    # With t = log(μ/y), the gradient is y^(2 − power) times exp(rise · t) − exp(fall · t).
    total, rise, fall = 0.0, 2 - rows.parameters[0], 1 - rows.parameters[0]
    for i in range(len(rows.weights)):
        y, log_y, size = rows.response[i, 0], rows.response[i, 1], rows.response[i, 2]
        rising, rising_area = _exponential_and_area(rise, band.linear[i] - log_y)
        if y == 0:
            band.gradient[i], band.curvature[i] = rising, rise * rising
            total += rows.weights[i] / rise * rising
        else:
            falling, falling_area = _exponential_and_area(fall, band.linear[i] - log_y)
            band.gradient[i] = size * (rising - falling)
            band.curvature[i] = size * (rise * rising - fall * falling)
            total += rows.weights[i] * size * (rising_area - falling_area)
    return total

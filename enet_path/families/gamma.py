"""Positive amounts whose spread is proportional to their mean, with a log link."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Observed, Response, misfit_with_free_dispersion
from enet_path.families.log_link import LogLink, log_mean_exp
from enet_path.families.loss import Loss, rows_of
from enet_path.kernels.compiler.lanes import Lanes
from enet_path.kernels.elementary import exp
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats


@dataclass(frozen=True)
class Gamma(LogLink):
    """Half the gamma deviance. The units of y move only the intercept."""

    name = "gamma"
    ratio_name = "mean ratio"

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        y = observed.numbers()
        require_positive(y, "family='gamma'")
        return Response(self, y)

    def open_ends(self, y: Floats) -> None:
        return None

    def misfit(self, n: float, deviance_ratios: Floats, losses: Floats) -> Floats:
        return misfit_with_free_dispersion(n, deviance_ratios)

    def bind(self, y: Floats, weights: Floats) -> Loss:
        return Loss(rows_of(np.log(y), weights), _derivatives, 1.0)

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return log_mean_exp(np.log(y) - offset, weights)


def require_positive(y: Floats, who: str) -> None:
    """Raise an error if any amount is zero or less."""
    if y.min() <= 0:
        remedy = "; for amounts with exact zeros use Tweedie(1.5)" if y.min() == 0 else ""
        raise ValueError(
            f"{who} needs positive amounts, but y is {y.min():g} at row {y.argmin()}{remedy}"
        )


def _derivatives(rows: Rows, band: Band) -> Lanes:
    total = 0.0
    for i in range(len(rows.weights)):
        log_ratio = rows.response[i, 0] - band.linear[i]  # Of y to its mean.
        ratio = exp(log_ratio)
        band.gradient[i], band.curvature[i] = 1 - ratio, ratio
        total += rows.weights[i] * (ratio - 1 - log_ratio)
    return total

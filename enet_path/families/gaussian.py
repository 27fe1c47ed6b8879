"""One measurement or several, fitted by least squares."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Family, Observed, Response, misfit_with_free_dispersion
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.lanes import Lanes
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats


@dataclass(frozen=True)
class Gaussian(Family):
    """Squared error, summed over the columns of y."""

    name = "gaussian"
    metrics = ("mse", "mae", "deviance")
    fit_name = "R²"
    is_quadratic = True

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        if observed.n_columns == 1:
            return Response(self, observed.numbers())
        names = observed.headings or tuple(map("y{}".format, range(observed.n_columns)))
        return Response(self, observed.table(), output_names=names)

    def response_scale(self, y: Floats, weights: Floats, offset: Floats) -> float:
        deviations = (y.T - offset.T).T - self.guess(y, weights, offset)
        return root_mean_square(deviations, weights) / self.n_outputs(y) ** 0.5

    def n_outputs(self, y: Floats) -> int:
        return 1 if y.ndim == 1 else y.shape[1]

    def misfit(self, n: float, deviance_ratios: Floats, losses: Floats) -> Floats:
        return misfit_with_free_dispersion(n, deviance_ratios)

    def mean(self, linear: Floats) -> Floats:
        return linear

    def bind(self, y: Floats, weights: Floats) -> Loss:
        return Loss(rows_of(y, weights), _derivatives, root_mean_square(y, weights))

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float | Floats:
        # Measured from one of the values, so that a constant response is centred exactly.
        values = (y.T - offset.T).T
        anchor = values[weights.argmax()]
        return anchor + weights @ (values - anchor)


def _derivatives(rows: Rows, band: Band) -> Lanes:
    total, (n, n_outputs) = 0.0, rows.response.shape
    for output in range(n_outputs):
        linear, gradient = band.linear[output * n :], band.gradient[output * n :]
        curvature = band.curvature[output * n :]
        for i in range(n):
            error = linear[i] - rows.response[i, output]
            gradient[i], curvature[i] = error, 1.0
            total += rows.weights[i] * error * error
    return total / 2

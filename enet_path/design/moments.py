"""Pooling the moments and scatter matrices of sets of rows, with no loss to large means."""

from typing import NamedTuple

import numpy as np

from enet_path.design.products import square
from enet_path.kernels.linalg.passes import dense_moments
from enet_path.records import Floats


def tile_moments(tile: np.ndarray, side: Floats) -> Floats:
    """Return a tile's means, variances, probes and total weights, of shape (4, F, columns).

    `side` holds F sets of weights, and then F probes.
    """
    weights, probes = np.array(side, order="C").reshape(2, -1, side.shape[1])
    moments = np.empty((4, len(weights), tile.shape[1]))
    moments[3] = totals = weights.sum(axis=1, keepdims=True)
    weights /= np.maximum(totals, 1e-300)
    table = np.ascontiguousarray(tile.T, np.float64)
    dense_moments(table, weights, probes, weights.argmax(axis=1), moments)
    return moments


@np.errstate(all="ignore")  # NaN and infinity are reported later, by name.
def merge_moments(first: Floats, second: Floats) -> Floats:
    """Pool the moments of two sets of rows."""
    totals = first[3] + second[3]
    share = second[3] / np.maximum(totals, 1e-300)
    gap = second[0] - first[0]
    means = np.where(share < 1, first[0] + share * gap, second[0])
    variances = (1 - share) * (first[1] + share * gap**2) + share * second[1]
    return np.array([means, variances, first[2] + second[2], totals])


class Scatter(NamedTuple):
    """Weighted sums of products of the columns of [X, y, 1], measured from the point `origin`."""

    origin: Floats  # Ends in 0, which keeps the column of ones.
    products: Floats

    def mean_squared_errors(self, coefs: Floats, intercepts: Floats) -> Floats:
        """Return the error on these rows of each model, without going back to them."""
        levels = self.origin[-2] - coefs @ self.origin[:-2] - intercepts
        errors = np.column_stack([-coefs, np.ones(len(coefs)), levels])
        return np.maximum(np.vecdot(errors @ self.products, errors), 0) / self.products[-1, -1]


@np.errstate(all="ignore")
def merge_scatters(first: Scatter, second: Scatter) -> Scatter:
    """Pool two sets of rows. Nothing is subtracted, so rows left out can leave no trace."""
    if first.products[-1, -1] < second.products[-1, -1] / 2:
        first, second = second, first
    gap = second.origin - first.origin
    half = second.products[-1] + second.products[-1, -1] / 2 * gap
    products = np.array([gap, half]).T @ np.array([half, gap])
    products += first.products
    products += second.products
    return Scatter(first.origin, products)


def scatter(rows: np.ndarray, y: Floats, weights: Floats) -> Scatter:
    """Return the scatter of some rows, measured from the heaviest of them."""
    heaviest = weights.argmax()
    origin = np.zeros(rows.shape[1] + 2)
    origin[:-2], origin[-2] = rows[heaviest], y[heaviest]
    return Scatter(origin, square(rows, np.array(y), np.sqrt(weights), origin))

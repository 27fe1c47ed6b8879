"""Pooling the moments and scatter matrices of sets of rows, with no loss to large means."""

from typing import NamedTuple

import numpy as np

from .. import parallel
from ..kernels.lanes import aligned
from ..kernels.passes import dense_moments
from ..kernels.squares import RUN, add_products, room_shape, symmetrise
from ..records import Floats
from .products import PRODUCT_COST, doubles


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
    n, p = rows.shape
    heaviest = weights.argmax()
    origin = np.zeros(p + 2)
    origin[:p], origin[p] = rows[heaviest], y[heaviest]
    y, roots = np.array(y), np.sqrt(weights)
    alone = parallel.is_worker() or n * p * p / 2 * PRODUCT_COST < 4 * parallel.WORTHWHILE
    halves = parallel.split(n, 1 if alone else 2)
    triangles = np.zeros((len(halves), p + 2, p + 2))

    def add(k: int) -> None:
        for top in range(halves[k].start, halves[k].stop, 8 * RUN):
            part = slice(top, min(top + 8 * RUN, halves[k].stop))
            some = doubles(rows[part])
            add_products(some, y[part], roots[part], origin, aligned(*room_shape(some)), triangles[k])

    parallel.run(add, range(len(halves)))
    symmetrise(triangles)
    return Scatter(origin, triangles[0])

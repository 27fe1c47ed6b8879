"""Means, variances and scatter matrices that large means and constant columns cannot spoil."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..records import Floats, Indices
from .matrix import Moments

_CHUNK = 2**22


def finish_moments(
    weights: Floats, sums: Floats, squares: Floats, gather: Callable[[Indices], Floats]
) -> Moments:
    """Turn `[weights; probes] @ X` and `weights @ X²` into moments.

    Where the short formula for the variance cancels, the column is measured again from one of its
    own values.
    """
    sets = len(weights)
    totals = weights.sum(axis=1, keepdims=True)
    shares = 1 / np.maximum(totals, 1e-300)
    means = sums[:sets] * shares
    squares *= shares
    variances = squares - means**2
    doubtful = np.flatnonzero((variances < 1e-4 * squares).any(axis=0))
    width = max(1, _CHUNK // weights.shape[1])
    for start in range(0, len(doubtful), width):
        columns = doubtful[start : start + width]
        values = gather(columns)
        for k, weight in enumerate(weights * shares):
            anchors = values[:, weight.argmax()]
            shifted = values - anchors[:, None]
            shifts = shifted @ weight
            means[k, columns] = anchors + shifts
            variances[k, columns] = np.square(shifted, out=shifted) @ weight - shifts**2
    return Moments(totals, means, variances, sums[sets:])


def merge_moments(first: Moments, second: Moments) -> Moments:
    """Pool the moments of two sets of rows."""
    totals = first.totals + second.totals
    share = second.totals / np.maximum(totals, 1e-300)
    gap = second.means - first.means
    variances = (1 - share) * (first.variances + share * gap**2) + share * second.variances
    return Moments(totals, first.means + share * gap, variances, first.probed + second.probed)


class Scatter(NamedTuple):
    """Weighted sums of products of the columns of [X, y, 1], measured from the point `origin`."""

    origin: Floats  # Ends in 0, which keeps the column of ones.
    products: Floats

    def moved(self, origin: Floats) -> Floats:
        """Return the products as measured from another point."""
        gap = self.origin - origin
        if not gap.any():
            return self.products
        half = self.products[-1] + self.products[-1, -1] / 2 * gap
        return self.products + np.array([gap, half]).T @ np.array([half, gap])


def merge_scatters(first: Scatter, second: Scatter) -> Scatter:
    """Pool two sets of rows. Nothing is subtracted, so rows left out can leave no trace."""
    if first.products[-1, -1] < second.products[-1, -1] / 2:
        first, second = second, first
    return Scatter(first.origin, first.products + second.moved(first.origin))


def scatter(rows: np.ndarray, y: Floats, weights: Floats) -> Scatter:
    """Return the scatter of some rows, measured from the heaviest of them."""
    n, p = rows.shape
    heaviest = weights.argmax()
    origin = np.zeros(p + 2)
    origin[:p], origin[p] = rows[heaviest], y[heaviest]
    shifted = np.empty((n, p + 2), order="C" if rows.strides[0] > rows.strides[1] else "F")
    np.subtract(rows, origin[:p], out=shifted[:, :p])
    shifted[:, p], shifted[:, p + 1] = y - origin[p], 1.0
    if weights.min() < weights[heaviest]:
        shifted *= np.sqrt(weights)[:, None]
        return Scatter(origin, shifted.T @ shifted)
    products = shifted.T @ shifted
    products *= weights[heaviest]
    return Scatter(origin, products)

"""A family's loss, bound to some rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from enet_path.kernels.compiler.jit import address_of
from enet_path.kernels.compiler.lanes import LANES, Lanes, LaneVector, aligned
from enet_path.kernels.newton.loss import Band, Rows, derivatives_at, diagonal_product
from enet_path.records import Floats, Indices

BAND = 2**13  # Rows that are worked on at a time, if they are separable.
_NO_LINKS: Indices = np.empty((0, 2), np.intp)


class Derivatives(NamedTuple):
    """A loss at K linear predictors.

    `loss`, of shape (K,), is half the weighted mean deviance. `gradient` and `curvature` have the
    predictors' shape. They are its first and diagonal second derivatives per unit of each row's
    weight, of which the second may be an approximation.
    """

    loss: Floats
    gradient: Floats
    curvature: Floats


class Loss(NamedTuple):
    """All that the solver knows of a family. `kernels/newton/loss.py` describes the functions."""

    rows: Rows
    derivatives: Callable[[Rows, Band], Lanes]
    response_size: float  # Of the terms that cancel in a row's gradient, as a root mean square.
    hessian_product: Callable[[Rows, Band, LaneVector], None] = diagonal_product
    is_separable: bool = True  # Whether it is a sum over rows, which can be taken in bands.
    memo_size: int = 0  # The lanes that it needs beyond one for each row and output.

    def at(self, linear: Floats) -> Derivatives:
        """Evaluate the loss at linear predictors of shape (K, n) or (K, outputs, n)."""
        n, address = linear.shape[-1], address_of(self.derivatives)
        stacked = linear.reshape(len(linear), -1, n)
        losses, both = np.zeros(len(linear)), np.empty((2, *stacked.shape))
        height, eight = BAND if self.is_separable else n, np.empty(LANES)
        for top in range(0, n, height):
            part = slice(top, top + height)
            rows = Rows(self.rows.response[part], self.rows.weights[part], *self.rows[2:])
            room = aligned(3, stacked.shape[1] * len(rows.weights), LANES)
            memo = aligned(room.shape[1] + self.memo_size, LANES)
            by_point = np.moveaxis(room.reshape(3, -1, len(rows.weights), LANES), 3, 1)
            for first in range(0, len(linear), LANES):
                points, count = slice(first, first + LANES), min(LANES, len(linear) - first)
                by_point[0, :count], by_point[0, count:] = stacked[points, :, part], 0.0
                derivatives_at(address, rows, room, memo, eight)
                losses[points] += eight[:count]
                both[:, points, :, part] = by_point[1:, :count]
        return Derivatives(losses, *both.reshape(2, *linear.shape))


def rows_of(
    response: Floats, weights: Floats, *parameters: float, links: Indices = _NO_LINKS
) -> Rows:
    """Pack a loss's data for its kernels. `response` has one or more values for each row."""
    table = _plain(response.reshape(len(weights), -1))
    return Rows(table, _plain(weights), np.array(parameters), links)


def _plain(values: Floats) -> Floats:
    """Return doubles that are contiguous and writable, as the kernels' types ask."""
    return np.array(values, np.float64, order="C", copy=None if values.flags.writeable else True)


def root_mean_square(values: Floats, weights: Floats) -> float:
    """Return the size of a value, or of a row of values, over weighted rows."""
    return float((weights @ values**2).sum()) ** 0.5

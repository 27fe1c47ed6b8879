"""The Hessian of any loss, also of one that couples the outputs or the rows."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from enet_path.design.matrix import densify
from enet_path.families.loss import Loss
from enet_path.kernels.compiler.jit import address_of, entry
from enet_path.kernels.compiler.lanes import LANES, aligned, as_lanes
from enet_path.kernels.compiler.signatures import Stack, Table
from enet_path.kernels.newton.loss import Band, Rows, derivatives, hessian_product
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.solver.problem import Data

STRIPE = 2**21  # Entries of the vectors that are multiplied at a time.


class Columns(NamedTuple):
    """Some features and then any intercept, as the rows of a dense or sparse table."""

    table: Any
    centers: Floats  # What was subtracted from each feature.

    @classmethod
    def of(cls, data: Data, features: Indices, rows: Indices | slice) -> "Columns":
        """Read some features on some rows, and centre them unless that would fill in zeros."""
        table = data.matrix.gather(features)[:, rows]
        constant = np.ones((int(data.fit_intercept), table.shape[1]))
        if not isinstance(table, np.ndarray):
            table = sparse.vstack([table, sparse.csr_array(constant)], "csr")
            return cls(table, np.zeros(len(features)))
        centers = table.mean(axis=1) * data.is_centred
        return cls(np.vstack([table - centers[:, None], constant]), centers)


def hessian(loss: Loss, linear: Floats, table: Any, places: Indices, outputs: Indices) -> Floats:
    """Return the Hessian at an (outputs, n) linear predictor, among some coefficients.

    Each multiplies the row of `table` at its place, and adds to its output.
    """
    size, found = len(places), np.empty((len(places), len(places)))
    for part in parallel.split(size, min(size / LANES, size * linear.size / STRIPE)):
        vectors = np.zeros((len(places[part]), *linear.shape))
        vectors[np.arange(len(vectors)), outputs[part]] = densify(table[places[part]])
        products = hessian_times(loss, linear, vectors).reshape(-1, linear.shape[1]) @ table.T
        found[part] = products.reshape(len(vectors), len(linear), -1)[:, outputs, places]
    return found


def hessian_times(loss: Loss, linear: Floats, vectors: Floats) -> Floats:
    """Multiply (k, outputs, n) vectors by the Hessian in the linear predictor itself."""
    count, size = len(vectors), linear.size
    room, memo = aligned(3, size, LANES), aligned(size + loss.memo_size, LANES)
    room[0] = linear.reshape(size, 1)
    padded = np.zeros((-(-count // LANES) * LANES, size))
    padded[:count] = vectors.reshape(count, size)
    stripes = aligned(len(padded) // LANES, size, LANES)
    stripes[:] = padded.reshape(-1, LANES, size).swapaxes(1, 2)
    addresses = address_of(loss.derivatives), address_of(loss.hessian_product)
    _multiply(*addresses, loss.rows, room, memo, stripes)
    products = stripes.swapaxes(1, 2).reshape(-1, *linear.shape)[:count]
    return products * loss.rows.weights


@entry
def _multiply(
    first: int, second: int, rows: Rows, room: Stack, memo: Table, stripes: Stack
) -> None:
    band = Band(as_lanes(room[0]), as_lanes(room[1]), as_lanes(room[2]), as_lanes(memo))
    derivatives(first, rows, band)
    for stripe in range(len(stripes)):
        hessian_product(second, rows, band, as_lanes(stripes[stripe]))

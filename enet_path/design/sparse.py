"""Sparse X, which is never made dense."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from enet_path.design.compressed import combine_sparse, compressed, correlate_sparse, sparse_shares
from enet_path.design.matrix import Matrix, Moments, Product
from enet_path.kernels.linalg.passes import sparse_moments
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel


class SparseMatrix(Matrix):
    """A CSC array of doubles without duplicate entries."""

    in_memory = True

    def __init__(self, array: sparse.csc_array) -> None:
        if max(array.shape) >= 2**31:
            raise ValueError(f"X has shape {array.shape}; neither side may reach 2³¹")
        self.array, self.shape, self.stored = array, array.shape, array.nnz
        self._table: sparse.csr_array = array.T
        self._columns = compressed(self._table)

    def moments(self, weights: Floats, probes: Floats) -> Moments:
        moments = np.empty((len(weights), 3, self.shape[1]))

        def fill(task: tuple[int, slice]) -> None:
            k, part = task
            some, count = self._columns.take(part), int(np.count_nonzero(weights[k]))
            sparse_moments(some, weights[k], probes[k], count, moments[k, :, part])

        halves = sparse_shares(self._columns)
        parallel.run(fill, [(k, half) for k in range(len(weights)) for half in halves])
        return Moments(*moments.swapaxes(0, 1))

    def correlate(self, vectors: Floats) -> Floats:
        return correlate_sparse(self._columns, vectors)

    def gather(self, columns: Indices) -> sparse.csr_array:
        return self._table[columns]

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        return [
            combine_sparse(
                compressed(self._table[columns][:, rows]),
                coefs,
                np.zeros(len(coefs)),
                np.zeros(len(rows)),
            )
            for rows, columns, coefs in products
        ]

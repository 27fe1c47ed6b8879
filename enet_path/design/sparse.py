"""Sparse X, which is never made dense."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..records import Floats, Indices
from .matrix import Matrix, Moments, Product
from .moments import finish_moments


class SparseMatrix(Matrix):
    """A CSC array of doubles without duplicate entries."""

    in_memory = True

    def __init__(self, array: sparse.csc_array) -> None:
        self.array = array
        self.shape = array.shape
        self.stored = array.nnz
        self._columns: sparse.csr_array = array.T

    @np.errstate(all="ignore")
    def moments(self, weights: Floats, probes: Floats) -> Moments:
        columns = self._columns
        squared = sparse.csr_array(
            (columns.data**2, columns.indices, columns.indptr), columns.shape
        )
        sums, squares = self.correlate(np.vstack([weights, probes])), (squared @ weights.T).T
        return finish_moments(weights, sums, squares, lambda j: columns[j].toarray())

    def correlate(self, vectors: Floats) -> Floats:
        return np.ascontiguousarray((self._columns @ vectors.T).T)

    def gather(self, columns: Indices) -> sparse.csr_array:
        return self._columns[columns]

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        return [(self._columns[j][:, i].T @ coefs.T).T for i, j, coefs in products]

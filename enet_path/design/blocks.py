"""Blocks: the working set's columns, centred, scaled, and weighted by the roots of the weights."""

from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy import sparse

from .. import parallel
from ..kernels.columns import DENSE, PACKET, SPARSE, Columns
from ..records import Floats, Indices

# Rough seconds for each multiply-add in a matrix product, and for each entry in a sweep.
PRODUCT_COST = 2e-11
DENSE_COST = 2e-10
SPARSE_COST = 8e-10


class Block(Protocol):
    """Columns Z, of shape (n, m). Vectors and coefficients come as the rows of 2-D arrays."""

    size: int  # m
    length: int  # n
    sweep_cost: float  # Seconds to read and add every column.
    gram_cost: float  # Seconds for all of ZᵀZ.

    @property
    def columns(self) -> Columns:
        """The columns as the kernels read them."""

    def times(self, coefs: Floats) -> Floats:
        """Return `coefs @ Zᵀ`."""

    def correlate(self, vectors: Floats) -> Floats:
        """Return `vectors @ Z`."""

    def fill_gram(self, start: int, gram: Floats) -> None:
        """Write the rows and columns of ZᵀZ from `start` on."""

    def states(self, residuals: Floats) -> Floats:
        """Return the kernels' states for centred residuals."""

    def joined(self, other: Self) -> Self:
        """Return these columns followed by the other's."""

    def take(self, places: Indices) -> Self:
        """Return some of the columns."""

    def reweighted(self, roots: Floats, unit: Floats) -> tuple[Self, Floats]:
        """Multiply the rows by `roots`, and centre on `unit`. Also return the means taken out."""

    def outer(self, weights: Floats) -> Floats:
        """Return Z diag(weights) Zᵀ."""


def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right`, on several threads if it is large."""
    (height, depth), width = left.shape, right.shape[1]
    seconds = depth * (height * width + 8 * (height + width)) * PRODUCT_COST
    if len(parts := parallel.shares(max(height, width), seconds)) == 1:
        return left @ right
    result = np.empty((height, width))
    if width >= height:
        parallel.run(lambda part: np.matmul(left, right[:, part], out=result[:, part]), parts)
    else:
        parallel.run(lambda part: np.matmul(left[part], right, out=result[part]), parts)
    return result


def _self_product(table: Floats) -> Floats:
    """Return `table @ table.T`, at half the cost of a general product."""
    seconds = table.size * len(table) / 2 * PRODUCT_COST
    parts = parallel.shares(table.shape[1], min(seconds, 5e-3) if table.shape[1] > 256 else 0)
    first, *others = parallel.run(lambda part: table[:, part] @ table[:, part].T, parts)
    return sum(others, first)


class DenseBlock(Block):
    """Dense columns, stored as the rows of `table`."""

    def __init__(self, table: Floats) -> None:
        self.table = table
        self.size, self.length = table.shape
        self.sweep_cost = table.size * DENSE_COST
        self.gram_cost = table.size * self.size / 2 * PRODUCT_COST

    @cached_property
    def columns(self) -> Columns:
        return Columns(DENSE, np.vecdot(self.table, self.table), self.table)

    def times(self, coefs: Floats) -> Floats:
        return product(coefs, self.table)

    def correlate(self, vectors: Floats) -> Floats:
        return product(vectors, self.table.T)

    def fill_gram(self, start: int, gram: Floats) -> None:
        new = self.table[start:]
        gram[start:, start:] = _self_product(new)
        if start:
            gram[start:, :start] = across = product(new, self.table[:start].T)
            gram[:start, start:] = across.T

    def states(self, residuals: Floats) -> Floats:
        return residuals

    def joined(self, other: Self) -> Self:
        return type(self)(np.vstack([self.table, other.table]))

    def take(self, places: Indices) -> Self:
        return type(self)(self.table[places])

    def reweighted(self, roots: Floats, unit: Floats) -> tuple[Self, Floats]:
        table, means = np.empty_like(self.table), np.empty(self.size)

        def fill(part: slice) -> None:
            np.multiply(self.table[part], roots, out=table[part])
            means[part] = table[part] @ unit
            table[part] -= means[part, None] * unit

        parallel.run(fill, parallel.split(self.size, table.size / 2**17))
        return type(self)(table), means

    def outer(self, weights: Floats) -> Floats:
        equal = weights.min() == weights.max()
        rows = self.table.T if equal else self.table.T * np.sqrt(weights)
        return _self_product(rows) * (weights[0] if equal else 1)


class SparseBlock(Block):
    """Sparse columns, stored as the rows of `table`, less `means` times the vector `unit`."""

    def __init__(self, table: sparse.csr_array, means: Floats, unit: Floats) -> None:
        self.table, self.means, self.unit = table, means, unit
        self.size, self.length = table.shape
        self.sweep_cost = (table.nnz + 8 * self.size) * SPARSE_COST
        self.gram_cost = (table.nnz**2 / self.length + self.size**2) * 5 * SPARSE_COST

    @cached_property
    def columns(self) -> Columns:
        table = self.table
        counts = np.diff(table.indptr)
        starts = np.zeros(self.size + 1, np.intp)
        np.cumsum(-(-counts // PACKET), out=starts[1:])
        places = np.arange(table.nnz) + np.repeat(PACKET * starts[:-1] - table.indptr[:-1], counts)
        values = np.zeros(PACKET * starts[-1])
        # Padding points at varied rows, so that the processor need not wait on any one of them.
        rows = np.arange(len(values), dtype=np.uint32) & ((1 << self.length.bit_length() - 1) - 1)
        values[places], rows[places] = table.data, table.indices
        squares = np.add.reduceat(np.append(values**2, 0), PACKET * starts[:-1])
        return Columns(
            SPARSE,
            np.maximum(squares - self.means**2, 1e-14 * squares),
            values=values,
            rows=rows,
            starts=(PACKET * starts).astype(np.uint64),
            means=self.means,
            unit=self.unit,
        )

    def times(self, coefs: Floats) -> Floats:
        return (self.table.T @ coefs.T).T - (coefs @ self.means)[:, None] * self.unit

    def correlate(self, vectors: Floats) -> Floats:
        return (self.table @ vectors.T).T - (vectors @ self.unit)[:, None] * self.means

    def fill_gram(self, start: int, gram: Floats) -> None:
        new = (self.table[start:] @ self.table.T).toarray()
        new -= self.means[start:, None] * self.means
        gram[start:] = new
        gram[:start, start:] = new[:, :start].T

    def states(self, residuals: Floats) -> Floats:
        return np.column_stack([residuals, residuals @ self.unit])

    def joined(self, other: Self) -> Self:
        table = sparse.vstack([self.table, other.table], format="csr")
        return type(self)(table, np.append(self.means, other.means), self.unit)

    def take(self, places: Indices) -> Self:
        return type(self)(self.table[places], self.means[places], self.unit)

    def reweighted(self, roots: Floats, unit: Floats) -> tuple[Self, Floats]:
        old = self.table
        table = sparse.csr_array(
            (old.data * roots[old.indices], old.indices, old.indptr), old.shape
        )
        means = table @ unit
        return type(self)(table, means, unit), means - self.means * (self.unit * roots @ unit)

    def outer(self, weights: Floats) -> Floats:
        outer = (self.table.T @ (self.table * weights[:, None])).toarray()
        outer -= self.unit[:, None] * (self.unit @ outer)
        return outer - (outer @ self.unit)[:, None] * self.unit


class GramBlock:
    """Columns known only by ZᵀZ. A vector v of length n is then known only by Zᵀv."""

    def __init__(self, gram: Floats) -> None:
        self.gram = gram
        self.size = len(gram)

    def times(self, coefs: Floats) -> Floats:
        return product(coefs, self.gram)

    def correlate(self, vectors: Floats) -> Floats:
        return vectors

    def take(self, places: Indices) -> Self:
        return type(self)(self.gram[np.ix_(places, places)])

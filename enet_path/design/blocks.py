"""Blocks: the working set's columns, centred, scaled, and weighted by the roots of the weights."""

from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy import sparse

from enet_path import costs
from enet_path.design.compressed import combine_sparse, compressed, correlate_sparse
from enet_path.design.products import (
    DEPTH,
    product,
    self_product,
    square,
)
from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.descent.columns import DENSE, PACKET, SPARSE, SPARSE_GRAM, Columns
from enet_path.kernels.linalg.passes import Compressed, by_rows, count_rows, pad, sparse_gram
from enet_path.kernels.newton.products import Features
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel

SHORT_ROW = 8  # Entries. Rows that are longer, such as those of text, make a dense Gram matrix.
REMEDY = "stop the path earlier with max_features, or raise l1_ratio"


def _guard_diagonal(gram: Floats, start: int, means: Floats) -> None:
    """Centring after a product cancels, and what is left must not look like negative curvature."""
    places = np.arange(start, len(means))
    gram[places, places] += 1e-14 * means[start:] ** 2


def _packed(table: sparse.csr_array) -> Compressed:
    """Return the rows of `table`, each padded to whole packets."""
    starts = np.zeros(table.shape[0] + 1, np.uint64)
    starts[1:] = np.cumsum(-(-np.diff(table.indptr) // PACKET) * PACKET)
    packed = Compressed(np.empty(starts[-1]), np.empty(starts[-1], np.uint32), starts)
    pad(compressed(table), table.shape[1], packed)
    return packed


class Block(Protocol):
    """Columns Z, of shape (n, m). Vectors and coefficients come as the rows of 2-D arrays."""

    size: int  # m
    length: int  # n
    read_cost: float  # Rough seconds to read every column,
    lanes_cost: float  # to multiply them by eight vectors,
    sweep_cost: float  # to sweep them in lanes,
    gram_cost: float  # and to form all of ZᵀZ.

    @property
    def columns(self) -> Columns:
        """The columns as the kernels read them."""

    def features(
        self, places: Indices, outputs: Indices, roots: Floats, n_outputs: int
    ) -> Features:
        """Lay out columns for the lanes, each for one output. A place of −1 is an intercept."""

    def for_sweeps(self, residual: Floats) -> tuple[Columns, Floats]:
        """Return the columns in the form that is cheapest to sweep, and a residual's state."""
        return self.columns, self.states(residual[None])[0]

    def times(self, coefs: Floats) -> Floats:
        """Return `coefs @ Zᵀ`."""

    def correlate(self, vectors: Floats) -> Floats:
        """Return `vectors @ Z`."""

    def fill_gram(self, start: int, gram: Floats) -> None:
        """Write the rows and columns of ZᵀZ from `start` on."""

    def states(self, residuals: Floats) -> Floats:
        """Return the kernels' states for centred residuals."""

    def joined(self, other: Self, most: int) -> Self:
        """Return these columns followed by the other's. There will never be more than `most`."""

    def take(self, places: Indices) -> Self:
        """Return some of the columns."""

    def reweighted(self, roots: Floats, unit: Floats) -> "tuple[Self | GramBlock, Floats]":
        """Multiply the rows by `roots`, and centre on `unit`. Also return the means taken out."""

    def outer(self, weights: Floats) -> Floats:
        """Return Z diag(weights) Zᵀ."""


class DenseBlock(Block):
    """Dense columns, stored as the rows of `table`."""

    def __init__(self, table: Floats, room: Floats | None = None) -> None:
        self.table = table
        self._room = table if room is None else room  # Begins with the table; the rest is free.
        self.size, self.length = table.shape
        self.read_cost = table.size * costs.READ / 1.5
        self.lanes_cost = table.size * costs.DENSE_LANES
        self.sweep_cost = table.size * costs.DENSE_SWEEP
        self.gram_cost = table.size * self.size / 2 * costs.PRODUCT

    @cached_property
    def columns(self) -> Columns:
        return Columns(DENSE, np.vecdot(self.table, self.table), self.table)

    def features(
        self, places: Indices, outputs: Indices, roots: Floats, n_outputs: int
    ) -> Features:
        return Features(outputs, (places < 0).astype(float), roots, places, self.table)

    def times(self, coefs: Floats) -> Floats:
        return product(coefs, self.table)

    def correlate(self, vectors: Floats) -> Floats:
        return product(vectors, self.table.T)

    def fill_gram(self, start: int, gram: Floats) -> None:
        new = self.table[start:]
        self_product(new, gram[start:, start:])
        if start:
            gram[start:, :start] = across = product(new, self.table[:start].T)
            gram[:start, start:] = across.T

    def states(self, residuals: Floats) -> Floats:
        return residuals

    def joined(self, other: Self, most: int) -> Self:
        size, room = self.size + other.size, self._room
        if size > len(room):
            memory.require(16 * size * self.length, f"a working set of {size:,} features", REMEDY)
            room = np.empty((min(2 * size, most), self.length))
            room[: self.size] = self.table
        room[self.size : size], self._room = other.table, self.table
        return type(self)(room[:size], room)

    def take(self, places: Indices) -> Self:
        return type(self)(self.table[places])

    def reweighted(self, roots: Floats, unit: Floats) -> "tuple[Self | GramBlock, Floats]":
        if self.length > max(2 * DEPTH, 4 * self.size):  # Only its Gram matrix would be used.
            products = square(self.table.T, unit / roots, roots, np.zeros(self.size + 2))
            means = products[-2, :-2].copy()
            gram = products[:-2, :-2] - means[:, None] * means
            _guard_diagonal(gram, 0, means)
            return GramBlock(gram), means
        table, means = np.empty_like(self.table), np.empty(self.size)

        def fill(part: slice) -> None:
            np.multiply(self.table[part], roots, out=table[part])
            means[part] = table[part] @ unit
            table[part] -= means[part, None] * unit

        parallel.run(fill, parallel.split(self.size, table.size / 2**16))
        return type(self)(table), means

    def outer(self, weights: Floats) -> Floats:
        equal = weights.min() == weights.max()
        rows = self.table.T if equal else self.table.T * np.sqrt(weights)
        return self_product(rows, np.empty((self.length, self.length))) * (
            weights[0] if equal else 1
        )


class SparseBlock(Block):
    """Sparse columns, padded to whole packets, less `means` times the vector `unit`."""

    def __init__(self, packed: Compressed, means: Floats, unit: Floats) -> None:
        self.packed, self.means, self.unit = packed, means, unit
        self.size, self.length = len(means), len(unit)
        entries = len(packed.values)
        self.read_cost = (entries + 8 * self.size) * costs.SPARSE_ENTRY / 2
        self.lanes_cost = entries * costs.SPARSE_LANES
        self.sweep_cost = entries * costs.SPARSE_SWEEP
        self.gram_cost = self.size * self.read_cost / 2

    @classmethod
    def of(cls, table: sparse.csr_array, unit: Floats) -> Self:
        """Return the rows of `table`, none of them empty, as columns centred on `unit`."""
        return cls(_packed(table), table @ unit, unit)

    @cached_property
    def _table(self) -> sparse.csr_array:
        values, rows, starts = self.packed
        parts = values, rows.view(np.int32), starts.astype(np.int64)
        table = sparse.csr_array(parts, (self.size, self.length), copy=True)
        table.eliminate_zeros()
        return table

    @cached_property
    def columns(self) -> Columns:
        values, rows, starts = self.packed
        squares = np.add.reduceat(values**2, starts[:-1].astype(np.intp))
        curvatures = np.maximum(squares - self.means**2, 1e-14 * squares)
        table = np.empty((0, 0))
        return Columns(SPARSE, curvatures, table, values, rows, starts, self.means, self.unit)

    def features(
        self, places: Indices, outputs: Indices, roots: Floats, n_outputs: int
    ) -> Features:
        starts = np.zeros(n_outputs * self.length + 2, np.uint64)
        count_rows(self.packed, places, outputs, self.length, starts)
        values, coordinates = np.empty(starts[-1]), np.empty(starts[-1], np.uint32)
        by_rows(self.packed, places, outputs, self.length, Compressed(values, coordinates, starts))
        shifts, none = np.append(-self.means, 1.0)[places], np.full(len(places), -1)
        table = np.empty((0, 0))
        return Features(outputs, shifts, roots, none, table, values, coordinates, starts[:-1])

    def for_sweeps(self, residual: Floats) -> tuple[Columns, Floats]:
        if self._sparse_gram is None:
            return super().for_sweeps(residual)
        return self._sparse_gram, np.append(self.correlate(residual[None]), 0.0)

    @cached_property
    def _sparse_gram(self) -> Columns | None:
        """The columns' inner products, if they are fewer than what a sweep would read and write."""
        entries, lengths = len(self.packed.values), np.bincount(self._table.indices)
        if lengths @ lengths > SHORT_ROW * entries:
            return None
        gram = self._table @ self._table.T
        if gram.nnz > 2 * entries:
            return None
        values, rows, starts = _packed(gram)
        return self.columns._replace(form=SPARSE_GRAM, values=values, rows=rows, starts=starts)

    def times(self, coefs: Floats) -> Floats:
        return combine_sparse(self.packed, coefs, coefs @ self.means, self.unit)

    def correlate(self, vectors: Floats) -> Floats:
        return correlate_sparse(self.packed, vectors) - (vectors @ self.unit)[:, None] * self.means

    def fill_gram(self, start: int, gram: Floats) -> None:
        new = gram[start:]

        def fill(rows: slice) -> None:
            sparse_gram(self.packed, start + rows.start, aligned(self.length + 1, LANES), new[rows])

        parallel.run(fill, parallel.shares(len(new), self.gram_cost * len(new) / self.size))
        new -= self.means[start:, None] * self.means
        _guard_diagonal(gram, start, self.means)
        gram[:start, start:] = new[:, :start].T

    def states(self, residuals: Floats) -> Floats:
        return np.column_stack([residuals, residuals @ self.unit])

    def joined(self, other: Self, most: int) -> Self:
        later = other.packed._replace(starts=other.packed.starts[1:] + self.packed.starts[-1])
        packed = Compressed._make(np.append(self.packed[i], later[i]) for i in range(3))
        return type(self)(packed, np.append(self.means, other.means), self.unit)

    def take(self, places: Indices) -> Self:
        return self.of(self._table[places], self.unit)

    def reweighted(self, roots: Floats, unit: Floats) -> tuple[Self, Floats]:
        packed = self.packed._replace(values=self.packed.values * roots[self.packed.rows])
        means = correlate_sparse(packed, unit[None])[0]
        return type(self)(packed, means, unit), means - self.means * (self.unit * roots @ unit)

    def outer(self, weights: Floats) -> Floats:
        outer = (self._table.T @ (self._table * weights[:, None])).toarray()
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

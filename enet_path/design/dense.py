"""Dense X of any real type and layout, in memory or mapped from a file, read tile by tile."""

import mmap
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from enet_path.design.matrix import Matrix, Moments, Product
from enet_path.design.moments import Scatter, merge_moments, merge_scatters, scatter, tile_moments
from enet_path.design.products import doubles, product
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel

Part = TypeVar("Part")
Work = Callable[[np.ndarray, Floats], Part]
Merge = Callable[[Part, Part], Part]

TILE = 2**18  # Entries: a tile stays in cache while it is worked on.
RUN = 1024  # The least entries read in a row, along the direction in which X is stored.
TASKS = 8  # The least tasks in a large pass. It is fixed, so that sums have one order.
ALL = slice(None)


def _correlate(tile: np.ndarray, vectors: Floats) -> Floats:
    return product(vectors, doubles(tile))


def _take_rows(tile: np.ndarray, rows: Indices) -> np.ndarray:
    """Return `tile[rows]` for increasing rows, reading along the stored direction."""
    if len(rows) == len(tile):
        return tile
    return tile[rows] if tile.strides[0] > tile.strides[1] else tile.T[:, rows].T


@np.errstate(all="ignore")
def _scatters(tile: np.ndarray, side: Floats) -> dict[int, Scatter]:
    y, weights, cells = side
    if cells.min() == cells.max():
        return {int(cells[0]): scatter(tile, y, weights)}
    members = {int(cell): np.flatnonzero(cells == cell) for cell in np.unique(cells)}
    return {c: scatter(_take_rows(tile, i), y[i], weights[i]) for c, i in members.items()}


def _merge_cells(first: dict[int, Scatter], second: dict[int, Scatter]) -> dict[int, Scatter]:
    both = {cell: merge_scatters(first[cell], second[cell]) for cell in first if cell in second}
    return first | second | both


def _multiply(products: Sequence[Product], tile: np.ndarray, side: Floats) -> list[list[Floats]]:
    first, pieces = int(side[0, 0]), []
    for rows, columns, coefs in products:
        inside = rows[slice(*np.searchsorted(rows, [first, first + len(tile)]))] - first
        if 4 * len(columns) < tile.shape[1]:
            block = _take_rows(tile[:, columns], inside)
        else:
            block = _take_rows(tile, inside)
            block = block if len(columns) == tile.shape[1] else _take_rows(block.T, columns).T
        pieces.append(coefs @ doubles(block).T)
    return [pieces]


class DenseMatrix(Matrix):
    """A NumPy array. Every pass is `work` on each tile, with `merge` joining results down X."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.shape = array.shape
        self.stored = array.size
        self._ready = isinstance(array, np.ndarray) and array.dtype == float and array.flags.forc
        while isinstance(array, np.ndarray):
            array = array.base
        self.in_memory = not isinstance(array, mmap.mmap)

    def moments(self, weights: Floats, probes: Floats) -> Moments:
        side = np.vstack([weights, probes])
        return Moments(*self.by_tiles(tile_moments, merge_moments, side)[:3])

    def correlate(self, vectors: Floats) -> Floats:
        n, p = self.shape
        if self._ready and n <= min(p, 4 * RUN):  # Tiles would only add work.
            return product(vectors, self.array)
        return self.by_tiles(_correlate, np.add, vectors)

    def gather(self, columns: Indices) -> Floats:
        n = self.shape[0]
        gathered = np.empty((len(columns), n))
        by_columns = self.array.strides[0] <= self.array.strides[1]

        def fill(part: slice) -> None:
            if by_columns:
                gathered[part] = self.array.T[columns[part]]
            else:
                gathered[:, part] = self.array[part][:, columns].T

        parallel.run(fill, parallel.split(len(columns) if by_columns else n, gathered.size / 2**17))
        return gathered

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        height = 4 * TILE // max(1, *(len(product.columns) for product in products))
        numbers = np.arange(self.shape[0], dtype=float)[None]
        pieces = self.by_rows(partial(_multiply, products), list.__add__, numbers, max(height, 256))
        return [np.hstack(row) for row in zip(*pieces, strict=True)]

    def scatters(self, y: Floats, weights: Floats, cells: Indices) -> dict[int, Scatter]:
        """Return the scatter of [X, y] within each cell of a partition of the rows."""
        (n, p), count = self.shape, int(cells.max()) + 1
        height = max(TILE // p, min(4 * p, 2048), p // 2) * count
        if count == 1:  # No rows are copied, so a tile can be tall.
            height = max(4 * height, n // TASKS)
        return self.by_rows(_scatters, _merge_cells, np.array([y, weights, cells]), height)

    def tile(self, rows: slice, columns: slice) -> np.ndarray:
        """Return a part of X to work on."""
        return self.array[rows, columns]

    def by_tiles(self, work: Work[Floats], merge: Merge[Floats], side: Floats) -> Floats:
        """Reduce X to an array whose last axis is its columns.

        `work` gets a tile, and the columns of `side` that belong to the tile's rows.
        """
        n, p = self.shape
        if n * p < 2 * TILE:
            return work(self.tile(ALL, ALL), side)
        by_columns = self.array.strides[0] <= self.array.strides[1]
        height = min(n, max(4 * RUN if by_columns else TILE // RUN, TILE // p))
        stripes = parallel.split(p, p * height / TILE)
        result = np.empty((*work(self.array[:1, :1], side[:, :1]).shape[:-1], p))

        def fill(columns: slice) -> None:
            result[..., columns] = _down(
                partial(self.tile, columns=columns), work, merge, side, height
            )

        if len(stripes) >= TASKS or height == n:
            parallel.run(fill, stripes)
        else:  # The threads are better used within each stripe.
            for columns in stripes:
                fill(columns)
        return result

    def by_rows(self, work: Work[Part], merge: Merge[Part], side: Floats, height: int) -> Part:
        """Reduce X to one result, in tiles of full width."""
        return _down(partial(self.tile, columns=ALL), work, merge, side, height)


def _down(
    read: Callable[[slice], np.ndarray],
    work: Work[Part],
    merge: Merge[Part],
    side: Floats,
    height: int,
) -> Part:
    """Work on bands of rows, and merge the results in an order that no thread can change."""
    n = side.shape[1]
    if n < 1.5 * height:
        return work(read(ALL), side)
    bands = parallel.split(n, n / height)

    def task(group: slice) -> Part:
        return reduce(merge, (work(read(rows), side[:, rows]) for rows in bands[group]))

    return reduce(merge, parallel.run(task, parallel.split(len(bands), TASKS)))

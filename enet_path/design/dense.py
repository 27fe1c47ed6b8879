"""Dense X of any real type and layout, in memory or mapped from a file, read tile by tile."""

import mmap
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from .. import parallel
from ..records import Floats, Indices
from .matrix import Matrix, Moments, Product
from .moments import Scatter, finish_moments, merge_moments, merge_scatters, scatter

Part = TypeVar("Part")

TILE = 2**18  # Entries: a tile stays in cache while it is worked on.
RUN = 1024  # The least entries read in a row, along the direction in which X is stored.
TASKS = 8  # The least tasks in a large pass. It is fixed, so that sums have one order.


def _doubles(tile: np.ndarray) -> Floats:
    """Return a tile in a form that BLAS can read, as a view if possible."""
    if tile.dtype == np.float64 and 8 in tile.strides and min(tile.strides) > 0:
        return tile
    return tile.astype(np.float64)


@np.errstate(all="ignore")  # NaN and infinity are reported later, by name.
def _moments(tile: np.ndarray, side: Floats) -> Moments:
    tile, weights = _doubles(tile), side[: len(side) // 2]
    return finish_moments(weights, side @ tile, weights @ np.square(tile), lambda j: tile.T[j])


def _correlate(tile: np.ndarray, vectors: Floats) -> Floats:
    return vectors @ _doubles(tile)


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


@np.errstate(all="ignore")
def _merge_cells(first: dict[int, Scatter], second: dict[int, Scatter]) -> dict[int, Scatter]:
    both = {cell: merge_scatters(first[cell], second[cell]) for cell in first if cell in second}
    return first | second | both


def _multiply(products: Sequence[Product], tile: np.ndarray, side: Floats) -> list[list[Floats]]:
    first, pieces = int(side[0, 0]), []
    for rows, columns, coefs in products:
        inside = rows[slice(*np.searchsorted(rows, [first, first + len(tile)]))] - first
        if len(columns) < tile.shape[1]:
            pieces.append(coefs @ _doubles(tile[np.ix_(inside, columns)]).T)
        else:
            pieces.append(coefs @ _doubles(_take_rows(tile, inside)).T)
    return [pieces]


def join_columns(parts: Sequence[Any]) -> Any:
    """Put side by side the results, arrays or moments, for stripes of columns."""
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], Moments):
        return Moments(parts[0].totals, *map(np.hstack, list(zip(*parts, strict=True))[1:]))
    return np.hstack(parts)


class DenseMatrix(Matrix):
    """A NumPy array. Every pass is `work` on each tile, with `merge` joining results down X."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.shape = array.shape
        self.stored = array.size
        while isinstance(array, np.ndarray):
            array = array.base
        self.in_memory = not isinstance(array, mmap.mmap)

    def moments(self, weights: Floats, probes: Floats) -> Moments:
        merge = np.errstate(all="ignore")(merge_moments)
        return self.by_tiles(_moments, merge, np.vstack([weights, probes]))

    def correlate(self, vectors: Floats) -> Floats:
        return self.by_tiles(_correlate, np.add, vectors)

    def gather(self, columns: Indices) -> Floats:
        n = self.shape[0]
        if self.array.strides[0] <= self.array.strides[1]:
            return self.array.T[columns].astype(np.float64, order="C", copy=False)
        gathered = np.empty((len(columns), n))

        def fill(rows: slice) -> None:
            gathered[:, rows] = self.array[rows][:, columns].T

        parallel.run(fill, parallel.split(n, gathered.size / TILE))
        return gathered

    def multiply(self, products: Sequence[Product]) -> list[Floats]:
        height = 4 * TILE // max(1, *(len(product.columns) for product in products))
        numbers = np.arange(self.shape[0], dtype=float)[None]
        pieces = self.by_rows(partial(_multiply, products), list.__add__, numbers, max(height, 256))
        return [np.hstack(row) for row in zip(*pieces, strict=True)]

    def scatters(self, y: Floats, weights: Floats, cells: Indices) -> dict[int, Scatter]:
        """Return the scatter of [X, y] within each cell of a partition of the rows."""
        p = self.shape[1]
        height = max(TILE // p, min(4 * p, 2048), p // 2) * (int(cells.max()) + 1)
        return self.by_rows(_scatters, _merge_cells, np.array([y, weights, cells]), height)

    def by_tiles(
        self,
        work: Callable[[np.ndarray, Floats], Part],
        merge: Callable[[Part, Part], Part],
        side: Floats,
    ) -> Part:
        """Reduce X to a result per column. `work` gets a tile, and its rows' columns of `side`."""
        n, p = self.shape
        if n * p < 2 * TILE:
            return work(self.array, side)
        by_columns = self.array.strides[0] <= self.array.strides[1]
        height = min(n, max(RUN if by_columns else TILE // RUN, TILE // p))
        stripes = parallel.split(p, p * height / TILE)
        return join_columns(self._reduce(work, merge, side, height, stripes))

    def by_rows(
        self,
        work: Callable[[np.ndarray, Floats], Part],
        merge: Callable[[Part, Part], Part],
        side: Floats,
        height: int,
    ) -> Part:
        """Reduce X to one result, in tiles of full width."""
        if self.shape[0] < 1.5 * height:
            return work(self.array, side)
        return self._reduce(work, merge, side, height, [slice(None)])[0]

    def _reduce(
        self,
        work: Callable[[np.ndarray, Floats], Part],
        merge: Callable[[Part, Part], Part],
        side: Floats,
        height: int,
        stripes: list[slice],
    ) -> list[Part]:
        bands = parallel.split(self.shape[0], self.shape[0] / height)
        groups = [bands[part] for part in parallel.split(len(bands), TASKS / len(stripes))]

        def task(place: tuple[slice, list[slice]]) -> Part:
            columns, group = place
            return reduce(merge, (work(self.array[rows, columns], side[:, rows]) for rows in group))

        parts = parallel.run(task, [(columns, group) for columns in stripes for group in groups])
        return [reduce(merge, parts[stripe]) for stripe in parallel.split(len(parts), len(stripes))]

"""X with each NaN read as its column's fill value. X itself is never changed or copied whole."""

from typing import Any

import numpy as np
from scipy import sparse

from enet_path.design.dense import TILE, DenseMatrix, Merge, Part, Work
from enet_path.design.matrix import Matrix
from enet_path.design.moments import merge_moments
from enet_path.design.sparse import SparseMatrix
from enet_path.records import Floats, Indices


def fill_gaps(matrix: Matrix, weights: Floats) -> tuple[Matrix, Floats]:
    """Return X imputed under the row weights, or X itself if it has no gaps, and the means."""
    with np.errstate(all="ignore"):
        means, sums = matrix.correlate(np.array([weights, np.ones(len(weights))]))
    if not np.isnan(sums).any():
        return matrix, means
    means = _observed_means(matrix, weights)
    return imputed(matrix, means), means


def imputed_under(matrix: Matrix, weights: Floats) -> Matrix:
    """Return X with its gaps filled afresh, by the means under other row weights."""
    return imputed(matrix, _observed_means(matrix, weights))


def _observed_means(matrix: Matrix, weights: Floats) -> Floats:
    """Return each column's weighted mean over its observed cells.

    A column that has one value gets exactly that, so that filling keeps it constant. One with no
    observed cell, or an infinite one, gets 0.
    """
    matrix = with_gaps(matrix)
    with np.errstate(all="ignore"):
        if isinstance(matrix, DenseMatrix):
            means = matrix.by_tiles(_tile_means, merge_moments, weights[None])[0]
        else:
            means = _sparse_means(matrix.array, weights)
    return np.nan_to_num(means, nan=0, posinf=0, neginf=0)


def imputed(matrix: Matrix, fills: Floats) -> Matrix:
    """Return a matrix that reads NaN in column j as `fills[j]`, in place of any earlier fills."""
    original = with_gaps(matrix)
    array = original.array
    filled: Any
    if isinstance(original, SparseMatrix):
        gaps = np.flatnonzero(np.isnan(array.data))
        if not len(gaps):
            return original
        values = array.data.copy()
        values[gaps] = fills[array.indptr.searchsorted(gaps, "right") - 1]
        filled = SparseMatrix(sparse.csc_array((values, array.indices, array.indptr), array.shape))
    elif not isinstance(array, np.ndarray):
        filled = type(original)(_filled_lazily(array, fills))  # type: ignore[call-arg]
    elif array.dtype.kind == "f":
        filled = _FilledDense(array, fills)
    else:
        return original
    filled.original = original
    return filled


def with_gaps(matrix: Matrix) -> Matrix:
    """Return X as it was before any imputation."""
    return getattr(matrix, "original", matrix)


def _filled(values: np.ndarray, fills: Floats) -> Floats:
    copy = values.astype(np.float64)
    np.copyto(copy, fills, where=np.isnan(copy))
    return copy


class _FilledDense(DenseMatrix):
    """A NumPy array whose tiles are filled as they are read."""

    def __init__(self, array: np.ndarray, fills: Floats) -> None:
        super().__init__(array)
        self._fills, self._ready = fills, False

    def tile(self, rows: slice, columns: slice) -> Floats:
        return _filled(self.array[rows, columns], self._fills[columns])

    def gather(self, columns: Indices) -> Floats:
        gathered = super().gather(columns)
        np.copyto(gathered, self._fills[columns, None], where=np.isnan(gathered))
        return gathered

    def by_rows(self, work: Work[Part], merge: Merge[Part], side: Floats, height: int) -> Part:
        # These tiles are copies, so they may not be as tall as views are.
        return super().by_rows(work, merge, side, min(height, max(1, 4 * TILE // self.shape[1])))


def _filled_lazily(array: Any, fills: Floats) -> Any:
    import dask.array

    from enet_path.design.chunked import unmasked

    by_stripe = dask.array.from_array(fills, chunks=(array.chunks[1],))
    return dask.array.map_blocks(
        lambda chunk, own: _filled(unmasked(chunk), own), array, by_stripe, meta=np.empty((0, 0))
    )


@np.errstate(all="ignore")
def _tile_means(tile: np.ndarray, side: Floats) -> Floats:
    """Return the observed cells' means and total weights, laid out as `merge_moments` takes."""
    tile, (weights,) = np.asarray(tile, np.float64), side
    counted = ~np.isnan(tile) & (weights > 0)[:, None]
    origin = tile[counted.argmax(axis=0), np.arange(tile.shape[1])]  # Equal values differ by 0.
    totals = weights @ counted
    shift = weights @ np.where(counted, tile - origin, 0) / totals
    unused = np.zeros_like(totals)
    return np.array([np.where(totals > 0, origin + shift, 0), unused, unused, totals])


def _sparse_means(array: sparse.csc_array, weights: Floats) -> Floats:
    """Return the means of a CSC array's columns, whose absent entries are observed zeros."""

    def sums(values: np.ndarray) -> Floats:
        return sparse.csc_array((values, array.indices, array.indptr), array.shape).sum(axis=0)

    gaps, stored = np.isnan(array.data), weights[array.indices]
    has_zeros = sums(stored > 0) < np.count_nonzero(weights)
    of_zeros = np.where(has_zeros, weights.sum() - sums(stored), 0)
    counted, values = np.where(gaps, 0, stored), np.where(gaps, 0, array.data)
    totals = sums(counted) + of_zeros
    means = sums(counted * values) / totals
    deviations = values - np.repeat(means, np.diff(array.indptr))
    return means + (sums(counted * deviations) - of_zeros * means) / totals  # Undoes the rounding.

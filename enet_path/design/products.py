"""Matrix products, split between threads when they are large."""

from bisect import bisect
from itertools import combinations_with_replacement

import numpy as np

from .. import parallel
from ..kernels.lanes import LANES, aligned
from ..kernels.passes import Compressed, sparse_combine, sparse_correlate
from ..kernels.skinny import HEIGHT, WIDTH, skinny_product
from ..kernels.squares import add_products, room_shape, symmetrise
from ..records import Floats

# Rough seconds for a multiply-add in a matrix product, and for a sparse entry in one of lanes.
PRODUCT_COST = 2e-11
ENTRY_COST = 8e-10
DEPTH = 2048  # So long a piece of a thin matrix stays in cache.


def doubles(tile: np.ndarray) -> Floats:
    """Return a tile in a form that BLAS and the kernels can read, as a view if possible."""
    plain = tile.dtype == np.float64 and tile.flags.aligned and min(tile.strides) > 0
    return tile if plain and 8 in tile.strides else tile.astype(np.float64)


def thin_product(thin: Floats, wide: Floats, out: Floats) -> Floats:
    """Set `out` to `thin @ wide` on this thread, by the kernel if there are only a few rows."""
    (count, depth), width = thin.shape, wide.shape[1]
    if not (1 < count <= 2 * WIDTH and width > WIDTH and wide.size > 2**15 and wide.flags.aligned):
        return np.matmul(thin, wide, out=out)
    sums = np.empty((HEIGHT, WIDTH))
    if wide.strides[1] == 8 and count >= HEIGHT:
        skinny_product(thin, wide, sums, out)
        return out
    lanes = aligned(depth, -(-count // WIDTH) * WIDTH)
    lanes[:, :count], lanes[:, count:] = thin.T, 0.0
    if count >= WIDTH:
        skinny_product(wide.T, lanes[:, :count], sums, out.T)
    else:
        skinny_product(wide.T, lanes, sums, (whole := np.empty((WIDTH, width))).T)
        out[:] = whole[:count]
    return out


def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right`."""
    result = np.empty((len(left), right.shape[1]))
    seconds = right.size * (len(left) + 8) * PRODUCT_COST
    deep = len(right) > max(2 * DEPTH, 4 * right.shape[1])
    if seconds < parallel.WORTHWHILE or (parallel.is_worker() and not deep):
        return thin_product(left, right, result)
    if deep:
        return sum(
            parallel.run(
                lambda part: thin_product(left[:, part], right[part], np.empty_like(result)),
                parallel.split(len(right), 2 * (len(right) // (2 * DEPTH))),
            ),
            np.zeros_like(result),
        )
    parts = parallel.shares(right.shape[1], seconds)
    parallel.run(lambda part: thin_product(left, right[:, part], result[:, part]), parts)
    return result


def self_product(table: Floats, out: Floats) -> Floats:
    """Set `out` to `table @ table.T`, at half the cost of a general product."""
    size, depth = table.shape
    seconds = size * size * depth / 2 * PRODUCT_COST
    if seconds < parallel.WORTHWHILE or parallel.is_worker():
        return np.matmul(table, table.T, out=out)

    if size < 400 and depth > 4 * size:  # Small blocks are slow, and small sums cheap.
        halves = [table[:, half] for half in parallel.split(depth, 2)]
        first, second = parallel.run(lambda half: half @ half.T, halves)
        return np.add(first, second, out=out)

    def fill(pair: tuple[slice, slice]) -> None:
        rows, columns = pair
        np.matmul(table[rows], table[columns].T, out=out[rows, columns])
        if rows != columns:
            out[columns, rows] = out[rows, columns].T

    pairs = combinations_with_replacement(parallel.split(size, max(2, size / 500)), 2)
    parallel.run(fill, sorted(pairs, key=lambda pair: pair[0] == pair[1]))  # Long ones first.
    return out


def square(rows: np.ndarray, y: Floats, roots: Floats, origin: Floats) -> Floats:
    """Return SᵀS for S = diag(roots) ([rows, y, 1] − origin), which is never formed."""
    n, p = rows.shape
    alone = parallel.is_worker() or n * p * p / 2 * PRODUCT_COST < 4 * parallel.WORTHWHILE
    halves = parallel.split(n, 1 if alone else 2)
    triangles = np.zeros((len(halves), p + 2, p + 2))

    def add(k: int) -> None:
        for top in range(halves[k].start, halves[k].stop, DEPTH):
            part = slice(top, min(top + DEPTH, halves[k].stop))
            some = doubles(rows[part])
            room = aligned(*room_shape(some))
            add_products(some, y[part], roots[part], origin, room, triangles[k])

    parallel.run(add, range(len(halves)))
    symmetrise(triangles)
    return triangles[0]


def _groups(count: int) -> list[slice]:
    return [slice(top, top + LANES) for top in range(0, count, LANES)]


def sparse_shares(columns: Compressed) -> list[slice]:
    """Cut the columns into two runs of equal work, if that is worth a thread."""
    starts, size = columns.starts, len(columns.starts) - 1
    if (int(starts[-1]) + 8 * size) * ENTRY_COST < parallel.WORTHWHILE or parallel.is_worker():
        return [slice(0, size)]
    middle = bisect(range(size), (int(starts[-1]) + 8 * size) / 2, key=lambda j: starts[j] + 8 * j)
    return [slice(0, middle), slice(middle, size)]


def correlate_sparse(columns: Compressed, vectors: Floats) -> Floats:
    """Return `vectors @ Z` for sparse columns Z."""
    groups, n, size = _groups(len(vectors)), vectors.shape[1], len(columns.starts) - 1
    result = np.empty((len(vectors), size))

    def fill(task: tuple[slice, slice]) -> None:
        group, part = task
        own = np.ascontiguousarray(vectors[group])
        sparse_correlate(columns.take(part), own, aligned(n + 1, LANES), result[group, part])

    parts = sparse_shares(columns) if len(groups) % 2 else [slice(0, size)]
    seconds = (len(columns.values) + 4 * (size + n)) * ENTRY_COST
    parallel.run(fill, [(group, part) for group in groups for part in parts], _threads(seconds))
    return result


def combine_sparse(columns: Compressed, coefs: Floats, shifts: Floats, unit: Floats) -> Floats:
    """Return `coefs @ Zᵀ` for sparse columns Z, less the outer product of `shifts` and `unit`."""
    result, n = np.empty((len(coefs), len(unit))), len(unit)

    def fill(group: slice) -> None:
        own = np.ascontiguousarray(coefs[group])
        sparse_combine(columns, own, shifts[group], unit, aligned(n + 1, LANES), result[group])

    parallel.run(fill, _groups(len(coefs)), _threads((len(columns.values) + 4 * n) * ENTRY_COST))
    return result


def _threads(seconds: float) -> int | None:
    """Return the threads for tasks that each take this long."""
    return 1 if seconds < parallel.WORTHWHILE / 4 else None

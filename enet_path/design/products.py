"""Matrix products, split between threads when they are large."""

from itertools import combinations_with_replacement, pairwise

import numpy as np

from .. import parallel
from ..kernels.lanes import aligned
from ..kernels.passes import Compressed, sparse_combine, sparse_correlate
from ..kernels.skinny import HEIGHT, WIDTH, skinny_product
from ..records import Floats

# Rough seconds for a multiply-add in a matrix product, and for a sparse entry in one of lanes.
PRODUCT_COST = 2e-11
ENTRY_COST = 8e-10


def thin_product(thin: Floats, wide: Floats, out: Floats) -> Floats:
    """Set `out` to `thin @ wide` on this thread, by the kernel if there are only a few rows."""
    (count, depth), width = thin.shape, wide.shape[1]
    if not (2 < count <= 2 * WIDTH < width and wide.size > 2**15 and wide.flags.aligned):
        return np.matmul(thin, wide, out=out)
    sums = np.empty((HEIGHT, WIDTH))
    if wide.strides[1] == 8 and count >= HEIGHT:
        skinny_product(thin, wide, sums, out)
        return out
    padded = aligned(depth, -(-count // WIDTH) * WIDTH)
    padded[:, :count], padded[:, count:] = thin.T, 0.0
    if count >= WIDTH:
        skinny_product(wide.T, padded[:, :count], sums, out.T)
    else:
        skinny_product(wide.T, padded, sums, (whole := np.empty((WIDTH, width))).T)
        out[:] = whole[:count]
    return out


def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right`."""
    result = np.empty((len(left), right.shape[1]))
    seconds = right.size * (len(left) + 8) * PRODUCT_COST
    if seconds < parallel.WORTHWHILE:
        return thin_product(left, right, result)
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


def _lane_table(length: int, rows: Floats | None = None) -> Floats:
    """Return a (length, WIDTH) table of zeros, whose first columns are `rows`."""
    table = aligned(length, WIDTH)
    table[:] = 0.0
    if rows is not None:
        table[:, : len(rows)] = rows.T
    return table


def correlate_sparse(columns: Compressed, vectors: Floats) -> Floats:
    """Return `vectors @ Z` for sparse columns Z."""
    starts = columns.starts
    result = np.empty((len(vectors), len(starts) - 1))
    # Split by work: an entry counts 1, and a column's results 8.
    work = starts + np.arange(0, 8 * len(starts), 8, dtype=starts.dtype)
    parts = parallel.shares(int(work[-1]), 2 * float(work[-1]) * ENTRY_COST)
    ends = work.searchsorted(np.array([0, *(part.stop for part in parts)], starts.dtype))

    def fill(task: tuple[Floats, Floats, int, int]) -> None:
        table, out, first, end = task
        some = columns._replace(starts=starts[first : end + 1])
        sparse_correlate(some, table, np.empty(WIDTH), out[:, first:end])

    for top in range(0, len(vectors), WIDTH):
        table = _lane_table(vectors.shape[1], vectors[top : top + WIDTH])
        parallel.run(fill, [(table, result[top : top + WIDTH], *span) for span in pairwise(ends)])
    return result


def combine_sparse(columns: Compressed, coefs: Floats, length: int) -> Floats:
    """Return `coefs @ Zᵀ` for sparse columns Z of the given length."""
    result = np.empty((len(coefs), length))
    for top in range(0, len(coefs), WIDTH):
        group, sums = coefs[top : top + WIDTH], _lane_table(length)
        sparse_combine(columns, _lane_table(coefs.shape[1], group), sums)
        result[top : top + WIDTH] = sums.T[: len(group)]
    return result

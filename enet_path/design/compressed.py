"""Products with sparse columns, eight vectors to a thread."""

from bisect import bisect

import numpy as np
from scipy import sparse

from enet_path import costs
from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.linalg.passes import Compressed, sparse_combine, sparse_correlate
from enet_path.records import Floats
from enet_path.runtime import parallel


def compressed(columns: sparse.csr_array) -> Compressed:
    """Return the rows of a CSR array in the kernels' form, sharing its memory where possible."""
    rows = np.require(columns.indices, np.int32, ["C", "W"]).view(np.uint32)
    return Compressed(
        np.require(columns.data, np.float64, ["C", "W"]), rows, columns.indptr.astype(np.uint64)
    )


def _groups(count: int) -> list[slice]:
    return [slice(top, top + LANES) for top in range(0, count, LANES)]


def sparse_shares(columns: Compressed) -> list[slice]:
    """Cut the columns into two runs of equal work, if that is worth a thread."""
    starts, size = columns.starts, len(columns.starts) - 1
    if (int(starts[-1]) + 8 * size) * costs.SPARSE_ENTRY < costs.THREAD or parallel.is_worker():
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
    seconds = (len(columns.values) + 4 * (size + n)) * costs.SPARSE_ENTRY
    parallel.run(fill, [(group, part) for group in groups for part in parts], _threads(seconds))
    return result


def combine_sparse(columns: Compressed, coefs: Floats, shifts: Floats, unit: Floats) -> Floats:
    """Return `coefs @ Zᵀ` for sparse columns Z, less the outer product of `shifts` and `unit`."""
    result, n = np.empty((len(coefs), len(unit))), len(unit)

    def fill(group: slice) -> None:
        own = np.ascontiguousarray(coefs[group])
        sparse_combine(columns, own, shifts[group], unit, aligned(n + 1, LANES), result[group])

    parallel.run(
        fill, _groups(len(coefs)), _threads((len(columns.values) + 4 * n) * costs.SPARSE_ENTRY)
    )
    return result


def _threads(seconds: float) -> int | None:
    """Return the threads for tasks that each take this long."""
    return 1 if seconds < costs.THREAD / 4 else None

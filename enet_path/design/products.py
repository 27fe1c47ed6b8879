"""Dense matrix products, split between threads when they are large."""

from itertools import combinations_with_replacement

import numpy as np

from enet_path import costs
from enet_path.kernels.compiler.lanes import aligned
from enet_path.kernels.linalg.gram import add_products, room_shape, symmetrise
from enet_path.kernels.linalg.skinny import HEIGHT, WIDTH, skinny_product
from enet_path.records import Floats
from enet_path.runtime import parallel

DEPTH = 2048  # So long a piece of a thin matrix stays in cache.


def doubles(tile: np.ndarray) -> Floats:
    """Return a tile in a form that BLAS and the kernels can read, as a view if possible."""
    plain = tile.dtype == np.float64 and tile.flags.aligned and min(tile.strides) > 0
    return tile if plain and 8 in tile.strides else tile.astype(np.float64)


def cached_runs(length: int) -> list[slice]:
    """Cut at least 2 · DEPTH rows into runs of about DEPTH, an even number for two threads."""
    return parallel.split(length, 2 * (length // (2 * DEPTH)))


def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right`, by the kernel if `left` has only a few rows."""
    count, (depth, width) = len(left), right.shape
    seconds = right.size * (count + 8) * costs.PRODUCT
    if seconds > costs.THREAD and depth > max(2 * DEPTH, 4 * width):
        pieces = cached_runs(depth)
        first, *others = parallel.run(lambda part: product(left[:, part], right[part]), pieces)
        return sum(others, first)
    skinny = 1 < count <= 2 * WIDTH < width and right.size > 2**15 and right.flags.aligned
    by_rows = right.strides[1] == 8
    result = np.empty((max(count, HEIGHT if by_rows else WIDTH) if skinny else count, width))
    if skinny and not by_rows:
        lanes = aligned(depth, -(-count // WIDTH) * WIDTH)[:, : len(result)]
        lanes[:, :count], lanes[:, count:] = left.T, 0.0
    elif count < len(result):
        left = left[np.arange(HEIGHT) % count]

    def fill(part: slice) -> None:
        wide, out = right[:, part], result[:, part]
        if not skinny:
            np.matmul(left, wide, out=out)
        elif by_rows:
            skinny_product(left, wide, np.empty((HEIGHT, WIDTH)), out)
        else:
            skinny_product(wide.T, lanes, np.empty((HEIGHT, WIDTH)), out.T)

    parts = parallel.shares(width, 0 if parallel.is_worker() else seconds)
    parallel.run(fill, parts if width >= WIDTH * len(parts) else [slice(None)])
    return result[:count]


def self_product(table: Floats, out: Floats) -> Floats:
    """Set `out` to `table @ table.T`, at half the cost of a general product."""
    size, depth = table.shape
    seconds = size * size * depth / 2 * costs.PRODUCT
    if seconds < costs.THREAD or parallel.is_worker():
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
    alone = parallel.is_worker() or n * p * p / 2 * costs.PRODUCT < 4 * costs.THREAD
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

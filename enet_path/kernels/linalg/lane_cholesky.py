"""Eight Cholesky factors at once, one in each lane.

A matrix is its lower triangle, packed by rows. A factor holds the inverse of its diagonal.
"""

import math

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Lanes, LaneVector
from enet_path.kernels.linalg.vectors import axpy


@inlined
def row_start(i: int) -> int:
    """Return where row i begins."""
    return i * (i + 1) >> 1


@inlined
def _dot(left: LaneVector, right: LaneVector, length: int) -> Lanes:
    """Return an inner product. With one sum, each addition would wait for the last."""
    a = b = c = d = 0.0
    for k in range(length // 4):
        a += left[4 * k] * right[4 * k]
        b += left[4 * k + 1] * right[4 * k + 1]
        c += left[4 * k + 2] * right[4 * k + 2]
        d += left[4 * k + 3] * right[4 * k + 3]
    for k in range(length // 4 * 4, length):
        a += left[k] * right[k]
    return a + b + c + d


@inlined
def _eliminate_tile(matrix: LaneVector, top: int, j: int) -> None:
    """Finish columns j and j + 1 of the four rows from `top`, with all eight sums in registers."""
    a, b = matrix[row_start(top) :], matrix[row_start(top + 1) :]
    c, d = matrix[row_start(top + 2) :], matrix[row_start(top + 3) :]
    left, right = matrix[row_start(j) :], matrix[row_start(j + 1) :]
    a0, b0, c0, d0 = a[j], b[j], c[j], d[j]
    a1, b1, c1, d1 = a[j + 1], b[j + 1], c[j + 1], d[j + 1]
    for k in range(j):
        x, y = left[k], right[k]
        a0, b0, c0, d0 = a0 - a[k] * x, b0 - b[k] * x, c0 - c[k] * x, d0 - d[k] * x
        a1, b1, c1, d1 = a1 - a[k] * y, b1 - b[k] * y, c1 - c[k] * y, d1 - d[k] * y
    x, y, z = left[j], right[j], right[j + 1]
    a0, b0, c0, d0 = a0 * x, b0 * x, c0 * x, d0 * x
    a[j], b[j], c[j], d[j] = a0, b0, c0, d0
    a[j + 1], b[j + 1] = (a1 - a0 * y) * z, (b1 - b0 * y) * z
    c[j + 1], d[j + 1] = (c1 - c0 * y) * z, (d1 - d0 * y) * z


@kernel
def factorise(matrix: LaneVector, least_pivots: LaneVector, first: int) -> None:
    """Factor in place, given the rows before `first`, which is a multiple of four.

    A pivot is raised to its least value if rounding has taken it lower.
    """
    size = len(least_pivots)
    for top in range(first, size, 4):
        tiled = top if top + 4 <= size else 0
        for j in range(0, tiled, 2):
            _eliminate_tile(matrix, top, j)
        for i in range(top, min(top + 4, size)):
            row = matrix[row_start(i) :]
            for j in range(tiled, i):
                other = matrix[row_start(j) :]
                row[j] = (row[j] - _dot(row, other, j)) * other[j]
            pivot = row[i] - _dot(row, row, i)
            row[i] = 1 / math.sqrt(max(abs(pivot), least_pivots[i]))


@kernel
def solve(factor: LaneVector, x: LaneVector) -> None:
    """Solve LLᵀx = b in place."""
    for i in range(len(x)):
        row = factor[row_start(i) :]
        x[i] = (x[i] - _dot(row, x, i)) * row[i]
    for i in range(len(x) - 1, -1, -1):
        row = factor[row_start(i) :]
        x[i] *= row[i]
        axpy(-x[i], row, x[:i])

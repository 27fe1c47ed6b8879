"""Solves with an upper triangle R, four rows at a time: twice as fast as BLAS for few vectors."""

from .jit import Floats, Table, kernel
from .vectors import axpy4, dot4


@kernel
def forward(matrix: Table, size: int, vectors: Table) -> None:
    """Solve Rᵀx = v in place, for each row v of `vectors`."""
    for top in range(0, size, 4):
        end = min(top + 4, size)
        for row in range(len(vectors)):
            x = vectors[row]
            for i in range(top, end):
                value = x[i]
                for k in range(top, i):
                    value -= x[k] * matrix[k, i]
                x[i] = value * (1 / matrix[i, i])
            if end < size:
                steps = -x[top], -x[top + 1], -x[top + 2], -x[top + 3]
                a, b, c, d = matrix[top], matrix[top + 1], matrix[top + 2], matrix[top + 3]
                axpy4(steps, a[end:], b[end:], c[end:], d[end:], x[end:size])


@kernel
def backward(matrix: Table, size: int, x: Floats) -> None:
    """Solve Rx = v in place."""
    for top in range((size - 1) // 4 * 4, -1, -4):
        end = min(top + 4, size)
        known = 0.0, 0.0, 0.0, 0.0
        if end < size:
            a, b, c, d = matrix[top], matrix[top + 1], matrix[top + 2], matrix[top + 3]
            known = dot4(x[end:size], a[end:], b[end:], c[end:], d[end:])
        for i in range(end - 1, top - 1, -1):
            value = x[i] - known[i - top]
            for k in range(i + 1, end):
                value -= matrix[i, k] * x[k]
            x[i] = value * (1 / matrix[i, i])

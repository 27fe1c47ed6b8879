"""Solves with an upper triangle R, eight rows at a time: faster than BLAS for few vectors.

Rows and vectors have room for a whole number of lanes. A vector's padding is overwritten.
"""

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import LANES, Vector, as_lanes, total, where
from enet_path.kernels.compiler.signatures import Floats, Table, unsigned


@inlined
def _forward_within(matrix: Table, top: int, count: int, x: Floats) -> None:
    for i in range(count):
        value, column = x[unsigned(top + i)], unsigned(top + i)
        for k in range(i):
            value -= x[unsigned(top + k)] * matrix[unsigned(top + k), column]
        x[column] = value * (1 / matrix[column, column])


@inlined
def _backward_within(matrix: Table, top: int, count: int, x: Floats) -> None:
    for i in range(count):
        row = unsigned(top + count - 1 - i)
        value = x[row]
        for k in range(i):
            value -= x[unsigned(top + count - 1 - k)] * matrix[row, unsigned(top + count - 1 - k)]
        x[row] = value * (1 / matrix[row, row])


@inlined
def _band(matrix: Table, top: int) -> tuple[Vector, int, int]:
    """Return the matrix as lanes, the place where row `top` starts, and the length of a row."""
    width = matrix.shape[1] // LANES
    return as_lanes(matrix), top * width, width


@kernel
def forward(matrix: Table, size: int, vectors: Table) -> None:
    """Solve Rᵀx = v in place, for each row v of `vectors`."""
    whole = size // LANES * LANES
    for top in range(0, whole, LANES):
        entries, first, width = _band(matrix, top)
        for row in range(len(vectors)):
            x = vectors[row]
            _forward_within(matrix, top, LANES, x)
            lanes, solved = as_lanes(x), x[top:]
            a, b, c, d = solved[0], solved[1], solved[2], solved[3]
            steps = a, b, c, d, solved[4], solved[5], solved[6], solved[7]
            for place in range(top // LANES + 1, -(-size // LANES)):
                change = 0.0
                for i in range(LANES):
                    change += steps[i] * entries[unsigned(first + i * width + place)]
                lanes[unsigned(place)] -= change
    for row in range(len(vectors)):
        _forward_within(matrix, whole, size - whole, vectors[row])


@kernel
def backward(matrix: Table, size: int, x: Floats) -> None:
    """Solve Rx = v in place."""
    whole, lanes, end = size // LANES * LANES, as_lanes(x), -(-size // LANES)
    for i in range(size, end * LANES):
        x[i] = 0.0
    _backward_within(matrix, whole, size - whole, x)
    for top in range(whole - LANES, -1, -LANES):
        entries, first, width = _band(matrix, top)
        a = b = c = d = e = f = g = h = 0.0
        for place in range(top // LANES + 1, end):
            known, at = lanes[unsigned(place)], first + place
            # The matrix's padding may hold anything, so it is not even multiplied by zero.
            a = where(known, a + known * entries[unsigned(at)], a)
            b = where(known, b + known * entries[unsigned(at + width)], b)
            c = where(known, c + known * entries[unsigned(at + 2 * width)], c)
            d = where(known, d + known * entries[unsigned(at + 3 * width)], d)
            e = where(known, e + known * entries[unsigned(at + 4 * width)], e)
            f = where(known, f + known * entries[unsigned(at + 5 * width)], f)
            g = where(known, g + known * entries[unsigned(at + 6 * width)], g)
            h = where(known, h + known * entries[unsigned(at + 7 * width)], h)
        sums = total(a), total(b), total(c), total(d), total(e), total(f), total(g), total(h)
        for i in range(LANES):
            x[unsigned(top + i)] -= sums[i]
        _backward_within(matrix, top, LANES, x)

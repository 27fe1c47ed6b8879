"""Sums of products of shifted columns, without a shifted copy of X."""

from enet_path.kernels.compiler.blas import LOWER, PLAIN, TRANSPOSED, syrk
from enet_path.kernels.compiler.jit import entry
from enet_path.kernels.compiler.lanes import contiguous, padded
from enet_path.kernels.compiler.signatures import Floats, GivenView, Stack, Table
from enet_path.kernels.linalg.vectors import axpy

RUN = 256  # Rows that are shifted at a time, and go to BLAS while they are still in cache.


def room_shape(rows: GivenView) -> tuple[int, int]:
    """Return the shape of the buffer that `add_products` needs, which is laid out like `rows`."""
    width = rows.shape[1] + 2
    return (width, padded(RUN)) if rows.strides[0] == 8 else (RUN, padded(width))


@entry
def add_products(
    rows: GivenView, y: Floats, roots: Floats, origin: Floats, room: Table, out: Table
) -> None:
    """Add SᵀS to the upper triangle of `out`, for S = diag(roots) ([rows, y, 1] − origin).

    One of the strides of `rows` is 8.
    """
    p, by_columns = rows.shape[1], rows.strides[0] == 8
    for top in range(0, len(rows), RUN):
        scales, count = roots[top:], min(RUN, len(rows) - top)
        for j in range(p if by_columns else 0):
            source, line, start = contiguous(rows[top:, j]), room[j], origin[j]
            for i in range(count):
                line[i] = (source[i] - start) * scales[i]
        for i in range(0 if by_columns else count):
            source, line, scale = contiguous(rows[top + i]), room[i], scales[i]
            for j in range(p):
                line[j] = (source[j] - origin[j]) * scale
        for i in range(count):
            last = room[p:, i] if by_columns else room[i, p:]
            last[0], last[1] = (y[top + i] - origin[p]) * scales[i], scales[i]
        form = TRANSPOSED if by_columns else PLAIN
        syrk((LOWER, form, p + 2, count, 1.0, room, room.shape[1], 1.0, out, p + 2))


@entry
def symmetrise(triangles: Stack) -> None:
    """Set the first square to the sum of all the upper triangles and its mirror image."""
    out = triangles[0]
    for top in range(0, len(out), 16):
        end = min(top + 16, len(out))
        for k in range(1, len(triangles)):
            for i in range(top, end):
                axpy(1.0, triangles[k, i][i:], out[i][i:])
        for j in range(top, len(out)):
            line, source = out[j][top : min(end, j)], out[top:, j]
            for i in range(len(line)):
                line[i] = source[i]

"""The product of a huge matrix and a thin one, in one read of the huge one.

BLAS first copies both into its own layout, which takes longer than the arithmetic when one has
only a batch of rows.
"""

from enet_path.kernels.compiler.jit import entry, inlined
from enet_path.kernels.compiler.lanes import LANES, as_lanes, prefetch
from enet_path.kernels.compiler.signatures import GivenView, Table, View

HEIGHT, WIDTH = 4, 2 * LANES  # The patch of the result that is summed in registers.


@inlined
def _patch(
    left: GivenView, right: GivenView, ahead: GivenView, skip: int, step: int, sums: Table
) -> None:
    """Sum one patch, and meanwhile fetch memory from `skip` bytes into `ahead`."""
    a = b = c = d = e = f = g = h = 0.0
    for i in range(len(right)):
        prefetch(ahead, skip + i * step)
        row = as_lanes(right[i])
        low, high = row[0], row[1]
        a, b = a + left[0, i] * low, b + left[0, i] * high
        c, d = c + left[1, i] * low, d + left[1, i] * high
        e, f = e + left[2, i] * low, f + left[2, i] * high
        g, h = g + left[3, i] * low, h + left[3, i] * high
    out = as_lanes(sums)
    out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = a, b, c, d, e, f, g, h


@entry
def skinny_product(left: GivenView, right: GivenView, sums: Table, out: View) -> None:
    """Set `out`, which is at least a patch large, to `left @ right`.

    Each row of `right` is contiguous. The last patch of either side overlaps its neighbour.
    """
    height, width = out.shape
    down, across = -(-height // HEIGHT), -(-width // WIDTH)
    tall = height > width
    for outer in range(down if tall else across):
        for inner in range(across if tall else down):
            top = min((outer if tall else inner) * HEIGHT, height - HEIGHT)
            first = min((inner if tall else outer) * WIDTH, width - WIDTH)
            rows, columns = left[top:], right[:, first:]
            if tall:
                ahead, skip, step = rows, 2 * HEIGHT * left.strides[0], 8 * HEIGHT
            else:
                ahead, skip, step = columns, 8 * (2 * WIDTH + inner % 2 * LANES), right.strides[0]
            _patch(rows, columns, ahead, skip, step, sums)
            for column in range(WIDTH):
                for row in range(HEIGHT):
                    out[top + row, first + column] = sums[row, column]

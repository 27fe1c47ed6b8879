"""From solved coefficients to the sparse rows that users get, in one pass."""

from enet_path.kernels.compiler.jit import entry
from enet_path.kernels.compiler.signatures import Floats, Indices, Int32s, Table, unsigned
from enet_path.kernels.coordinate import Limits


@entry
def publish(
    coefs: Table,
    limits: Limits,
    units: Table,
    order: Indices,
    columns: Indices,
    room: Floats,
    values: Floats,
    indices: Int32s,
    sums: Table,
) -> None:
    """Write the non-zeros of `coefs` in the user's units, in `order`.

    The rows of `units` hold each column's inverse scale, its centre, and its bounds in the user's
    units. A point's row of `sums` gets its count, its L1 and squared norms, and its product with
    the centres.
    """
    filled = 0
    for point in range(len(coefs)):
        row, first, l1, l2, shift = coefs[point], filled, 0.0, 0.0, 0.0
        for j in range(len(row)):
            # A coefficient at a bound must equal it exactly, however the scaling rounds.
            coef, lower, upper = row[j], units[2, j], units[3, j]
            value = lower if coef <= limits.lower[j] else min(max(coef * units[0, j], lower), upper)
            room[j] = value = upper if coef >= limits.upper[j] else value
            l1 += limits.factors[j] * abs(coef)
            l2 += limits.ridges[j] * coef * coef
            shift += units[1, j] * value
        for k in range(len(order)):
            j = unsigned(order[k])
            if row[j] != 0:
                values[unsigned(filled)], indices[unsigned(filled)] = room[j], columns[j]
                filled += 1
        sums[point, 0], sums[point, 1] = filled - first, l1
        sums[point, 2], sums[point, 3] = l2, shift

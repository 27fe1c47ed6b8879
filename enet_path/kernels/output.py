"""From solved coefficients to the sparse rows that users get, in one pass."""

from .coordinate import Limits
from .jit import Floats, Indices, Int32s, Table, entry


@entry
def publish(
    coefs: Table,
    limits: Limits,
    units: Table,
    order: Indices,
    columns: Indices,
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
        first, l1, l2, shift = filled, 0.0, 0.0, 0.0
        for k in range(len(order)):
            j = order[k]
            coef = coefs[point, j]
            if coef != 0:
                # A coefficient at a bound must equal it exactly, however the scaling rounds.
                value = min(max(coef * units[0, j], units[2, j]), units[3, j])
                value = units[2, j] if coef <= limits.lower[j] else value
                values[filled] = units[3, j] if coef >= limits.upper[j] else value
                l1 += limits.factors[j] * abs(coef)
                l2 += limits.ridges[j] * coef * coef
                shift += units[1, j] * values[filled]
                indices[filled] = columns[j]
                filled += 1
        sums[point, 0], sums[point, 1], sums[point, 2], sums[point, 3] = (
            filled - first,
            l1,
            l2,
            shift,
        )

"""Passes over stored columns that NumPy and SciPy would do slowly, or with less care."""

from typing import NamedTuple

from .jit import Floats, GivenTable, Indices, Int32s, Stack, Table, Uint32s, Uint64s, entry
from .lanes import LANES, anywhere, as_lanes


class Compressed(NamedTuple):
    """Sparse columns: those of column j are the entries from `starts[j]` to `starts[j + 1]`."""

    values: Floats
    rows: Uint32s
    starts: Uint64s


@entry
def dense_moments(
    table: GivenTable, weights: Table, probes: Table, anchors: Indices, out: Stack
) -> None:
    """Set the mean, variance and probe of each row of `table`, for each set of weights.

    Weights sum to one. Measuring from the column's own value at a row with weight, its anchor,
    keeps a huge mean from cancelling and a constant column's variance at exactly zero.
    """
    for j in range(len(table)):
        column = table[j]
        for k in range(len(weights)):
            weight, probe, origin = weights[k], probes[k], column[anchors[k]]
            mean = square = probed = 0.0
            for i in range(len(column)):
                shifted = column[i] - origin
                mean += weight[i] * shifted
                square += weight[i] * shifted * shifted
                probed += probe[i] * column[i]
            out[0, k, j], out[1, k, j], out[2, k, j] = origin + mean, square - mean * mean, probed


@entry
def sparse_moments(
    columns: Compressed, weights: Floats, probe: Floats, count: int, out: Table
) -> None:
    """Set each column's mean, variance and probe. `count` rows have weight, which sums to one."""
    values, rows, starts = columns
    for j in range(len(starts) - 1):
        mean = probed = share = 0.0
        stored = 0
        for i in range(starts[j], starts[j + 1]):
            weight = weights[rows[i]]
            mean += weight * values[i]
            probed += probe[rows[i]] * values[i]
            share += weight
            stored += weight > 0
        zeros = 0.0 if stored == count else max(1 - share, 0.0)
        error, square = -zeros * mean, zeros * mean * mean
        for i in range(starts[j], starts[j + 1]):
            error += weights[rows[i]] * (values[i] - mean)
            square += weights[rows[i]] * (values[i] - mean) ** 2
        out[0, j], out[1, j], out[2, j] = mean + error, square - error * error, probed


@entry
def sparse_correlate(columns: Compressed, vectors: Table, totals: Floats, out: Table) -> None:
    """Set up to LANES rows of `out` to the columns' products with the (n, LANES) `vectors`."""
    values, rows, starts = columns
    lanes = as_lanes(vectors)
    for j in range(len(starts) - 1):
        total = 0.0
        for i in range(starts[j], starts[j + 1]):
            total += values[i] * lanes[rows[i]]
        as_lanes(totals)[0] = total
        for lane in range(min(len(out), LANES)):
            out[lane, j] = totals[lane]


@entry
def sparse_combine(columns: Compressed, coefs: Table, out: Table) -> None:
    """Add to the (n, LANES) `out` the columns' combinations by the (m, LANES) `coefs`."""
    values, rows, starts = columns
    steps, lanes = as_lanes(coefs), as_lanes(out)
    for j in range(len(steps)):
        step = steps[j]
        if anywhere(step):
            for i in range(starts[j], starts[j + 1]):
                lanes[rows[i]] += values[i] * step


@entry
def compress(
    coefs: Table, order: Indices, columns: Indices, values: Floats, indices: Int32s
) -> None:
    """Write the non-zeros of `coefs` in CSR form, taking its columns in `order`.

    `values` and `indices` need room for one more.
    """
    filled = 0
    for point in range(len(coefs)):
        for i in range(len(order)):
            value = coefs[point, order[i]]
            values[filled], indices[filled] = value, columns[order[i]]
            filled += value != 0

"""Passes over stored columns that NumPy and SciPy would do slowly, or with less care."""

from typing import NamedTuple

import numpy as np

from .jit import Floats, GivenTable, Indices, Stack, Table, Uint32s, Uint64s, View, entry
from .lanes import LANES, anywhere, as_lanes, prefetch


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
def sparse_correlate(columns: Compressed, vectors: Table, totals: Floats, out: View) -> None:
    """Set up to WIDTH rows of `out` to the columns' products with the (n, WIDTH) `vectors`."""
    values, rows, starts = columns
    lanes, last = as_lanes(vectors), len(rows) - 1
    for j in range(len(starts) - 1):
        low = high = 0.0
        for i in range(starts[j], starts[j + 1]):
            soon = vectors.strides[0] * np.intp(rows[min(int(np.intp(i)) + 24, last)])
            prefetch(vectors, soon)
            prefetch(vectors, soon + 8 * LANES)
            low += values[i] * lanes[2 * np.intp(rows[i])]
            high += values[i] * lanes[2 * np.intp(rows[i]) + 1]
        as_lanes(totals)[0], as_lanes(totals)[1] = low, high
        for lane in range(len(out)):
            out[lane, j] = totals[lane]


@entry
def sparse_combine(columns: Compressed, coefs: Table, out: Table) -> None:
    """Add to the (n, WIDTH) `out` the columns' combinations by the (m, WIDTH) `coefs`."""
    values, rows, starts = columns
    steps, lanes = as_lanes(coefs), as_lanes(out)
    for j in range(len(coefs)):
        low, high = steps[2 * j], steps[2 * j + 1]
        if anywhere(low) or anywhere(high):
            for i in range(starts[j], starts[j + 1]):
                lanes[2 * np.intp(rows[i])] += values[i] * low
                lanes[2 * np.intp(rows[i]) + 1] += values[i] * high


@entry
def rescale(table: Table, before: Floats, along: Floats, after: Floats) -> None:
    """Set each row j of `table` to (row − before[j]) · along · after[j]."""
    for j in range(len(table)):
        row = table[j]
        for i in range(len(row)):
            row[i] = (row[i] - before[j]) * (along[i] * after[j])

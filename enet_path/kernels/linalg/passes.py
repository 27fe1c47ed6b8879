"""Passes over stored columns that NumPy and SciPy would do slowly, or with less care."""

from typing import NamedTuple

import numpy as np

from enet_path.kernels.compiler.jit import entry, inlined
from enet_path.kernels.compiler.lanes import LANES, Number, Vector, anywhere, as_lanes
from enet_path.kernels.compiler.signatures import (
    Floats,
    GivenTable,
    Indices,
    Stack,
    Table,
    Uint32s,
    Uint64s,
    View,
    unsigned,
)
from enet_path.kernels.descent.columns import PACKET
from enet_path.kernels.linalg.vectors import clear


class Compressed(NamedTuple):
    """Sparse columns: those of column j are the entries from `starts[j]` to `starts[j + 1]`."""

    values: Floats
    rows: Uint32s
    starts: Uint64s

    def take(self, part: slice) -> "Compressed":
        """Return a run of the columns, sharing their memory."""
        return Compressed(self.values, self.rows, self.starts[part.start : part.stop + 1])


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
    columns: Compressed, weights: Floats, probe: Floats, count: int, out: View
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


@inlined
def _gathered(columns: Compressed, j: int, lanes: Vector) -> Number:
    """Return column j's products. Whole packets save mispredicting where short columns end."""
    values, rows, starts = columns
    i, end, total = np.intp(starts[j]), np.intp(starts[j + 1]), 0.0
    while i < end:
        packet = 0.0
        for k in range(PACKET):
            at = unsigned(min(i + k, end - 1))
            packet += values[at] * (i + k < end) * lanes[rows[at]]
        i, total = i + PACKET, total + packet
    return total


@entry
def sparse_gram(columns: Compressed, first: int, room: Table, out: View) -> None:
    """Set each row of `out` to all the columns' products with one of those from `first` on."""
    values, rows, starts = columns
    lanes, n = as_lanes(room), len(room) - 1
    clear(lanes)
    for top in range(0, len(out), LANES):
        count = min(LANES, len(out) - top)
        for lane in range(count):
            for i in range(starts[first + top + lane], starts[first + top + lane + 1]):
                room[rows[i], lane] += values[i]
        for j in range(len(starts) - 1):
            lanes[n] = _gathered(columns, j, lanes)
            for lane in range(count):
                out[top + lane, j] = room[n, lane]
        for i in range(starts[first + top], starts[first + top + count]):
            lanes[rows[i]] = 0.0


@entry
def sparse_correlate(columns: Compressed, vectors: Table, room: Table, out: View) -> None:
    """Set `out` to the columns' products with up to LANES `vectors`. `room` is (n + 1, LANES)."""
    lanes, n = as_lanes(room), vectors.shape[1]
    for i in range(n):
        lanes[i] = 0.0
        for lane in range(len(vectors)):
            room[i, lane] = vectors[lane, i]
    for j in range(len(columns.starts) - 1):
        lanes[n] = _gathered(columns, j, lanes)
        for lane in range(len(out)):
            out[lane, j] = room[n, lane]


@entry
def sparse_combine(
    columns: Compressed, coefs: Table, shifts: Floats, unit: Floats, room: Table, out: Table
) -> None:
    """Set `out` to up to LANES combinations of the columns, each less its shift times `unit`."""
    values, rows, starts = columns
    lanes, n = as_lanes(room), len(unit)
    clear(lanes)
    for j in range(coefs.shape[1]):
        for lane in range(len(coefs)):
            room[n, lane] = coefs[lane, j]
        step = lanes[n]
        if anywhere(step):
            for i in range(starts[j], starts[j + 1]):
                lanes[rows[i]] += values[i] * step
    for first in range(0, n, 256):  # By pieces that stay in the nearest cache.
        piece, along = room[first:], unit[first : first + 256]
        for lane in range(len(out)):
            row, shift = out[lane][first:], shifts[lane]
            for i in range(len(along)):
                row[i] = piece[i, lane] - shift * along[i]


@entry
def rescale(table: Table, before: Floats, along: Floats, after: Floats) -> None:
    """Set each row j of `table` to (row − before[j]) · along · after[j]."""
    for j in range(len(table)):
        row = table[j]
        for i in range(len(row)):
            row[i] = (row[i] - before[j]) * (along[i] * after[j])


@entry
def pad(columns: Compressed, n: int, out: Compressed) -> None:
    """Copy columns of length n into places that may be longer, and fill the rest with zeros."""
    for j in range(len(columns.starts) - 1):
        at = out.starts[j]
        for i in range(columns.starts[j], columns.starts[j + 1]):
            out.values[at], out.rows[at] = columns.values[i], columns.rows[i]
            at += unsigned(1)
        for i in range(at, out.starts[j + 1]):
            # Padding points at varied rows, so that the processor need not wait on any one of them.
            out.values[i], out.rows[i] = 0.0, i % unsigned(n)


@entry
def count_rows(
    columns: Compressed, places: Indices, outputs: Indices, n: int, out: Uint64s
) -> None:
    """Prepare the starts for `by_rows`: where line i will begin goes in `out[i + 1]`."""
    for j in range(len(places)):
        lines, place = out[outputs[j] * n + 2 :], places[j]
        if place < 0:
            continue
        for i in range(columns.starts[place], columns.starts[place + 1]):
            lines[columns.rows[i]] += unsigned(columns.values[i] != 0)
    for line in range(1, len(out)):
        out[line] += out[line - 1]


@entry
def by_rows(
    columns: Compressed, places: Indices, outputs: Indices, n: int, out: Compressed
) -> None:
    """Store the columns at `places` by row, with row i of output c as line c · n + i."""
    for j in range(len(places)):
        ends, place = out.starts[outputs[j] * n + 1 :], places[j]
        if place < 0:
            continue
        for i in range(columns.starts[place], columns.starts[place + 1]):
            if columns.values[i] != 0:  # Not padding.
                at = ends[columns.rows[i]]
                out.values[at], out.rows[at] = columns.values[i], j
                ends[columns.rows[i]] = at + unsigned(1)

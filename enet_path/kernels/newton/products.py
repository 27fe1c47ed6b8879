"""The working set's columns times lanes of coefficients, and back, on a band of rows."""

from typing import NamedTuple

import numpy as np

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import LaneVector, in_lane
from enet_path.kernels.compiler.signatures import (
    Floats,
    IndexTable,
    Indices,
    Table,
    Uint32s,
    Uint64s,
    unsigned,
)
from enet_path.kernels.linalg.vectors import clear

BUNDLE = 8  # Dense columns are read this many at a time, which fills the registers.
OUTPUT, FILLED = BUNDLE, BUNDLE + 1  # The last two places in a bundle's line.


class Features(NamedTuple):
    """The column and the output of each coordinate. Columns are multiplied by `roots`.

    Dense columns are the rows of `table`. Sparse ones are stored by row, with output c of row i as
    line c · n + i, and their entries name coordinates.
    """

    outputs: Indices
    shifts: Floats  # A constant to add to the column: 1 for an intercept, or a sparse centring.
    roots: Floats  # Of the rows' weights.
    places: Indices  # In `table`; −1 for an intercept, and for every sparse column.
    table: Table = np.empty((0, 0))
    values: Floats = np.empty(0)
    coordinates: Uint32s = np.empty(0, np.uint32)
    starts: Uint64s = np.empty(0, np.uint64)


class Sums(NamedTuple):
    """Where the columns' products with some vectors are added up."""

    products: LaneVector
    slots: Indices  # Each dense coordinate's place there. Sparse ones keep their own numbers.
    totals: LaneVector  # For each output, the product with a constant.


@kernel
def bundle(features: Features, chosen: Indices, n_outputs: int, out: IndexTable) -> int:
    """Sort the chosen dense coordinates into bundles of one output each. Return their number.

    The last `n_outputs` lines of `out` are used as room.
    """
    count, open_bundles = 0, out[len(out) - n_outputs :, 0]
    for output in range(n_outputs):
        open_bundles[output] = -1
    for j in chosen[: len(chosen) * (len(features.table) > 0)]:
        output = features.outputs[j]
        if features.places[j] < 0:
            continue
        if open_bundles[output] < 0 or out[open_bundles[output], FILLED] == BUNDLE:
            for k in range(BUNDLE):
                out[count, k] = j  # Any column will do as padding.
            out[count, OUTPUT], out[count, FILLED] = output, 0
            open_bundles[output] = count
            count += 1
        line = out[open_bundles[output]]
        line[line[FILLED]] = j
        line[FILLED] += 1
    return count


@inlined
def _four_columns(features: Features, line: Indices, top: int) -> tuple[Floats, ...]:
    table, places = features.table, features.places
    return (
        table[places[line[0]]][top:],
        table[places[line[1]]][top:],
        table[places[line[2]]][top:],
        table[places[line[3]]][top:],
    )


@kernel
def multiply(
    features: Features, bundles: IndexTable, coef: LaneVector, top: int, size: int, out: LaneVector
) -> None:
    """Set `out` to the columns' combination on `size` rows from `top`, without their shifts."""
    n, starts = len(features.roots), features.starts
    if not len(starts):
        clear(out)
    for output in range(len(out) // size if len(starts) else 0):
        own, ends = out[output * size :], starts[output * n + top :]
        for i in range(size):
            total = 0.0
            for entry in range(ends[i], ends[i + 1]):
                total += features.values[entry] * coef[features.coordinates[entry]]
            own[i] = total
    for line in bundles:
        own, filled = out[line[OUTPUT] * size :], line[FILLED]
        a, b, c, d = _four_columns(features, line, top)
        e, f, g, h = _four_columns(features, line[4:], top)
        ka, kb = coef[line[0]], coef[line[1]] * (filled > 1)
        kc, kd = coef[line[2]] * (filled > 2), coef[line[3]] * (filled > 3)
        ke, kf = coef[line[4]] * (filled > 4), coef[line[5]] * (filled > 5)
        kg, kh = coef[line[6]] * (filled > 6), coef[line[7]] * (filled > 7)
        for i in range(size):
            some = own[i] + ka * a[i] + kb * b[i] + kc * c[i] + kd * d[i]
            own[i] = some + ke * e[i] + kf * f[i] + kg * g[i] + kh * h[i]


@kernel
def correlate(
    features: Features, bundles: IndexTable, band: LaneVector, top: int, size: int, out: Sums
) -> None:
    """Add to `out` the columns' products with `band` on those rows, without their shifts."""
    n, starts = len(features.roots), features.starts
    for output in range(len(band) // size if len(starts) else 0):
        own, ends = band[output * size :], starts[output * n + top :]
        for i in range(size):
            value = own[i]
            for entry in range(ends[i], ends[i + 1]):
                out.products[features.coordinates[entry]] += features.values[entry] * value
    for line in bundles:
        own = band[line[OUTPUT] * size :]
        a, b, c, d = _four_columns(features, line, top)
        e, f, g, h = _four_columns(features, line[4:], top)
        sa = sb = sc = sd = se = sf = sg = sh = 0.0
        for i in range(size):
            value = own[i]
            sa, sb, sc, sd = (
                sa + value * a[i],
                sb + value * b[i],
                sc + value * c[i],
                sd + value * d[i],
            )
            se, sf, sg, sh = (
                se + value * e[i],
                sf + value * f[i],
                sg + value * g[i],
                sh + value * h[i],
            )
        sums = sa, sb, sc, sd, se, sf, sg, sh
        for k in range(line[FILLED]):
            out.products[unsigned(out.slots[line[k]])] += sums[k]


@kernel
def add_outer_products(
    features: Features, curvature: LaneVector, top: int, size: int, slots: Indices, out: Table
) -> None:
    """Add each sparse row's products of entries times its curvature, each pair once.

    A coordinate's slot is its place in `out`, or −1 to leave it out. The last row of `out` gets
    the products with a constant.
    """
    n, values, coordinates = len(features.roots), features.values, features.coordinates
    for output in range(len(curvature) // size):
        own, ends = curvature[output * size :], features.starts[output * n + top :]
        for i in range(size):
            for entry in range(ends[i], ends[i + 1]):
                slot, weighted = slots[coordinates[entry]], in_lane(own[i], 0) * values[entry]
                if slot < 0:
                    continue
                out[-1, slot] += weighted * features.roots[top + i]
                for other in range(ends[i], entry + unsigned(1)):
                    partner = slots[coordinates[other]]
                    if partner >= 0:
                        out[slot, partner] += weighted * values[other]


@kernel
def add_moments(
    features: Features, curvature: Floats, top: int, size: int, sums: Floats, squares: Floats
) -> None:
    """Add each column's sum and sum of squares on a band, under the weights times `curvature`."""
    n, starts, roots = len(features.roots), features.starts, features.roots[top:]
    for output in range(len(curvature) // size if len(starts) else 0):
        own, ends = curvature[output * size :], starts[output * n + top :]
        for i in range(size):
            for entry in range(ends[i], ends[i + 1]):
                j, value = features.coordinates[entry], features.values[entry]
                sums[j] += own[i] * value * roots[i]
                squares[j] += own[i] * value * value
    for j in range(len(sums) if len(features.table) else 0):
        if features.places[j] >= 0:
            own = curvature[features.outputs[j] * size :]
            column, total, square = features.table[features.places[j]][top:], 0.0, 0.0
            for i in range(size):
                total += own[i] * column[i] * roots[i]
                square += own[i] * column[i] * column[i]
            sums[j] += total
            squares[j] += square

"""The loss's Hessian at one point: its diagonal, and all of it among some coordinates."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import entry, inlined, kernel
from enet_path.kernels.compiler.lanes import LANES, LaneVector, as_lanes, in_lane
from enet_path.kernels.compiler.signatures import Floats, Indices, Stack, Table
from enet_path.kernels.linalg.vectors import clear
from enet_path.kernels.newton.evaluation import (
    Smooth,
    band_at,
    band_height,
    list_nonzero,
    predict,
    prepare_product,
    subtract_products,
)
from enet_path.kernels.newton.loss import Band, derivatives, hessian_product
from enet_path.kernels.newton.products import Sums, add_moments, add_outer_products, bundle

ROUNDING = 1e-12  # A variance that is less than this share of its sum of squares has cancelled.


class Curvature(NamedTuple):
    """Second derivatives at one point."""

    means: Floats  # Each column's mean with the rows weighted by their curvature, if it is centred,
    variances: Floats  # and its sum of squares about that.
    hessian: Table  # Among the members, in its first rows and columns.
    # The rest is room.
    totals: Floats  # For each output.
    row_curvatures: Floats  # For a band.
    stripes: Floats  # Eight columns of the Hessian each, laid out as `Sums`.
    slots: Indices
    vectors: Stack  # The point in every lane, and unit vectors.


@inlined
def _width(smooth: Smooth, members: Indices) -> int:
    """Return the length of a stripe."""
    return len(smooth.every if len(smooth.features.starts) else members) + len(smooth.offset)


@inlined
def _add_stripes(smooth: Smooth, members: Indices, known: int, top: int, out: Curvature) -> None:
    """Take a band's part of the Hessian's new rows from the stripes, up to the diagonal."""
    rows, band, _ = band_at(smooth, top)
    units, vectors = out.vectors[1], as_lanes(smooth.bands[3])[: len(band.linear)]
    width = _width(smooth, members)
    for first in range(known, len(members), LANES):
        eight = members[first : first + LANES]
        for lane in range(len(eight)):
            units[eight[lane], lane] = 1.0
        forward = prepare_product(smooth, eight, as_lanes(units))
        predict(smooth, forward, as_lanes(units), top, 0.0, vectors)
        for lane in range(len(eight)):
            units[eight[lane], lane] = 0.0
        hessian_product(smooth.hessian_product, rows, band, vectors)
        stripe = as_lanes(out.stripes)[(first - known) // LANES * width :][:width]
        sums = Sums(stripe, out.slots, stripe[width - len(smooth.offset) :])
        earlier = members[: first + LANES]
        backward = bundle(smooth.features, earlier, len(smooth.offset), smooth.bundles[1])
        images = Band(band.linear, vectors, band.curvature, band.memo)
        subtract_products(smooth, backward, top, images, sums)


@inlined
def _centre(smooth: Smooth, out: Curvature) -> None:
    """Turn sums and sums of squares into means and variances."""
    features = smooth.features
    for j in range(len(out.means)):
        total, shift = out.totals[features.outputs[j]] + 1e-300, features.shifts[j]
        mean, squares = out.means[j] / total, out.variances[j]
        variance = max(squares - total * mean * mean, ROUNDING * squares)
        is_centred = smooth.is_centred and j >= smooth.n_intercepts
        out.means[j] = (mean + shift) * is_centred
        out.variances[j] = variance + total * (mean + shift) ** 2 * (not is_centred) + 1e-300


@inlined
def _add_diagonal(smooth: Smooth, top: int, out: Curvature) -> None:
    rows, band, size = band_at(smooth, top)
    curvatures = out.row_curvatures[: len(band.linear)]
    for output in range(len(smooth.offset)):
        own, source, total = curvatures[output * size :], band.curvature[output * size :], 0.0
        for i in range(size):
            own[i] = in_lane(source[i], 0)
            total += rows.weights[i] * own[i]
        out.totals[output] += total
    add_moments(smooth.features, curvatures, top, size, out.means, out.variances)


@inlined
def _from_stripes(smooth: Smooth, members: Indices, known: int, out: Curvature) -> None:
    features, width = smooth.features, _width(smooth, members)
    for a in range(known, len(members)):
        stripe, lane = divmod(a - known, LANES)
        row = out.stripes[stripe * width * LANES + lane :]
        for b in range(a + 1):
            j = members[b]
            total = row[(width - len(smooth.offset) + features.outputs[j]) * LANES]
            entry = -row[out.slots[j] * LANES] - features.shifts[j] * total
            out.hessian[a, b] = out.hessian[b, a] = entry


@inlined
def _from_outer_products(smooth: Smooth, members: Indices, sums: Table, out: Curvature) -> None:
    outputs, shifts = smooth.features.outputs, smooth.features.shifts
    for a, j in enumerate(members):
        with_constant = sums[-1, a] + shifts[j] * out.totals[outputs[j]]
        for b, k in enumerate(members[: a + 1]):
            entry = sums[a, b] + sums[b, a] * (a != b)
            if outputs[j] == outputs[k]:
                entry += shifts[k] * with_constant + shifts[j] * sums[-1, b]
            out.hessian[a, b] = out.hessian[b, a] = entry


@inlined
def move_to(coef: LaneVector, lane: int, out: Curvature) -> None:
    """Choose the point in one lane as that at which to `measure`."""
    point = as_lanes(out.vectors[0])
    for j in range(len(coef)):
        point[j] = in_lane(coef[j], lane)
        out.means[j] = out.variances[j] = 0.0
    clear(out.totals)


@kernel
def measure(smooth: Smooth, members: Indices, known: int, out: Curvature) -> float:
    """Take the second derivatives, or if some members are `known` only those of the others.

    Returns the mean curvature.
    """
    point, n_outputs, width = as_lanes(out.vectors[0]), len(smooth.offset), _width(smooth, members)
    size, is_sparse = len(members), len(smooth.features.starts) > 0
    is_by_rows = is_sparse and smooth.is_by_rows and size > 0
    for j in range(len(point)):
        out.slots[j], as_lanes(out.vectors[1])[j] = j if is_sparse and not is_by_rows else -1, 0.0
    for place in range(size if is_by_rows or not is_sparse else 0):
        out.slots[members[place]] = place
    sums = out.stripes[: (size + 1) * size].reshape((size + 1, size))
    clear(out.stripes[: sums.size if is_by_rows else -(-(size - known) // LANES) * width * LANES])
    nonzero, forward = smooth.chosen[: list_nonzero(smooth, smooth.every, point)], 0
    for top in range(0, len(smooth.inverse_roots), band_height(smooth)):
        if top == 0 or (size and not is_by_rows):  # The stripes use the same room.
            forward = prepare_product(smooth, nonzero, point)
        rows, band, height = band_at(smooth, top)
        predict(smooth, forward, point, top, 1.0, band.linear)
        derivatives(smooth.derivatives, rows, band)
        if not known:
            _add_diagonal(smooth, top, out)
        if is_by_rows:
            add_outer_products(smooth.features, band.curvature, top, height, out.slots, sums)
        else:
            _add_stripes(smooth, members, known, top, out)
    if not known:
        _centre(smooth, out)

    if is_by_rows:
        _from_outer_products(smooth, members, sums, out)
    else:
        _from_stripes(smooth, members, known, out)
    total = 0.0
    for output in range(n_outputs):
        total += out.totals[output]
    return total / n_outputs


@entry
def measure_at(smooth: Smooth, coef: Table, members: Indices, out: Curvature) -> float:
    """Take the second derivatives at the first of eight points, for a caller in Python."""
    move_to(as_lanes(coef), 0, out)
    return measure(smooth, members, 0, out)

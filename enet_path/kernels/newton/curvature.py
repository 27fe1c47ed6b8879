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
from enet_path.kernels.newton.products import Sums, add_moments, bundle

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
def _add_stripes(smooth: Smooth, members: Indices, top: int, width: int, out: Curvature) -> None:
    """Take a band's part of the Hessian from the stripes, at least on and below the diagonal."""
    rows, band, _ = band_at(smooth, top)
    units, vectors = out.vectors[1], as_lanes(smooth.bands[3])[: len(band.linear)]
    for first in range(0, len(members), LANES):
        eight = members[first : first + LANES]
        for lane in range(len(eight)):
            units[eight[lane], lane] = 1.0
        forward = prepare_product(smooth, eight, as_lanes(units))
        predict(smooth, forward, as_lanes(units), top, 0.0, vectors)
        for lane in range(len(eight)):
            units[eight[lane], lane] = 0.0
        hessian_product(smooth.hessian_product, rows, band, vectors)
        stripe = as_lanes(out.stripes)[first // LANES * width :][:width]
        sums = Sums(stripe, out.slots, stripe[width - len(smooth.offset) :])
        backward = bundle(smooth.features, members[first:], len(smooth.offset), smooth.bundles[1])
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


@kernel
def measure(smooth: Smooth, coef: LaneVector, lane: int, members: Indices, out: Curvature) -> float:
    """Take the second derivatives at the point in one lane. Return its mean curvature."""
    point, n_outputs = as_lanes(out.vectors[0]), len(smooth.offset)
    for j in range(len(coef)):
        point[j] = in_lane(coef[j], lane)
        out.means[j] = out.variances[j] = 0.0
    clear(out.totals)
    clear(as_lanes(out.vectors[1]))
    is_sparse = len(smooth.features.starts) > 0
    for place in range(len(members)):
        out.slots[members[place]] = members[place] if is_sparse else place
    width = (len(coef) if is_sparse else len(members)) + n_outputs  # Of a stripe.
    clear(as_lanes(out.stripes)[: -(-len(members) // LANES) * width])
    nonzero, forward = smooth.chosen[: list_nonzero(smooth, smooth.every, point)], 0
    for top in range(0, len(smooth.inverse_roots), band_height(smooth)):
        if top == 0 or len(members):  # The stripes use the same room.
            forward = prepare_product(smooth, nonzero, point)
        rows, band, size = band_at(smooth, top)
        predict(smooth, forward, point, top, 1.0, band.linear)
        derivatives(smooth.derivatives, rows, band)
        curvatures = out.row_curvatures[: size * n_outputs]
        for output in range(n_outputs):
            own, source, total = curvatures[output * size :], band.curvature[output * size :], 0.0
            for i in range(size):
                own[i] = in_lane(source[i], 0)
                total += rows.weights[i] * own[i]
            out.totals[output] += total
        add_moments(smooth.features, curvatures, top, size, out.means, out.variances)
        _add_stripes(smooth, members, top, width, out)
    _centre(smooth, out)
    for a in range(len(members)):
        j = members[a]
        shift, totals = smooth.features.shifts[j], width - n_outputs + smooth.features.outputs[j]
        for b in range(a + 1):
            column = out.stripes[b // LANES * width * LANES + b % LANES :]
            entry = -column[out.slots[j] * LANES] - shift * column[totals * LANES]
            out.hessian[a, b] = out.hessian[b, a] = entry
    total = 0.0
    for output in range(n_outputs):
        total += out.totals[output]
    return total / n_outputs


@entry
def measure_at(smooth: Smooth, coef: Table, members: Indices, out: Curvature) -> float:
    """Take the second derivatives at the first of eight points, for a caller in Python."""
    return measure(smooth, as_lanes(coef), 0, members, out)

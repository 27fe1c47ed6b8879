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
    differentiate,
    list_coordinates,
    predict,
    subtract_products,
)
from enet_path.kernels.newton.loss import hessian_product
from enet_path.kernels.newton.products import add_moments

ROUNDING = 1e-12  # A variance that is less than this share of its sum of squares has cancelled.


class Curvature(NamedTuple):
    """Second derivatives at one point."""

    means: Floats  # Each column's mean with the rows weighted by their curvature, if it is centred,
    variances: Floats  # and its sum of squares about that.
    hessian: Table  # Among the members, in its first rows and columns.
    # The rest is room.
    totals: Floats  # For each output.
    row_curvatures: Floats  # For a band.
    stripes: Stack  # Eight columns of the Hessian each, for every coordinate.
    vectors: Stack  # The point in every lane, and unit vectors.


@inlined
def _add_stripes(smooth: Smooth, members: Indices, top: int, out: Curvature) -> None:
    """Take a band's part of the Hessian from the stripes, at least on and below the diagonal."""
    rows, band, _ = band_at(smooth, top)
    units, vectors = out.vectors[1], as_lanes(smooth.bands[3])[: len(band.linear)]
    for first in range(0, len(members), LANES):
        eight = members[first : first + LANES]
        for lane in range(len(eight)):
            units[eight[lane], lane] = 1.0
        predict(smooth, eight, as_lanes(units), top, vectors)
        for lane in range(len(eight)):
            units[eight[lane], lane] = 0.0
        hessian_product(smooth.hessian_product, rows, band, vectors)
        stripe = as_lanes(out.stripes[first // LANES])
        subtract_products(smooth, members[first:], top, vectors, stripe)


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
    clear(as_lanes(out.stripes[: -(-len(members) // LANES)]))
    nonzero, _ = list_coordinates(smooth, point)
    for top in range(0, len(smooth.inverse_roots), band_height(smooth)):
        differentiate(smooth, nonzero, point, top)
        rows, band, size = band_at(smooth, top)
        curvatures = out.row_curvatures[: size * n_outputs]
        for output in range(n_outputs):
            own, source, total = curvatures[output * size :], band.curvature[output * size :], 0.0
            for i in range(size):
                own[i] = in_lane(source[i], 0)
                total += rows.weights[i] * own[i]
            out.totals[output] += total
        add_moments(smooth.features, curvatures, top, size, out.means, out.variances)
        _add_stripes(smooth, members, top, out)
    _centre(smooth, out)
    for a in range(len(members)):
        for b in range(a + 1):
            out.hessian[a, b] = out.hessian[b, a] = -out.stripes[b // LANES, members[a], b % LANES]
    total = 0.0
    for output in range(n_outputs):
        total += out.totals[output]
    return total / n_outputs


@entry
def measure_at(smooth: Smooth, coef: Table, members: Indices, out: Curvature) -> float:
    """Take the second derivatives at the first of eight points, for a caller in Python."""
    return measure(smooth, as_lanes(coef), 0, members, out)

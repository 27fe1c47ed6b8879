"""The loss and its gradient on the working set, band by band, so that X is read only once."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import entry, inlined, kernel
from enet_path.kernels.compiler.lanes import (
    LANES,
    Lanes,
    LaneVector,
    anywhere,
    as_lanes,
    in_lane,
    spread,
)
from enet_path.kernels.compiler.signatures import Floats, IndexTable, Indices, Stack, Table
from enet_path.kernels.linalg.vectors import clear
from enet_path.kernels.newton.loss import Band, Rows, derivatives
from enet_path.kernels.newton.products import Features, bundle, correlate, multiply


class Smooth(NamedTuple):
    """The smooth part of the objective: a family's loss as a function of the coefficients."""

    features: Features
    rows: Rows
    offset: Table  # Of shape (outputs, n).
    inverse_roots: Floats
    derivatives: int  # The addresses of the family's two functions.
    hessian_product: int
    n_intercepts: int  # They are the first coordinates: one for each output, or none.
    is_centred: bool  # Whether a constant added to an output can be absorbed.
    # The rest is room, which each thread has for itself.
    bands: Stack  # Linear predictor, gradient, curvature and a vector, for a band of each output.
    memo: Table
    sums: Stack  # Two sets of lanes for each output.
    chosen: Indices
    bundles: IndexTable


class Value(NamedTuple):
    """The loss at eight points."""

    loss: Lanes
    mean_curvature: Lanes


@inlined
def band_height(smooth: Smooth) -> int:
    """Return the rows in a full band."""
    return smooth.bands.shape[1] // len(smooth.offset)


@inlined
def band_at(smooth: Smooth, top: int) -> tuple[Rows, Band, int]:
    """Return the data and the room of the band that starts at a row, and its number of rows."""
    rows, bands = smooth.rows, smooth.bands
    size = min(band_height(smooth), len(rows.weights) - top)
    end, length = top + size, size * len(smooth.offset)
    linear, gradient = as_lanes(bands[0])[:length], as_lanes(bands[1])[:length]
    band = Band(linear, gradient, as_lanes(bands[2])[:length], as_lanes(smooth.memo))
    return Rows(rows.response[top:end], rows.weights[top:end], *rows[2:]), band, size


@kernel
def predict(smooth: Smooth, chosen: Indices, coef: LaneVector, top: int, out: LaneVector) -> None:
    """Set `out` to a band's linear predictor without the offset, given all non-zero coordinates."""
    features, n_outputs, levels = smooth.features, len(smooth.offset), as_lanes(smooth.sums[0])
    clear(levels)
    for j in chosen:
        levels[features.outputs[j]] += features.shifts[j] * coef[j]
    size, inverse_roots = len(out) // n_outputs, smooth.inverse_roots[top:]
    count = bundle(features, chosen, n_outputs, smooth.bundles)
    multiply(features, smooth.bundles[:count], coef, top, size, out)
    for output in range(n_outputs):
        own, level = out[output * size :], levels[output]
        for i in range(size):
            own[i] = own[i] * inverse_roots[i] + level


@kernel
def subtract_products(
    smooth: Smooth, chosen: Indices, top: int, band: LaneVector, out: LaneVector
) -> None:
    """Take the chosen columns' weighted products with a band from `out`.

    The band is left multiplied by minus the roots of the weights, which makes it a residual.
    """
    features, n_outputs, totals = smooth.features, len(smooth.offset), as_lanes(smooth.sums[1])
    size, roots = len(band) // n_outputs, features.roots[top:]
    for output in range(n_outputs):
        own, total = band[output * size :], 0.0
        for i in range(size):
            own[i] *= -roots[i]
            total += own[i] * roots[i]
        totals[output] = total
    count = bundle(features, chosen, n_outputs, smooth.bundles)
    correlate(features, smooth.bundles[:count], band, top, size, out)
    for j in chosen:
        out[j] += features.shifts[j] * totals[features.outputs[j]]


@kernel
def differentiate(smooth: Smooth, nonzero: Indices, coef: LaneVector, top: int) -> Value:
    """Fill the band that starts at `top` with the loss's derivatives, and return its part."""
    rows, band, size = band_at(smooth, top)
    predict(smooth, nonzero, coef, top, band.linear)
    for output in range(len(smooth.offset)):
        own, offset = band.linear[output * size :], smooth.offset[output][top:]
        for i in range(size):
            own[i] += offset[i]
    loss, curvature = derivatives(smooth.derivatives, rows, band), spread(0.0)
    for output in range(len(smooth.offset)):
        own = band.curvature[output * size :]
        for i in range(size):
            curvature += rows.weights[i] * own[i]
    return Value(loss, curvature * (1 / len(smooth.offset)))


@inlined
def list_coordinates(smooth: Smooth, coef: LaneVector) -> tuple[Indices, Indices]:
    """Return the coordinates that are not zero in some lane, and all of them."""
    every, nonzero, count = smooth.chosen[: len(coef)], smooth.chosen[len(coef) :], 0
    for j in range(len(coef)):
        every[j] = nonzero[count] = j
        count += anywhere(coef[j])
    return nonzero[:count], every


@kernel
def evaluate(smooth: Smooth, coef: LaneVector, descents: LaneVector, residuals: Stack) -> Value:
    """Return the loss, and set its negative gradient. Also set each of any `residuals`."""
    nonzero, every = list_coordinates(smooth, coef)
    loss = mean_curvature = spread(0.0)
    clear(descents)
    for top in range(0, len(smooth.inverse_roots), band_height(smooth)):
        part = differentiate(smooth, nonzero, coef, top)
        loss, mean_curvature = loss + part.loss, mean_curvature + part.mean_curvature
        _, band, size = band_at(smooth, top)
        subtract_products(smooth, every, top, band.gradient, descents)
        for lane in range(len(residuals)):
            for output in range(len(smooth.offset)):
                row, source = residuals[lane, output][top:], smooth.bands[1][output * size :]
                for i in range(size):
                    row[i] = source[i, lane]
    return Value(loss, mean_curvature)


class Assessment(NamedTuple):
    """How well some points fit."""

    losses: Floats
    mean_curvatures: Floats
    descents: Table
    residuals: Stack  # Of shape (points, outputs, n), or with no points if they are not needed.


@entry
def assess(smooth: Smooth, coefs: Table, room: Stack, out: Assessment) -> None:
    """Evaluate any number of points. `room` holds two vectors of lanes."""
    for top in range(0, len(coefs), LANES):
        count = min(LANES, len(coefs) - top)
        for j in range(coefs.shape[1]):
            for lane in range(LANES):
                room[0, j, lane] = coefs[top + min(lane, count - 1), j]
        residuals = out.residuals[top : top + count]
        value = evaluate(smooth, as_lanes(room[0]), as_lanes(room[1]), residuals)
        for lane in range(count):
            out.losses[top + lane] = in_lane(value.loss, lane)
            out.mean_curvatures[top + lane] = in_lane(value.mean_curvature, lane)
            for j in range(coefs.shape[1]):
                out.descents[top + lane, j] = room[1, j, lane]

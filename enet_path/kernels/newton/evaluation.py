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
from enet_path.kernels.compiler.signatures import (
    Floats,
    IndexStack,
    Indices,
    Stack,
    Table,
    unsigned,
)
from enet_path.kernels.linalg.vectors import clear
from enet_path.kernels.newton.loss import Band, Rows, derivatives
from enet_path.kernels.newton.products import Features, Sums, bundle, correlate, multiply


class Smooth(NamedTuple):
    """The smooth part of the objective: a family's loss as a function of the coefficients."""

    features: Features
    rows: Rows
    offset: Table  # Of shape (outputs, n).
    inverse_roots: Floats
    derivatives: int  # The addresses of the family's two functions.
    hessian_product: int
    is_by_rows: bool  # Whether sparse rows are short, and the loss's Hessian is diagonal.
    n_intercepts: int  # They are the first coordinates: one for each output, or none.
    is_centred: bool  # Whether a constant added to an output can be absorbed.
    every: Indices  # The number of each coordinate.
    # The rest is room, which each thread has for itself.
    bands: Stack  # Linear predictor, gradient, curvature and a vector, for a band of each output.
    memo: Table
    levels: Table  # For each output, what the shifts add to its linear predictor.
    totals: Table
    chosen: Indices
    bundles: IndexStack  # For the product with the coefficients, and for that with the gradient.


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
def prepare_product(smooth: Smooth, chosen: Indices, coef: LaneVector) -> int:
    """Get ready to `predict`, given all the non-zero coordinates. Return the number of bundles."""
    features, levels = smooth.features, as_lanes(smooth.levels)
    clear(levels)
    for j in chosen:
        levels[unsigned(features.outputs[j])] += features.shifts[j] * coef[j]
    return bundle(features, chosen, len(levels), smooth.bundles[0])


@inlined
def predict(
    smooth: Smooth, n_bundles: int, coef: LaneVector, top: int, offsets: float, out: LaneVector
) -> None:
    """Set `out` to a band's linear predictor, with `offsets` times the offset."""
    size, inverse_roots = len(out) // len(smooth.offset), smooth.inverse_roots[top:]
    multiply(smooth.features, smooth.bundles[0][:n_bundles], coef, top, size, out)
    for output in range(len(smooth.offset)):
        own, offset = out[output * size :], smooth.offset[output][top:]
        level = as_lanes(smooth.levels)[output]
        for i in range(size):
            own[i] = own[i] * inverse_roots[i] + (level + offsets * offset[i])


@inlined
def subtract_products(smooth: Smooth, n_bundles: int, top: int, band: Band, out: Sums) -> Lanes:
    """Take the columns' weighted products with a band's gradient from `out`, but for their shifts.

    Those need the weighted sums, which go to its `totals`. The gradient is left as the
    residual. Returns the weighted sum of the curvature, which costs nothing more here.
    """
    totals = out.totals
    size, roots, curvature = len(band.gradient) // len(totals), smooth.features.roots[top:], 0.0
    for output in range(len(totals)):
        own, bends, total = band.gradient[output * size :], band.curvature[output * size :], 0.0
        for i in range(size):
            own[i] *= -roots[i]
            total += own[i] * roots[i]
            curvature += bends[i] * (roots[i] * roots[i])
        totals[output] += total
    correlate(smooth.features, smooth.bundles[1][:n_bundles], band.gradient, top, size, out)
    return curvature


@inlined
def list_nonzero(smooth: Smooth, among: Indices, coef: LaneVector) -> int:
    """Put in `chosen` the coordinates that are not zero in some lane, and return their number."""
    count = 0
    for j in among:
        smooth.chosen[unsigned(count)] = j
        count += anywhere(coef[unsigned(j)])
    return count


@kernel
def evaluate(
    smooth: Smooth, wanted: Indices, coef: LaneVector, descents: LaneVector, residuals: Stack
) -> Value:
    """Return the loss, and set its negative gradient. Also set each of any `residuals`.

    Coordinates that are not `wanted` must be zero, and their gradient is left undefined.
    """
    features, totals = smooth.features, as_lanes(smooth.totals)
    forward = prepare_product(smooth, smooth.chosen[: list_nonzero(smooth, wanted, coef)], coef)
    for j in wanted:
        descents[unsigned(j)] = 0.0
    backward = bundle(features, wanted, len(totals), smooth.bundles[1])
    loss = curvature = spread(0.0)
    clear(totals)
    for top in range(0, len(smooth.inverse_roots), band_height(smooth)):
        rows, band, size = band_at(smooth, top)
        predict(smooth, forward, coef, top, 1.0, band.linear)
        loss += derivatives(smooth.derivatives, rows, band)
        curvature += subtract_products(
            smooth, backward, top, band, Sums(descents, smooth.every, totals)
        )
        for lane in range(len(residuals)):
            for output in range(len(totals)):
                row, source = residuals[lane, output][top:], smooth.bands[1][output * size :]
                for i in range(size):
                    row[i] = source[i, lane]
    for j in wanted:
        descents[j] += features.shifts[j] * totals[unsigned(features.outputs[j])]
    return Value(loss, curvature * (1 / len(totals)))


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
        value = evaluate(smooth, smooth.every, as_lanes(room[0]), as_lanes(room[1]), residuals)
        for lane in range(count):
            out.losses[top + lane] = in_lane(value.loss, lane)
            out.mean_curvatures[top + lane] = in_lane(value.mean_curvature, lane)
            for j in range(coefs.shape[1]):
                out.descents[top + lane, j] = room[1, j, lane]

"""A problem's loss, bound to its rows, as both solvers see it."""

from typing import NamedTuple

import numpy as np

from enet_path.families.loss import Loss, root_mean_square
from enet_path.records import Floats
from enet_path.solver.problem import Problem

OVERFLOW = 1e40  # A loss so many times the response's square means that the offset is absurd.


class BoundLoss(NamedTuple):
    """The loss. Least squares takes the offset and the intercepts out of its response."""

    loss: Loss
    offset: Floats  # Of shape (outputs, n).
    offset_size: float
    roots: Floats  # Of the weights.
    inverse_roots: Floats
    absorbs_constants: bool  # Whether adding a constant to a column changes nothing.
    removed_intercepts: Floats
    guess: Floats  # At the intercepts that are left to fit.
    ceiling: float  # The loss at that guess, which no optimum exceeds.


def bind_loss(problem: Problem) -> BoundLoss:
    """Bind a problem's loss."""
    data, weights, y, offset = problem.data, problem.design.weights, problem.y, problem.offset
    guess, offsets = np.zeros(data.n_outputs), np.zeros((data.n_outputs, len(y)))
    rows = problem.design.roots, 1 / problem.design.roots, data.is_centred
    if data.fit_intercept:
        guess += data.family.guess(y, weights, offset)
    if problem.is_quadratic:
        y = (y.T - offset.T).T - guess
        if data.fit_intercept:
            y -= weights @ y  # A huge mean is itself rounded.
        loss = data.family.bind(y, weights)
        return BoundLoss(loss, offsets, 0.0, *rows, guess, 0 * guess, loss.response_size**2 / 2)

    offsets += offset.T
    loss = data.family.bind(y, weights)
    ceiling = abs(float(loss.at((offsets + guess[:, None])[None]).loss[0]))
    if not ceiling < OVERFLOW * (1 + loss.response_size**2):
        raise ValueError(
            f"offset reaches {offset.max():g}, which makes the expected response overflow; "
            "it is on the log scale, so take its logarithm or fit an intercept"
        )
    size = root_mean_square(offset, weights)
    return BoundLoss(loss, offsets, size, *rows, 0 * guess, guess, ceiling)

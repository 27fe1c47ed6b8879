"""What the walk asks of a solver, and the loss as both solvers see it."""

from typing import NamedTuple, Protocol

import numpy as np

from enet_path import costs
from enet_path.families.loss import Loss, root_mean_square
from enet_path.kernels.compiler.lanes import LANES
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.records import Floats, Indices
from enet_path.solver.problem import Problem

WIDTH = 2 * LANES  # Points that threads solve at once. More would start too far from their answers.


class Budget(NamedTuple):
    """How long to go on."""

    max_rounds: int  # For one point.
    round_cost: float

    @property
    def effort(self) -> int:
        """The rounds before Python gets a chance to see Ctrl-C."""
        return int(costs.UNINTERRUPTED / self.round_cost) + 4


class Fit(NamedTuple):
    """How well some points fit."""

    losses: Floats
    mean_curvatures: Floats  # By how much the loss magnifies an error in the linear predictor.
    descents: Floats  # The loss's negative gradient on the working set.
    residuals: Floats  # Only if the working set leaves something out.


class Workload(NamedTuple):
    """What the last batch took, which tells how far it pays to look ahead."""

    point_cost: float = 0.0  # Rough seconds for one more point, if they are solved in turn.
    iterations: int = 0  # What a second attempt would cost, in passes over the working set.


class Solver(Protocol):
    """Minimises the objective on a working set, which may grow between calls."""

    workload: Workload
    ceiling: float  # The loss of some model without features, which no optimum exceeds.

    def solve(self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int) -> Indices:
        """Solve in place the points after the first two, from which they follow on.

        Returns the rounds of those that were reached: at least one, and usually all.
        """

    def assess(self, coefs: Floats) -> Fit:
        """Compute some points' fit afresh."""

    def forget(self) -> None:
        """Drop every Hessian and factor."""


class Centred(NamedTuple):
    """The loss of a problem, from which least squares has taken the offset and the intercepts."""

    loss: Loss
    offset: Floats  # Of shape (outputs, n).
    offset_size: float
    roots: Floats  # Of the weights.
    inverse_roots: Floats
    absorbs_constants: bool  # Whether adding a constant to a column changes nothing.
    levels: Floats  # The intercepts that were taken out.
    guess: Floats  # At those that are left to fit.


def centre(problem: Problem) -> Centred:
    """Bind a problem's loss."""
    data, weights, y, offset = problem.data, problem.design.weights, problem.y, problem.offset
    guess, offsets = np.zeros(data.n_outputs), np.zeros((data.n_outputs, len(y)))
    rows = problem.design.roots, 1 / problem.design.roots, data.is_centred
    if data.fit_intercept:
        guess += data.family.guess(y, weights, offset)
    if not problem.is_quadratic:
        offsets += offset.T
        size = root_mean_square(offset, weights)
        return Centred(data.family.bind(y, weights), offsets, size, *rows, 0 * guess, guess)
    y = (y.T - offset.T).T - guess
    if data.fit_intercept:
        y -= weights @ y  # A huge mean is itself rounded.
    return Centred(data.family.bind(y, weights), offsets, 0.0, *rows, guess, 0 * guess)

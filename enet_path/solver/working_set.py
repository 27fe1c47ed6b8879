"""The working set: the columns that the solver may use, and the loss as a function of them."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from enet_path.design.blocks import DenseBlock
from enet_path.kernels.certificate import Outside, certify
from enet_path.kernels.coordinate import ALPHA, GAIN, NOISE, TOL, Goal
from enet_path.penalty import restrict
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.solver.least_squares import LeastSquares
from enet_path.solver.problem import Problem, Settings

ROUNDING = 2e-14  # The relative error to expect in a gradient summed in double precision.
ROUGH = 0.1  # The tolerance at a stepping stone.
MARGIN = 0.9  # Solvers stop this far inside the tolerance, since the certificate recomputes all.


class Points(NamedTuple):
    """Models on the working set, on the penalised scale and for centred columns."""

    alphas: Floats
    coefs: Floats
    intercepts: Floats

    def take(self, rows: Any) -> "Points":
        """Return some of the points."""
        return Points(self.alphas[rows], self.coefs[rows], self.intercepts[rows])

    def followed_by(self, later: "Points") -> "Points":
        """Return the last two of these points and the later ones."""
        if len(later.alphas) > 1:
            return later.take(slice(-2, None))
        return Points(*map(np.concatenate, zip(self.take(slice(-1, None)), later, strict=True)))

    def widened(self, size: int) -> "Points":
        """Give the points a zero for each column that has joined the working set."""
        if self.coefs.shape[1] == size:
            return self
        coefs = np.zeros((len(self.coefs), size))
        coefs[:, : self.coefs.shape[1]] = self.coefs
        return Points(self.alphas, coefs, self.intercepts)


class Fit(NamedTuple):
    """How well some points fit. Residuals are in the space that the block maps to."""

    losses: Floats
    residuals: Floats
    correlations: Floats  # Their products with the working set.
    imbalances: Any = 0.0  # The negative gradient in the intercept.
    gains: Any = 1.0  # By how much the loss magnifies an error in the linear predictor.
    curvature: Any = 1.0  # The same row by row, at the middle point.

    def take(self, rows: Indices) -> "Fit":
        """Return the fit of some of the points."""
        return Fit._make([*(part[rows] for part in self[:-1]), self.curvature])


class WorkingSet(ABC):
    """A growing set of columns, on which a subclass minimises its loss plus the penalty."""

    size: float  # The size of the terms that cancel in a residual.
    intercept: float  # That of the model without features.
    null_loss: float

    def __init__(self, problem: Problem, settings: Settings, progress: Progress) -> None:
        self.problem, self.settings = problem, settings
        self.solver = LeastSquares(progress)
        self.stones: set[float] = set()  # Alphas that only lead to others.
        self.columns: Indices = np.empty(0, np.intp)
        self.block: Any = DenseBlock(np.empty((0, len(problem.y))))
        self.limits = restrict(problem.limits, self.columns)
        scales, limits = problem.design.reciprocals.copy(), problem.limits
        rising = falling = scales / np.maximum(limits.factors, 1e-100)
        if problem.data.penalty.bounded:
            rising, falling = rising * (limits.upper > 0), falling * (limits.lower < 0)
        self.outside = Outside(scales, rising, falling)
        self.widest = float(limits.norms.max())

    @property
    def is_complete(self) -> bool:
        """Whether no usable column is left out."""
        return len(self.columns) == len(self.problem.usable)

    def add(self, columns: Indices) -> None:
        """Add columns that are not yet in the set."""
        if len(columns):
            block = self.problem.design.gather(columns)
            most = len(self.problem.usable)
            self.block = self.block.joined(block, most) if len(self.columns) else block
            self.columns = np.concatenate([self.columns, columns])
            for multipliers in self.outside:
                multipliers[columns] = 0
            self.limits = restrict(self.problem.limits, self.columns)

    def goal(self, points: Points, l1_ratio: float, margin: float = 1.0, gains: Any = 1.0) -> Goal:
        """Return the goal of solving these points to `margin` times the user's tolerance."""
        aims, rounding = np.empty((len(points.alphas), 4)), margin * ROUNDING
        aims[:, ALPHA], aims[:, TOL] = points.alphas, margin * self.settings.tol
        if self.stones:
            aims[[alpha in self.stones for alpha in points.alphas.tolist()], TOL] = margin * ROUGH
        aims[:, NOISE] = rounding * (self.size + gains * self.level(points)) + 1e-300
        aims[:, GAIN] = rounding * gains
        return Goal(aims, l1_ratio)

    def level(self, points: Points) -> Any:
        """Return the size of the terms in the linear predictor, Xβ apart, that were not removed."""
        return 0.0

    def penalty(self, points: Points, l1_ratio: float) -> Floats:
        """Return the penalty at each point."""
        l1, l2 = np.abs(points.coefs) @ self.limits.factors, points.coefs**2 @ self.limits.ridges
        return points.alphas * (l1_ratio * l1 + (1 - l1_ratio) / 2 * l2)

    def products(self, residuals: Floats) -> Floats:
        """Return the residuals' products with X, unless no column is outside the set."""
        return (
            np.empty((len(residuals), 0))
            if self.is_complete
            else self.problem.design.correlate(residuals)
        )

    def entry_strengths(self, products: Floats) -> Floats:
        """Return the L1 strength below which each column outside the set would enter."""
        return np.maximum(products * self.outside.rising, -products * self.outside.falling)

    def certify(self, goal: Goal, coefs: Floats, correlations: Floats, products: Floats) -> Floats:
        """Return the rows of the kernel's verdict."""
        verdict = np.empty((len(coefs), 4))
        limits = self.limits, self.problem.limits, self.outside, self.widest

        def judge(rows: slice) -> None:
            own = Goal(goal.aims[rows], goal.l1_ratio)
            certify(own, *limits, coefs[rows], correlations[rows], products[rows], verdict[rows])

        parallel.run(judge, parallel.shares(len(coefs), coefs.size * 1e-9 + products.size * 4e-10))
        return verdict.T

    @abstractmethod
    def solve(self, alphas: Floats, l1_ratio: float, trail: Points) -> tuple[Points, Indices]:
        """Solve the first, and usually all, of `alphas`, following on from two earlier points.

        Also returns the rounds that each took.
        """

    @abstractmethod
    def assess(self, points: Points) -> Fit:
        """Compute the points' fit afresh."""

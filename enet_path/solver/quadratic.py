"""The Gaussian loss, which one least-squares solve minimises exactly."""

import numpy as np

from enet_path.design.blocks import GramBlock
from enet_path.penalty import restrict
from enet_path.records import Floats, Indices
from enet_path.runtime.progress import Progress
from enet_path.solver.problem import Problem, Settings
from enet_path.solver.working_set import MARGIN, Fit, Points, WorkingSet


class Quadratic(WorkingSet):
    """Squared error. For summarised tall data, the working set holds every column at once."""

    def __init__(self, problem: Problem, settings: Settings, progress: Progress) -> None:
        super().__init__(problem, settings, progress)
        design = problem.design
        self.intercept = 0.0
        if design.fit_intercept:
            self.intercept = problem.data.family.guess(problem.y, design.weights, problem.offset)
        self.target = (problem.y - problem.offset - self.intercept) * design.roots
        self.target -= (self.target @ design.unit) * design.unit  # A huge mean is itself rounded.
        self.null_loss = float(self.target @ self.target) / 2
        self.size = (2 * self.null_loss) ** 0.5
        if problem.summary is not None:
            self.block, self.target = GramBlock(problem.summary.gram), problem.summary.correlations
            self.outside.scales[:] = 0
            self.columns, self.limits = problem.usable, restrict(problem.limits, problem.usable)

    def solve(self, alphas: Floats, l1_ratio: float, trail: Points) -> tuple[Points, Indices]:
        """Solve the alphas one from another, in one call of the kernel."""
        count = 2 + len(alphas)
        coefs, intercepts = np.zeros((count, self.block.size)), np.full(count, self.intercept)
        coefs[:2] = trail.coefs
        points = Points(np.concatenate([trail.alphas, alphas]), coefs, intercepts)
        rounds = self.solver.solve(
            self.block,
            self.limits,
            self.goal(points, l1_ratio, MARGIN),
            coefs,
            lambda: self.target - self.block.times(trail.coefs),
            self.settings.max_iter,
        )
        return points.take(slice(2, 2 + len(rounds))), rounds

    def assess(self, points: Points) -> Fit:
        """Compute the points' fit afresh."""
        residuals = self.target - self.block.times(points.coefs)
        if self.problem.summary is None:
            losses = np.vecdot(residuals, residuals) / 2
        else:
            explained = np.vecdot(points.coefs, self.target + residuals) / 2
            losses = np.maximum(self.null_loss - explained, 0)
        return Fit(losses, residuals, self.block.correlate(residuals))

"""Proximal Newton steps: a smooth loss, minimised as a sequence of weighted least squares.

Neighbouring alphas are solved together and share one set of curvature weights, so they share a
Gram matrix and a factor too. Gradients are always the loss's own, so a stale curvature can slow
the iteration but cannot change its answer.
"""

import math
import weakref
from typing import NamedTuple

import numpy as np

from enet_path.design.blocks import Block, GramBlock
from enet_path.kernels.coordinate import ALPHA, GAIN, NOISE, TOL, Goal
from enet_path.records import Floats, Indices
from enet_path.solver.least_squares import LeastSquares
from enet_path.solver.working_set import MARGIN, ROUNDING, Fit, Points, WorkingSet

SLOW = 0.35  # The curvature is renewed when a step leaves more than this share of the violation.
FORCING = 0.015  # The share of the violation that a least-squares solve may leave.
QUICK = 4  # A curvature that needed no more steps than this is kept for the next group.
MAX_STEPS = 60  # Before the points go back to be certified.


class _Model(NamedTuple):
    """The row weights of a least-squares model, and the block under those weights."""

    roots: Floats  # Relative to the design's own.
    total: float
    block: Block | GramBlock
    unit: Floats
    means: Floats


class Proximal:
    """Minimises a working set's objective at one group of alphas after another."""

    def __init__(self, working: WorkingSet, solver: LeastSquares) -> None:
        # The working set owns this object. A cycle would keep its large arrays from being freed.
        self.working: WorkingSet = weakref.proxy(working)
        self.solver = solver
        self._kept: _Model | None = None

    def minimise(
        self, start: Points, loss: float, guess: Points, l1_ratio: float
    ) -> tuple[Points, Indices]:
        """Step all the points at once, until each is optimal. They `start` with the same `loss`."""
        working, count = self.working, len(start.alphas)
        pending, rounds = np.arange(count), np.zeros(count, np.intp)
        solved, objectives = start.take(pending), loss + working.penalty(start, l1_ratio)
        points, before, model = start, np.full(count, np.inf), self._kept
        for step in range(MAX_STEPS):
            self.solver.progress.advance()
            points, objectives, fit = self._advance(points, objectives, guess, l1_ratio)
            goal = working.goal(points, l1_ratio, MARGIN, fit.gains)
            excess = self._excess(points, fit, goal)
            done = (excess <= 1) | (rounds[pending] >= working.settings.max_iter)
            done |= step == MAX_STEPS - 1
            slow = ((excess > SLOW * before) > done).any()
            if done.any():
                intercepts = points.intercepts + (excess <= 1) * self._polish(points, fit, goal)
                solved.coefs[pending], solved.intercepts[pending] = points.coefs, intercepts
                if done.all():
                    self._kept = model if step <= QUICK else None
                    break
                going = (~done).nonzero()[0]
                points, fit = points.take(going), fit.take(going)
                pending, objectives, excess = pending[going], objectives[going], excess[going]
                goal = Goal(goal.aims[going], l1_ratio)
            if model is None or model.block.size < working.block.size or slow:
                model = self._reweight(fit.curvature)
            guess, taken = self._step(points, fit, goal, excess, model)
            rounds[pending[: len(taken)]] += np.maximum(taken, 1)
            before = excess
        return solved, rounds

    def _advance(
        self, old: Points, objectives: Floats, new: Points, l1_ratio: float
    ) -> tuple[Points, Floats, Fit]:
        """Move from `old` towards `new`, shortening each step that does not lower the objective."""
        working = self.working
        noise = ROUNDING * (np.abs(objectives) + working.size * (1 + working.level(old)))
        for _ in range(60):
            fit = working.assess(new)
            reached = fit.losses + working.penalty(new, l1_ratio)
            if (lower := reached <= objectives + noise).all():
                break
            for before, after in (old.coefs, new.coefs), (old.intercepts, new.intercepts):
                step = np.nan_to_num(after[~lower] - before[~lower], posinf=0, neginf=0)
                after[~lower] = before[~lower] + step / 4
        return new, reached, fit

    def _excess(self, points: Points, fit: Fit, goal: Goal) -> Floats:
        """Return each point's violation over its allowance."""
        working, within = self.working, fit.correlations
        verdict = working.certify(goal, points.coefs, within, within[:, :0])
        # Balancing the intercept will move the columns' gradients, so leave room for that. They
        # move the more, the more uneven the curvature is.
        weighted = fit.curvature * working.problem.design.weights
        unevenness = math.sqrt(weighted @ fit.curvature) / (weighted.sum() + 1e-200)
        reach = max(working.widest * unevenness, 1.0)
        allowed = np.maximum(verdict[1] / reach, goal.aims[:, NOISE])
        return verdict[2] + np.abs(fit.imbalances) / allowed

    def _polish(self, points: Points, fit: Fit, goal: Goal) -> Floats:
        """Return the steps that balance the intercepts, unless they would only chase rounding.

        They leave no error for the columns' means to magnify.
        """
        reach = np.abs(points.coefs) @ self.working.limits.norms
        real = np.abs(fit.imbalances) > goal.aims[:, NOISE] + goal.aims[:, GAIN] * reach
        return real * _clip(fit.imbalances / fit.gains, -1e-3, 1e-3)

    def _reweight(self, curvature: Floats) -> _Model:
        design = self.working.problem.design
        roots = np.sqrt(np.maximum(curvature, 1e-10 * (curvature @ design.weights) + 1e-200))
        total = float(roots**2 @ design.weights)
        unit = design.unit * roots / total**0.5
        block, means = self.working.block.reweighted(roots, unit)
        self.solver.forget()
        return _Model(roots, total, block, unit, means)

    def _step(
        self, points: Points, fit: Fit, goal: Goal, excess: Floats, model: _Model
    ) -> tuple[Points, Indices]:
        """Minimise each point's quadratic model, with a multiple of the shared curvature."""
        ratios = _clip(model.total / fit.gains, 1e-3, 1e3)[:, None]
        pushes = fit.imbalances[:, None] * ratios / model.total**0.5
        aims = goal.aims * _clip(FORCING * excess, 0.3, 3e4)[:, None]
        aims[:, ALPHA:TOL] = points.alphas[:, None] * ratios
        aims[:, NOISE:] *= ratios / 2
        coefs = points.coefs.copy()
        taken = self.solver.solve(
            model.block,
            self.working.limits,
            Goal(aims, goal.l1_ratio),
            coefs,
            lambda: fit.residuals / model.roots * ratios - pushes * model.unit,
            min(self.working.settings.max_iter, 1000),
            fit.correlations * ratios - pushes * model.means,
        )
        shifts = (pushes[:, 0] - (coefs - points.coefs) @ model.means) / model.total**0.5
        return Points(points.alphas, coefs, points.intercepts + shifts), taken


def _clip(values: Floats, least: float, most: float) -> Floats:
    return np.minimum(np.maximum(values, least), most)  # `np.clip` takes far longer on so few.

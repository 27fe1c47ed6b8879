"""Other families' losses, minimised as a sequence of weighted least-squares problems.

Neighbouring alphas are solved together and share one set of curvature weights, so they share a
Gram matrix and a factor too. Gradients are always the likelihood's own, so a stale curvature can
slow the iteration but cannot change its answer.
"""

from typing import NamedTuple

import numpy as np

from ..families import Derivatives
from ..kernels.certificate import Goal, certify
from ..progress import Progress
from ..records import Floats, Indices
from .problem import Problem, Settings
from .sweeps import reach, select
from .working_set import Fit, Points, WorkingSet

SPAN = 1.6  # The largest ratio between alphas that are solved together.
SLOW = 0.35  # The curvature is renewed when a step leaves more than this share of the violation.
MAX_STEPS = 200


class _Curvature(NamedTuple):
    """Row weights of the least-squares model, and the block under those weights."""

    roots: Floats  # Relative to the design's own.
    total: float
    block: object
    unit: Floats
    means: Floats


class Likelihood(WorkingSet):
    """A smooth convex loss of the linear predictor."""

    def __init__(self, problem: Problem, settings: Settings, progress: Progress) -> None:
        super().__init__(problem, settings, progress)
        design, y, offset = problem.design, problem.y, problem.offset
        self.intercept = 0.0
        if design.fit_intercept:
            self.intercept = problem.data.family.guess(y, design.weights, offset)
        span = 1 + abs(self.intercept) + (design.weights @ offset**2) ** 0.5
        self.size = float((design.weights @ y**2) ** 0.5 * span)
        null = Points(np.zeros(1), np.empty((1, 0)), np.array([self.intercept]))
        if offset.any():
            null = self._minimise(null, self.goal(null.alphas, 1.0), null)[0]
        self.intercept, self.null_loss = null.intercepts[0], self._derivatives(null).loss[0]

    def solve(self, alphas: Floats, l1_ratio: float, trail: Points) -> tuple[Points, Indices]:
        """Solve the alphas in groups of neighbours."""
        groups, counts = [], []
        while len(alphas):
            group, alphas = np.split(alphas, [np.count_nonzero(alphas * SPAN >= alphas[0])])
            last = trail.take(np.ones(len(group), np.intp))._replace(alphas=group)
            guess = self._extrapolate(trail, group)
            points, rounds = self._minimise(last, self.goal(group, l1_ratio), guess)
            trail = trail.followed_by(points)
            groups.append(points)
            counts.append(rounds)
        return Points(*map(np.concatenate, zip(*groups, strict=True))), np.concatenate(counts)

    def assess(self, points: Points) -> Fit:
        """Compute the points' fit afresh."""
        design = self.problem.design
        loss, gradient, _ = self._derivatives(points)
        residuals = gradient * -design.roots
        return Fit(loss, residuals, np.abs(residuals @ design.unit))

    def _derivatives(self, points: Points) -> Derivatives:
        problem, design = self.problem, self.problem.design
        linear = self.block.times(points.coefs)
        linear /= design.roots
        linear += problem.offset
        linear += points.intercepts[:, None]
        return problem.data.family.derivatives(problem.y, design.weights, linear)

    def _extrapolate(self, trail: Points, alphas: Floats) -> Points:
        """Continue the last two points linearly in log alpha, without changing any sign."""
        steps = reach(*trail.alphas, alphas)
        coefs = trail.coefs[1] + steps[:, None] * (trail.coefs[1] - trail.coefs[0])
        coefs = np.clip(coefs * (coefs * trail.coefs[1] > 0), self.limits.lower, self.limits.upper)
        intercepts = trail.intercepts[1] + steps * (trail.intercepts[1] - trail.intercepts[0])
        return Points(alphas, coefs, intercepts)

    def _advance(
        self, old: Points, objectives: Floats, new: Points, l1_ratio: float
    ) -> tuple[Points, Floats, Derivatives]:
        """Move from `old` towards `new`, halving each step that does not lower the objective."""
        ceilings = objectives + 1e-14 * (np.abs(objectives) + self.size)
        for _ in range(60):
            derivatives = self._derivatives(new)
            reached = derivatives.loss + self.penalty(new, l1_ratio)
            worse = ~(reached <= ceilings)
            if not worse.any():
                break
            new.coefs[worse] = (0.75 * old.coefs + 0.25 * new.coefs)[worse]
            new.intercepts[worse] = (0.75 * old.intercepts + 0.25 * new.intercepts)[worse]
        return new, reached, derivatives

    def _reweight(self, curvature: Floats) -> _Curvature:
        design = self.problem.design
        roots = np.sqrt(np.maximum(curvature, 1e-10 * (curvature @ design.weights) + 1e-200))
        total = float(roots**2 @ design.weights)
        unit = design.unit * roots / total**0.5
        block, means = self.block.reweighted(roots, unit)
        self.solver.forget()
        return _Curvature(roots, total, block, unit, means)

    def _minimise(self, start: Points, goal: Goal, guess: Points) -> tuple[Points, Indices]:
        """Take proximal Newton steps on all the points at once, until each is optimal."""
        design, m, l1_ratio = self.problem.design, self.block.size, goal.l1_ratio
        solved = start.take(np.arange(len(start.alphas)))
        rounds, pending = np.zeros(len(start.alphas), np.intp), np.arange(len(start.alphas))
        objectives = self._derivatives(start.take([0])).loss + self.penalty(start, l1_ratio)
        points, before, model = start, np.full(len(pending), np.inf), None
        for step in range(MAX_STEPS):
            points, objectives, slopes = self._advance(points, objectives, guess, l1_ratio)
            residuals = slopes.gradient * -design.roots
            correlations = self.block.correlate(residuals)
            imbalances, totals = residuals @ design.unit, slopes.curvature @ design.weights + 1e-200

            own, verdict = select(goal, pending), np.empty((4, len(pending)))
            nothing = correlations[:, :0]
            limits = self.limits, self.limits
            certify(own, *limits, points.coefs, correlations, nothing, self.outside, verdict)
            widest = self.limits.norms.max(initial=1.0)
            drift = np.abs(imbalances) / np.maximum(verdict[1] / widest, 1e-14 * self.size)
            excess = verdict[2] + drift
            done = (excess <= 0.95) | (rounds[pending] >= self.settings.max_iter)
            done |= step == MAX_STEPS - 1
            # A last step in the intercept alone leaves no error for the columns' means to magnify.
            polish = np.where(excess <= 0.95, np.clip(imbalances / totals, -1e-3, 1e-3), 0)
            solved.coefs[pending], solved.intercepts[pending] = (
                points.coefs,
                points.intercepts + polish,
            )
            if done.all():
                break

            going = np.flatnonzero(~done)
            if model is None or (excess[going] > SLOW * before[going]).any():
                model = self._reweight(slopes.curvature[going[len(going) // 2]])
            pending, before, objectives = pending[going], excess[going], objectives[going]
            points, imbalances = points.take(going), imbalances[going]

            # Each point's curvature is taken as a multiple of the shared one.
            ratios = model.total / totals[going]
            pushes = imbalances * ratios / model.total**0.5
            own = Goal(
                points.alphas * ratios,
                l1_ratio,
                goal.tols[pending] * np.clip(0.02 * before, 0.3, 1e5),
                goal.sizes[pending] * ratios * 0.1,
            )
            coefs = points.coefs.copy()
            if m:
                taken = self.solver.solve(
                    model.block,
                    self.limits._replace(norms=self.limits.norms / 4),
                    own,
                    coefs,
                    residuals[going] / model.roots * ratios[:, None] - pushes[:, None] * model.unit,
                    min(self.settings.max_iter, 1000),
                    correlations[going] * ratios[:, None] - pushes[:, None] * model.means,
                )
                rounds[pending[: len(taken)]] += taken
            shifts = (pushes - (coefs - points.coefs) @ model.means) / model.total**0.5
            guess = Points(points.alphas, coefs, points.intercepts + shifts)
        return solved, rounds

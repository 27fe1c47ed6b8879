"""Other families' losses, minimised as a sequence of weighted least-squares problems.

Neighbouring alphas are solved together and share one set of curvature weights, so they share a
Gram matrix and a factor too. Gradients are always the likelihood's own, so a stale curvature can
slow the iteration but cannot change its answer.
"""

from typing import NamedTuple

import numpy as np

from .. import parallel
from ..design.blocks import Block
from ..families import Derivatives
from ..kernels.coordinate import ALPHA, GAIN, NOISE, TOL
from ..progress import Progress
from ..records import Floats, Indices
from .problem import Problem, Settings
from .sweeps import reach
from .working_set import MARGIN, ROUNDING, Fit, Points, WorkingSet

SPAN = 3.2  # The largest ratio between alphas that are solved together.
SLOW = 0.35  # The curvature is renewed when a step leaves more than this share of the violation.
FORCING = 0.05  # The share of the violation that a least-squares solve may leave.
QUICK = 4  # A curvature that needed no more steps than this is kept for the next group.
MAX_STEPS = 60  # Before the points go back to be certified.


class _Model(NamedTuple):
    """The row weights of a least-squares model, and the block under those weights."""

    roots: Floats  # Relative to the design's own.
    total: float
    block: Block
    unit: Floats
    means: Floats


class _Slopes(NamedTuple):
    """The loss's slopes at some points."""

    residuals: Floats
    correlations: Floats
    imbalances: Floats  # The negative gradient in the intercept,
    totals: Floats  # and the curvature in it.
    excess: Floats  # The violation over its allowance.
    polish: Floats  # The step that balances the intercept, unless that would only chase rounding.


class Likelihood(WorkingSet):
    """A smooth convex loss of the linear predictor."""

    def __init__(self, problem: Problem, settings: Settings, progress: Progress) -> None:
        super().__init__(problem, settings, progress)
        design, y, offset = problem.design, problem.y, problem.offset
        self.intercept = 0.0
        if design.fit_intercept:
            self.intercept = problem.data.family.guess(y, design.weights, offset)
        null = Points(np.zeros(1), np.empty((1, 0)), np.array([self.intercept]))
        self._kept: _Model | None = None
        self._shifted = bool(offset.any())
        self.size = float(design.weights @ y**2) ** 0.5
        self._offset_size = float(design.weights @ offset**2) ** 0.5
        if not self._derivatives(null).loss[0] < 1e40 * (1 + self.size):
            raise ValueError(
                f"offset reaches {offset.max():g}, which makes the expected response overflow; "
                "it is on the log scale, so take its logarithm or fit an intercept"
            )
        if self._shifted:
            null = self._minimise(null, null, 1.0)[0]
        self.intercept, self.null_loss = null.intercepts[0], self._derivatives(null).loss[0]

    def solve(self, alphas: Floats, l1_ratio: float, trail: Points) -> tuple[Points, Indices]:
        """Solve the alphas in groups of neighbours."""
        groups, counts = [], []
        while len(alphas):
            size = np.count_nonzero(alphas * SPAN >= alphas[0])
            size = -(-len(alphas) // -(-len(alphas) // size))  # Groups of even size.
            group, alphas = alphas[:size], alphas[size:]
            last = trail.take(np.ones(size, np.intp))._replace(alphas=group)
            points, rounds = self._minimise(last, self._extrapolate(trail, group), l1_ratio)
            trail = trail.followed_by(points)
            groups.append(points)
            counts.append(rounds)
        return Points(*map(np.concatenate, zip(*groups, strict=True))), np.concatenate(counts)

    def assess(self, points: Points) -> Fit:
        """Compute the points' fit afresh."""
        design = self.problem.design
        loss, gradient, curvature = self._derivatives(points)
        gradient *= -design.roots
        return Fit(loss, gradient, np.abs(gradient @ design.unit), curvature @ design.weights)

    def level(self, points: Points) -> Floats:
        """Return the size of each point's intercept and of the offset."""
        return np.abs(points.intercepts) + self._offset_size

    def _derivatives(self, points: Points) -> Derivatives:
        problem, design = self.problem, self.problem.design
        linear = self.block.times(points.coefs)

        def evaluate(rows: slice) -> Derivatives:
            own = linear[rows]
            own /= design.roots
            own += points.intercepts[rows, None]
            if self._shifted:
                own += problem.offset
            return problem.data.family.derivatives(problem.y, design.weights, own)

        parts = parallel.run(evaluate, parallel.shares(len(linear), linear.size * 4e-9))
        return (
            parts[0]
            if len(parts) == 1
            else Derivatives(*map(np.concatenate, zip(*parts, strict=True)))
        )

    def _extrapolate(self, trail: Points, alphas: Floats) -> Points:
        """Continue the last two points linearly in log alpha, without changing any sign."""
        steps = reach(trail.alphas, alphas)
        coefs = trail.coefs[1] + steps[:, None] * (trail.coefs[1] - trail.coefs[0])
        coefs = np.clip(coefs * (coefs * trail.coefs[1] > 0), self.limits.lower, self.limits.upper)
        intercepts = trail.intercepts[1] + steps * (trail.intercepts[1] - trail.intercepts[0])
        return Points(alphas, coefs, intercepts)

    def _minimise(self, start: Points, guess: Points, l1_ratio: float) -> tuple[Points, Indices]:
        """Take proximal Newton steps on all the points at once, until each is optimal."""
        count = len(start.alphas)
        pending, rounds = np.arange(count), np.zeros(count, np.intp)
        solved = start.take(pending)
        objectives = self._derivatives(start.take([0])).loss + self.penalty(start, l1_ratio)
        points, before, model = start, np.full(count, np.inf), self._kept
        for step in range(MAX_STEPS):
            self.solver.progress.advance()
            points, objectives, derivatives = self._advance(points, objectives, guess, l1_ratio)
            slopes = self._slopes(points, derivatives, l1_ratio)
            optimal = slopes.excess <= 1
            # A last step in the intercept alone leaves no error for the columns' means to magnify.
            polish = optimal * slopes.polish
            solved.coefs[pending] = points.coefs
            solved.intercepts[pending] = points.intercepts + polish
            going = (~optimal & (rounds[pending] < self.settings.max_iter)).nonzero()[0]
            if not len(going):
                self._kept = model if step <= QUICK else None
                break
            slow = (slopes.excess > SLOW * before)[going].any()
            if model is None or model.block.size < self.block.size or slow:
                model = self._reweight(derivatives.curvature[going[len(going) // 2]])
            if len(going) < len(pending):
                points, slopes = points.take(going), _Slopes(*(part[going] for part in slopes))
                pending, objectives = pending[going], objectives[going]
            guess, taken = self._step(points, slopes, model, l1_ratio)
            rounds[pending[: len(taken)]] += np.maximum(taken, 1)
            before = slopes.excess
        return solved, rounds

    def _advance(
        self, old: Points, objectives: Floats, new: Points, l1_ratio: float
    ) -> tuple[Points, Floats, Derivatives]:
        """Move from `old` towards `new`, shortening each step that does not lower the objective."""
        ceilings = objectives + ROUNDING * (np.abs(objectives) + self.size * (1 + self.level(old)))
        for _ in range(60):
            derivatives = self._derivatives(new)
            reached = derivatives.loss + self.penalty(new, l1_ratio)
            worse = ~(reached <= ceilings)
            if not worse.any():
                break
            for before, after in (old.coefs, new.coefs), (old.intercepts, new.intercepts):
                step = np.nan_to_num(after[worse] - before[worse], posinf=0, neginf=0)
                after[worse] = before[worse] + step / 4
        return new, reached, derivatives

    def _slopes(self, points: Points, derivatives: Derivatives, l1_ratio: float) -> _Slopes:
        design, limits = self.problem.design, self.limits
        residuals = derivatives.gradient * -design.roots
        within = self.block.correlate(residuals)
        imbalances = residuals @ design.unit
        totals = derivatives.curvature @ design.weights + 1e-200
        goal = self.goal(points, l1_ratio, MARGIN, totals)
        verdict = self.certify(goal, points.coefs, within, within[:, :0])
        # Balancing the intercept will move the columns' gradients, so leave room for that.
        allowed = np.maximum(verdict[1] / limits.norms.max(initial=1.0), goal.aims[:, NOISE])
        excess = verdict[2] + np.abs(imbalances) / allowed
        noise = goal.aims[:, NOISE] + goal.aims[:, GAIN] * (np.abs(points.coefs) @ limits.norms)
        real = np.abs(imbalances) > noise
        polish = np.where(real, np.clip(imbalances / totals, -1e-3, 1e-3), 0.0)
        return _Slopes(residuals, within, imbalances, totals, excess, polish)

    def _reweight(self, curvature: Floats) -> _Model:
        design = self.problem.design
        roots = np.sqrt(np.maximum(curvature, 1e-10 * (curvature @ design.weights) + 1e-200))
        total = float(roots**2 @ design.weights)
        unit = design.unit * roots / total**0.5
        block, means = self.block.reweighted(roots, unit)
        self.solver.forget()
        return _Model(roots, total, block, unit, means)

    def _step(
        self, points: Points, slopes: _Slopes, model: _Model, l1_ratio: float
    ) -> tuple[Points, Indices]:
        """Minimise each point's quadratic model, with a multiple of the shared curvature."""
        ratios = np.clip(model.total / slopes.totals, 1e-3, 1e3)
        pushes = slopes.imbalances * ratios / model.total**0.5
        goal = self.goal(points, l1_ratio, 0.3, slopes.totals / 2)
        goal.aims[:, ALPHA] *= ratios
        goal.aims[:, NOISE:] *= ratios[:, None]
        goal.aims[:, TOL:] *= np.clip(FORCING / 0.3 * slopes.excess, 1, 1e5)[:, None]
        coefs = points.coefs.copy()
        taken = self.solver.solve(
            model.block,
            self.limits,
            goal,
            coefs,
            lambda: slopes.residuals / model.roots * ratios[:, None] - pushes[:, None] * model.unit,
            min(self.settings.max_iter, 1000),
            slopes.correlations * ratios[:, None] - pushes[:, None] * model.means,
        )
        shifts = (pushes - (coefs - points.coefs) @ model.means) / model.total**0.5
        return Points(points.alphas, coefs, points.intercepts + shifts), taken

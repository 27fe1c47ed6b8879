"""The working set of other families: their loss, and the walk through a batch in groups."""

import numpy as np

from enet_path.design.blocks import Block
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.solver.least_squares import LeastSquares
from enet_path.solver.problem import Problem, Settings
from enet_path.solver.proximal import Proximal
from enet_path.solver.sweeps import reach
from enet_path.solver.working_set import Fit, Points, WorkingSet

SPAN = 3.2  # The largest ratio between alphas that are solved together.
ROW_COST = 5e-9  # Rough seconds for one row's derivatives.
APART = 5e-5  # Seconds for a step at one point, beyond which a group is solved in halves.


class Likelihood(WorkingSet):
    """A smooth convex loss of the linear predictor."""

    def __init__(self, problem: Problem, settings: Settings, progress: Progress) -> None:
        super().__init__(problem, settings, progress)
        design, y, offset = problem.design, problem.y, problem.offset
        self._halves = Proximal(self, self.solver), Proximal(self, LeastSquares(progress))
        self._shifted, self._reciprocals = bool(offset.any()), 1 / design.roots
        self.size = float(design.weights @ y**2) ** 0.5
        self._offset_size = float(design.weights @ offset**2) ** 0.5
        guess = problem.data.family.guess(y, design.weights, offset) if design.fit_intercept else 0
        null = Points(np.zeros(1), np.empty((1, 0)), np.array([guess], float))
        if not (loss := self.assess(null).losses[0]) < 1e40 * (1 + self.size):
            raise ValueError(
                f"offset reaches {offset.max():g}, which makes the expected response overflow; "
                "it is on the log scale, so take its logarithm or fit an intercept"
            )
        if self._shifted:
            null = self._halves[0].minimise(null, loss, null.take([0]), 1.0)[0]
            loss = self.assess(null).losses[0]
        self.intercept, self.null_loss = null.intercepts[0], loss

    def solve(self, alphas: Floats, l1_ratio: float, trail: Points) -> tuple[Points, Indices]:
        """Solve the alphas in groups of neighbours."""
        solved: list[tuple[Points, Indices]] = []
        while len(alphas):
            size = np.count_nonzero(alphas * SPAN >= alphas[0])
            size = -(-len(alphas) // -(-len(alphas) // size))  # Groups of even size.
            for points, rounds in self._solve_group(alphas[:size], l1_ratio, trail):
                solved.append((points, rounds))
                trail = trail.followed_by(points)
            alphas = alphas[size:]
        groups, counts = zip(*solved, strict=True)
        return Points(*map(np.concatenate, zip(*groups, strict=True))), np.concatenate(counts)

    def assess(self, points: Points) -> Fit:
        """Compute the points' fit afresh, band by band, so that each is read once from memory."""
        problem, design = self.problem, self.problem.design
        count, n = len(points.alphas), len(problem.y)
        residuals, middle = np.empty((count, n)), np.empty(n)

        def evaluate(band: tuple[slice, Block]) -> tuple[Floats, ...]:
            rows, block = band
            linear, weights = block.times(points.coefs), design.weights[rows]
            linear *= self._reciprocals[rows]
            linear += points.intercepts[:, None]
            if self._shifted:
                linear += problem.offset[rows]
            loss, gradient, curvature = problem.data.family.derivatives(
                problem.y[rows], weights, linear
            )
            own = np.multiply(gradient, -design.roots[rows], out=residuals[:, rows])
            middle[rows] = curvature[count // 2]
            return loss, block.correlate(own), own @ design.unit[rows], curvature @ weights

        sums, *others = parallel.run(evaluate, self.block.bands)
        for other in others:
            sums = tuple(map(np.add, sums, other))
        losses, correlations, imbalances, totals = sums
        return Fit(losses, residuals, correlations, imbalances, totals + 1e-200, middle)

    def level(self, points: Points) -> Floats:
        """Return the size of each point's intercept and of the offset."""
        return np.abs(points.intercepts) + self._offset_size

    def _solve_group(
        self, alphas: Floats, l1_ratio: float, trail: Points
    ) -> list[tuple[Points, Indices]]:
        """Solve in halves, each with its own curvature, if a thread has nothing better to do."""
        block, loss = self.block, self.assess(trail.take([1])).losses[0]
        seconds = block.length * ROW_COST + block.read_cost + self.solver.point_cost
        apart = seconds > APART and len(block.bands) == 1 and len(alphas) > 7

        def minimise(half: tuple[Proximal, slice]) -> tuple[Points, Indices]:
            own = alphas[half[1]]
            last = trail.take(np.ones(len(own), np.intp))._replace(alphas=own)
            return half[0].minimise(last, loss, self._extrapolate(trail, own), l1_ratio)

        halves = list(zip(self._halves, parallel.split(len(alphas), 1 + apart), strict=False))
        return parallel.run(minimise, halves, on_failure=self.solver.progress.cancel)

    def _extrapolate(self, trail: Points, alphas: Floats) -> Points:
        """Continue the last two points linearly in log alpha, without changing any sign."""
        steps = reach(trail.alphas, alphas)
        coefs = trail.coefs[1] + steps[:, None] * (trail.coefs[1] - trail.coefs[0])
        coefs = np.clip(coefs * (coefs * trail.coefs[1] > 0), self.limits.lower, self.limits.upper)
        intercepts = trail.intercepts[1] + steps * (trail.intercepts[1] - trail.intercepts[0])
        return Points(alphas, coefs, intercepts)

"""The one refit under row weights, which every resampling method shares.

A sample is the same X with other weights, so X is never copied. Samples are prepared a wave at a
time: a wave shares its passes over X, and only one is ever in memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from scipy import sparse

from enet_path.design.imputed import imputed_under
from enet_path.design.matrix import Matrix
from enet_path.design.shared import run_sharing
from enet_path.records import Floats, Indices, PathRecord
from enet_path.runtime import memory, parallel
from enet_path.runtime.progress import Progress
from enet_path.solver.paths import Plan, fit_nulls, linear_predictors
from enet_path.solver.preparation import EVERY_ROW, Sample, prepare, response_scale
from enet_path.solver.problem import Data, Known, Problem, through
from enet_path.solver.walk import Start, Walk

Outcome = TypeVar("Outcome")

# Measured bytes. A prepared sample holds these for each row and column, beside its y and offset.
ROW_BYTES, COLUMN_BYTES = 24, 64
# Solving one holds these for each column and each coordinate, before any working set,
WALK_BYTES, COORDINATE_BYTES = 170, 150
LIKELIHOOD_BYTES = 500  # and, unless it is least squares, these for each row and output.
RISK_SET_BYTES = 1000  # For each row, if it has any.
LEAST_BUDGET = 2**27  # Bytes. A wave may take this much, or as much as X if that is more.
LARGEST_WAVE = 24  # Pooling the cells of a wave takes time that grows with the square of this.
WHOLE = -1  # The number of the refit on every row.


class Refit(NamedTuple):
    """The model at one mixing ratio on one sample, ready to be solved."""

    number: int  # The sample's place among those given, or WHOLE.
    sample: Sample
    problem: Problem
    l1_ratio: float
    plan: Plan
    progress: Progress

    def grid(self) -> Floats:
        """Return the alphas that the plan gives this sample."""
        return self.plan.grid(self._walk())

    def path(self, alphas: Floats, start: Start | None = None) -> PathRecord:
        """Solve and certify every one of these alphas."""
        return self._walk().run(alphas, start)

    def linear(self, rows: Indices, coefs: sparse.csr_array, intercepts: Floats) -> Floats:
        """Return some models' linear predictors on any rows of X, the offset included."""
        linear = linear_predictors(self.problem.design.matrix, rows, coefs, intercepts)
        linear += self.problem.data.offset[rows].T
        return linear

    def _walk(self) -> Walk:
        settings = self.plan.settings._replace(max_features=None)
        return Walk(self.problem, self.l1_ratio, settings, self.progress)


class Refits:
    """A model on all the rows, and on samples of them.

    All that a fit learns from the data is learnt from each sample alone: centres, scales, the
    values that fill gaps, and the penalty factors that `adapt` finds from a ridge refit.

    Attributes
    ----------
    whole : Problem
        On every row.
    plan : Plan
        With the mixing ratios that suit the whole response.
    """

    def __init__(
        self,
        data: Data,
        samples: Sequence[Sample],
        plan: Plan,
        progress: Progress,
        adapt: Callable[[Refit], Floats] | None = None,
    ) -> None:
        self.data, self.plan, self.progress, self._adapt = data, plan, progress, adapt
        self._samples = [*samples, EVERY_ROW]  # So that WHOLE is its place.
        size, self._threads = _affordable(data)
        numbers = range(WHOLE, len(samples))
        self._waves = [numbers[first : first + size] for first in range(0, len(numbers), size)]
        self._ready = self._prepare(self._waves[0])
        self.whole = self._ready[WHOLE]
        self.plan = plan.at_scale(response_scale(self.whole))

    def on_whole(self, l1_ratio: float) -> Refit:
        """Return the fit on every row."""
        return self._refit(WHOLE, self.whole, l1_ratio)

    def run(
        self, work: Callable[[Refit], Outcome], ratios: Sequence[float], *, whole: bool = False
    ) -> dict[float, list[Outcome]]:
        """Return, for each ratio, `work` on each sample in order. `whole` puts every row first."""
        outcomes: dict[float, list[Outcome]] = {l1_ratio: [] for l1_ratio in ratios}
        for wave in self._waves:
            problems = self._ready or self._prepare([n for n in wave if n != WHOLE])
            if len(self._waves) > 1:
                self._ready = {}
            refits = [
                self._refit(n, problems.get(n, self.whole), l1_ratio)
                for l1_ratio in sorted(ratios)  # Small ratios take longest, so they start first.
                for n in wave
                if whole or n != WHOLE
            ]
            ratios_done = [refit.l1_ratio for refit in refits]
            for l1_ratio, outcome in zip(ratios_done, self._together(work, refits), strict=True):
                outcomes[l1_ratio].append(outcome)
            del problems, refits  # Before the next wave takes their place.
        return outcomes

    def _refit(self, number: int, problem: Problem, l1_ratio: float) -> Refit:
        return Refit(number, self._samples[number], problem, l1_ratio, self.plan, self.progress)

    def _prepare(self, numbers: Sequence[int]) -> dict[int, Problem]:
        plan, samples = self.plan, [self._samples[number] for number in numbers]
        if self.data.impute:
            problems = parallel.run(self._prepare_with_own_fills, samples)
        else:
            problems = prepare(self.data, plan.total_points, plan.settings, samples)
        if self._adapt:
            ridges = [
                self._refit(number, problem, 0.0)._replace(progress=self.progress.uncounted())
                for number, problem in zip(numbers, problems, strict=True)
            ]
            problems = list(map(_with_factors, problems, self._together(self._adapt, ridges)))
        for group in [[each] for each in problems] if self.data.impute else [problems]:
            fit_nulls(group, plan, self.progress)
        return dict(zip(numbers, problems, strict=True))

    def _prepare_with_own_fills(self, sample: Sample) -> Problem:
        data = self.data if sample is EVERY_ROW else on_sample(self.data, sample)
        return prepare(data, self.plan.total_points, self.plan.settings, [sample])[0]

    def _together(self, work: Callable[[Refit], Outcome], refits: list[Refit]) -> list[Outcome]:
        """Work on refits side by side, sharing their passes over an X that is not in memory."""

        def task(refit: Refit, matrix: Matrix) -> Outcome:
            return work(refit._replace(problem=through(refit.problem, matrix)))

        with parallel.limit(self._threads):
            if self.data.impute:  # Each reads X with its own fills.
                return parallel.run(work, refits, on_failure=self.progress.cancel)
            tasks = [partial(task, refit) for refit in refits]
            return run_sharing(tasks, self.data.matrix, self.progress)


def on_sample(data: Data, sample: Sample) -> Data:
    """Return the data with any gaps filled by a sample's own means."""
    if not data.impute:
        return data
    return replace(data, matrix=imputed_under(data.matrix, sample.weights(data)))


def trials_in(data: Data, sample: Sample) -> int | None:
    """Return how many of the trials that y counts, if it counts any, fall in a sample."""
    if not data.n_trials:
        return None
    return max(round(data.n_trials * float(sample.counts(len(data.y)) @ data.weights)), 1)


def _with_factors(problem: Problem, factors: Floats) -> Problem:
    """Return the problem with new factors, which are zero or infinite where the old ones were."""
    data = replace(problem.data, penalty=problem.data.penalty._replace(factors=factors))
    return replace(problem, data=data, known=Known())


def _affordable(data: Data) -> tuple[int, int]:
    """Return how many samples to hold at once, whatever the threads, and how many to solve."""
    (n, p), stored = data.matrix.shape, 8 * data.matrix.stored
    held = (
        ROW_BYTES * n + data.y.nbytes + data.offset.nbytes + (COLUMN_BYTES + 8 * data.n_outputs) * p
    )
    solving = (WALK_BYTES + COORDINATE_BYTES * data.n_outputs) * p
    if not data.is_least_squares:
        solving += (
            LIKELIHOOD_BYTES * data.n_outputs + RISK_SET_BYTES * data.family.has_risk_sets
        ) * n
    if data.impute and sparse.issparse(data.matrix.array):
        held += stored
    remedy = "drop the columns that are empty or not wanted" if p > n else "use fewer rows"
    # The least is a wave of two, beside the fit on every row.
    memory.require(3 * held + solving, f"resampling {n:,} rows × {p:,} features", remedy)
    size, threads = min(max(stored, LEAST_BUDGET) // held, LARGEST_WAVE), parallel.threads()
    while size > 2 and not memory.fits(2 * size * held + solving):
        size //= 2
    size = max(size, 2)
    while threads > 1 and not memory.fits((size + 1) * held + min(size, threads) * solving):
        threads //= 2
    return size, threads

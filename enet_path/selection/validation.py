"""Cross-validation: a path on every fold, on the grid of the full data."""

from functools import partial
from typing import NamedTuple

import numpy as np

from enet_path.design.matrix import Matrix
from enet_path.design.shared import run_sharing
from enet_path.records import Curve, Floats, Indices, PathRecord
from enet_path.runtime.progress import Progress
from enet_path.selection.folds import Fold
from enet_path.selection.metrics import SQUARED, Metric
from enet_path.solver.paths import (
    Plan,
    continued,
    fit_nulls,
    fit_paths,
    linear_predictors,
    start_from,
)
from enet_path.solver.preparation import prepare, response_scale
from enet_path.solver.problem import Data, Problem, through
from enet_path.solver.walk import Start, Walk

EXTENSION = 20  # Points added at a time to a grid whose best point is its last.
MAX_EXTENSIONS = 10
IMPROVEMENT = 1e-3  # The relative fall over the last ten points that counts as still improving.


class Validated(NamedTuple):
    """The outcome of a cross-validation."""

    problem: Problem
    paths: list[PathRecord]
    curves: list[Curve]
    unconverged: list[float]  # Alphas at which some fold fell short.


class _Track:
    """One problem's path at one ratio. A fold keeps only its losses and its last point."""

    def __init__(self, problem: Problem, fold: Fold | None, l1_ratio: float) -> None:
        self.problem, self.fold, self.l1_ratio = problem, fold, l1_ratio
        self.record: PathRecord | None = None
        self.start: Start | None = None
        self.losses = np.empty(0)
        self.unconverged: list[float] = []

    def keep(self, record: PathRecord) -> None:
        self.record = continued(self.record, record) if self.record else record
        self.start = start_from(self.record, -1)

    def advance(
        self, alphas: Floats, plan: Plan, metric: Metric, progress: Progress, matrix: Matrix
    ) -> None:
        settings = plan.settings._replace(max_features=None)
        walk = Walk(through(self.problem, matrix), self.l1_ratio, settings, progress)
        record = walk.run(alphas, self.start)
        del walk  # Its working set is large, and predictions may wait for other folds.
        if self.fold is None:
            return self.keep(record)
        losses = _losses(self.problem, self.fold.test, record, metric, matrix)
        self.losses, self.start = np.append(self.losses, losses), start_from(record, -1)
        self.unconverged += record.alphas[~record.converged].tolist()


def _losses(
    problem: Problem, rows: Indices, record: PathRecord, metric: Metric, matrix: Matrix
) -> Floats:
    """Return the loss on the test rows at each point of a fold's path."""
    data, scatter = problem.data, problem.known.get("held_out")
    if scatter and metric.label == SQUARED:
        untrained = data.weights > 0
        untrained[problem.design.rows] = False
        if np.array_equal(rows, untrained.nonzero()[0]):
            return scatter.mean_squared_errors(record.sparse_coefs.toarray(), record.intercepts)
    linear = linear_predictors(matrix, rows, record.sparse_coefs, record.intercepts)
    linear += data.offset[rows]
    with np.errstate(over="ignore"):
        losses = metric.losses(data.y[rows], data.weights[rows] / data.weights[rows].sum(), linear)
    return np.minimum(losses, 1e150)


def validate(
    data: Data, plan: Plan, folds: list[Fold], metric: Metric, progress: Progress
) -> Validated:
    """Cross-validate every ratio on the same folds."""
    problems = prepare(data, plan.total_points, plan.settings, [fold.train for fold in folds])
    plan = plan.at_scale(response_scale(problems[0]))
    progress.total = plan.total_points * len(problems)
    fit_nulls(problems, plan, progress)
    tracks = {
        l1_ratio: [_Track(*pair, l1_ratio) for pair in zip(problems, [None, *folds], strict=True)]
        for l1_ratio in plan.ratios
    }
    limited = plan.settings.max_features is not None
    if limited:  # The full data decide where each grid ends.
        records = fit_paths(problems[0], plan, progress)
        grids = {record.l1_ratio: record.alphas for record in records}
        for path in records:
            tracks[path.l1_ratio][0].keep(path)
            progress.total -= (plan.n_points - len(path.alphas)) * len(folds)
    else:
        grids = {r: plan.grid(Walk(problems[0], r, plan.settings, progress)) for r in plan.ratios}

    sizes = np.array([data.weights[fold.test].sum() for fold in folds])
    extendable = plan.alphas is None and plan.min_ratio is None and not limited
    curves = {}
    for extension in range(MAX_EXTENSIONS + 1):
        tasks = [
            partial(track.advance, grids[l1_ratio], plan, metric, progress)
            for l1_ratio in sorted(grids)
            for track in tracks[l1_ratio]
            if track.fold or not limited
        ]
        run_sharing(tasks, data.matrix, plan.n_threads, progress)
        for l1_ratio in grids:
            curves[l1_ratio] = _curve(metric, [t.losses for t in tracks[l1_ratio][1:]], sizes)
        grids = {
            l1_ratio: _continuation(grid, plan.n_points)
            for l1_ratio, grid in grids.items()
            if extendable and extension < MAX_EXTENSIONS and _is_improving(curves[l1_ratio])
        }
        if not grids:
            break
        progress.total += sum(map(len, grids.values())) * len(problems)

    return Validated(
        problems[0],
        [record for full, *_ in tracks.values() if (record := full.record)],
        list(curves.values()),
        [alpha for row in tracks.values() for track in row for alpha in track.unconverged],
    )


def _curve(metric: Metric, fold_losses: list[Floats], sizes: Floats) -> Curve:
    """Average the folds in proportion to their weight."""
    losses, shares = np.array(fold_losses), sizes / sizes.sum()
    mean = shares @ losses
    spread = shares @ (losses - mean) ** 2 / max(len(losses) - 1, 1)
    return Curve(metric.label, losses, mean, np.sqrt(spread))


def _continuation(grid: Floats, n_alphas: int) -> Floats:
    """Return the next alphas of a log-spaced grid: fewer if it is coarse."""
    count = min(EXTENSION, n_alphas // 2 + 1)
    return grid[-1] * (grid[-1] / grid[-2]) ** np.arange(1, count + 1)


def _is_improving(curve: Curve) -> bool:
    losses = curve.mean_loss
    if curve.minimum < max(len(losses) - 1, 1):
        return False
    fall = losses[-min(11, len(losses))] - losses[-1]
    return fall > max(IMPROVEMENT * abs(losses[-1]), 1e-10 * abs(losses[0]))

"""Paths for several mixing ratios at once, and what can be done with a path's record."""

from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from enet_path.design.matrix import Matrix, Product
from enet_path.design.shared import run_sharing
from enet_path.ratios import resolve, spell
from enet_path.records import Floats, Indices, PathRecord
from enet_path.records.coordinates import by_output
from enet_path.runtime.progress import Progress
from enet_path.solver.grid import default_grid
from enet_path.solver.problem import Problem, Settings, through
from enet_path.solver.walk import Start, Walk


class Plan(NamedTuple):
    """Which paths to compute, and how."""

    asked: tuple[float | str, ...]  # Mixing ratios, or words for those that suit the response.
    alphas: Floats | None
    n_alphas: int
    min_ratio: float | None
    settings: Settings
    scale: float = 1.0  # The response's, once X has been read.

    @property
    def ratios(self) -> tuple[float, ...]:
        """The mixing ratios, as numbers."""
        return resolve(self.asked, self.scale)

    @property
    def total_points(self) -> int:
        """The length of all the grids together."""
        return self.n_points * len(self.ratios)

    @property
    def n_points(self) -> int:
        """The length of each grid."""
        return self.n_alphas if self.alphas is None else len(self.alphas)

    def at_scale(self, scale: float) -> "Plan":
        """Return the plan for a response of this scale."""
        return self._replace(scale=scale)

    def grid(self, walk: Walk) -> Floats:
        """Return the alphas for a walk."""
        if self.alphas is not None:
            return self.alphas
        return default_grid(walk, self.n_alphas, self.min_ratio)


def fit_paths(
    problem: Problem, plan: Plan, progress: Progress, start: Start | None = None
) -> list[PathRecord]:
    """Return a path for each ratio."""

    def fit(l1_ratio: float, matrix: Matrix) -> PathRecord:
        walk = Walk(through(problem, matrix), l1_ratio, plan.settings, progress)
        record = walk.run(plan.grid(walk), start)
        if not len(record.alphas):
            raise ValueError(
                f"at l1_ratio={spell(l1_ratio)} even the largest alpha has more than "
                f"max_features={plan.settings.max_features} features; raise one of the three"
            )
        progress.advance(plan.n_points - len(record.alphas))
        return record

    progress.total = max(progress.total, plan.total_points)
    if len(plan.ratios) > 1:
        fit_nulls([problem], plan, progress)
    order = sorted(plan.ratios)  # Small ratios take longest, so they start first.
    tasks = [partial(fit, l1_ratio) for l1_ratio in order]
    records = run_sharing(tasks, problem.design.matrix, progress)
    return [records[order.index(l1_ratio)] for l1_ratio in plan.ratios]


def fit_nulls(problems: list[Problem], plan: Plan, progress: Progress) -> None:
    """Fit each problem's null model, which its walks at every ratio then share."""

    def fit(problem: Problem, matrix: Matrix) -> None:
        Walk(through(problem, matrix), 1.0, plan.settings, progress)

    tasks = [partial(fit, problem) for problem in problems]
    run_sharing(tasks, problems[0].design.matrix, progress)


def start_from(record: PathRecord, point: int) -> Start:
    """Return a point of a path as the start of a walk."""
    point %= len(record.alphas)
    columns, coefs = record.active(point)
    return Start(record.alphas[point], columns, coefs, record.intercepts[point])


def solve_at(walk: Walk, record: PathRecord, alpha: float) -> PathRecord:
    """Solve at one alpha, starting from the nearest point of `record` above it."""
    above = int(np.count_nonzero(record.alphas >= alpha))
    return walk.run(np.array([alpha]), start_from(record, above - 1) if above else None)


def continued(first: PathRecord, second: PathRecord) -> PathRecord:
    """Return one path followed by another."""
    pairs = {f.name: (getattr(first, f.name), getattr(second, f.name)) for f in fields(first)}
    joined: dict[str, Any] = {
        name: np.concatenate(pair) if isinstance(pair[1], np.ndarray) else None
        for name, pair in pairs.items()
        if isinstance(pair[0], np.ndarray)
    }
    return replace(first, sparse_coefs=sparse.vstack(pairs["sparse_coefs"], "csr"), **joined)


def used_columns(coefs: sparse.csr_array) -> tuple[Indices, Floats]:
    """Return the columns that are non-zero anywhere, and those columns as a dense array."""
    used = np.zeros(coefs.shape[1], bool)
    used[coefs.indices] = True
    columns, places = np.flatnonzero(used), (np.cumsum(used) - 1)[coefs.indices]
    dense = np.zeros((coefs.shape[0], len(columns)))
    dense[np.repeat(np.arange(len(dense)), np.diff(coefs.indptr)), places] = coefs.data
    return columns, dense


def linear_predictors(
    matrix: Matrix, rows: Indices, coefs: sparse.csr_array, intercepts: Floats
) -> Floats:
    """Return (K, n) or (K, C, n) linear predictors on some rows of X, without any offset."""
    stacked = by_output(coefs, intercepts[0].size)
    linear = matrix.multiply([Product(rows, *used_columns(stacked))])[0]
    linear = linear.reshape(*intercepts.shape, len(rows))
    linear += intercepts[..., None]
    return linear

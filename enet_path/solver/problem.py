"""From validated data to the problems that the solver works on, one for each set of weights."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from .. import memory, parallel
from ..design.dense import DenseMatrix
from ..design.matrix import Matrix
from ..design.moments import Scatter, merge_scatters
from ..design.standardized import Design, require_finite
from ..families import FAMILIES, Family
from ..penalty import Penalty
from ..records import Floats, Indices
from .twins import Twins, find_twins

MAX_ITER = 100_000


@dataclass(frozen=True)
class Data:
    """The user's data and model, validated. The weights sum to one."""

    matrix: Matrix
    y: Floats
    weights: Floats
    offset: Floats
    family: Family
    penalty: Penalty
    standardize: bool
    fit_intercept: bool
    names: tuple[str, ...] | None


class Settings(NamedTuple):
    """When to stop."""

    tol: float
    max_iter: int
    max_features: int | None = None


class Summary(NamedTuple):
    """All that least squares needs of tall data: ZᵀZ and Zᵀy, on the usable columns."""

    gram: Floats
    correlations: Floats


@dataclass
class Problem:
    """The data under one set of weights. `y` and `offset` hold only the rows with weight."""

    data: Data
    design: Design
    probed: Floats  # Xᵀ times `_probe`, by which a changed X is recognised.
    summary: Summary | None = None
    twins: Twins | None = None  # Set once copies of columns have been merged.
    known: dict[str, Any] = field(default_factory=dict)  # What all mixing ratios share.

    def __post_init__(self) -> None:
        design = self.design
        self.y, self.offset = self.data.y[design.rows], self.data.offset[design.rows]
        self.limits = self.data.penalty.limits(design.scale, design.norms)
        if self.twins:
            shares = self.limits.shares / self.twins.sizes(len(design.scale))
            self.limits = self.limits._replace(ridges=self.limits.factors * shares, shares=shares)
        self.usable: Indices = design.usable.nonzero()[0]
        self.is_quadratic = self.data.family.name == "gaussian"

    def require_unchanged(self) -> None:
        """Raise an error if X is no longer what it was, which takes one pass over it."""
        design, data = self.design, self.data
        weights = np.zeros(len(data.y))
        weights[design.rows] = design.weights
        probe = _probe(data, weights)
        with np.errstate(all="ignore"):
            means, probed = data.matrix.correlate(np.array([weights, probe]))
        slack = 1e-10 * (design.sds + np.abs(design.means))
        spread = np.linalg.norm(probe[design.rows] / design.roots)
        same = (abs(means - design.means) <= slack) & (abs(probed - self.probed) <= slack * spread)
        if not same.all():
            raise ValueError(
                f"X has changed since the fit (first in column {np.argmin(same)}); fit again, "
                "or pass a copy of X to the fit if you need to change it afterwards"
            )


def _probe(data: Data, weights: Floats) -> Floats:
    response = data.y - data.offset
    return weights * (response - FAMILIES["gaussian"].guess(data.y, weights, data.offset))


def prepare(
    data: Data, n_points: int, settings: Settings, folds: list[Indices] | None = None
) -> list[Problem]:
    """Return the problem on all rows, then one for each set of training rows, in one pass."""
    weights = data.weights[None]
    if folds:
        weights = np.array([np.bincount(rows, minlength=len(data.y)) for rows in folds])
        weights = np.vstack([data.weights, weights * data.weights])
        weights[1:] /= weights[1:].sum(axis=1, keepdims=True)
    if isinstance(data.matrix, DenseMatrix) and _summary_pays(data, n_points, settings):
        cells, counts = _cells(folds or [], len(data.y))
        if counts.shape[1] <= 2 * len(weights) and memory.fits(
            8 * data.matrix.shape[1] ** 2 * (9 * counts.shape[1] + 2 * len(weights))
        ):
            scatters = data.matrix.scatters(data.y - data.offset, data.weights, cells)

            def pool(uses: Indices) -> Scatter:
                return reduce(
                    merge_scatters, [scatters[i] for i in np.repeat(range(len(uses)), uses)]
                )

            def summarise(fold: int) -> Problem:
                problem = _summarised(data, weights[fold], pool(counts[fold]))
                if not counts[fold].all():
                    problem.known["held_out"] = pool(1 - np.sign(counts[fold]))
                return problem

            return parallel.run(summarise, range(len(weights)))

    moments = data.matrix.moments(weights, np.array([_probe(data, each) for each in weights]))
    return [
        Problem(data, _design(data, each, means, variances), probed)
        for each, means, variances, probed in zip(weights, *moments, strict=True)
    ]


def _summary_pays(data: Data, n_points: int, settings: Settings) -> bool:
    """Tell whether the whole Gram matrix costs less than screening, at a pass per few points."""
    n, p = data.matrix.shape
    wanted = min(50 * n_points, 4 * (settings.max_features or p))
    return data.family.name == "gaussian" and p <= n and p <= 200 + wanted


def _cells(folds: list[Indices], n: int) -> tuple[Indices, Indices]:
    """Group rows that are in the same folds. Return each row's cell, and each cell's uses."""
    cells, uses = np.zeros(n, np.intp), np.ones((1, 1), np.intp)
    for rows in folds:
        times = np.bincount(rows, minlength=n)
        keys = cells * (times.max() + 1) + times
        present = np.bincount(keys) > 0
        earlier, now = np.divmod(np.flatnonzero(present), times.max() + 1)
        cells, uses = (np.cumsum(present) - 1)[keys], np.vstack([uses[:, earlier], now])
    return cells, uses


def _design(data: Data, weights: Floats, means: Floats, variances: Floats) -> Design:
    require_finite(data.matrix, variances, data.names)
    return Design(
        data.matrix,
        weights,
        means,
        variances,
        allowed=data.penalty.allowed,
        unpenalised=data.penalty.factors == 0,
        standardize=data.standardize,
        fit_intercept=data.fit_intercept,
    )


@np.errstate(invalid="ignore", over="ignore")
def _summarised(data: Data, weights: Floats, scatter: Scatter) -> Problem:
    total = scatter.products[-1, -1]
    shifts = scatter.products[-1] / total
    means = (scatter.origin + shifts)[:-1]
    variances = scatter.products.diagonal()[:-2] / total - shifts[:-2] ** 2
    design = _design(data, weights, means[:-1], variances)
    probed = scatter.products[-2, :-2] / total - shifts[-2] * shifts[:-2]
    correlations = probed if data.fit_intercept else probed + means[-1] * means[:-1]

    kept = slice(len(probed)) if design.usable.all() else design.usable.nonzero()[0]
    scales = design.reciprocals[kept]
    # The products were taken about the origin; the Gram matrix is about the centre.
    left = np.array([shifts[kept], means[kept] - design.center[kept]]) * scales
    right, gram = left * [[-1], [1]], np.empty((len(scales), len(scales)))

    def fill(part: slice) -> None:
        products = scatter.products[part if isinstance(kept, slice) else kept[part]][:, kept]
        np.multiply(products, scales / total, out=gram[part])
        gram[part] *= scales[part, None]
        gram[part] += left.T[part] @ right

    parallel.run(fill, parallel.split(len(gram), gram.size / 2**17))
    summary = Summary(gram, correlations[kept] * scales)
    return Problem(data, design, probed, summary)


def through(problem: Problem, matrix: Matrix) -> Problem:
    """Return the same problem, reading X by way of `matrix`."""
    if matrix is problem.design.matrix:
        return problem
    design = copy(problem.design)
    design.matrix = matrix
    return replace(problem, design=design)


def restricted(problem: Problem, columns: Indices) -> Problem:
    """Return the same problem with only some of its usable columns, given in increasing order."""
    design, summary = _only(problem, columns), _summary_of(problem, columns)
    return replace(problem, design=design, summary=summary, twins=None, known={"twins": None})


def merged(problem: Problem) -> Problem:
    """Return the same problem with each group of identical columns as one."""
    known = problem.known
    if "twins" not in known:
        known["twins"] = _twins(problem)
    if problem.twins or not (twins := known["twins"]):
        return problem
    columns = np.setdiff1d(problem.usable, twins.copies, assume_unique=True)
    if "summary" not in known:
        known["summary"] = _summary_of(problem, columns)
    return replace(problem, design=_only(problem, columns), summary=known["summary"], twins=twins)


def _only(problem: Problem, columns: Indices) -> Design:
    design = copy(problem.design)
    design.usable = np.zeros_like(design.usable)
    design.usable[columns] = True
    design.reciprocals = design.usable / design.scale
    design.fragile = design.fragile[design.usable[design.fragile]]
    return design


def _summary_of(problem: Problem, columns: Indices) -> Summary | None:
    if not (summary := problem.summary):
        return None
    places = np.searchsorted(problem.usable, columns)
    return Summary(summary.gram[np.ix_(places, places)], summary.correlations[places])


def _twins(problem: Problem) -> Twins | None:
    design, limits, columns = problem.design, problem.limits, problem.usable
    plain = limits.factors[columns] > 0
    if problem.data.penalty.bounded:
        plain &= np.isinf(limits.lower[columns]) & np.isinf(limits.upper[columns])
    columns = columns[plain]

    def sketch() -> Floats:
        length = len(problem.summary.gram) if problem.summary else len(problem.y)
        vectors = np.random.default_rng(0).standard_normal((3, length)) / length**0.5
        if problem.summary:
            return (vectors / limits.norms[problem.usable] @ problem.summary.gram)[:, plain]
        return (design.correlate(vectors) * design.reciprocals)[:, columns]

    response = problem.y - problem.offset
    spread = response.max() - response.min() + 1e-300
    hints = (problem.probed * design.reciprocals)[columns] / spread
    return find_twins(columns, hints, sketch, limits.norms[columns], limits.factors[columns])

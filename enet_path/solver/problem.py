"""The problem that the solver works on, and its narrower versions."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from enet_path.design.matrix import Matrix
from enet_path.design.standardized import Design
from enet_path.families import Family, Gaussian
from enet_path.penalty import Penalty
from enet_path.records import Floats, Indices
from enet_path.solver.twins import Twins, find_twins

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
    impute: bool = False  # Whether NaN in X stands for its column's mean over the training rows.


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
    probed: Floats  # Xᵀ times `probe_for`: the first gradient, and a fingerprint of X.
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
        self.is_quadratic = self.data.family.is_quadratic

    def require_unchanged(self) -> None:
        """Raise an error if X is no longer what it was, which takes one pass over it."""
        design, data = self.design, self.data
        weights = np.zeros(len(data.y))
        weights[design.rows] = design.weights
        probe = probe_for(data, weights)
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


def probe_for(data: Data, weights: Floats) -> Floats:
    """Return the centred response times the weights."""
    response = data.y - data.offset
    return weights * (response - Gaussian().guess(data.y, weights, data.offset))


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
    columns = np.delete(problem.usable, problem.usable.searchsorted(twins.copies))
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

    def sketch(some: Indices) -> Floats:
        length = len(columns) if problem.summary else len(problem.y)
        vectors = (np.random.default_rng(0).random((3, length)) - 0.5) * (12 / length) ** 0.5
        if problem.summary:
            return (
                vectors
                / limits.norms[columns]
                @ problem.summary.gram[:, columns.searchsorted(some)]
            )
        if design.matrix.in_memory and 8 * len(some) < len(columns):
            return design.gather(some).correlate(vectors)
        return design.correlate(vectors)[:, some] * design.reciprocals[some]

    response = problem.y - problem.offset
    hints = problem.probed * design.reciprocals / (response.max() - response.min() + 1e-300)
    return find_twins(columns[plain], hints, sketch, limits.norms, limits.factors)

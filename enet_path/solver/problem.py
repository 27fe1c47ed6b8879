"""The problem that the solver works on, and its narrower versions."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from enet_path.design.matrix import Matrix
from enet_path.design.moments import Scatter
from enet_path.design.standardized import Design
from enet_path.families import Family
from enet_path.penalty import PenaltyOptions
from enet_path.records import Floats, Indices
from enet_path.solver.coordinates import Coordinates
from enet_path.solver.twins import Twins, find_twins

MAX_ITER = 100_000


@dataclass(frozen=True)
class Data:
    """The user's data and model, validated.

    The weights sum to one. `y` has a value or a line for each row, as its family coded it, and
    `offset` is of shape (n,) or (n, outputs).
    """

    matrix: Matrix
    y: Floats
    weights: Floats
    offset: Floats
    family: Family
    penalty: PenaltyOptions
    standardize: bool
    fit_intercept: bool
    names: tuple[str, ...] | None
    impute: bool = False  # Whether NaN in X stands for its column's mean over the training rows.
    n_trials: int | None = None  # In all the rows with weight, if y or the weights count them.

    @property
    def n_outputs(self) -> int:
        """How many linear predictors each row has."""
        return self.family.n_outputs(self.y)

    @property
    def is_centred(self) -> bool:
        """Whether a column's mean is of no account."""
        return self.fit_intercept or not self.family.has_intercept

    @property
    def is_least_squares(self) -> bool:
        """Whether the loss is one sum of squares, and each feature is penalised by itself."""
        return self.family.is_quadratic and self.n_outputs == 1 and self.penalty.groups is None

    def flat_response(self) -> Floats:
        """Return y less the offset, or if y has several columns some mixture of them."""
        if self.y.ndim == 1:
            return self.y - self.offset
        return self.y @ np.cos(np.arange(self.y.shape[1]))


class Settings(NamedTuple):
    """When to stop."""

    tol: float
    max_iter: int
    max_features: int | None = None


class Summary(NamedTuple):
    """All that least squares needs of tall data: ZᵀZ and Zᵀy, on the usable columns."""

    gram: Floats
    correlations: Floats


class Merging(NamedTuple):
    """The identical columns, if there are any, and the summary without them."""

    twins: Twins | None
    summary: Summary | None


NO_MERGING = Merging(None, None)


@dataclass
class Known:
    """What the walks at all mixing ratios share. Each is None until one of them has found it."""

    merging: Merging | None = None
    null: Any = None
    spectrum: Any = None


@dataclass
class Problem:
    """The data under one set of weights. `y` and `offset` hold only the rows with weight."""

    data: Data
    design: Design
    response_products: Floats  # Xᵀ times `probe_for`: a fingerprint of X.
    summary: Summary | None = None
    held_out: Scatter | None = None  # Of the rows without weight, if the summary gave it for free.
    twins: Twins | None = None  # Set once copies of columns have been merged.
    known: Known = field(default_factory=Known)

    def __post_init__(self) -> None:
        design = self.design
        self.y, self.offset = self.data.y[design.rows], self.data.offset[design.rows]
        self.usable: Indices = design.usable.nonzero()[0]
        self.is_quadratic = self.data.family.is_quadratic

    @cached_property
    def coordinates(self) -> Coordinates:
        """The coefficients, and the penalty on them."""
        return Coordinates(self.data.penalty, self.design, self.data.n_outputs, self.twins)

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
        same = (abs(means - design.means) <= slack) & (
            abs(probed - self.response_products) <= slack * spread
        )
        if not same.all():
            raise ValueError(
                f"X has changed since the fit (first in column {np.argmin(same)}); fit again, "
                "or pass a copy of X to the fit if you need to change it afterwards"
            )


def probe_for(data: Data, weights: Floats) -> Floats:
    """Return the centred response times the weights."""
    response = data.flat_response()
    response -= response[weights.argmax()]  # So that a constant is centred exactly.
    return weights * (response - weights @ response)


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
    return replace(
        problem, design=design, summary=summary, twins=None, known=Known(merging=NO_MERGING)
    )


def merged(problem: Problem) -> Problem:
    """Return the same problem with each group of identical columns as one."""
    known = problem.known
    if known.merging is None:
        twins = _twins(problem)
        known.merging = Merging(twins, twins and _summary_of(problem, _originals(problem, twins)))
    twins, summary = known.merging
    if problem.twins or not twins:
        return problem
    design = _only(problem, _originals(problem, twins))
    return replace(problem, design=design, summary=summary, twins=twins)


def _originals(problem: Problem, twins: Twins) -> Indices:
    return np.delete(problem.usable, problem.usable.searchsorted(twins.copies))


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
    design, penalty, columns = problem.design, problem.data.penalty, problem.usable
    if penalty.groups is not None:
        return None
    plain = penalty.factors[columns] > 0
    if penalty.bounded:
        plain &= np.isinf(penalty.lower[columns]) & np.isinf(penalty.upper[columns])

    def sketch(some: Indices) -> Floats:
        length = len(columns) if problem.summary else len(problem.y)
        vectors = (np.random.default_rng(0).random((3, length)) - 0.5) * (12 / length) ** 0.5
        if problem.summary:
            return (
                vectors
                / design.norms[columns]
                @ problem.summary.gram[:, columns.searchsorted(some)]
            )
        if design.matrix.in_memory and 8 * len(some) < len(columns):
            return design.gather(some).correlate(vectors)
        return design.correlate(vectors)[:, some] * design.reciprocals[some]

    response = problem.data.flat_response()[design.rows]
    hints = (
        problem.response_products * design.reciprocals / (response.max() - response.min() + 1e-300)
    )
    return find_twins(columns[plain], hints, sketch, design.norms, penalty.factors)

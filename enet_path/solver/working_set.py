"""The working set: the groups that the solver may use, with their columns and their penalty."""

from typing import Any, NamedTuple

import numpy as np

from enet_path.design.blocks import DenseBlock, GramBlock
from enet_path.kernels.certificate import entry_strengths
from enet_path.kernels.penalty import Penalty
from enet_path.records import Floats, Indices
from enet_path.solver.problem import Problem


class Points(NamedTuple):
    """Models on the working set, on the penalised scale and for centred columns."""

    alphas: Floats
    coefs: Floats

    def take(self, rows: Any) -> "Points":
        """Return some of the points."""
        return Points(self.alphas[rows], self.coefs[rows])

    def followed_by(self, later: "Points") -> "Points":
        """Return the last two of these points and the later ones."""
        if len(later.alphas) > 1:
            return later.take(slice(-2, None))
        last = self.take(slice(-1, None)).widened(later.coefs.shape[1])
        return Points(*map(np.concatenate, zip(last, later, strict=True)))

    def widened(self, size: int) -> "Points":
        """Give the points a zero for each coordinate that has joined the working set."""
        if self.coefs.shape[1] == size:
            return self
        coefs = np.zeros((len(self.coefs), size))
        coefs[:, : self.coefs.shape[1]] = self.coefs
        return Points(self.alphas, coefs)


class WorkingSet:
    """A growing set of groups. A vector on it holds any intercepts, and then its `coordinates`.

    Centring takes care of the intercept in least squares, which therefore has none here. For
    summarised tall data the set holds every column from the start.

    Attributes
    ----------
    block : Block or GramBlock
        The `columns` of X that the coordinates need.
    places, outputs : ndarray
        For each entry of a vector, its column's place in the block (−1 for an intercept), and its
        output.
    penalty : Penalty
    scales : ndarray
        Turn each entry's violation into the residual that is reported.
    is_outside : ndarray of bool
        For each group, whether it is usable and yet left out.
    outside : Outside
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, data, every = problem, problem.data, problem.coordinates
        is_fitted = data.fit_intercept and data.family.has_intercept and not problem.is_quadratic
        self.n_intercepts = count = data.n_outputs * is_fitted
        self.coordinates = self.columns = np.empty(0, np.intp)
        self.block: Any = DenseBlock(np.empty((0, len(problem.y))))
        if problem.summary is not None:
            self.block = GramBlock(problem.summary.gram)
        self.places, self.outputs = np.full(count, -1), np.arange(count)
        self._describe(every.describe_intercepts(count), np.arange(count + 1))
        self.is_outside, self.outside = every.usable_groups.copy(), every.outside()
        self.add(
            (every.unpenalised_groups if problem.summary is None else self.is_outside).nonzero()[0]
        )

    @property
    def size(self) -> int:
        """The length of a vector."""
        return len(self.places)

    @property
    def is_complete(self) -> bool:
        """Whether no usable group is left out."""
        return len(self.coordinates) == len(self.problem.coordinates.usable)

    def add(self, groups: Indices) -> None:
        """Add those of some groups that are left out."""
        every, groups = self.problem.coordinates, groups[self.is_outside[groups]]
        if not len(groups):
            return
        coordinates = every.in_groups(groups)
        outputs, columns = np.divmod(coordinates, every.n_features)
        starts = np.concatenate(
            [self.penalty.starts, self.size + every.sizes(coordinates).cumsum()]
        )
        self._describe(np.concatenate([self._table, every.describe(coordinates)], axis=1), starts)
        self.places = np.concatenate([self.places, self._gather(columns)])
        self.outputs = np.concatenate([self.outputs, outputs])
        self.coordinates = np.concatenate([self.coordinates, coordinates])
        self.is_outside[groups] = False
        self.outside.rising[coordinates] = self.outside.falling[coordinates] = 0

    def complete(self) -> None:
        """Add every group that is left out."""
        self.add(self.is_outside.nonzero()[0])

    def products(self, residuals: Floats, n_points: int) -> Floats:
        """Return each point's products with all the coordinates, unless none is left out."""
        if self.is_complete:
            return np.empty((n_points, 0))
        products = self.problem.design.correlate(residuals.reshape(-1, residuals.shape[-1]))
        return np.ascontiguousarray(products.reshape(n_points, -1))

    def entry_strengths(self, products: Floats) -> Floats:
        """Return the L1 strength below which each group left out would enter, at one point."""
        strengths = np.zeros(len(self.is_outside))
        entry_strengths(self.outside, products, strengths)
        return strengths

    def norms_by_group(self, vectors: Floats) -> Floats:
        """Return the norm of each of the set's groups in some vectors. An intercept is one too."""
        if len(self.penalty.starts) > self.size:
            return np.abs(vectors)
        return np.sqrt(np.add.reduceat(vectors**2, self.penalty.starts[:-1], axis=-1))

    def count_features(self, coefs: Floats, with_copies: bool) -> Floats:
        """Return how many features each point uses, with or without the copies of a column."""
        points, entries = coefs[:, self.n_intercepts :].nonzero()
        is_active = np.zeros((len(coefs), len(self.columns)), bool)
        is_active[points, self.places[self.n_intercepts + entries]] = True
        if with_copies and (twins := self.problem.twins):
            return is_active @ twins.sizes(self.problem.coordinates.n_features)[self.columns]
        return is_active.sum(axis=1)

    def _describe(self, table: Floats, starts: Indices) -> None:
        self._table, self.scales = table, table[-1]
        self.penalty = Penalty._make([*table[:-1], starts, np.arange(len(starts) - 1)])

    def _gather(self, columns: Indices) -> Indices:
        """Bring columns into the block, and return their places there."""
        problem, known, new = self.problem, len(self.columns), columns
        if problem.data.n_outputs > 1:
            new = np.setdiff1d(columns, self.columns)
        self.columns = np.concatenate([self.columns, new])
        if problem.summary is None and len(new):
            block = problem.design.gather(new)
            self.block = self.block.joined(block, len(problem.usable)) if known else block
        if new is columns:
            return np.arange(known, len(self.columns))
        order = self.columns.argsort()
        return order[self.columns.searchsorted(columns, sorter=order)]

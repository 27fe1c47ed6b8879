"""Degrees of freedom: the trace of each point's hat matrix.

That is tr[H (H + P″)⁻¹] on the coefficients that are free to move, less the intercepts, where H is
the loss's Hessian and P″ the penalty's. For the lasso it is the rank of H.
"""

from abc import ABC, abstractmethod
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from enet_path import costs
from enet_path.design.blocks import Block, GramBlock
from enet_path.design.matrix import densify
from enet_path.records import Floats, Indices, PathRecord
from enet_path.runtime import memory
from enet_path.runtime.progress import Progress
from enet_path.selection.curvature import Columns, hessian, hessian_times
from enet_path.solver.paths import used_columns
from enet_path.solver.problem import Problem, restricted
from enet_path.solver.spectrum import smaller_square
from enet_path.solver.working_set import WorkingSet

SLIGHTEST = (
    1e-10  # A ridge, relative to a column's curvature, that makes dependent ones count once.
)
SLACK = 1e-3  # More than that ridge and rounding can move a trace.
KEPT_CURVATURES = 2**23  # Rows times points.


def freedom_cost(record: PathRecord, n: int) -> float:
    """Estimate the seconds that `degrees_of_freedom` would take."""
    sizes, n = np.diff(record.sparse_coefs.indptr).astype(float), n * record.n_outputs
    sides = np.minimum(sizes, n)
    return float(sides**2 @ (sides + np.maximum(sizes, min(n, 20 * sizes.max())))) * costs.PRODUCT


def degrees_of_freedom(problem: Problem, record: PathRecord, progress: Progress) -> Floats:
    """Return the degrees of freedom at every point."""
    return hat_matrices(problem, record).traces(progress)


def hat_matrices(problem: Problem, record: PathRecord) -> "HatMatrices":
    """Return the hat matrices of a path, in the form that suits its model."""
    data = problem.data
    is_coupled = data.n_outputs > 1 or data.penalty.groups is not None or data.family.has_risk_sets
    return (_Coupled if is_coupled else _WeightedRows)(problem, record)


class HatMatrices(ABC):
    """The hat matrices along one path.

    Attributes
    ----------
    floors : ndarray of shape (K,)
        What each point's trace is known to reach, from the traces that have been taken.
    """

    def __init__(self, problem: Problem, record: PathRecord) -> None:
        self.problem, self.record = problem, record
        self.coordinates, self.coefs = used_columns(record.sparse_coefs)
        self.features = self.coordinates % record.n_features
        penalty, coefs = problem.data.penalty, self.coefs
        is_inside = (coefs > penalty.lower[self.features]) & (coefs < penalty.upper[self.features])
        self.is_free, self.factors = (coefs != 0) & is_inside, penalty.factors[self.features]
        self.strengths = record.alphas * (1 - record.l1_ratio)
        self.is_rank = record.l1_ratio == 1 and not problem.coordinates.is_grouped
        self.floors = np.zeros(len(coefs))

    def traces(self, progress: Progress) -> Floats:
        """Return every point's trace."""
        found = np.empty(len(self.coefs))
        for point in range(len(found)):
            found[point] = self.trace(point)
            progress.advance(1)
        return found

    def trace(self, point: int, *, raise_floors: bool = False) -> float:
        """Return one point's trace, and if asked learn from it what the others must reach."""
        if not len(free := np.flatnonzero(self.is_free[point])):
            return 0.0
        side = min(len(free), len(self.problem.y) * self.record.n_outputs)
        what = f"counting the degrees of freedom of {len(free):,} coefficients"
        memory.require(32 * side**2, what, "choose by cross_validate, or lower max_features")
        trace = self._trace(point, free, raise_floors)
        return round(trace) if self.is_rank else trace

    @abstractmethod
    def _trace(self, point: int, free: Indices, raise_floors: bool) -> float: ...


class _WeightedRows(HatMatrices):
    """H is the Gram matrix of weighted rows, and P″ is diagonal."""

    def __init__(self, problem: Problem, record: PathRecord) -> None:
        super().__init__(problem, record)
        self.squares = problem.design.norms[self.features] ** 2
        self._curvatures = lru_cache(KEPT_CURVATURES // len(problem.y))(self._row_curvatures)

    @cached_property
    def _block(self) -> Block | GramBlock:
        """The columns that the path uses. A Gram matrix that suits every point is formed once."""
        working = WorkingSet(restricted(self.problem, self.features))
        working.complete()
        block, order = working.block, np.argsort(working.columns)
        if (np.diff(order) < 0).any():
            block = block.take(order)
        if isinstance(block, GramBlock) or not self.problem.is_quadratic:
            return block
        if block.size > block.length or not memory.fits(40 * block.size**2):
            return block
        block.fill_gram(0, gram := np.empty((block.size, block.size)))
        return GramBlock(gram)

    def traces(self, progress: Progress) -> Floats:
        is_plain_ridge = self.is_free.all() and self.factors.all() and self.strengths.all()
        if not (self.problem.is_quadratic and is_plain_ridge and len(self.features)):
            return super().traces(progress)
        # One set of eigenvalues then serves every alpha.
        values = np.linalg.eigvalsh(smaller_square(self._block, 1 / self.factors))
        values = values[values > 1e-13 * values[-1]]
        return (values / (values + self.strengths[:, None])).sum(axis=1)

    def _trace(self, point: int, free: Indices, raise_floors: bool) -> float:
        if raise_floors:  # The longest free come first, so that earlier points' are a prefix.
            ages = self.is_free[point::-1, free].cumprod(axis=0).sum(axis=0)
            free = free[np.argsort(-ages, kind="stable")]
        block, design = self._block.take(free), self.problem.design
        if not (self.problem.is_quadratic or isinstance(block, GramBlock)):
            roots = np.sqrt(self._curvatures(point))
            block = block.reweighted(
                roots, design.unit * roots / self._mean_curvature(point) ** 0.5
            )[0]
        shares = _hat_shares(smaller_square(block, 1 / self._ridge(point, free)))
        if raise_floors and (isinstance(block, GramBlock) or block.size <= block.length):
            self._raise_floors(point, free, shares)
        return float(shares.sum())

    def _raise_floors(self, known: int, free: Indices, shares: Floats) -> None:
        """Bound every point's trace by the shares of the known one's columns.

        Three facts do it. Under a ridge that is t ≥ 1 times as heavy, the trace of the first few
        columns is at least Σ s / (s + t (1 − s)) over their shares s, by Jensen's inequality.
        Leaving a column out costs at most one. And another column never lowers a trace.
        """
        ridge = self._ridge(known, free)
        for point, is_free in enumerate(self.is_free[:, free]):
            heavier = (self._ridge(point, free) / ridge).max()
            if not self.problem.is_quadratic:  # Less curvature acts as more ridge.
                heavier *= (self._curvatures(known) / self._curvatures(point)).max()
            kept = shares / (shares + max(heavier, 1) * (1 - shares))
            floor = np.cumsum(kept - ~is_free).max() - SLACK
            self.floors[point] = max(self.floors[point], round(floor) if self.is_rank else floor)

    def _ridge(self, point: int, free: Indices) -> Floats:
        slightest = SLIGHTEST * self._mean_curvature(point) * self.squares[free]
        return np.maximum(self.strengths[point] * self.factors[free], slightest)

    def _mean_curvature(self, point: int) -> float:
        if self.problem.is_quadratic:
            return 1.0
        return float(self._curvatures(point) @ self.problem.design.weights)

    def _row_curvatures(self, point: int) -> Floats:
        problem, design, coefs = self.problem, self.problem.design, self.coefs[point]
        linear = self._block.times((coefs * design.scale[self.features])[None]) / design.roots
        linear += self.record.intercepts[point] + coefs @ design.center[self.features]
        found = problem.data.family.derivatives(problem.y, design.weights, linear + problem.offset)
        return np.maximum(found.curvature[0], 1e-200)


class _Coupled(HatMatrices):
    """The loss ties outputs or rows together, or the penalty ties a group's coefficients.

    The intercepts come after the coefficients, as ones without a penalty.
    """

    def __init__(self, problem: Problem, record: PathRecord) -> None:
        super().__init__(problem, record)
        data, design = problem.data, problem.design
        features, places = np.unique(self.features, return_inverse=True)
        table, centers = Columns.of(data, features, design.rows)
        scales = np.append(design.scale[features], [1.0] * data.fit_intercept)
        self.table, self.centers = sparse.diags_array(1 / scales) @ table, centers[places]
        self.loss = data.family.bind(problem.y, design.weights)

        self.intercepts = np.arange(data.n_outputs * data.fit_intercept)
        self.places = np.append(places, np.full(len(self.intercepts), len(features)))
        self.outputs = np.append(self.coordinates // record.n_features, self.intercepts)
        self.squares = ((self.table * self.table) @ design.weights)[self.places]
        every = problem.coordinates
        self.groups = every.group_of[self.coordinates] if every.is_grouped else self.coordinates
        self.l1_factors, *_ = every.describe(self.coordinates)

    def _trace(self, point: int, free: Indices, raise_floors: bool) -> float:
        members, linear = np.append(free, len(self.features) + self.intercepts), self._linear(point)
        curvature = np.mean(self.loss.at(linear[None]).curvature[0] @ self.loss.rows.weights)
        slightest = SLIGHTEST * max(curvature, 1e-200) * self.squares[members]
        across, along, directions = self._penalty_curvatures(point, free, slightest)
        if len(members) <= linear.size:
            square = self._by_coefficients(linear, members, across, along, directions)
        else:
            square = self._by_rows(linear, members, across, along, directions)
        is_redundant = self.problem.data.family.is_symmetric and len(self.intercepts) > 0
        return max(float(_hat_shares(square).sum()) - len(self.intercepts) + is_redundant, 0.0)

    def _linear(self, point: int) -> Floats:
        count, coefs = len(self.features), self.coefs[point]
        outputs, n_outputs = self.outputs[:count], self.record.n_outputs
        scaled = np.zeros((n_outputs, self.table.shape[0]))
        scaled[outputs, self.places[:count]] = coefs * self.problem.design.scale[self.features]
        levels = self.record.intercepts[point] + np.bincount(
            outputs, coefs * self.centers, n_outputs
        )
        return scaled @ self.table + levels[:, None] + self.problem.offset.T

    def _penalty_curvatures(
        self, point: int, free: Indices, slightest: Floats
    ) -> tuple[Floats, Floats, sparse.csr_array]:
        """Describe P″. A group's norm is straight along its own direction, and bends across it.

        Returns each member's curvature across, each group's along, and the groups' directions.
        """
        coefs = self.coefs[point, free] * self.problem.design.scale[self.features[free]]
        groups = np.unique(self.groups[free], return_inverse=True)[1]
        norms = np.sqrt(np.bincount(groups, coefs**2))[groups]
        along = np.zeros(groups.max() + 1)
        ridge = np.maximum(self.strengths[point] * self.factors[free], slightest[: len(free)])
        np.maximum.at(along, groups, ridge)
        bends = self.record.alphas[point] * self.record.l1_ratio * self.l1_factors[free] / norms
        bends *= np.bincount(groups)[groups] > 1
        across = np.append(along[groups] + bends, slightest[len(free) :])
        entries = coefs / norms, (groups, np.arange(len(free)))
        directions = sparse.csr_array(entries, shape=(len(along), len(across)))
        bent = np.unique(groups[bends > 0])
        return across, along[bent], directions[bent]

    def _by_coefficients(
        self,
        linear: Floats,
        members: Indices,
        across: Floats,
        along: Floats,
        directions: sparse.csr_array,
    ) -> Floats:
        """Return P″^(−½) H P″^(−½)."""
        if self.problem.is_quadratic and len(self.places) <= linear.size:
            square = self._constant_hessian[np.ix_(members, members)]
        else:
            used, places = np.unique(self.places[members], return_inverse=True)
            square = hessian(self.loss, linear, self.table[used], places, self.outputs[members])
        extra = along**-0.5 - directions**2 @ across**-0.5
        for _ in range(2):  # From the left, and then from the right.
            turned = directions.T @ (extra[:, None] * (directions @ square))
            square = (square / np.sqrt(across)[:, None] + turned).T
        return square

    @cached_property
    def _constant_hessian(self) -> Floats:
        gram = densify(self.table * self.loss.rows.weights @ self.table.T)
        return gram[np.ix_(self.places, self.places)] * (self.outputs[:, None] == self.outputs)

    def _by_rows(
        self,
        linear: Floats,
        members: Indices,
        across: Floats,
        along: Floats,
        directions: sparse.csr_array,
    ) -> Floats:
        """Return Lᵀ Z P″⁻¹ Zᵀ L for H = Zᵀ L Lᵀ Z: smaller, but with the same eigenvalues."""
        (n_outputs, n), size = linear.shape, linear.size
        kernel, moves = np.zeros((size, size)), np.empty((len(along), size))
        for output in range(n_outputs):
            own, rows = self.outputs[members] == output, slice(output * n, (output + 1) * n)
            table = self.table[self.places[members[own]]]
            kernel[rows, rows] = densify(table.T / across[own] @ table)
            moves[:, rows] = densify(directions[:, own] @ table)
        kernel += moves.T * (1 / along - directions**2 @ (1 / across)) @ moves
        weights = hessian_times(self.loss, linear, np.eye(size).reshape(size, n_outputs, n))
        factor, pivots, rank, _ = lapack.dpstrf(weights.reshape(size, size))
        root = np.triu(factor[:rank])[:, np.argsort(pivots)]
        return root @ kernel @ root.T


def _hat_shares(square: Floats) -> Floats:
    """Return what each column of S adds in turn to tr[S (S + I)⁻¹]. S is overwritten."""
    if not len(square):
        return np.zeros(0)
    square[np.diag_indices_from(square)] += 1
    root = lapack.dpotrf(square.T, overwrite_a=True)[0]
    inverse = lapack.dtrtri(root, overwrite_c=True)[0]
    return np.maximum(1 - np.vecdot(inverse.T, inverse.T), 0)

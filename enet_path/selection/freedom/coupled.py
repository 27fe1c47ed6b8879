"""Hat matrices for several outputs, groups of features and risk sets."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from enet_path.design.matrix import densify
from enet_path.records import Floats, Indices, PathRecord
from enet_path.selection.curvature import Columns, hessian, hessian_times
from enet_path.selection.freedom.base import SLIGHTEST, HatMatrices, hat_shares
from enet_path.solver.problem import Problem


class _PenaltyHessian(NamedTuple):
    """P″. A group's norm is straight along its own direction, and bends across it."""

    across: Floats  # For each member.
    along: Floats  # For each group of several,
    directions: sparse.csr_array  # whose unit vectors are these rows.


class Coupled(HatMatrices):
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
        bends = self._penalty_hessian(point, free, slightest)
        if len(members) <= linear.size:
            square = self._by_coefficients(linear, members, bends)
        else:
            square = self._by_rows(linear, members, bends)
        is_redundant = self.problem.data.family.is_symmetric and len(self.intercepts) > 0
        return max(float(hat_shares(square).sum()) - len(self.intercepts) + is_redundant, 0.0)

    def _linear(self, point: int) -> Floats:
        count, coefs = len(self.features), self.coefs[point]
        outputs, n_outputs = self.outputs[:count], self.record.n_outputs
        scaled = np.zeros((n_outputs, self.table.shape[0]))
        scaled[outputs, self.places[:count]] = coefs * self.problem.design.scale[self.features]
        levels = self.record.intercepts[point] + np.bincount(
            outputs, coefs * self.centers, n_outputs
        )
        return scaled @ self.table + levels[:, None] + self.problem.offset.T

    def _penalty_hessian(self, point: int, free: Indices, slightest: Floats) -> _PenaltyHessian:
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
        return _PenaltyHessian(across, along[bent], directions[bent])

    def _by_coefficients(self, linear: Floats, members: Indices, bends: _PenaltyHessian) -> Floats:
        """Return P″^(−½) H P″^(−½)."""
        across, along, directions = bends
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

    def _by_rows(self, linear: Floats, members: Indices, bends: _PenaltyHessian) -> Floats:
        """Return Lᵀ Z P″⁻¹ Zᵀ L for H = Zᵀ L Lᵀ Z: smaller, but with the same eigenvalues."""
        across, along, directions = bends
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

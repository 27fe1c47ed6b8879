"""Collect certified points, and turn them into a record in the user's units."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path import costs
from enet_path.kernels.output import Units, to_user_units
from enet_path.records import Floats, Indices, PathRecord
from enet_path.runtime import parallel
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.certificate import Certificate
from enet_path.solver.working_set import Points, WorkingSet

LARGEST_SHIFT = 1e14  # An intercept this many times the response's spread drowns it in rounding.


class Batch(NamedTuple):
    """Neighbouring points, with the rounds that they took and their certificate."""

    points: Points
    rounds: Indices
    certificate: Certificate

    def take(self, rows: slice | Indices) -> "Batch":
        """Return some of the points."""
        certificate = Certificate._make(each[rows] for each in self.certificate)
        return Batch(self.points.take(rows), self.rounds[rows], certificate)


class PathBuilder:
    """The points of one path so far."""

    def __init__(self, working: WorkingSet, bound: BoundLoss, featureless_loss: float) -> None:
        self._working, self._bound, self._featureless_loss = working, bound, featureless_loss
        self._coefs: list[Floats] = []  # By batch. The working set grows from one to the next.
        self._facts: list[tuple[np.ndarray, ...]] = []

    def add(self, batch: Batch) -> None:
        """Keep some points."""
        self._coefs.append(batch.points.coefs)
        self._facts.append((batch.points.alphas, batch.rounds, *batch.certificate))

    def record(self, l1_ratio: float, alpha_max: float) -> PathRecord:
        """Return the path."""
        problem, featureless_loss, facts = (
            self._working.problem,
            self._featureless_loss,
            self._facts[0],
        )
        if len(self._facts) > 1:
            facts = tuple(map(np.concatenate, zip(*self._facts, strict=True)))
        alphas, rounds, found = facts[0], facts[1], Certificate(*facts[2:])
        if problem.data.family.is_symmetric:
            self._centre_unpenalised(alphas)
        coefs = self._sparse_coefs(len(alphas))
        if problem.twins and l1_ratio < 1:
            coefs = problem.twins.shared(coefs, problem.design.scale)
        saturated = problem.data.family.saturated(problem.y, problem.design.weights)
        return PathRecord(
            l1_ratio=l1_ratio,
            alpha_max=alpha_max,
            alphas=alphas,
            sparse_coefs=coefs,
            intercepts=self._intercepts(coefs),
            objectives=found.losses + found.penalties + saturated,
            deviance_ratios=1 - found.losses / featureless_loss
            if featureless_loss > 0
            else 0 * alphas,
            n_iter=rounds,
            kkt_residuals=found.residuals,
            kkt_thresholds=found.thresholds,
            converged=found.converged,
            at_floor=found.at_floor,
        )

    def _centre_unpenalised(self, alphas: Floats) -> None:
        """Make a feature's coefficients sum to zero where nothing else decides their level."""
        working, penalty, top = self._working, self._working.penalty, 0
        n_outputs, is_unbounded = (
            working.problem.data.n_outputs,
            np.isinf(penalty.upper) & np.isinf(penalty.lower),
        )
        for batch in self._coefs:
            size, own = batch.shape[1], alphas[top : top + len(batch)]
            top += len(batch)
            for coef, alpha in zip(batch, own, strict=True):
                is_loose = is_unbounded[:size] & (alpha * penalty.l1_factors[:size] == 0)
                places = working.places[:size][is_loose] + 1
                is_whole = np.bincount(places) == n_outputs
                coef[is_loose] -= (np.bincount(places, coef[is_loose]) * is_whole)[
                    places
                ] / n_outputs

    def _intercepts(self, coefs: sparse.csr_array) -> Floats:
        """Return the intercepts for uncentred columns."""
        problem, count = self._working.problem, self._working.n_intercepts
        data, center = problem.data, problem.design.center * problem.data.family.has_intercept
        if data.n_outputs == 1:
            shifts = (coefs @ center)[:, None]
        else:
            shifts = (coefs.reshape(-1, len(center)) @ center).reshape(-1, data.n_outputs)
        spread = self._bound.loss.response_size if problem.is_quadratic else 1.0
        if (largest := np.abs(shifts).max(initial=0)) > LARGEST_SHIFT * spread:
            raise ValueError(
                f"the columns' means make the intercept {largest:.2g}, in which rounding would "
                "swamp the predictions; centre the columns"
            )
        intercepts = self._bound.removed_intercepts - shifts
        if count:
            intercepts += np.concatenate([batch[:, :count] for batch in self._coefs])
        if data.family.is_symmetric:
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        return intercepts[:, 0] if data.n_outputs == 1 else intercepts

    def _sparse_coefs(self, n_points: int) -> sparse.csr_array:
        working, count = self._working, self._working.n_intercepts
        every, options = working.problem.coordinates, working.problem.data.penalty
        coordinates = np.concatenate([np.zeros(count, np.intp), working.coordinates])
        features, order = coordinates % every.n_features, working.coordinates.argsort() + count
        by_feature = working.problem.design.reciprocals, options.lower, options.upper
        units = Units(coordinates, *(values[features] for values in by_feature))
        parts = [
            batch[rows]
            for batch in self._coefs
            for rows in parallel.shares(len(batch), 4 * batch.size * costs.PASS)
        ]
        ends = list(
            accumulate((int(np.count_nonzero(p[:, count:] != 0)) for p in parts), initial=0)
        )
        tops, size = list(accumulate(map(len, parts), initial=0)), ends[-1]
        values, indices = np.empty(size), np.empty(size, np.int32)
        counts = np.zeros(n_points + 1, np.intp)

        def fill(i: int) -> None:
            own, room = order[order < parts[i].shape[1]], np.empty(parts[i].shape[1])
            out = values[ends[i] :], indices[ends[i] :], counts[1 + tops[i] :]
            to_user_units(parts[i], working.penalty, units, own, room, *out)

        parallel.run(fill, range(len(parts)), None if 24 * size * costs.PASS > costs.THREAD else 1)
        starts = counts.cumsum(dtype=np.int32 if size < 2**31 else np.int64)
        shape = n_points, every.n_outputs * every.n_features
        return sparse.csr_array((values, indices, starts), shape)

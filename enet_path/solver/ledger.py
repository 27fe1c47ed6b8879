"""Collect certified points, and turn them into a record in the user's units."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.kernels.output import publish
from enet_path.records import Floats, Indices, Mask, PathRecord
from enet_path.runtime import parallel
from enet_path.solver.working_set import Points, WorkingSet


class Certificate(NamedTuple):
    """What is known of some points once they have been checked on all columns."""

    losses: Floats
    rounds: Indices
    residuals: Floats
    thresholds: Floats
    converged: Mask


class Ledger:
    """The points of one path so far."""

    def __init__(self, working: WorkingSet) -> None:
        self._working = working
        self._coefs: list[Floats] = []
        self._facts: list[tuple[np.ndarray, ...]] = []

    def add(self, points: Points, certificate: Certificate, rows: slice | Indices) -> None:
        """Keep some of a batch's points."""
        facts = points.alphas, points.intercepts, *certificate
        self._coefs.append(points.coefs[rows])
        self._facts.append(tuple(fact[rows] for fact in facts))

    def record(self, l1_ratio: float, alpha_max: float) -> PathRecord:
        """Return the path."""
        problem, null_loss = self._working.problem, self._working.null_loss
        facts = self._facts[0]
        if len(self._facts) > 1:
            facts = tuple(map(np.concatenate, zip(*self._facts, strict=True)))
        alphas, intercepts, losses, rounds, residuals, thresholds, converged = facts
        coefs, (_, l1, l2, shifts) = self._published(len(alphas))
        if problem.twins and l1_ratio < 1 and (self._working.limits.shares % 1).any():
            coefs = problem.twins.shared(coefs, problem.design.scale)
            shifts = coefs @ problem.design.center
        self._require_precision(shifts)
        penalties = alphas * (l1_ratio * l1 + (1 - l1_ratio) / 2 * l2)
        saturated = problem.data.family.saturated(problem.y, problem.design.weights)
        return PathRecord(
            l1_ratio=l1_ratio,
            alpha_max=alpha_max,
            alphas=alphas,
            sparse_coefs=coefs,
            intercepts=intercepts - shifts,
            objectives=losses + penalties + saturated,
            deviance_ratios=1 - losses / null_loss if null_loss > 0 else np.zeros(len(alphas)),
            n_iter=rounds,
            kkt_residuals=residuals,
            kkt_thresholds=thresholds,
            converged=converged,
            at_floor=np.zeros(len(alphas), bool),
        )

    def _require_precision(self, shifts: Floats) -> None:
        """Refuse models whose intercepts a double cannot hold as closely as the fit needs."""
        spread = self._working.size if self._working.problem.is_quadratic else 1.0
        if (largest := np.abs(shifts).max(initial=0)) > 1e14 * spread:
            raise ValueError(
                f"the columns' means make the intercept {largest:.2g}, in which rounding would "
                "swamp the predictions; centre the columns"
            )

    def _published(self, count: int) -> tuple[sparse.csr_array, Floats]:
        """Return the coefficients in the user's units, and the sums that `publish` makes."""
        working = self._working
        design = working.problem.design
        penalty = working.problem.data.penalty
        columns = working.columns
        parts = design.reciprocals, design.center, penalty.lower, penalty.upper
        units, order = np.array([part[columns] for part in parts]), columns.argsort()
        batches = [b[rows] for b in self._coefs for rows in parallel.shares(len(b), b.size * 1e-9)]
        ends = list(accumulate((int(np.count_nonzero(batch != 0)) for batch in batches), initial=0))
        tops, size = list(accumulate(map(len, batches), initial=0)), ends[-1]
        values, indices, sums = np.empty(size), np.empty(size, np.int32), np.empty((count, 4))

        def fill(i: int) -> None:
            batch, rest = batches[i], (values[ends[i] :], indices[ends[i] :], sums[tops[i] :])
            # The working set has grown from one batch to the next.
            own = order[order < batch.shape[1]]
            publish(batch, working.limits, units, own, columns, np.empty(len(own)), *rest)

        parallel.run(fill, range(len(batches)), None if size > 50_000 else 1)
        starts = np.zeros(count + 1, np.int32 if size < 2**31 else np.int64)
        starts[1:] = sums[:, 0].cumsum()
        return sparse.csr_array((values, indices, starts), (count, len(design.scale))), sums.T

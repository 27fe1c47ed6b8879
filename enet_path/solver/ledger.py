"""Collect certified points, and turn them into a record in the user's units."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..kernels.passes import compress
from ..records import Floats, Indices, Mask, PathRecord
from .working_set import Points, WorkingSet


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
        self._coefs.append(points.coefs[rows])
        self._facts.append(
            tuple(fact[rows] for fact in (points.alphas, points.intercepts, *certificate))
        )

    def record(self, l1_ratio: float, alpha_max: float) -> PathRecord:
        """Return the path."""
        working, problem = self._working, self._working.problem
        design, columns = problem.design, working.columns
        facts, coefs = self._facts[0], self._coefs[0]
        if len(self._facts) > 1:
            facts = tuple(map(np.concatenate, zip(*self._facts, strict=True)))
            coefs, top = np.zeros((len(facts[0]), len(columns))), 0
            for batch in self._coefs:  # The working set has grown from one to the next.
                coefs[top : top + len(batch), : batch.shape[1]], top = batch, top + len(batch)
        alphas, intercepts, losses, *certificate = facts
        objectives = losses + working.penalty(Points(alphas, coefs, intercepts), l1_ratio)

        coefs = problem.data.penalty.unscale(coefs, columns, design.scale)
        starts = np.zeros(len(alphas) + 1, np.int32 if coefs.size < 2**31 else np.int64)
        np.cumsum((coefs != 0).sum(axis=1), out=starts[1:])
        values, indices = np.empty(starts[-1] + 1), np.empty(starts[-1] + 1, np.int32)
        compress(coefs, columns.argsort(), columns, values, indices)
        return PathRecord(
            l1_ratio,
            alpha_max,
            alphas,
            sparse.csr_array((values[:-1], indices[:-1], starts), (len(alphas), len(design.scale))),
            intercepts - coefs @ design.center[columns],
            objectives + problem.data.family.saturated(problem.y, design.weights),
            1 - losses / working.null_loss if working.null_loss > 0 else np.zeros(len(alphas)),
            *certificate,
        )

"""What the relaxed lasso and stability selection add to a path of K points."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.records.arrays import Floats, Mask
from enet_path.records.baseline import Baseline
from enet_path.records.path import PathRecord

GAMMAS = (0.0, 0.25, 0.5, 0.75, 1.0)  # Shares of the penalised model in a relaxed one.


class Unpenalised(NamedTuple):
    """Each point's features, refitted without a penalty, with the refits' certificates."""

    sparse_coefs: sparse.csr_array
    intercepts: Floats
    kkt_residuals: Floats
    converged: Mask
    exists: Mask  # Where no refit does, the other fields repeat the penalised point.

    def blend(self, path: PathRecord, gammas: Floats | float) -> PathRecord:
        """Return the path relaxed by one gamma, or by one for each point.

        A relaxed point has its refit's certificate, and keeps the penalised point's other figures.
        """
        gammas = np.broadcast_to(gammas, path.alphas.shape)
        kept, refitted = sparse.diags_array(gammas), sparse.diags_array(1 - gammas)
        coefs = sparse.csr_array(kept @ path.sparse_coefs + refitted @ self.sparse_coefs)
        coefs.eliminate_zeros()
        coefs.sort_indices()
        return replace(
            path,
            sparse_coefs=coefs,
            intercepts=kept @ path.intercepts + refitted @ self.intercepts,
            kkt_residuals=np.where(gammas < 1, self.kkt_residuals, path.kkt_residuals),
            converged=np.where(gammas < 1, self.converged, path.converged),
            baseline=None,
        )


class Relaxation(NamedTuple):
    """The outcome of tuning gamma at each point."""

    gammas: Floats  # The best at each point.
    mean_losses: Floats  # Of shape (GAMMAS, K).
    refits: Unpenalised  # On all the rows.
    baseline: Baseline | None = None  # Of each point's blend at its best gamma, once saved.


class Stability(NamedTuple):
    """How often each feature was active on subsamples."""

    n_subsamples: int
    counts: sparse.csr_array  # Of shape (K, p).
    mean_seen: Floats  # The mean number of penalised features active at or before each point.

    def reach(self, n_candidates: int, expected_false: float, threshold: float) -> int:
        """Count the leading points over which the Meinshausen–Bühlmann bound is small enough."""
        bounds = self.mean_seen**2 / ((2 * threshold - 1) * max(n_candidates, 1))
        return int(np.count_nonzero(bounds <= expected_false))

    def peaks(self, n_points: int) -> Floats:
        """Return each feature's highest frequency over the leading points."""
        if not n_points:
            return np.zeros(self.counts.shape[1])
        return self.counts[:n_points].max(axis=0).toarray().ravel() / self.n_subsamples

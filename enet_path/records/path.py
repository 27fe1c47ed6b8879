"""The solved points of one path."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from enet_path.records.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class PathRecord:
    """K solved points at one mixing ratio, in decreasing order of alpha.

    Attributes
    ----------
    l1_ratio : float
    alpha_max : float
        The smallest alpha at which every penalised coefficient is zero; inf for ridge.
    alphas : ndarray of shape (K,)
        The last may be 0.
    sparse_coefs : scipy.sparse.csr_array of shape (K, p)
        In the user's units, with sorted indices and no stored zeros.
    intercepts, objectives, deviance_ratios, n_iter : ndarray of shape (K,)
    kkt_residuals, kkt_thresholds, converged : ndarray of shape (K,)
        Each point's optimality residual, the level it had to reach, and whether it did.
    degrees_of_freedom : ndarray of shape (K,) or None
        Effective degrees of freedom, intercept apart. None until they have been computed.
    at_floor : ndarray of shape (K,) or None
        Where `tol` asked for more than rounding allows, so that the threshold is the rounding
        floor. None in a file of version 1, which does not say.
    """

    l1_ratio: float
    alpha_max: float
    alphas: Floats
    sparse_coefs: sparse.csr_array
    intercepts: Floats
    objectives: Floats
    deviance_ratios: Floats
    n_iter: Indices
    kkt_residuals: Floats
    kkt_thresholds: Floats
    converged: Mask
    degrees_of_freedom: Floats | None = None
    at_floor: Mask | None = None

    @property
    def n_active(self) -> Indices:
        """The number of non-zero coefficients at each point."""
        return np.diff(self.sparse_coefs.indptr)

    def active(self, point: int) -> tuple[Indices, Floats]:
        """Return the features with a non-zero coefficient at a point, and those coefficients."""
        coefs = self.sparse_coefs
        entries = slice(*coefs.indptr[point : point + 2])
        return coefs.indices[entries].astype(np.intp, copy=False), coefs.data[entries]

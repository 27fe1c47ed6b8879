"""The solved points of one path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from enet_path.records.arrays import Floats, Indices, Mask
from enet_path.records.baseline import Baseline
from enet_path.records.coordinates import norms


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
    sparse_coefs : scipy.sparse.csr_array of shape (K, C·p)
        In the user's units, with sorted indices and no stored zeros. Of C outputs and p features,
        output c's coefficient for feature j is at the coordinate c·p + j.
    intercepts : ndarray of shape (K,), or (K, C) for several outputs
    objectives, deviance_ratios, n_iter : ndarray of shape (K,)
    kkt_residuals, kkt_thresholds, converged : ndarray of shape (K,)
        Each point's optimality residual, the level it had to reach, and whether it did.
    degrees_of_freedom : ndarray of shape (K,) or None
        Effective degrees of freedom, intercept apart. None until they have been computed.
    at_floor : ndarray of shape (K,) or None
        Where `tol` asked for more than rounding allows, so that the threshold is the rounding
        floor. None in a file of version 1, which does not say.
    baseline : Baseline or None
        A Cox path's baseline hazards, once it has been saved or pickled.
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
    baseline: Baseline | None = None

    @property
    def n_outputs(self) -> int:
        """The number of linear predictors, C."""
        return 1 if self.intercepts.ndim == 1 else self.intercepts.shape[1]

    @property
    def n_features(self) -> int:
        """The number of features, p."""
        return self.sparse_coefs.shape[1] // self.n_outputs

    @cached_property
    def by_feature(self) -> sparse.csr_array:
        """One number for each active feature: its coefficient, or the norm of its C. (K, p)."""
        if self.n_outputs == 1:
            return self.sparse_coefs
        p = self.n_features
        return norms(self.sparse_coefs, np.tile(np.arange(p), self.n_outputs), p)

    @property
    def n_active(self) -> Indices:
        """The number of features with any non-zero coefficient, at each point."""
        return np.diff(self.by_feature.indptr)

    def of_output(self, output: int) -> sparse.csr_array:
        """Return one output's (K, p) coefficients."""
        return self.sparse_coefs[:, output * self.n_features : (output + 1) * self.n_features]

    def active(self, point: int) -> tuple[Indices, Floats]:
        """Return the coordinates of a point's non-zero coefficients, and those coefficients."""
        coefs = self.sparse_coefs
        entries = slice(*coefs.indptr[point : point + 2])
        return coefs.indices[entries].astype(np.intp, copy=False), coefs.data[entries]

    def active_features(self, point: int) -> tuple[Indices, Floats]:
        """Return a point's m active features, and their coefficients of shape (m,) or (C, m)."""
        coordinates, coefs = self.active(point)
        if self.n_outputs == 1:
            return coordinates, coefs.copy()
        outputs, features = np.divmod(coordinates, self.n_features)
        features, places = np.unique(features, return_inverse=True)
        values = np.zeros((self.n_outputs, len(features)))
        values[outputs, places] = coefs
        return features, values

"""The penalty  Σ_g f_g (r √|g| ‖β_g‖ + ½ (1 − r) ‖β_g‖²),  and its optimality conditions."""

import numpy as np
from scipy import sparse


class Penalty:
    """A value for each group is (K, 1, G), or (K, C, G) if each output has groups of its own."""

    def __init__(self, factors, labels, joint, fixed):
        p = len(factors)
        self.group = np.arange(p) if labels is None else np.unique(labels, return_inverse=True)[1]
        self.members = sparse.csr_array((np.ones(p), (np.arange(p), self.group)))
        self.joint, self.fixed = joint, fixed
        # An excluded column is as good as absent, but a constant one is still a feature.
        self.roots = np.sqrt(np.maximum(np.isfinite(factors) @ self.members, 1))
        self.factors = np.zeros(len(self.roots))
        self.factors[self.group[~fixed]] = factors[~fixed]
        positive = self.factors[self.factors > 0]
        self.held_to = np.where(self.factors > 0, self.factors, min(positive, default=1.0))

    def norms(self, values):
        """Return each group's norm of (K, C, p) values."""
        squares = (values * ~self.fixed) ** 2
        squares = squares.sum(axis=1, keepdims=True) if self.joint else squares
        sums = squares.reshape(-1, len(self.group)) @ self.members
        return np.sqrt(sums).reshape(*squares.shape[:2], -1)

    def value(self, coefs, r):
        norms = self.norms(coefs)
        return (r * self.roots * norms + (1 - r) / 2 * norms**2).sum(axis=1) @ self.factors

    def violations(self, alphas, r, coefs, gradient, may_rise, may_fall):
        """Return the length of each group's shortest subgradient, over √|g|."""
        alphas, sizes = alphas[:, None, None], self.norms(coefs)
        radii = alphas * r * self.factors * self.roots
        directions = coefs / np.where(sizes, sizes, 1)[..., self.group]
        slopes = gradient + alphas * (1 - r) * self.factors[self.group] * coefs
        slopes += radii[..., self.group] * directions
        # At a bound only the feasible direction counts. At zero, the kink takes up its radius.
        slopes *= np.where(slopes < 0, may_rise, may_fall)
        return np.maximum(self.norms(slopes) - radii * (sizes == 0), 0) / self.roots

    def tolerances(self, alphas, r, coefs):
        """Return the violation that each group is allowed for each unit of `tol`."""
        largest = np.abs(coefs * (self.factors[self.group] > 0)).max(axis=(1, 2))
        return (alphas * (r + (1 - r) * largest))[:, None, None] * self.held_to

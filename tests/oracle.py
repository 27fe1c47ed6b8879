"""An independent judge of optimality, written from the definition of the objective.

It shares no code with the package, and reads only what a result shows to its user.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

EPS = np.finfo(float).eps
ROUNDING = 3e-14  # The library's floor of 2e-14, and half as much for the sums made here.
SLACK = 1.01  # A residual at its very threshold may round either way.
DENSE_ENTRIES = 2_000_000
MODEL_OPTIONS = (
    *("standardize", "fit_intercept", "sample_weight", "penalty_factor", "lower", "upper"),
    *("family", "offset", "tol"),
)


class Verdict(NamedTuple):
    """For each point: the largest violation, and the worst violation over its allowance."""

    residuals: np.ndarray
    excess: np.ndarray
    intercept_excess: np.ndarray
    errors: np.ndarray  # How far two honest computations of a residual may differ.
    objectives: np.ndarray


class Oracle:
    """One problem. It takes `fit_path`'s options, with per-feature ones as scalars or arrays."""

    def __init__(
        self,
        X,
        y,
        *,
        standardize=True,
        fit_intercept=True,
        sample_weight=None,
        penalty_factor=1.0,
        lower=-np.inf,
        upper=np.inf,
        family="gaussian",
        offset=0.0,
        tol=1e-6,
    ):
        n, p = X.shape
        self.family, self.fit_intercept, self.tol = family, fit_intercept, tol
        weights = np.ones(n) if sample_weight is None else np.asarray(sample_weight, float)
        rows = np.flatnonzero(weights)
        self.weights = weights[rows] / weights.sum()
        y = np.ravel(y)
        self.y = (y == np.unique(y)[1] if family == "binomial" else y).astype(float)[rows]
        self.offset = np.full(n, offset, float)[rows]
        self.factors, self.lower, self.upper = (
            np.full(p, given, float) for given in (penalty_factor, lower, upper)
        )

        # X is held as `shift` + `Z`, so that large means do not cancel in the sums below.
        if sparse.issparse(X) and n * p > DENSE_ENTRIES:
            self.Z, self.shift = sparse.csr_array(X, dtype=float)[rows], np.zeros(p)
            constant = (self.Z.max(axis=0) - self.Z.min(axis=0)).toarray().ravel() == 0
        else:
            self.Z = np.asarray(X.toarray() if sparse.issparse(X) else X)[rows].astype(float)
            constant = np.ptp(self.Z, axis=0) == 0
            self.shift = self.weights @ self.Z
            self.Z -= self.shift
        self.drift = self.weights @ self.Z
        sds = np.sqrt(np.maximum(self.weights @ self.Z**2 - self.drift**2, 0))
        means = self.shift + self.drift
        constant |= sds <= 1e-15 * np.abs(means)
        self.sds = np.where(constant, 0.0, sds)
        self.scale = np.where(constant, 1.0, sds) if standardize else np.ones(p)
        self.norms = (self.sds if fit_intercept else np.hypot(self.sds, means)) / self.scale

        # Without an intercept a constant column is a feature, unless it has no scale to penalise.
        idle = constant & (fit_intercept | (standardize & (self.factors > 0)))
        self.fixed = idle | np.isinf(self.factors)
        self.factors[self.fixed] = 0.0

    def judge(self, alphas, l1_ratio, coefs, intercepts):
        """Measure (K, p) coefficients in the user's units against the optimality conditions."""
        alphas, weights = np.asarray(alphas, float)[:, None], self.weights
        levels = (intercepts + coefs.astype(np.longdouble) @ self.shift)[:, None]
        loss, errors, curvature, size = self._likelihood(levels, (self.Z @ coefs.T).T)

        # With an intercept, a feature's gradient is that of its centred column.
        imbalance = errors @ weights
        center = -self.drift if self.fit_intercept else self.shift
        gradient = ((errors * weights) @ self.Z + np.outer(imbalance, center)) / self.scale
        scaled = coefs * self.scale
        gradient += alphas * (1 - l1_ratio) * self.factors * scaled
        threshold = alphas * l1_ratio * self.factors
        rising = np.where(coefs < 0, -threshold, threshold) + gradient
        falling = np.where(coefs > 0, -threshold, threshold) - gradient
        violations = np.maximum(-rising * (coefs < self.upper), -falling * (coefs > self.lower))
        violations = np.maximum(violations, 0) * ~self.fixed

        floor = ROUNDING * (size + np.maximum(curvature, 1) * (np.abs(scaled) @ self.norms))
        # The intercept is a double too, and takes up every column's mean.
        reach = np.abs(intercepts) + np.abs(coefs) @ np.abs(self.shift + self.drift)
        granularity = 8 * EPS * curvature * reach
        floors = np.outer(floor + granularity * (self.family != "gaussian"), self.norms)
        largest = np.abs(scaled).max(axis=1)
        allowed = SLACK * self.tol * alphas[:, 0] * (l1_ratio + (1 - l1_ratio) * largest) + 1e-300
        widest = self.norms[~self.fixed].max(initial=0.0)
        # As a gradient in the intercept moves that of a column, it is allowed as little.
        intercept_allowed = allowed / (widest or 1.0) + floor + granularity
        penalty = (l1_ratio * np.abs(scaled) + (1 - l1_ratio) / 2 * scaled**2) @ self.factors
        return Verdict(
            violations.max(axis=1),
            (violations / (np.maximum(allowed[:, None], floors) + floors / 3)).max(axis=1),
            np.abs(imbalance) / intercept_allowed * self.fit_intercept,
            floors.max(axis=1, where=~self.fixed, initial=0.0) + (SLACK - 1) * allowed,
            loss + alphas[:, 0] * penalty,
        )

    def _likelihood(self, levels, signal):
        """Return the loss, its gradient by row, its curvature, and the size of what cancels."""
        y, weights = self.y, self.weights

        def rms(values):
            return np.sqrt(values**2 @ weights)

        if self.family == "gaussian":
            response = y - self.offset
            errors = (levels - response).astype(float) + signal
            size = rms(response - (weights @ response) * self.fit_intercept)
            return errors**2 @ weights / 2, errors, 1.0, size
        linear = (levels + self.offset).astype(float) + signal
        if self.family == "binomial":
            losses = np.logaddexp(0, np.where(y == 1, -linear, linear))
            errors = np.where(y == 1, -special.expit(-linear), special.expit(linear))
            curvatures = special.expit(linear) * special.expit(-linear)
        else:
            curvatures = np.exp(np.minimum(linear, 300))
            losses, errors = curvatures - y * linear + special.gammaln(y + 1), curvatures - y
        size = rms(y + curvatures * (np.abs(levels.astype(float)) + np.abs(self.offset)))
        return losses @ weights, errors, rms(curvatures), size

    def _featureless(self):
        """Return a little more than the objective of some model without features."""
        mean = self.weights @ self.y
        link = {"gaussian": float, "binomial": special.logit, "poisson": np.log}[self.family]
        level = (link(mean) - self.weights @ self.offset) * self.fit_intercept
        loss = self._likelihood(np.array([[level]]), 0.0)[0][0]
        return 1.001 * loss + 1e-20 * (self.weights @ (self.y**2 + self.offset**2))

    def faults(self, result):
        """List what is wrong with a path or a model. An empty list certifies it."""
        if hasattr(result, "alphas"):
            alphas, coefs, intercepts = result.alphas, result.coefs, result.intercepts
            reported, converged = result.kkt_residuals, result.converged
        else:
            parts = result.alpha, result.coef, result.intercept, result.kkt_residual
            alphas, coefs, intercepts, reported = (np.array([part]) for part in parts)
            converged = np.array([result.converged])
        if not all(np.isfinite(part).all() for part in (alphas, coefs, intercepts, reported)):
            return ["NaN or inf in the result"]

        verdict = self.judge(alphas, result.l1_ratio, coefs, intercepts)
        misreport = np.abs(reported - verdict.residuals)
        checks = {
            "flagged as unconverged": ~converged,
            "alphas out of order": np.append(False, np.diff(alphas) > 0),
            "outside the bounds": ((coefs < self.lower) | (coefs > self.upper)).any(axis=1),
            "an excluded or constant feature is active": coefs[:, self.fixed].any(axis=1),
            "an intercept that was not asked for": (intercepts != 0) & (not self.fit_intercept),
            # Absurd coefficients would raise the rounding floor, and so excuse themselves.
            "worse than no features": ~(verdict.objectives <= self._featureless()),
            "residual over its allowance": verdict.excess,
            "intercept's gradient over its allowance": verdict.intercept_excess,
            "residual misreported": misreport / (verdict.errors + 1e-3 * reported),
        }
        found = []
        for what, measure in checks.items():
            failed = measure if measure.dtype == bool else ~(measure <= 1)
            if failed.any():
                worst = int(measure.argmax())
                times = "" if measure.dtype == bool else f", {measure[worst]:.3g} times"
                place = f"point {worst}, alpha {alphas[worst]:.3g}{times}"
                found.append(f"{what} at {failed.sum()} of {len(alphas)} ({place})")
        return found


def oracle_for(X, y, options):
    """Return the oracle of a call, whose other options it does not need."""
    return Oracle(X, y, **{k: options[k] for k in MODEL_OPTIONS if options.get(k) is not None})


def assert_certified(result, X, y, **options):
    """Fail unless every point of a path, or a model, is optimal for these data and options."""
    faults = oracle_for(X, y, options).faults(result)
    assert not faults, "; ".join(faults)

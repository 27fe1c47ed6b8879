"""Measure a result against the optimality conditions of its problem."""

from inspect import signature
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tests.oracle.losses import loss_of
from tests.oracle.penalty import Penalty

EPS = np.finfo(float).eps
ROUNDING = 3e-14  # The library's floor of 2e-14, and half as much for the sums made here.
SLACK = 1.01  # A residual at its very threshold may round either way.
DENSE_ENTRIES = 2_000_000


class Verdict(NamedTuple):
    """For each point: the largest violation, and the worst violation over its allowance."""

    residuals: np.ndarray
    excess: np.ndarray
    intercept_excess: np.ndarray
    errors: np.ndarray  # How far two honest computations of a residual may differ.
    objectives: np.ndarray
    excess_over_tol: np.ndarray  # If there were no rounding floor.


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
        feature_groups=None,
        joint=True,
        strata=None,
        tol=1e-6,
    ):
        n, p = X.shape
        weights = np.ones(n) if sample_weight is None else np.asarray(sample_weight, float)
        self.loss = loss = loss_of(family, y, weights, offset, strata)
        # A loss that has no intercept is blind to one, and so to the columns' means.
        self.is_centred = fit_intercept or not loss.has_intercept
        loss.has_intercept = loss.has_intercept and fit_intercept
        self.tol, weights = tol, loss.weights
        factors, self.lower, self.upper = (
            np.full(p, given, float) for given in (penalty_factor, lower, upper)
        )

        # X is held as `shift` + `Z`, so that large means do not cancel in the sums below.
        if sparse.issparse(X) and n * p > DENSE_ENTRIES:
            self.Z, self.shift = sparse.csr_array(X, dtype=float)[loss.rows], np.zeros(p)
            constant = (self.Z.max(axis=0) - self.Z.min(axis=0)).toarray().ravel() == 0
        else:
            self.Z = np.asarray(X.toarray() if sparse.issparse(X) else X)[loss.rows].astype(float)
            constant = np.ptp(self.Z, axis=0) == 0
            self.shift = weights @ self.Z
            self.Z -= self.shift
        self.drift = weights @ self.Z
        sds = np.sqrt(np.maximum(weights @ self.Z**2 - self.drift**2, 0))
        means = self.shift + self.drift
        constant |= sds <= 1e-15 * np.abs(means)
        self.sds = np.where(constant, 0.0, sds)
        self.scale = np.where(constant, 1.0, sds) if standardize else np.ones(p)
        self.norms = (self.sds if self.is_centred else np.hypot(self.sds, means)) / self.scale

        # Without an intercept a constant column is a feature, unless it has no scale to penalise.
        idle = constant & (self.is_centred | (standardize & (factors > 0)) | (means == 0))
        self.fixed = idle | np.isinf(factors) | (self.lower == self.upper)
        self.penalty = Penalty(factors, feature_groups, joint, self.fixed)

    def _by_output(self, coefs, intercepts):
        shape = len(coefs), self.loss.n_outputs
        return np.reshape(coefs, (*shape, len(self.scale))), np.reshape(intercepts, shape)

    def gradient(self, coefs, intercepts):
        """Return the loss's fit, and its (K, C, p) gradient on the penalised scale."""
        coefs, intercepts = self._by_output(coefs, intercepts)
        levels = (intercepts + coefs.astype(np.longdouble) @ self.shift)[..., None]
        signal = (self.Z @ np.vstack(coefs).T).T.reshape(*intercepts.shape, -1)
        fit = self.loss.at(levels, signal)
        weighted = np.vstack(fit.errors * self.loss.weights)
        # With an intercept, a feature's gradient is that of its centred column.
        center = -self.drift if self.is_centred else self.shift
        gradient = weighted @ self.Z + np.outer(weighted.sum(axis=1), center)
        return fit, gradient.reshape(coefs.shape) / self.scale

    def judge(self, alphas, l1_ratio, coefs, intercepts):
        """Measure K models, in the user's units, against the optimality conditions."""
        alphas, loss, penalty = np.asarray(alphas, float), self.loss, self.penalty
        coefs, intercepts = self._by_output(coefs, intercepts)
        (fit, gradient), scaled = self.gradient(coefs, intercepts), coefs * self.scale
        free = coefs < self.upper, coefs > self.lower
        violations = penalty.violations(alphas, l1_ratio, scaled, gradient, *free)
        allowed = SLACK * self.tol * penalty.tolerances(alphas, l1_ratio, scaled) + 1e-300

        spread = (np.abs(scaled) @ self.norms).sum(axis=1)
        floor = ROUNDING * (fit.sizes + np.maximum(fit.curvatures, 1) * spread)
        # The intercept is a double too, and takes up every column's mean.
        reach = (np.abs(intercepts) + np.abs(coefs) @ np.abs(self.shift + self.drift)).sum(axis=1)
        granularity = 8 * EPS * fit.curvatures * reach * (loss.has_intercept or not self.is_centred)
        by_column = (floor + granularity * (not loss.is_quadratic))[:, None, None] * self.norms
        floors = penalty.norms(np.broadcast_to(by_column, coefs.shape)) / penalty.roots

        # As a gradient in the intercept moves that of a column, it is allowed as little.
        widest = self.norms[~self.fixed].max(initial=0.0)
        intercept_allowed = allowed.max(axis=(1, 2)) / (widest or 1.0) + floor + granularity
        imbalance = np.abs(fit.errors @ loss.weights).max(axis=1) * loss.has_intercept
        return Verdict(
            violations.max(axis=(1, 2)),
            (violations / (np.maximum(allowed, floors) + floors / 3)).max(axis=(1, 2)),
            imbalance / intercept_allowed,
            (floors + (SLACK - 1) * allowed).max(axis=(1, 2)),
            fit.losses + alphas * penalty.value(scaled, l1_ratio),
            (np.minimum(violations, 1e100 * allowed) / allowed).max(axis=(1, 2)),
        )

    def featureless(self):
        """Return a little more than the objective of some model without features."""
        loss = self.loss
        levels = loss.plain_levels() * loss.has_intercept
        value = loss.at(levels[None, :, None], np.zeros((1, *loss.offset.shape))).losses[0]
        rounding = (
            1e-20 * loss.rms(np.hypot(loss.y, loss.offset)) ** 2 if loss.is_quadratic else 1e-12
        )
        return value + 1e-3 * abs(value) + rounding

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
        outputs = (self.loss.n_outputs,) * (self.loss.n_outputs > 1)
        if (coefs.shape[1:], intercepts.shape[1:]) != ((*outputs, len(self.scale)), outputs):
            return [f"coefficients of shape {coefs.shape}, intercepts of {intercepts.shape}"]

        coefs, intercepts = self._by_output(coefs, intercepts)
        verdict = self.judge(alphas, result.l1_ratio, coefs, intercepts)
        misreport = np.abs(reported - verdict.residuals)
        reach = 1 + (np.abs(intercepts) + np.abs(coefs) @ np.abs(self.shift)).sum(axis=1)
        lopsided = np.abs(intercepts.sum(axis=1)) > 1e-12 * reach
        checks = {
            "flagged as unconverged": ~converged,
            "alphas out of order": np.append(False, np.diff(alphas) > 0),
            "outside the bounds": ((coefs < self.lower) | (coefs > self.upper)).any(axis=(1, 2)),
            "an excluded or constant feature is active": coefs[..., self.fixed].any(axis=(1, 2)),
            "an intercept that was not asked for": intercepts.any(axis=1) > self.loss.has_intercept,
            "intercepts that do not sum to zero": lopsided & self.loss.is_symmetric,
            # Absurd coefficients would raise the rounding floor, and so excuse themselves.
            "worse than no features": ~(verdict.objectives <= self.featureless()),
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
    names = signature(Oracle).parameters
    return Oracle(X, y, **{k: options[k] for k in names if options.get(k) is not None})


def assert_certified(result, X, y, **options):
    """Fail unless every point of a path, or a model, is optimal for these data and options."""
    faults = oracle_for(X, y, options).faults(result)
    assert not faults, "; ".join(faults)

"""Degrees of freedom, and the information criteria that use them."""

import numpy as np
from scipy.linalg import lapack

from ..design.blocks import PRODUCT_COST
from ..progress import Progress
from ..records import Description, Floats, PathRecord
from ..solver.paths import used_columns
from ..solver.problem import Problem, Settings, restricted
from ..solver.spectrum import smaller_square
from ..solver.walk import Walk

CRITERIA = "aic", "bic", "ebic"


def freedom_cost(record: PathRecord, n: int) -> float:
    """Estimate the seconds that `degrees_of_freedom` would take."""
    sizes = record.n_active.astype(float)
    sides = np.minimum(sizes, n)
    return float(sides**2 @ (sides + np.maximum(sizes, min(n, 20 * sizes.max())))) * PRODUCT_COST


def degrees_of_freedom(
    problem: Problem, settings: Settings, record: PathRecord, progress: Progress
) -> Floats:
    """Return the trace of each point's hat matrix, on the coefficients that are free to move.

    That is tr[H (H + λ₂F)⁻¹] for the loss's Hessian H and the factors F: for the lasso, H's rank.
    """
    design, penalty = problem.design, problem.data.penalty
    columns, coefs = used_columns(record.sparse_coefs)
    freedom = np.zeros(len(coefs))
    if not len(columns):
        return freedom
    walk = Walk(restricted(problem, columns), 0.0, settings, progress)
    working = walk.working
    coefs = coefs[:, np.searchsorted(columns, working.columns)]
    columns = working.columns
    movable = (coefs != 0) & (coefs > penalty.lower[columns]) & (coefs < penalty.upper[columns])
    for point, free in enumerate(map(np.flatnonzero, movable)):
        progress.advance(1)
        if not len(free):
            continue
        block, scale = working.block.take(free), 1.0
        if not problem.is_quadratic:
            linear = working.block.times(coefs[[point]] * design.scale[columns]) / design.roots
            linear += (
                problem.offset + record.intercepts[point] + coefs[point] @ design.center[columns]
            )
            curvature = problem.data.family.derivatives(
                problem.y, design.weights, linear
            ).curvature[0]
            scale = curvature @ design.weights
            block = block.reweighted(np.sqrt(curvature), design.unit * np.sqrt(curvature / scale))[
                0
            ]
        ridge = record.alphas[point] * (1 - record.l1_ratio) * working.limits.factors[free]
        slightest = 1e-10 * scale * working.limits.norms[free] ** 2
        square = smaller_square(block, 1 / np.maximum(ridge, slightest))
        square[np.diag_indices_from(square)] += 1
        inverse_root = lapack.dtrtri(
            lapack.dpotrf(square.T, overwrite_a=True)[0], overwrite_c=True
        )[0]
        freedom[point] = len(square) - np.square(inverse_root).sum()
    return np.round(freedom) if record.l1_ratio == 1 else freedom


def l1_norms(description: Description, record: PathRecord) -> Floats:
    """Return each point's L1 norm as the penalty measures it: scaled, and with its factors."""
    return _norms(description, record, 1)


def _norms(description: Description, record: PathRecord, power: int) -> Floats:
    factors = np.where(np.isfinite(description.penalty_factor), description.penalty_factor, 0)
    scales = description.feature_sds if description.standardize else 1.0
    return abs(record.sparse_coefs).power(power) @ (factors * scales**power)


def criterion(
    name: str, description: Description, record: PathRecord, freedom: Floats, gamma: float
) -> Floats:
    """Return an information criterion at each point, up to a constant.

    Where features number over half the rows, the likelihood grows without limit as the fit nears
    interpolation. The price of a degree of freedom then gets the small-sample correction, and
    models that use over half the rows' freedom are ruled out with inf.
    """
    n, r = description.n_samples, record.l1_ratio
    p = max(1, np.count_nonzero(np.isfinite(description.penalty_factor)))
    if description.family == "gaussian":
        misfit = n * np.log(np.maximum(1 - record.deviance_ratios, 1e-15))
    else:
        norms = r * _norms(description, record, 1) + (1 - r) / 2 * _norms(description, record, 2)
        misfit = 2 * n * (record.objectives - record.alphas * norms)
    price = {"aic": 2.0, "bic": np.log(n), "ebic": np.log(n) + 2 * gamma * np.log(p)}[name]
    if 2 * p <= n:
        return misfit + price * freedom
    corrected = price * freedom * n / np.maximum(n - freedom - 2, 1)
    return np.where(freedom <= max(n / 2, freedom.min()), misfit + corrected, np.inf)

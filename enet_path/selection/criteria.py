"""Degrees of freedom, and the information criteria that use them."""

import numpy as np
from scipy.linalg import lapack

from enet_path import costs
from enet_path.design.blocks import Block, GramBlock
from enet_path.effects import penalty_sums
from enet_path.records import Description, Floats, PathRecord
from enet_path.runtime.progress import Progress
from enet_path.solver.paths import used_columns
from enet_path.solver.problem import Problem, Settings, restricted
from enet_path.solver.spectrum import smaller_square
from enet_path.solver.working_set import WorkingSet

CRITERIA = "aic", "bic", "ebic"


def freedom_cost(record: PathRecord, n: int) -> float:
    """Estimate the seconds that `degrees_of_freedom` would take."""
    sizes = record.n_active.astype(float)
    sides = np.minimum(sizes, n)
    return float(sides**2 @ (sides + np.maximum(sizes, min(n, 20 * sizes.max())))) * costs.PRODUCT


def degrees_of_freedom(
    problem: Problem, settings: Settings, record: PathRecord, progress: Progress
) -> Floats:
    """Return the trace of each point's hat matrix, on the coefficients that are free to move.

    That is tr[H (H + λ₂F)⁻¹] for the loss's Hessian H and the factors F: for the lasso, H's rank.
    """
    columns, coefs = used_columns(record.sparse_coefs)
    freedom = np.zeros(len(coefs))
    if not len(columns):
        return freedom
    design, penalty = problem.design, problem.data.penalty
    working = WorkingSet(restricted(problem, columns))
    working.complete()
    coefs = coefs[:, np.searchsorted(columns, working.columns)]
    columns, factors, norms = (
        working.columns,
        penalty.factors[working.columns],
        design.norms[working.columns],
    )
    movable = (coefs != 0) & (coefs > penalty.lower[columns]) & (coefs < penalty.upper[columns])
    strengths = record.alphas * (1 - record.l1_ratio)

    if problem.is_quadratic and movable.all() and factors.all() and strengths.all():
        # As in plain ridge, one set of eigenvalues then serves every alpha.
        values = np.linalg.eigvalsh(smaller_square(working.block, 1 / factors))
        values = values[values > 1e-13 * values[-1]]
        return (values / (values + strengths[:, None])).sum(axis=1)

    for point, free in enumerate(map(np.flatnonzero, movable)):
        progress.advance(1)
        if not len(free):
            continue
        block, curvature = working.block.take(free), 1.0
        if not problem.is_quadratic:
            centred = working.block.times(coefs[[point]] * design.scale[columns]) / design.roots
            level = record.intercepts[point] + coefs[point] @ design.center[columns]
            block, curvature = _curved(problem, block, centred + level + problem.offset)
        # A trace of ridge makes dependent columns count once.
        slightest = 1e-10 * curvature * norms[free] ** 2
        freedom[point] = _hat_trace(block, np.maximum(strengths[point] * factors[free], slightest))
    return np.round(freedom) if record.l1_ratio == 1 else freedom


def _curved(problem: Problem, block: Block, linear: Floats) -> tuple[Block | GramBlock, float]:
    """Weight the rows by the loss's curvature at a linear predictor. Also return its mean."""
    design = problem.design
    curvature = problem.data.family.derivatives(problem.y, design.weights, linear).curvature[0]
    curvature = np.maximum(curvature, 1e-200)
    mean = float(curvature @ design.weights)
    return block.reweighted(np.sqrt(curvature), design.unit * np.sqrt(curvature / mean))[0], mean


def _hat_trace(block: Block | GramBlock, ridge: Floats) -> float:
    """Return tr[S (S + I)⁻¹], which is the order of S less the trace of (S + I)⁻¹."""
    square = smaller_square(block, 1 / ridge)
    square[np.diag_indices_from(square)] += 1
    root = lapack.dpotrf(square.T, overwrite_a=True)[0]
    return len(square) - float(np.square(lapack.dtrtri(root, overwrite_c=True)[0]).sum())


def criterion(
    name: str, description: Description, record: PathRecord, freedom: Floats, gamma: float
) -> Floats:
    """Return an information criterion at each point, up to a constant.

    Where features number over half the rows, the likelihood grows without limit as the fit nears
    interpolation. The price of a degree of freedom then gets the small-sample correction, and
    models that use over half the rows' freedom are ruled out with inf.
    """
    n, r = description.n_observations, record.l1_ratio
    candidates = np.isfinite(description.penalty_factor) & (description.feature_sds > 0)
    p = max(1, int(candidates.sum()))
    l1, l2 = (penalty_sums(description, record, power) for power in (1, 2))
    losses = record.objectives - record.alphas * (r * l1 + (1 - r) / 2 * l2)
    misfit = description.distribution.misfit(n, record.deviance_ratios, losses)
    price = {"aic": 2.0, "bic": np.log(n), "ebic": np.log(n) + 2 * gamma * np.log(p)}[name]
    if 2 * p <= n:
        return misfit + price * freedom
    corrected = price * freedom * n / np.maximum(n - freedom - 2, 1)
    return np.where(freedom <= max(n / 2, freedom.min()), misfit + corrected, np.inf)

"""The default grid of alphas: from a null fit to one that the penalty hardly binds."""

import numpy as np

from enet_path.design.matrix import Product
from enet_path.records import Floats
from enet_path.solver.problem import Problem
from enet_path.solver.spectrum import Spectrum
from enet_path.solver.walk import Walk

SMALL = 200  # With more features, a decomposition would slow an elastic-net path noticeably.


def default_grid(walk: Walk, n_alphas: int, min_ratio: float | None) -> Floats:
    """Return decreasing, log-spaced alphas. A `min_ratio` fixes the last over the first."""
    problem, l1_ratio = walk.problem, walk.l1_ratio
    tall = _is_tall(problem)
    ratio = min_ratio or (1e-4 if tall else 1e-2)
    if walk.null.strength == 0:  # No feature ever enters, so any grid will do.
        return ratio ** np.linspace(0, 1, n_alphas)
    top = walk.alpha_max if l1_ratio else 100 * _top_curvature(walk)
    if l1_ratio < 1 and min_ratio is None:
        if tall and len(problem.usable) <= SMALL:
            walk.add_missing(problem.usable)
        exact = problem.is_quadratic and (tall or not l1_ratio)
        spectrum = (walk.spectrum(SMALL) if l1_ratio else walk.spectrum()) if exact else None
        floor = _spectral_floor(walk, spectrum) if spectrum else _bounding_floor(walk, ratio)
        ratio = min(ratio, floor / (1 - l1_ratio) / top)
    return top * ratio ** np.linspace(0, 1, n_alphas)


def _is_tall(problem: Problem) -> bool:
    """Tell whether n > p. Only distinct rows count, so that weights and repeats agree."""
    matrix = problem.design.matrix
    n, p = matrix.shape
    if len(problem.y) <= p or len(set(problem.y[: 2 * p].tolist())) > p:
        return len(problem.y) > p
    rows = np.arange(n)[problem.design.rows]
    sds = problem.design.sds
    mixture = np.cos(np.arange(1.0, p + 1))[None] / np.where(sds, sds, np.inf)
    for count in (4 * p, n):
        keys = matrix.multiply([Product(rows[:count], np.arange(p), mixture)])[0][0]
        keys = (keys - mixture[0] @ problem.design.means).astype(np.float32)
        if len(np.unique(keys + 1j * problem.y[:count])) > p:
            return True
    return False


def _top_curvature(walk: Walk) -> float:
    """Return about the largest eigenvalue of the null model's Hessian, per unit of penalty."""
    problem, working = walk.problem, walk.working
    if problem.is_quadratic and (spectrum := walk.spectrum()):
        return float(spectrum.values[-1])
    factors = working.limits.ridges
    roots = np.divide(1, np.sqrt(factors), out=np.zeros(len(factors)), where=factors > 0)
    vector = walk.null.correlations[working.columns] * roots
    for _ in range(8):  # Power iteration.
        vector /= np.linalg.norm(vector)
        vector = working.block.correlate(working.block.times(vector[None] * roots))[0] * roots
    weights, linear = problem.design.weights, problem.offset[None] + working.intercept
    curvature = problem.data.family.derivatives(problem.y, weights, linear).curvature[0] @ weights
    return float(np.linalg.norm(vector) * curvature)


def _spectral_floor(walk: Walk, spectrum: Spectrum) -> float:
    """Return the ridge strength that costs 1% of the degrees of freedom, or 0.002 of R²."""
    values, working = spectrum.values, walk.working
    pulls = walk.null.correlations[working.columns] * np.sqrt(spectrum.weights)
    if spectrum.by_rows:
        pulls = working.block.times(pulls[None] * np.sqrt(spectrum.weights))[0]
    explained = (pulls @ spectrum.vectors) ** 2 / values ** (1 + spectrum.by_rows)
    strengths = values[-1] * (0.002 * values[0] / values[-1]) ** np.linspace(0, 1, 200)
    lost = strengths[:, None] / (values + strengths[:, None])
    harmless = (lost.mean(axis=1) <= 0.01) & (lost**2 @ explained <= 0.004 * working.null_loss)
    return float(strengths[harmless.argmax()])


def _bounding_floor(walk: Walk, ratio: float) -> float:
    """Return a ridge strength that pulls on no coefficient harder than the lasso path's end does.

    This takes a coefficient to be at most the size that would explain the whole response.
    """
    problem, null = walk.problem, walk.null
    last = ratio * null.strength
    norms, factors = problem.limits.norms[problem.usable], problem.limits.factors[problem.usable]
    reachable = norms[(factors > 0) & (norms * null.spread >= last * factors)]
    return (
        last
        * float(reachable.min(initial=norms.max()))
        / (null.spread if problem.is_quadratic else 1.0)
    )

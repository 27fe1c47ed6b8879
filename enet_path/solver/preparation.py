"""The first pass over X: from validated data to a problem for each set of weights."""

from functools import reduce

import numpy as np

from enet_path.design.dense import DenseMatrix
from enet_path.design.moments import Scatter, merge_scatters
from enet_path.design.standardized import Design, require_finite
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel
from enet_path.solver.problem import Data, Problem, Settings, Summary, probe_for


def prepare(
    data: Data, n_points: int, settings: Settings, folds: list[Indices] | None = None
) -> list[Problem]:
    """Return the problem on all rows, then one for each set of training rows, in one pass."""
    weights = data.weights[None]
    if folds:
        weights = np.array([np.bincount(rows, minlength=len(data.y)) for rows in folds])
        weights = np.vstack([data.weights, weights * data.weights])
        weights[1:] /= weights[1:].sum(axis=1, keepdims=True)
    if isinstance(data.matrix, DenseMatrix) and _summary_pays(data, n_points, settings):
        cells, counts = _cells(folds or [], len(data.y))
        squares = 9 * counts.shape[1] + 3 * len(weights)
        if counts.shape[1] <= 2 * len(weights) and memory.fits(
            8 * data.matrix.shape[1] ** 2 * squares
        ):
            scatters = data.matrix.scatters(data.y - data.offset, data.weights, cells)

            def summarise(fold: int) -> Problem:
                problem = _summarised(data, weights[fold], _pooled(scatters, counts[fold]))
                if not counts[fold].all():
                    problem.known["held_out"] = _pooled(scatters, 1 - np.sign(counts[fold]))
                return problem

            return parallel.run(summarise, range(len(weights)))

    moments = data.matrix.moments(weights, np.array([probe_for(data, each) for each in weights]))
    return [
        Problem(data, _design(data, each, means, variances), probed)
        for each, means, variances, probed in zip(weights, *moments, strict=True)
    ]


def response_scale(problem: Problem) -> float:
    """Return the scale of the penalised coefficients, which decides what a mixing ratio does.

    A link function leaves the linear predictor without units, so only least squares has one.
    """
    data, design = problem.data, problem.design
    if not problem.is_quadratic:
        return 1.0
    response = problem.y - problem.offset
    response -= response[0]  # So that a constant has a spread of exactly zero.
    response -= design.weights @ response
    scale = float(np.linalg.norm(response * design.roots))
    if not data.standardize:
        sds = design.sds[design.usable & (design.sds > 0) & (data.penalty.factors > 0)]
        scale /= float(np.median(sds)) if len(sds) else 1.0
    return scale if 0 < scale < np.inf else 1.0


def _summary_pays(data: Data, n_points: int, settings: Settings) -> bool:
    """Tell whether the whole Gram matrix costs less than screening, at a pass per few points."""
    n, p = data.matrix.shape
    wanted = min(400 + 50 * n_points, 4 * (settings.max_features or p))
    return data.family.name == "gaussian" and p <= n and p <= 200 + wanted


def _cells(folds: list[Indices], n: int) -> tuple[Indices, Indices]:
    """Group rows that are in the same folds. Return each row's cell, and each cell's uses."""
    cells, uses = np.zeros(n, np.intp), np.ones((1, 1), np.intp)
    for rows in folds:
        times = np.bincount(rows, minlength=n)
        keys = cells * (times.max() + 1) + times
        present = np.bincount(keys) > 0
        earlier, now = np.divmod(np.flatnonzero(present), times.max() + 1)
        cells, uses = (np.cumsum(present) - 1)[keys], np.vstack([uses[:, earlier], now])
    return cells, uses


def _pooled(scatters: dict[int, Scatter], uses: Indices) -> Scatter:
    cells = [cell for cell, times in enumerate(uses.tolist()) for _ in range(times)]
    return reduce(merge_scatters, [scatters[cell] for cell in cells])


def _design(data: Data, weights: Floats, means: Floats, variances: Floats) -> Design:
    require_finite(data.matrix, variances, data.names)
    return Design(
        data.matrix,
        weights,
        means,
        variances,
        allowed=data.penalty.allowed,
        unpenalised=data.penalty.factors == 0,
        standardize=data.standardize,
        fit_intercept=data.fit_intercept,
    )


@np.errstate(invalid="ignore", over="ignore")
def _summarised(data: Data, weights: Floats, scatter: Scatter) -> Problem:
    total = scatter.products[-1, -1]
    shifts = scatter.products[-1] / total
    means = (scatter.origin + shifts)[:-1]
    variances = scatter.products.diagonal()[:-2] / total - shifts[:-2] ** 2
    design = _design(data, weights, means[:-1], variances)
    probed = scatter.products[-2, :-2] / total - shifts[-2] * shifts[:-2]
    correlations = probed if data.fit_intercept else probed + means[-1] * means[:-1]

    kept = slice(len(probed)) if design.usable.all() else design.usable.nonzero()[0]
    scales = design.reciprocals[kept]
    # The products were taken about the origin; the Gram matrix is about the centre.
    left = np.array([shifts[kept], means[kept] - design.center[kept]]) * scales
    right, gram = left * [[-1], [1]], np.empty((len(scales), len(scales)))

    def fill(part: slice) -> None:
        products = scatter.products[part if isinstance(kept, slice) else kept[part]][:, kept]
        np.multiply(products, scales / total, out=gram[part])
        gram[part] *= scales[part, None]
        gram[part] += left.T[part] @ right

    parallel.run(fill, parallel.split(len(gram), gram.size / 2**17))
    summary = Summary(gram, correlations[kept] * scales)
    return Problem(data, design, probed, summary)

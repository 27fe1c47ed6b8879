"""The relaxed lasso: each point's features refitted without a penalty, and blends of the two."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from enet_path.inputs.arrays import as_matrix
from enet_path.penalty import PenaltyOptions
from enet_path.records import Floats, Indices, PathRecord, Unpenalised
from enet_path.resampling.refit import Refit
from enet_path.selection.separation import separating
from enet_path.solver.preparation import prepare
from enet_path.solver.problem import restricted
from enet_path.solver.walk import Start


def unpenalised(refit: Refit, path: PathRecord) -> Unpenalised:
    """Refit each point of a sample's path on its own features.

    From the first point whose features outnumber the rows or separate them, or whose refit cannot
    be certified, none is refitted.
    """
    features = np.unique(path.by_feature.indices).astype(np.intp)
    coordinates = _coordinates(features, path.n_features, path.n_outputs)
    coefs = path.sparse_coefs[:, coordinates].toarray()
    intercepts, residuals = path.intercepts.copy(), path.kkt_residuals.copy()
    converged, exists = path.converged.copy(), np.zeros(len(coefs), bool)
    narrow, columns = _narrowed(refit, features)
    problem = narrow.problem
    places = _coordinates(columns, problem.data.matrix.shape[1], path.n_outputs)
    patterns = coefs.reshape(len(coefs), path.n_outputs, len(features)).any(axis=1)
    for point, active in enumerate(patterns):
        if not (point and np.array_equal(active, patterns[point - 1])):
            if active.sum() + problem.data.fit_intercept > len(problem.y):
                break
            start = Start(0.0, places, coefs[point], intercepts[point])
            own = narrow._replace(problem=restricted(problem, columns[active]))
            fit = own.path(np.zeros(1), start)
            if not fit.converged[0] or len(separating(problem.data, fit, 0)):
                break
            refitted = fit.sparse_coefs.toarray()[0, places]
        coefs[point], intercepts[point], exists[point] = refitted, fit.intercepts[0], True
        residuals[point], converged[point] = fit.kkt_residuals[0], fit.converged[0]
    packed = sparse.csr_array(coefs)
    parts = packed.data, coordinates[packed.indices], packed.indptr
    everywhere = sparse.csr_array(parts, path.sparse_coefs.shape)
    return Unpenalised(everywhere, intercepts, residuals, converged, exists)


def blends(
    path: PathRecord, refits: Unpenalised, gammas: tuple[float, ...]
) -> tuple[sparse.csr_array, Floats]:
    """Return the coefficients and intercepts of all the points, for one gamma after another."""
    relaxed = [refits.blend(path, gamma) for gamma in gammas]
    coefs = sparse.vstack([each.sparse_coefs for each in relaxed], "csr")
    return coefs, np.concatenate([each.intercepts for each in relaxed])


def _coordinates(features: Indices, n_features: int, n_outputs: int) -> Indices:
    """Return the coordinates of some features, for one output after another."""
    return (features + n_features * np.arange(n_outputs)[:, None]).ravel()


def _narrowed(refit: Refit, columns: Indices) -> tuple[Refit, Indices]:
    """Return a refit that reads no other columns of X, and the places of these in it."""
    problem, data = refit.problem, refit.problem.data
    refit = refit._replace(l1_ratio=1.0, progress=refit.progress.uncounted())
    if problem.summary is not None or not len(columns):
        return refit, columns
    factors, lower, upper, bounded, *_ = data.penalty  # Without a penalty, groups mean nothing.
    data = replace(
        data,
        matrix=as_matrix(problem.design.matrix.gather(columns).T),
        weights=refit.sample.weights(data),
        penalty=PenaltyOptions(
            factors[columns], lower[columns], upper[columns], bounded, joint=False
        ),
        names=None,
    )
    (narrow,) = prepare(data, refit.plan.n_points, refit.plan.settings._replace(max_features=None))
    return refit._replace(problem=narrow), np.arange(len(columns))

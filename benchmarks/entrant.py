"""Time an entrant on a saved problem: `python entrant.py FOLDER NAME SETTING TOL HOPELESS`.

This file runs in each peer's own environment, so it imports nothing from the project.
An entrant returns the call to time, and a function from its result to (coefs, intercepts).
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse


def best_time(call, hopeless=float("inf"), seconds=1.0):
    """Return the best time of several runs after a warm-up, and the result.

    The runs end early when they take many seconds, or are still slower than `hopeless`. If that is
    0 there is only one.
    """
    times = []
    while True:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        enough = len(times) > 3 and sum(times[1:]) > seconds
        # A slow first call may be all warm-up, so no entrant is given up on within two seconds.
        beaten = sum(times) > 2 and min(times) > hopeless * (1 if len(times) > 1 else 5)
        if enough or beaten or sum(times) > 6 or not hopeless:
            return min(times), result


def enet_path(X, y, r, alphas, family, setting, tol):
    from enet_path import cross_validate, fit_path

    options = {"l1_ratio": r, "alphas": alphas, "family": family, "standardize": False}
    if setting == "cv":
        return lambda: cross_validate(X, y, **options), lambda cv: (
            cv.path.coefs,
            cv.path.intercepts,
        )
    return lambda: fit_path(X, y, **options), lambda path: (path.coefs, path.intercepts)


def adelie(X, y, r, alphas, family, setting, tol):
    import adelie as ad

    threads = int(setting)
    glm = getattr(ad.glm, family)(y)
    options = {"tol": tol, "max_iters": 10**8} if tol else {}

    def call():
        wrap = ad.matrix.sparse if sparse.issparse(X) else ad.matrix.dense
        return ad.grpnet(
            wrap(X, method="naive", n_threads=threads),
            glm,
            alpha=r,
            lmda_path=alphas,
            early_exit=False,
            progress_bar=False,
            n_threads=threads,
            **options,
        )

    return call, lambda state: (state.betas.toarray(), state.intercepts)


def centring(X):
    """Return the arguments with which scikit-learn and celer centre sparse data."""
    if not sparse.issparse(X):
        return {}
    return {"X_offset": np.asarray(X.mean(axis=0)).ravel(), "X_scale": np.ones(X.shape[1])}


def with_intercepts(X, y, coefs):
    return coefs, y.mean() - coefs @ np.asarray(X.mean(axis=0)).ravel()


def scikit_learn(X, y, r, alphas, family, setting, tol):
    from sklearn.linear_model import ElasticNetCV, enet_path

    if setting == "cv":  # It returns one model, so its answer is not judged.
        model = ElasticNetCV(l1_ratio=r, alphas=alphas, cv=10, n_jobs=2)
        return lambda: model.fit(X, y), lambda _: (np.zeros((len(alphas), X.shape[1])), 0 * alphas)
    options = centring(X) | ({"tol": tol, "max_iter": 10**6} if tol else {})
    return (
        lambda: enet_path(X, y, l1_ratio=r, alphas=alphas, copy_X=False, **options),
        lambda result: with_intercepts(X, y, result[1].T),
    )


def celer(X, y, r, alphas, family, setting, tol):
    from celer import celer_path

    options = centring(X) | {"prune": 1, "tol": tol or 1e-4}
    return (
        lambda: celer_path(X, y, "lasso", alphas=alphas, l1_ratio=r, **options),
        lambda result: with_intercepts(X, y, result[1].T),
    )


def skglm(X, y, r, alphas, family, setting, tol):
    from skglm import ElasticNet

    model = ElasticNet(l1_ratio=r, fit_intercept=sparse.issparse(X), tol=tol or 1e-4)
    model.path(X[:, :20], y, alphas[::50])  # Its compiling is start-up, which is not timed.
    return (
        lambda: model.path(X, y, alphas),
        lambda result: with_intercepts(X, y, result[1][: X.shape[1]].T),
    )


def svd(X, y, r, alphas, family, setting, tol):
    def call():
        left, values, right = np.linalg.svd(X, full_matrices=False)
        return values / (values**2 + len(y) * alphas[:, None]) * (y @ left) @ right

    return call, lambda coefs: with_intercepts(X, y, coefs)


def read(folder):
    """Read a problem as `peers.written` left it."""
    facts = json.loads((folder / "facts.json").read_text())
    shape = facts["n"], facts["p"]
    X = np.fromfile(folder / "values")
    if (folder / "indptr").exists():
        parts = (np.fromfile(folder / name, np.int32) for name in ("indices", "indptr"))
        X = sparse.csc_matrix((X, *parts), shape=shape)
    else:
        X = X.reshape(shape, order="F")
    y, alphas = np.fromfile(folder / "y"), np.fromfile(folder / "alphas")
    return X, y, facts["l1_ratio"], alphas, facts["family"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder, name, setting, tol, hopeless = Path(sys.argv[1]), *sys.argv[2:]
    call, unpack = globals()[name.replace("-", "_")](*read(folder), setting, float(tol))
    seconds, result = best_time(call, float(hopeless))
    coefs, intercepts = unpack(result)
    np.append(seconds, np.column_stack([intercepts, coefs])).tofile(folder / "answer")

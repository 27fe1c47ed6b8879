"""Time a Python peer on saved problems, as `peers.Worker` asks.

This file runs in each peer's own environment, so it imports nothing from the project.
A peer returns the call to time, and a function from its result to (coefs, intercepts).
"""

import sys
import time
import warnings
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy import sparse


def best_time(call, budget=0.2, patience=1.0):
    """Repeat a call for `budget` seconds, and return its best time and its result.

    A first run shorter than `patience` may be mostly warm-up, so it is never the only one.
    """
    times = []
    while not times or sum(times) < (budget if len(times) > 1 else patience):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def adelie(X, y, family, setting, tol, l1_ratio, alphas, feature_groups=None, **_):
    import adelie as ad

    threads, outputs = int(setting), 1
    options = {"tol": tol, "max_iters": 10**8} if tol else {}
    if feature_groups is not None:
        options["groups"] = np.unique(feature_groups, return_index=True)[1]
    if family == "multinomial":
        y = 1.0 * (y[:, None] == np.unique(y))
    if family == "cox":
        response, options["intercept"] = (np.zeros(len(y)), *y.T), False
    elif y.ndim == 2:  # Its loss is divided by the outputs, and its penalty grows with them.
        family = family.replace("gaussian", "multigaussian")
        response, outputs, options["penalty"] = (y,), y.shape[1], np.ones(X.shape[1])
    else:
        response = (y,)

    def call():
        wrap = ad.matrix.sparse if sparse.issparse(X) else ad.matrix.dense
        return ad.grpnet(
            wrap(X, method="naive", n_threads=threads),
            getattr(ad.glm, family)(*response),
            alpha=l1_ratio,
            lmda_path=alphas / outputs,
            early_exit=False,
            progress_bar=False,
            n_threads=threads,
            **options,
        )

    def unpack(state):
        coefs = state.betas.toarray().reshape(-1, X.shape[1], outputs)
        return coefs.transpose(0, 2, 1), state.intercepts

    return call, unpack


def centring(X):
    """Return the arguments with which scikit-learn and celer centre sparse data."""
    if not sparse.issparse(X):
        return {}
    return {"X_offset": np.asarray(X.mean(axis=0)).ravel(), "X_scale": np.ones(X.shape[1])}


def with_intercepts(X, y, coefs):
    return coefs, y.mean() - coefs @ np.asarray(X.mean(axis=0)).ravel()


def scikit_learn(X, y, family, setting, tol, l1_ratio, alphas, folds=None, **_):
    from sklearn.linear_model import ElasticNetCV, enet_path

    if folds:  # It returns one model, so its answer is not judged.
        model = ElasticNetCV(l1_ratio=l1_ratio, alphas=alphas, cv=int(folds), n_jobs=2)
        return lambda: model.fit(X, y), lambda _: (np.zeros((len(alphas), X.shape[1])), 0 * alphas)
    options = centring(X) | ({"tol": tol, "max_iter": 10**6} if tol else {})
    return (
        lambda: enet_path(X, y, l1_ratio=l1_ratio, alphas=alphas, copy_X=False, **options),
        lambda result: with_intercepts(X, y, result[1].T),
    )


def celer(X, y, family, setting, tol, l1_ratio, alphas, **_):
    from celer import celer_path

    options = centring(X) | {"prune": 1, "tol": tol or 1e-4}
    return (
        lambda: celer_path(X, y, "lasso", alphas=alphas, l1_ratio=l1_ratio, **options),
        lambda result: with_intercepts(X, y, result[1].T),
    )


def skglm(X, y, family, setting, tol, l1_ratio, alphas, **_):
    from skglm import ElasticNet

    model = ElasticNet(l1_ratio=l1_ratio, fit_intercept=sparse.issparse(X), tol=tol or 1e-4)
    model.path(X[:, :20], y, alphas[::50])  # Its compiling is start-up, which is not timed.
    return (
        lambda: model.path(X, y, alphas),
        lambda result: with_intercepts(X, y, result[1][: X.shape[1]].T),
    )


def svd(X, y, family, setting, tol, alphas, **_):
    def call():
        left, values, right = np.linalg.svd(X, full_matrices=False)
        return values / (values**2 + len(y) * alphas[:, None]) * (y @ left) @ right

    return call, lambda coefs: with_intercepts(X, y, coefs)


@lru_cache(maxsize=1)
def read(folder):
    """Read a problem as `peers.written` left it."""
    parts = {file.stem: np.fromfile(file).squeeze()[()] for file in folder.glob("*.f8")}
    n, p = parts.pop("shape").astype(int)
    if "indptr" in parts:
        places = (parts.pop(name).astype(np.int32) for name in ("indices", "indptr"))
        X = sparse.csc_matrix((parts.pop("X"), *places), shape=(n, p))
    else:
        X = parts.pop("X").reshape(p, n).T
    return X, np.ascontiguousarray(parts.pop("y").reshape(-1, n).T.squeeze()), parts


def serve(peer):
    for line in sys.stdin:
        folder, family, setting, *numbers = line.rstrip("\n").split("\t")
        tol, budget, patience, stride = map(float, numbers)
        X, y, options = read(Path(folder))
        call, unpack = peer(X, y, family, setting, tol, **options)
        print("started", flush=True)
        seconds, result = best_time(call, budget, patience)
        print(seconds, flush=True)
        coefs, intercepts = unpack(result)
        points = np.arange(len(coefs))[:: -int(stride)][::-1]
        coefs[points].tofile(Path(folder, "coefs"))
        intercepts[points].tofile(Path(folder, "intercepts"))
        print(len(coefs), "nan", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    serve(globals()[sys.argv[1].replace("-", "_")])

"""Time every feature through each interface, on inputs that the solver was not tuned on."""

import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import dask.array
import numpy as np
from scipy import sparse

from benchmarks import problems
from benchmarks.entrant import best_time
from benchmarks.report import duration, header, row
from enet_path import cross_validate, estimators, fit_path, fit_sweep, load

INPUTS = {
    "Small, 300 × 30": partial(problems.normal, 300, 30, serial=0.6, k=8),
    "Wide, 600 × 15,000": partial(problems.normal, 600, 15_000, serial=0.4, k=30),
    "Tall, 80,000 × 120": partial(problems.normal, 80_000, 120, common=0.2, k=40),
    "Sparse, 6,000 × 25,000": partial(problems.counts, 6000, 25_000, 40, 150),
}


def functions(X, responses, folder):
    y = responses["gaussian"]
    for name, l1_ratio in ("lasso", 1), ("r = 0.5", 0.5), ("r = 0.05", 0.05), ("ridge", 0):
        yield f"`fit_path`, {name}", partial(fit_path, X, y, l1_ratio=l1_ratio)
    for family in "binomial", "poisson":
        yield f"`fit_path`, {family}", partial(fit_path, X, responses[family], family=family)
    if not sparse.issparse(X):
        yield "`fit_path`, Dask", partial(fit_path, dask.array.from_array(X, 4000), y)
    yield "`fit_sweep`, six ratios", partial(fit_sweep, X, y)
    yield "`cross_validate`, five folds", partial(cross_validate, X, y, folds=5)

    path = fit_path(X, y, l1_ratio=1, max_features=200)
    path.save(file := folder / "path.npz")
    model = path.at(0.98 * path.alphas[len(path) // 2])

    def fresh():  # A result remembers its events and degrees of freedom.
        return type(path)(path.study, path._source)

    yield "`at`", partial(path.at, model.alpha)
    yield "`select(n_features=)`", partial(path.select, n_features=model.n_active + 1)
    yield "`select(l1_norm=)`", partial(path.select, l1_norm=0.5)
    yield '`select("bic")`', lambda: fresh().select("bic")
    yield "`events`", lambda: fresh().events()
    yield "`relax`", model.relax
    yield "`predict`, every point", partial(path.predict, X)
    yield "`to_frame(coefs=True)`", partial(path.to_frame, coefs=True)
    yield "`save`", lambda: fresh().save(file)
    yield "`load` and `with_data`", lambda: load(file).with_data(X, y)
    yield "`plot`", partial(path.plot, file=folder / "path.png")
    yield "`explore`", partial(path.explore, folder / "path.html")


def models(X, responses, folder):
    for name, family in ("Elastic", "gaussian"), ("Logistic", "binomial"), ("Poisson", "poisson"):
        y = responses[family]
        chosen = getattr(estimators, f"{name}NetCV")(standardize=True)
        yield f"`{name}NetCV.fit`", partial(chosen.fit, X, y)
        single = getattr(estimators, f"{name}Net")(chosen.alpha_, standardize=True)
        yield f"`{name}Net.fit` at that alpha", partial(single.fit, X, y)
    yield "`predict`", partial(single.predict, X)


def commands(X, responses, folder):
    data = "X.npz" if sparse.issparse(X) else "X.npy"
    (sparse.save_npz if sparse.issparse(X) else np.save)(folder / data, X)
    np.save(folder / "y.npy", responses["gaussian"])
    for name, line in {
        "fit": f"fit {data} --target y.npy -o fit.npz",
        "fit --cv 5": f"fit {data} --target y.npy --cv 5 -o fit.npz",
        "plot": "plot fit.npz -o fit.png",
        "explore": "explore fit.npz -o fit.html",
        "coef": "coef fit.npz",
        "predict": f"predict fit.npz {data}",
    }.items():
        call = [sys.executable, "-m", "enet_path", *line.split()]
        run = partial(subprocess.run, call, cwd=folder, check=True, capture_output=True)
        yield f"`enet-path {name}`", run


def seconds(call):
    """Return the best of several runs of a quick call, of two of a slow one, or else of one."""
    first = best_time(call, hopeless=0)[0]
    if first >= 3:
        return first
    again = best_time(call, seconds=0.1) if first < 0.3 else best_time(call, hopeless=0)
    return min(first, again[0])


def main():
    times = defaultdict(dict)
    for title, make in INPUTS.items():
        X = make()[0]
        responses = {name: make(family=name)[1] for name in ("gaussian", "binomial", "poisson")}
        with tempfile.TemporaryDirectory() as folder:
            for interface in functions, models, commands:
                for name, call in interface(X, responses, Path(folder)):
                    times[name][title] = duration(seconds(call))
    header("Call", *INPUTS)
    for name, cells in times.items():
        row(name, *(cells.get(title, "") for title in INPUTS))


if __name__ == "__main__":
    main()

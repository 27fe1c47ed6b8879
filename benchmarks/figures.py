"""Time figures of 50,000 features and of 20 classes, from the call to a finished PNG."""

import io
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib import pyplot

from benchmarks.problems import normal
from enet_path import cross_validate, fit_path, stability_selection

REPEATS = 3
FIRST_FIGURE = """
import io, sys, time, enet_path
result = enet_path.load(sys.argv[1])
start = time.perf_counter()
result.plot().savefig(io.BytesIO(), format="png")
print(time.perf_counter() - start)
"""


def later_figure(result, kind=None):
    start = time.perf_counter()
    (result.plot(kind) if kind else result.plot()).savefig(io.BytesIO(), format="png")
    seconds = time.perf_counter() - start
    pyplot.close("all")
    return seconds


def first_figure(file):
    """Time a fresh process's first figure, which has to import matplotlib."""
    return float(subprocess.check_output([sys.executable, "-c", FIRST_FIGURE, file]))


def classes(n=600, p=1000, count=20):
    """Return a cross-validation of many classes, and its model's assessment on new rows."""
    rng = np.random.default_rng(0)
    y, X = np.arange(2 * n) % count, rng.normal(size=(2 * n, p))
    X[:, :100] += 0.5 * rng.normal(size=(count, 100))[y]
    cv = cross_validate(X[:n], y[:n], family="multinomial", l1_ratio=1, folds=3)
    return cv, cv.select().assess(X[n:], y[n:])


def main(_):
    X, y = normal(200, 50_000)
    results = {
        "lasso": fit_path(X, y, l1_ratio=1),
        "r = 0.05": fit_path(X, y, l1_ratio=0.05),
        "ridge": fit_path(X, y, l1_ratio=0),
        "lasso, cross-validated": cross_validate(X, y, l1_ratio=1, folds=5),
    }
    print(f"| 200 × 50,000, median of {REPEATS} | Plot and save (s) | In a fresh process (s) |")
    print("|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "result.npz")
        for name, result in results.items():
            result.save(file)
            later = statistics.median(later_figure(result) for _ in range(REPEATS))
            first = statistics.median(first_figure(file) for _ in range(REPEATS))
            print(f"| {name} | {later:.2f} | {first:.2f} |")

    cv = cross_validate(X, y, l1_ratio=[1, 0.5, 0], folds=3)
    others = {f"`{kind}`, three ratios": (cv, kind) for kind in ("panels", "loss", "optimality")}
    for name in "lasso", "ridge":
        path = results[name]
        model = path.at(path.alphas[-1])
        others |= {f"`{kind}`, {name}": (path, kind) for kind in ("active", "profile")}
        others |= {f"`{kind}`, {name} model": (model, kind) for kind in ("effects", "profile")}
    groups = np.arange(X.shape[1]) // 5
    others["`path`, 10,000 groups"] = fit_path(X, y, l1_ratio=1, feature_groups=groups), "path"
    others["`stability`"] = stability_selection(X, y, l1_ratio=1, n_subsamples=20), "stability"
    cv, report = classes()
    for result, kinds in (
        (cv, ("path", "outputs", "active", "profile")),
        (cv.select(), ("effects",)),
        (report, ("confusion", "roc")),
    ):
        others |= {f"`{kind}`, 20 classes of 600 × 1,000": (result, kind) for kind in kinds}
    for name, (result, kind) in others.items():
        later = statistics.median(later_figure(result, kind) for _ in range(REPEATS))
        print(f"| {name} | {later:.2f} | |")

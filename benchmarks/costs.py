"""What one call costs beside another, in time and in memory."""

import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from sklearn import linear_model

from benchmarks import problems
from benchmarks.entrant import best_time
from benchmarks.report import duration, factor, header, row
from enet_path import cross_validate, estimators, families, fit_path, fit_sweep
from enet_path.resampling.concordance import concordance


def seconds(call):
    """Return a call's best time of at least two, since the first may compile."""
    return best_time(call, budget=0.5, patience=np.inf)[0]


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def selecting(problem):
    """Time `select("bic")` on new paths, since a path remembers its degrees of freedom."""
    paths = problem.fit(), problem.fit()
    return min(best_time(partial(path.select, "bic"), patience=0)[0] for path in paths)


def comparisons(size):
    """Yield the data, a call and its time, and the same of the call that it is set against."""
    n = round(80_000 * size)
    tall = partial(problems.normal, n, 120, k=40, common=0.2)
    gaussian = "Gaussian path", seconds(partial(fit_path, *tall()))
    for family in "binomial", "poisson":
        call = partial(fit_path, *tall(family=family), family=family)
        yield f"{n:,} × 120", f"{family.capitalize()} path", seconds(call), *gaussian

    dollars = problems.make("dollars", size=size)
    half, ridge = (seconds(partial(dollars.fit, l1_ratio=r)) for r in (0.5, 0))
    yield "dollars", "`l1_ratio=0.5`, nearly ridge", half, "Ridge path", ridge

    one_hot = problems.make("categories-binomial", size=size)
    for family in "gaussian", "binomial":
        problem = one_hot.changed(family=family)
        path = f"{family.capitalize()} path", seconds(problem.fit)
        yield "categories-binomial", '`select("bic")`', selecting(problem), *path

    for name in "tall", "wide":
        X, y, *_ = problems.make(name, size=size)
        path = "Path", seconds(partial(fit_path, X, y))
        # Separate columns, as a file reader leaves them.
        columns = {f"x{j}": X[:, j].copy() for j in range(X.shape[1])}
        for title, call in {
            "Ten folds": partial(cross_validate, X, y),
            "Sweep of six ratios": partial(fit_sweep, X, y),
            "Path of a pandas table": partial(fit_path, pd.DataFrame(columns), y),
            "Path of a Polars table": partial(fit_path, pl.DataFrame(columns), y),
        }.items():
            yield name, title, seconds(call), *path


def ratios(inputs):
    header("Data", "Call", "Set against", "Its time", "The other's", "Ratio", text=3)
    for data, title, time, other, base in comparisons(inputs.size):
        row(data, title, other, duration(time), duration(base), factor(time / base))


def memory(inputs):
    header("Call", "X", "Peak beyond X", "÷ X")
    named = dict(inputs.each(["tall", "wide", "linked-binomial", "mice-binomial", "wide-classes"]))
    X, y = problems.normal(round(1_000_000 * inputs.size), 10, k=5)
    named[f"Ten folds on {len(X):,} × 10"] = problems.Problem(X, y, {"folds": 10})
    for name, problem in named.items():
        problem.fit()  # Compiling allocates too.
        peak, size = peak_memory(problem.fit), problem.X.nbytes
        row(name, f"{size / 1e6:.0f} MB", f"{peak / 1e6:.0f} MB", f"{peak / size:.2f}")


def cox(inputs):
    names = "Loss and gradient", "Concordance", "Path of 10 columns"
    header("Rows", *(cell for name in names for cell in (name, "Peak")))
    for rows in 10_000, 100_000, 1_000_000:
        n = round(rows * inputs.size)
        X, y = problems.normal(n, 10, k=5, family="cox")
        y[:, 0] -= np.random.default_rng(0).random(n)  # Without ties there are the most risk sets.
        spells = np.c_[np.zeros(n), y, np.zeros(n)]  # Start, stop, event and stratum.
        arguments = spells, np.full(n, 1 / n), X[None, :, 0].copy()
        cells = []
        for call in (
            partial(families.Cox().derivatives, *arguments),
            partial(concordance, *arguments),
            partial(fit_path, X, y, family="cox", n_alphas=20),
        ):
            cells += duration(seconds(call)), f"{peak_memory(call) / 1e6:,.1f} MB"
        row(f"{n:,}", *cells)


def against_scikit_learn(inputs):
    header("Estimator", "Problem", "scikit-learn", "Ours", "Speed-up", text=2)
    for title, names in (
        ("ElasticNet", ["square", "tall", "wide", "sparse"]),
        ("ElasticNetCV", ["small", "genes", "spectra"]),
    ):
        for name, problem in inputs.each(names):
            options = {"l1_ratio": problem.l1_ratio}
            options |= {"alpha": problem.alphas[60]} if title == "ElasticNet" else {}
            theirs, ours = (
                partial(getattr(module, title)(**options).fit, problem.X, problem.y)
                for module in (linear_model, estimators)
            )
            with warnings.catch_warnings(action="ignore"):  # It often does not converge.
                theirs = best_time(theirs, budget=0.5)[0]
            ours = seconds(ours)
            row(f"`{title}`", name, duration(theirs), duration(ours), factor(theirs / ours))

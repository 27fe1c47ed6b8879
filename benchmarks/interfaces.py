"""What the estimators, tables and the command cost. Name sections to run only those."""

import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn import linear_model

import enet_path
from benchmarks import problems
from enet_path import estimators


def seconds(work, budget=1.5):
    """Return the best of up to seven runs, or of as many as start within the budget."""
    times = []
    while len(times) < 7 and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def available(names):
    for name in names:
        try:
            yield name, problems.make(name)
        except FileNotFoundError:
            continue


def race(name, problem, title, **parameters):
    times = [
        seconds(partial(getattr(module, title)(**parameters).fit, problem.X, problem.y))
        for module in (estimators, linear_model)
    ]
    n, p = problem.X.shape
    return (
        f"`{title}`",
        f"{name}, {n:,} × {p:,}",
        *(f"{t:.3f}" for t in times),
        f"{times[1] / times[0]:.1f}",
    )


def single():
    yield "Estimator", "Problem", "enet_path (s)", "scikit-learn (s)", "Speed-up"
    for name, problem in available(["tall", "square", "wide", "wide-correlated", "sparse"]):
        yield race(name, problem, "ElasticNet", alpha=problem.alphas[60], l1_ratio=problem.l1_ratio)


def validated():
    yield "Estimator", "Problem", "enet_path (s)", "scikit-learn (s)", "Speed-up"
    for name, problem in available(["small", "genes", "spectra", "crime", "tall"]):
        if problem.l1_ratio == 1:
            yield race(name, problem, "LassoCV")
        else:
            yield race(name, problem, "ElasticNetCV", l1_ratio=problem.l1_ratio)


def tables():
    yield "`fit_path` on", "Array (s)", "pandas ÷ array", "Polars ÷ array"
    for name, (X, y, *_) in available(["tall", "genes", "wide"]):
        # Separate columns, as a file reader leaves them.
        columns = {f"x{j}": X[:, j].copy() for j in range(X.shape[1])}
        array, *others = (
            seconds(partial(enet_path.fit_path, data, y))
            for data in (X, pd.DataFrame(columns), pl.DataFrame(columns))
        )
        yield (
            f"{name}, {len(X):,} × {X.shape[1]:,}",
            f"{array:.3f}",
            *(f"{t / array:.2f}" for t in others),
        )


def command():
    yield "Command", "Time (s)"
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        lines = ["--help"]
        for n, p in ((400, 10), (50_000, 100), (100, 50_000)):
            X = rng.normal(size=(n, p)).round(4)
            table = pl.DataFrame(X).with_columns(y=X[:, :5].sum(axis=1) + rng.normal(size=n))
            table.write_csv(Path(folder, f"{n}x{p}.csv"))
            lines.append(f"fit {n}x{p}.csv --target y -o fit.npz")
        for line in lines:
            call = [sys.executable, "-m", "enet_path", *line.split()]
            run = partial(subprocess.run, call, cwd=folder, check=True, capture_output=True)
            yield f"`enet-path {line}`", f"{seconds(run):.2f}"


READER = """
import sys, time
from enet_path.cli import data
from enet_path.cli.arguments import build_parser
from enet_path.inputs.tables import read_cells

arguments = build_parser().parse_args(["fit", sys.argv[1], "-t", "y", "-o", "fit.npz"])
start = time.perf_counter()
read_cells(data.read_for_fit(arguments).X)
print(time.perf_counter() - start)
"""
# A child inherits its parent's high-water mark, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def measured(folder, *arguments):
    """Run Python, and return the words that it prints, followed by its peak memory in bytes."""
    call = [sys.executable, "-c", PEAK, *arguments]
    return subprocess.run(call, cwd=folder, check=True, capture_output=True).stdout.split()


def reading():
    yield "CSV", "Size (MB)", "Reading (s)", "Its peak (MB)", "Peak of `enet-path fit` (MB)"
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        for n, p, text in ((190_000, 100, False), (190_000, 100, True), (380, 50_000, False)):
            X = rng.normal(size=(n, p)).round(4)
            table = pl.DataFrame(X).with_columns(y=X[:, :5].sum(axis=1) + rng.normal(size=n))
            if text:
                table = table.with_columns(town=rng.choice(["Łódź", "Paris, TX", "Oslo"], n))
            table.write_csv(file)
            seconds, peak = map(float, measured(folder, "-c", READER, file))
            whole = measured(folder, "-m", "enet_path", "fit", file, "-t", "y", "-o", "fit.npz")
            sizes = (f"{size / 1e6:.0f}" for size in (file.stat().st_size, peak, float(whole[-1])))
            title = f"{n:,} × {p:,}" + ", and a column of quoted text" * text
            yield title, next(sizes), f"{seconds:.1f}", *sizes


def main():
    warnings.filterwarnings("ignore", module="sklearn")
    estimators.LassoCV().fit(*problems.normal(50, 80))  # Load the compiled kernels.
    for section in (single, validated, tables, command, reading):
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            for k, row in enumerate(section()):
                print(
                    f"| {' | '.join(row)} |" + ("" if k else f"\n{'|---' * len(row)}|"), flush=True
                )
            print()


if __name__ == "__main__":
    main()

"""What users' real calls cost, beside the plain call and beside the machine's limits."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial

import numpy as np

from benchmarks import problems
from benchmarks.entrant import best_time
from benchmarks.report import duration, factor, header, row
from enet_path import cross_validate, fit_path, fit_sweep

FIRST_FIT = """
import enet_path, enet_path.datasets
enet_path.fit_path(*enet_path.datasets.load_diabetes()[:2])
"""


def seconds(call):
    return best_time(call, seconds=0.4)[0]


def plain(problem, X=None, function=fit_path, **options):
    options = {
        "l1_ratio": problem.l1_ratio,
        "alphas": problem.alphas,
        "standardize": False,
    } | options
    return partial(function, problem.X if X is None else X, problem.y, **options)


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def variants(made):
    names = "C order", "float32", "Standardised", "Weights", "Factors", "Bounds", "Mapped"
    header("Problem", "Plain call", *names)
    rng = np.random.default_rng(0)
    for name, problem in made.items():
        n, p = problem.X.shape
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/X.npy", problem.X)
            calls = (
                plain(problem, np.ascontiguousarray(problem.X)),
                plain(problem, problem.X.astype(np.float32)),
                plain(problem, standardize=True),
                plain(problem, sample_weight=rng.uniform(0.5, 2, n)),
                plain(problem, penalty_factor=rng.uniform(0.5, 2, p)),
                plain(problem, lower=-0.1, upper=0.2),
                plain(problem, np.load(f"{folder}/X.npy", mmap_mode="r")),
            )
            base = seconds(plain(problem))
            row(name, duration(base), *(factor(seconds(call) / base) for call in calls))


def beyond_one_path(made):
    names = "Default grid", "`at()`", "Ten folds", "Six-ratio sweep", "Six separate calls"
    header("Problem", "Path", *names)
    for name, problem in made.items():
        base, path = best_time(plain(problem), seconds=0.4)
        default = partial(fit_path, problem.X, problem.y)
        calls = (
            partial(default, l1_ratio=problem.l1_ratio),
            partial(path.at, 0.98 * path.alphas[60]),
            plain(problem, function=cross_validate),
            partial(fit_sweep, problem.X, problem.y),
        )
        separate = sum(seconds(partial(default, l1_ratio=r)) for r in (1, 0.9, 0.5, 0.1, 0.01, 0))
        row(name, duration(base), *(factor(t / base) for t in (*map(seconds, calls), separate)))


def growth():
    header("X", "Time", "Peak memory ÷ X", "Bare operation", "Time ÷ that")
    for n, p, options in (
        (50_000, 500, {"common": 0.5}),
        (500_000, 500, {"common": 0.5}),
        (200, 50_000, {}),
        (200, 500_000, {}),
    ):
        X, y = problems.normal(n, p, **options)
        call = partial(fit_path, X, y, l1_ratio=0.5 if n > p else 1)
        time, memory = seconds(call), peak_memory(call) / X.nbytes
        label, left = ("XᵀX", X.T) if n > p else ("one pass, yᵀX", y)
        bare = seconds(partial(np.matmul, left, X))
        row(
            f"{n:,} × {p:,}",
            duration(time),
            f"{memory:.2f}",
            f"{label}: {duration(bare)}",
            factor(time / bare),
        )


def start_up():
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(
            subprocess.run, [sys.executable, "-c", FIRST_FIT], env=environment, check=True
        )
        first, later = best_time(run, hopeless=0)[0], seconds(run)
    header("From starting Python to a small fitted path", "Time")
    row("The first time, with compiling", duration(first))
    row("Later", duration(later))


def main():
    names = ["tall", "wide"] + ["genes", "genotypes"] * problems.DATA.is_dir()
    made = {name: problems.make(name) for name in names}
    for part in partial(variants, made), partial(beyond_one_path, made), growth, start_up:
        part()
        print()


if __name__ == "__main__":
    main()

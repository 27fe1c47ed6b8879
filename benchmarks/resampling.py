"""Compare default choices, relaxed cross-validation and stability selection with glmnet's."""

import subprocess
from functools import partial

import numpy as np

from benchmarks import peers, problems
from benchmarks.calls import peak_memory
from benchmarks.entrant import best_time
from benchmarks.report import duration, factor, header, row
from enet_path import cross_validate, stability_selection

JOBS = {"stability": "Stability selection", "relaxed": "Relaxed cross-validation"}


def folds_for(y):
    return np.random.default_rng(0).permutation(len(y)) % 10


def glmnet(job, problem):
    with peers.written(problem) as folder:
        folds_for(problem.y).astype(float).tofile(folder / "folds")
        words = folder, job, *problem.X.shape, problem.l1_ratio, problem.family
        command = [peers.PROGRAMS["glmnet"], peers.HERE / "resampling.R", *map(str, words)]
        return list(map(float, subprocess.check_output(command).split()))


def choice(name, scale):
    X, y = problems.real(name)
    X, y = X.astype(float), scale * y.astype(float)
    cv = cross_validate(X, y, folds=folds_for(y))
    model = cv.select()
    (loss,) = cv.mean_loss[cv.alphas == model.alpha]
    _, size, their_loss = glmnet("choice", problems.Problem(X, y, 0.5, cv.alphas, "gaussian"))
    shares = (f"{1 - each / y.var():.3f}" for each in (loss, their_loss))
    row(name, f"{scale:,}", model.n_active, int(size), *shares)


def race(name, job):
    problem = problems.make(name)
    X, y, l1_ratio, alphas, family = problem
    call = partial(stability_selection, X, y)
    if job == "relaxed":
        call = partial(cross_validate, X, y, folds=folds_for(y), relax=True)
    ours = best_time(partial(call, l1_ratio=l1_ratio, alphas=alphas, family=family))[0]
    (theirs,) = glmnet(job, problem)
    row(JOBS[job], name, duration(ours), duration(theirs), factor(theirs / ours))


def memory():
    X, y = problems.normal(1_000_000, 10, k=5)
    peak = peak_memory(lambda: cross_validate(X, y))
    print(f"Ten folds on 1,000,000 × 10, which is 80 MB, allocate at most {peak / 1e6:.0f} MB.")


def main():
    header("Data", "y times", "Features", "glmnet's", "Held-out R²", "glmnet's")
    for name in "hitters", "crime", "diabetes64", "riboflavin":
        for scale in 1, 10_000:
            choice(name, scale)
    print()
    header("Job", "Problem", "enet_path", "glmnet", "Speed-up")
    for job in JOBS:
        for name in "genes", "genotypes", "leukemia-binomial":
            race(name, job)
    print()
    memory()


if __name__ == "__main__":
    main()

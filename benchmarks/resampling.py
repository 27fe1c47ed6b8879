"""Compare default choices, relaxed cross-validation and stability selection with glmnet's."""

import subprocess
from functools import partial

import numpy as np

from benchmarks import peers, problems
from benchmarks.costs import seconds
from benchmarks.report import duration, factor, header, row
from enet_path import cross_validate, stability_selection

JOBS = {"stability": "Stability selection", "relaxed": "Relaxed cross-validation"}


def folds_for(y):
    return np.random.default_rng(0).permutation(len(y)) % 10


def glmnet(job, problem):
    with peers.written(problem.changed(folds=folds_for(problem.y))) as folder:
        words = folder, job, *problem.X.shape, problem.l1_ratio, problem.family
        command = [peers.PROGRAMS["glmnet"], peers.HERE / "resampling.R", *map(str, words)]
        return list(map(float, subprocess.check_output(command).split()))


def choice(name, scale):
    X, y = problems.real(name)
    X, y = X.astype(float), scale * y.astype(float)
    cv = cross_validate(X, y, folds=folds_for(y))
    model = cv.select()
    (loss,) = cv.mean_loss[cv.alphas == model.alpha]
    _, size, their_loss = glmnet("choice", problems.Problem(X, y, {"l1_ratio": 0.5}))
    shares = (f"{1 - each / y.var():.3f}" for each in (loss, their_loss))
    row(name, f"{scale:,}", model.n_active, int(size), *shares)


def race(name, job):
    problem = problems.make(name)
    X, y = problem.X, problem.y
    call = partial(stability_selection, X, y)
    if job == "relaxed":
        call = partial(cross_validate, X, y, folds=folds_for(y), relax=True)
    grid = {name: problem.options[name] for name in ("l1_ratio", "alphas", "family")}
    ours = seconds(partial(call, **grid))
    (theirs,) = glmnet(job, problem)
    row(JOBS[job], name, duration(ours), duration(theirs), factor(theirs / ours))


def main(_):
    header("Data", "y times", "Features", "glmnet's", "Held-out R²", "glmnet's")
    for name in "hitters", "crime", "diabetes64", "riboflavin":
        for scale in 1, 10_000:
            choice(name, scale)
    print()
    header("Job", "Problem", "enet_path", "glmnet", "Speed-up", text=2)
    for job in JOBS:
        for name in "genes", "genotypes", "leukemia-binomial":
            race(name, job)

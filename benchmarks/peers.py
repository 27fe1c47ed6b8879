"""Run each peer in a process of its own, which stays warm from one problem to the next."""

import atexit
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

HERE = Path(__file__).parent
PEERS = HERE.parent / ".peers"
TIME_LIMIT = 25
PROGRAMS = {
    "svd": Path(sys.executable),
    "glmnet": PEERS / "r/bin/Rscript",
    "adelie": PEERS / "adelie/bin/python",
    "scikit-learn": PEERS / "python/bin/python",
    "celer": PEERS / "python/bin/python",
    "skglm": PEERS / "python/bin/python",
}


class Entrant(NamedTuple):
    peer: str
    setting: str = "default"
    tol: float = 0.0  # Its own default.


class Run(NamedTuple):
    """`coefs` and `intercepts` are flat, and hold every `stride`th point back from the last."""

    entrant: Entrant
    seconds: float
    n_points: int
    explained: float  # The last share of deviance, which only glmnet reports.
    coefs: np.ndarray
    intercepts: np.ndarray


def entrants(problem):
    """List the installed peers and settings that could be fastest, the likely winner first."""
    (n, p), options = problem.X.shape, problem.options
    glmnet, adelie = [Entrant("glmnet")], [Entrant("adelie", "1"), Entrant("adelie", "2")]
    newtons = [Entrant("glmnet", "Newton"), Entrant("glmnet", "modified.Newton")]
    if "feature_groups" in options:
        found = adelie
    elif not options.get("joint", True):
        found = newtons
    elif problem.family == "gamma":
        found = glmnet
    elif problem.family == "cox":
        found = adelie + glmnet
    elif problem.family == "binomial":
        found = newtons + adelie
    elif problem.family != "gaussian" or problem.y.ndim == 2:
        found = glmnet + adelie
    else:
        is_dense = not sparse.issparse(problem.X)
        naive, covariance = Entrant("glmnet", "naive"), Entrant("glmnet", "covariance")
        if n > 4 * p:
            found = [Entrant("scikit-learn")] * is_dense + [covariance, naive, *adelie]
        else:
            found = [naive, *adelie] + [covariance] * (p <= 10_000)
        if is_dense and p > 50 * n and problem.l1_ratio >= 0.9:  # What working sets are made for.
            found += [Entrant("celer"), Entrant("skglm")]
        if is_dense and problem.l1_ratio == 0:
            found.insert(0, Entrant("svd"))
    if "folds" in options:
        found = [entrant for entrant in found if entrant.peer in ("glmnet", "scikit-learn")][:2]
    return [entrant for entrant in found if entrant.peer not in absent()]


def absent():
    return [name for name, program in PROGRAMS.items() if not program.exists()]


@contextmanager
def written(problem):
    """Yield a folder with each array and option as doubles, by columns, for R and Python alike."""
    X = problem.X
    parts = {name: value for name, value in problem.options.items() if name != "family"}
    parts |= {"X": X, "y": problem.y, "shape": X.shape}
    if sparse.issparse(X):
        parts |= {"X": X.data, "indices": X.indices, "indptr": X.indptr}
    with tempfile.TemporaryDirectory() as folder:
        for name, values in parts.items():
            np.asarray(values, float).ravel(order="F").tofile(Path(folder, f"{name}.f8"))
        yield Path(folder)


class Worker:
    """A peer's process.

    A request is a line of folder, family, setting, tol, budget, patience and stride. Three lines
    answer it: one as the timing starts, the best time, and the points and last share of deviance.
    """

    def __init__(self, peer):
        script = HERE / ("entrant.R" if peer == "glmnet" else "entrant.py")
        self.command, self.process = [PROGRAMS[peer], script, peer], None
        atexit.register(self.stop)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def ask(self, request, limit):
        """Return the numbers of the answer, or None if the peer fails or runs out of time."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self.process = self.process or subprocess.Popen(self.command, text=True, **pipes)
        print(*request, sep="\t", file=process.stdin, flush=True)
        process.stdout.readline()
        timer = threading.Timer(limit, process.kill)
        timer.start()
        seconds = process.stdout.readline()
        timer.cancel()
        if rest := process.stdout.readline():
            return [float(word) for word in (seconds + rest).split()]
        return self.stop()


worker = cache(Worker)


def run(problem, folder, entrant, stride, limit=TIME_LIMIT, budget=0.1, patience=1.0):
    """Time a peer. Return None if it fails, runs out of time or leaves out points of a grid."""
    request = folder, problem.family, entrant.setting, entrant.tol, budget, patience, stride
    if (answer := worker(entrant.peer).ask(request, limit)) is None:
        return None
    seconds, n_points, explained = answer
    if problem.alphas is not None and n_points != len(problem.alphas):
        return None
    models = (np.fromfile(folder / name) for name in ("coefs", "intercepts"))
    return Run(entrant, seconds, int(n_points), explained, *models)

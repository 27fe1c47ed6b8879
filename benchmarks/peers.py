"""Run each entrant in its own process, and judge its answer independently."""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

HERE = Path(__file__).parent
PEERS = HERE.parent / ".peers"
TIME_LIMIT = 25
PROGRAMS = {
    "enet_path": Path(sys.executable),
    "svd": Path(sys.executable),
    "glmnet": PEERS / "r/bin/Rscript",
    "adelie": PEERS / "adelie/bin/python",
    "scikit-learn": PEERS / "python/bin/python",
    "celer": PEERS / "python/bin/python",
    "skglm": PEERS / "python/bin/python",
}


class Run(NamedTuple):
    entrant: str
    setting: str
    tol: float
    seconds: float
    residual: float


def entrants(problem):
    """List the (peer, setting) pairs that can solve the problem and are installed."""
    pairs = [("glmnet", "naive"), ("adelie", "1"), ("adelie", "2")]
    if problem.family == "gaussian":
        n, p = problem.X.shape
        gram = [("scikit-learn", ""), ("glmnet", "covariance")]
        pairs = gram + pairs if n > 4 * p else pairs + gram  # The likely winner goes first.
        pairs = (
            [*pairs, ("celer", ""), ("skglm", "")] if problem.l1_ratio else [("svd", ""), *pairs]
        )
    return [pair for pair in pairs if PROGRAMS[pair[0]].exists()]


def absent():
    return [name for name, program in PROGRAMS.items() if not program.exists()]


@contextmanager
def written(problem):
    """Yield a folder that holds the problem in a form that R and Python both read."""
    X = problem.X
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if sparse.issparse(X):
            X.indices.astype(np.int32).tofile(folder / "indices")
            X.indptr.astype(np.int32).tofile(folder / "indptr")
        (X.data if sparse.issparse(X) else X.T).tofile(folder / "values")
        problem.y.tofile(folder / "y")
        problem.alphas.tofile(folder / "alphas")
        n, p = X.shape
        facts = {"n": n, "p": p, "l1_ratio": problem.l1_ratio, "family": problem.family}
        (folder / "facts.json").write_text(json.dumps(facts))
        yield folder


def worst_residual(problem, intercepts, coefs):
    """Return the largest optimality residual along a path, relative to the penalty."""
    X, y, r, alphas, family = problem
    mean = {"gaussian": np.positive, "binomial": special.expit, "poisson": np.exp}[family]
    error = (mean(X @ coefs.T + intercepts) - y[:, None]) / len(y)
    gradient = (X.T @ error).T + (1 - r) * alphas[:, None] * coefs
    l1 = r * alphas[:, None]
    violation = np.where(coefs == 0, abs(gradient) - l1, abs(gradient + l1 * np.sign(coefs)))
    worst = np.maximum(violation.max(axis=1), abs(error.sum(axis=0)))
    return float(np.max(worst / (alphas * (r + (1 - r) * abs(coefs).max(axis=1)))))


def run(problem, folder, entrant, setting="", tol=0.0, limit=TIME_LIMIT, hopeless=1e9):
    """Time one entrant. Return None if it fails, runs out of time or leaves points out."""
    n, p = problem.X.shape
    arguments = [HERE / "entrant.py", folder, entrant, setting, tol, hopeless]
    if entrant == "glmnet":
        facts = n, p, problem.l1_ratio, problem.family
        arguments = [HERE / "entrant.R", folder, setting, tol, hopeless, *facts]
    command = [str(word) for word in (PROGRAMS[entrant], *arguments)]
    try:
        subprocess.run(command, timeout=limit, check=True, capture_output=True, text=True)
    except subprocess.TimeoutExpired:
        return None
    except subprocess.CalledProcessError as error:
        print(f"{entrant} failed: {error.stderr[-300:]}", file=sys.stderr)
        return None
    answer = np.fromfile(folder / "answer")
    points = answer[1:].reshape(-1, p + 1)
    if len(points) != len(problem.alphas):
        return None
    return Run(
        entrant, setting, tol, answer[0], worst_residual(problem, points[:, 0], points[:, 1:])
    )

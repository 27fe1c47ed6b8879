"""The benchmark problems: standardised data, a mixing ratio and a grid of 100 alphas."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

DATA = Path(os.environ.get("ENET_PATH_DATA", Path(__file__).parents[2] / "shared" / "data"))


class Recipe(NamedTuple):
    data: Callable
    l1_ratio: float
    depth: float
    family: str = "gaussian"


class Problem(NamedTuple):
    X: np.ndarray | sparse.csc_array
    y: np.ndarray
    l1_ratio: float
    alphas: np.ndarray
    family: str


def real(name):
    with np.load(DATA / f"{name}.npz") as file:
        if "X" in file:
            return file["X"], file["y"]
        parts = file["data"], file["indices"], file["indptr"]
        return sparse.csc_array(parts, shape=tuple(file["shape"])), file["y"]


def respond(X, rng, k, family, among=None):
    """Draw a response from k random effects, or from decaying ones when k is None."""
    p = X.shape[1]
    coef = (-1.0) ** np.arange(p) * np.exp(-np.arange(p) / 10)
    if k is not None:
        coef = np.zeros(p)
        coef[rng.choice(among or p, k, replace=False)] = rng.standard_normal(k)
    signal = X @ coef
    signal = (signal - signal.mean()) / signal.std()
    if family == "binomial":
        return X, rng.binomial(1, special.expit(3 * signal)).astype(float)
    if family == "poisson":
        return X, rng.poisson(np.exp(1 + 0.7 * signal)).astype(float)
    return X, signal + rng.standard_normal(len(signal)) / 3


def normal(n, p, *, common=0.0, serial=0.0, k=None, family="gaussian"):
    """Gaussian columns with one correlation between all pairs, or an AR(1) correlation."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((p, n)).T
    if common:
        X = np.sqrt(1 - common) * X + np.sqrt(common) * rng.standard_normal((n, 1))
    if serial:
        for j in range(1, p):
            X[:, j] = serial * X[:, j - 1] + np.sqrt(1 - serial**2) * X[:, j]
    return respond(X, rng, k, family)


def counts(n, p, words, k, family="gaussian"):
    """Word counts with Zipf-like frequencies."""
    rng = np.random.default_rng(0)
    frequency = 1 / (np.arange(p) + 10)
    columns = rng.choice(p, n * words, p=frequency / frequency.sum()).astype(np.int32)
    rows = np.repeat(np.arange(n, dtype=np.int32), words)
    X = sparse.csc_array((np.ones(n * words), (rows, columns)), shape=(n, p))
    return respond(X, rng, k, family, among=p // 10)


RACE = {
    "small": Recipe(partial(real, "diabetes"), 1, 1e-4),
    "genes": Recipe(partial(real, "riboflavin"), 0.5, 1e-2),
    "spectra": Recipe(partial(real, "gasoline"), 1, 1e-3),
    "genotypes": Recipe(partial(real, "wheat"), 0.5, 1e-2),
    "reviews": Recipe(partial(real, "we8there"), 1, 1e-2),
    "tall": Recipe(partial(normal, 50_000, 500, common=0.5), 0.5, 1e-4),
    "square": Recipe(partial(normal, 2000, 2000, serial=0.8, k=100), 0.5, 1e-3),
    "wide": Recipe(partial(normal, 200, 50_000), 1, 1e-2),
    "wide-correlated": Recipe(partial(normal, 500, 20_000, common=0.8), 0.5, 1e-2),
    "near-ridge": Recipe(partial(normal, 200, 10_000, serial=0.5, k=50), 0.05, 1e-2),
    "ridge": Recipe(partial(normal, 200, 10_000, serial=0.5, k=50), 0, 1e-4),
    "sparse": Recipe(partial(counts, 10_000, 50_000, 80, 200), 0.9, 5e-2),
}

# Do not tune on these: they show whether the lead is general. Mice and movie_review are
# exceptions: identical columns, failed screening and slow sweeps were studied on them.
HELD_OUT = {
    "mice": Recipe(partial(real, "mice"), 1, 1e-2),
    "movie_review": Recipe(partial(real, "movie_review"), 0.5, 1e-2),
    "leukemia": Recipe(partial(real, "leukemia"), 0.9, 1e-2),
    "cookie": Recipe(partial(real, "cookie"), 0.5, 1e-3),
    "crime": Recipe(partial(real, "crime"), 1, 1e-4),
    "khan": Recipe(partial(real, "khan"), 0.2, 1e-2),
    "diabetes64": Recipe(partial(real, "diabetes64"), 0.7, 1e-4),
    "long": Recipe(partial(normal, 300_000, 60, serial=0.7, k=20), 1, 1e-4),
    "oblong": Recipe(partial(normal, 1000, 8000, serial=0.3, k=40), 0.8, 2e-2),
    "stout": Recipe(partial(normal, 5000, 1500, common=0.2, k=300), 0.3, 1e-3),
    "short-texts": Recipe(partial(counts, 30_000, 8000, 12, 100), 1, 2e-2),
    "very-wide": Recipe(partial(normal, 100, 200_000, common=0.3, k=10), 0.3, 1e-2),
}

FAMILIES = {
    "leukemia-binomial": Recipe(partial(real, "leukemia"), 1, 1e-2, "binomial"),
    "khan-binomial": Recipe(partial(real, "khan"), 0.5, 1e-2, "binomial"),
    "movie_review-binomial": Recipe(partial(real, "movie_review"), 1, 5e-2, "binomial"),
    "wide-binomial": Recipe(partial(normal, 200, 50_000, family="binomial"), 1, 1e-2, "binomial"),
    "tall-binomial": Recipe(
        partial(normal, 20_000, 200, common=0.5, family="binomial"), 0.5, 1e-3, "binomial"
    ),
    "wide-poisson": Recipe(
        partial(normal, 300, 10_000, serial=0.5, k=20, family="poisson"), 0.5, 1e-2, "poisson"
    ),
    "tall-poisson": Recipe(
        partial(normal, 20_000, 200, serial=0.5, k=30, family="poisson"), 1, 1e-3, "poisson"
    ),
    "sparse-poisson": Recipe(
        partial(counts, 10_000, 20_000, 50, 100, "poisson"), 0.9, 5e-2, "poisson"
    ),
}

RECIPES = RACE | HELD_OUT | FAMILIES


def standardise(X):
    """Scale columns to unit standard deviation, and centre them if they are dense."""
    if not sparse.issparse(X):
        X = np.asfortranarray(X, dtype=float)
        sds = X.std(axis=0)
        return (X - X.mean(axis=0)) / np.where(sds > 0, sds, 1)
    sds = np.sqrt(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2)
    X = X.astype(float)
    X.data /= np.repeat(sds, np.diff(X.indptr))
    return X


def make(name):
    """Build a problem. Raises FileNotFoundError if it needs real data that are absent."""
    recipe = RECIPES[name]
    X, y = recipe.data()
    X = standardise(X)
    if recipe.family == "gaussian":
        y = (y - y.mean()) / y.std()
    alpha_max = np.abs(X.T @ (y - y.mean())).max() / len(y) / max(recipe.l1_ratio, 1e-3)
    alphas = alpha_max * np.geomspace(1, recipe.depth, 100)
    return Problem(X, y, recipe.l1_ratio, alphas, recipe.family)

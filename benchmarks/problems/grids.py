"""Problems on a shared grid: standardised columns, a mixing ratio and 100 alphas from the top."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.problems import columns, responses
from benchmarks.problems.base import Problem, real

LEAST_RATIO = 1e-3  # Ridge has no largest alpha, so it starts at that of this ratio.


class Real(NamedTuple):
    name: str
    response: str = "y"
    recode: Callable = np.asarray
    cubic: bool = False

    def __call__(self, *_):
        X, y = real(self.name, self.response)
        return columns.powers(X) if self.cubic else X, self.recode(y)

    def __str__(self):
        return self.name.removeprefix("models/") + " cubed" * self.cubic


class Synthetic(NamedTuple):
    columns: Callable
    n: int
    p: int
    effects: int | None = None
    outputs: int = 1

    def __call__(self, family="gaussian", seed=0, size=1.0, group_size=1):
        rng = np.random.default_rng(seed)
        X = self.columns(rng, round(size * self.n), self.p)
        signal = responses.signal(rng, X, self.effects, self.outputs, group_size)
        return X, responses.DRAW[family](rng, signal)

    def __str__(self):
        if not isinstance(self.columns, partial):
            return self.columns.__name__.replace("_", " ")
        ((name, value),) = self.columns.keywords.items()
        return f"{value} words a row" if name == "words" else f"{name} {value}"


class Recipe(NamedTuple):
    data: Real | Synthetic
    l1_ratio: float
    depth: float
    family: str = "gaussian"
    joint: bool = True
    group_size: int = 1

    def __call__(self, seed=0, size=1.0):
        X, y = self.data(self.family, seed, size, self.group_size)
        X = columns.standardise(X)
        if self.family == "gaussian":
            y = responses.unit(y)
        alphas = self.alpha_max(X, y) * np.geomspace(1, self.depth, 100)
        options = {"family": self.family, "l1_ratio": self.l1_ratio, "alphas": alphas}
        if not self.joint:
            options["joint"] = False
        if self.group_size > 1:
            options["feature_groups"] = np.arange(X.shape[1]) // self.group_size
        return Problem(X, y, options | {"standardize": False}, str(self.data))

    def alpha_max(self, X, y):
        gradient = X.T @ null_errors(self.family, y) / len(y)
        groups = len(gradient) // self.group_size if self.joint else gradient.size
        largest = np.linalg.norm(gradient.reshape(groups, -1), axis=1).max()
        return largest / np.sqrt(self.group_size) / max(self.l1_ratio, LEAST_RATIO)


def null_errors(family, y):
    """Return minus the loss's derivative in each row's predictor, for the model of no features."""
    if family == "cox":
        return martingale_residuals(*y.T)
    if family == "multinomial":
        y = y[:, None] == np.unique(y)
    return y / y.mean() - 1 if family == "gamma" else y - y.mean(axis=0)


def martingale_residuals(time, event):
    """Return each row's events less its expected events, by Efron's rule at equal risks."""
    residuals = event.copy()
    for moment in np.unique(time[event == 1]):
        at_risk, failed = time >= moment, (time == moment) & (event == 1)
        gone = np.arange(failed.sum())
        hazards = 1 / (at_risk.sum() - gone)
        residuals[at_risk & ~failed] -= hazards.sum()
        residuals[failed] -= hazards @ (1 - gone / len(gone))
    return residuals


def normal(n, p, k=None, family="gaussian", **correlation):
    """Return Gaussian columns, and a response to k of them."""
    return Synthetic(partial(columns.normal, **correlation), n, p, k)(family)


def common(correlation):
    return partial(columns.normal, common=correlation)


def serial(correlation):
    return partial(columns.normal, serial=correlation)


def text(words):
    return partial(columns.word_counts, words=words)


def top_tenth(y):
    return 1.0 * (y > np.quantile(y, 0.9))


def per_hundred(rate):
    return np.round(100 * rate)


GAUSSIAN = {
    "small": Recipe(Real("diabetes"), 1, 1e-4),
    "genes": Recipe(Real("riboflavin"), 0.5, 1e-2),
    "spectra": Recipe(Real("gasoline"), 1, 1e-3),
    "genotypes": Recipe(Real("wheat"), 0.5, 1e-2),
    "reviews": Recipe(Real("we8there"), 1, 1e-2),
    "tall": Recipe(Synthetic(common(0.5), 50_000, 500), 0.5, 1e-4),
    "square": Recipe(Synthetic(serial(0.8), 2000, 2000, 100), 0.5, 1e-3),
    "wide": Recipe(Synthetic(columns.normal, 200, 50_000), 1, 1e-2),
    "wide-correlated": Recipe(Synthetic(common(0.8), 500, 20_000), 0.5, 1e-2),
    "near-ridge": Recipe(Synthetic(serial(0.5), 200, 10_000, 50), 0.05, 1e-2),
    "ridge": Recipe(Synthetic(serial(0.5), 200, 10_000, 50), 0, 1e-4),
    "sparse": Recipe(Synthetic(text(80), 10_000, 50_000, 200), 0.9, 5e-2),
}

# Do not tune on these: they show whether the lead is general. Mice and movie_review are
# exceptions: identical columns, failed screening and slow sweeps were studied on them.
HELD_OUT = {
    "mice": Recipe(Real("mice"), 1, 1e-2),
    "movie_review": Recipe(Real("movie_review"), 0.5, 1e-2),
    "leukemia": Recipe(Real("leukemia"), 0.9, 1e-2),
    "cookie": Recipe(Real("cookie"), 0.5, 1e-3),
    "crime": Recipe(Real("crime"), 1, 1e-4),
    "khan": Recipe(Real("khan"), 0.2, 1e-2),
    "diabetes64": Recipe(Real("diabetes64"), 0.7, 1e-4),
    "long": Recipe(Synthetic(serial(0.7), 300_000, 60, 20), 1, 1e-4),
    "oblong": Recipe(Synthetic(serial(0.3), 1000, 8000, 40), 0.8, 2e-2),
    "stout": Recipe(Synthetic(common(0.2), 5000, 1500, 300), 0.3, 1e-3),
    "short-texts": Recipe(Synthetic(text(12), 30_000, 8000, 100), 1, 2e-2),
    "very-wide": Recipe(Synthetic(common(0.3), 100, 200_000, 10), 0.3, 1e-2),
}

FAMILIES = {
    "leukemia-binomial": Recipe(Real("leukemia"), 1, 1e-2, "binomial"),
    "khan-binomial": Recipe(Real("khan"), 0.5, 1e-2, "binomial"),
    "movie_review-binomial": Recipe(Real("movie_review"), 1, 5e-2, "binomial"),
    "crime-binomial": Recipe(Real("crime", recode=top_tenth), 0.5, 1e-3, "binomial"),
    "small-binomial": Recipe(Synthetic(serial(0.5), 400, 25, 8), 1, 1e-3, "binomial"),
    "wide-binomial": Recipe(Synthetic(columns.normal, 200, 50_000), 1, 1e-2, "binomial"),
    "tall-binomial": Recipe(Synthetic(common(0.5), 20_000, 200), 0.5, 1e-3, "binomial"),
    "long-binomial": Recipe(Synthetic(serial(0.5), 200_000, 40, 15), 1, 1e-3, "binomial"),
    "heavy-binomial": Recipe(Synthetic(columns.heavy_tailed, 5000, 60, 20), 1, 1e-3, "binomial"),
    "wide-ridge-binomial": Recipe(Synthetic(serial(0.5), 200, 3000, 50), 0, 1e-3, "binomial"),
    "crime-poisson": Recipe(Real("crime", recode=per_hundred), 1, 1e-3, "poisson"),
    "small-poisson": Recipe(Synthetic(common(0.3), 400, 25, 8), 0.5, 1e-3, "poisson"),
    "wide-poisson": Recipe(Synthetic(serial(0.5), 300, 10_000, 20), 0.5, 1e-2, "poisson"),
    "tall-poisson": Recipe(Synthetic(serial(0.5), 20_000, 200, 30), 1, 1e-3, "poisson"),
    "heavy-poisson": Recipe(Synthetic(columns.heavy_tailed, 10_000, 50, 15), 0.5, 1e-3, "poisson"),
    "tall-ridge-poisson": Recipe(Synthetic(common(0.3), 5000, 150, 50), 0, 1e-5, "poisson"),
    "sparse-poisson": Recipe(Synthetic(text(50), 10_000, 20_000, 100), 0.9, 5e-2, "poisson"),
}

MODELS = {
    "tumours": Recipe(Real("khan", "labels"), 1, 1e-2, "multinomial"),
    "tumours-apart": Recipe(Real("khan", "labels"), 0.5, 1e-2, "multinomial", joint=False),
    "digits": Recipe(Real("models/digits"), 1, 1e-3, "multinomial", joint=False),
    "wide-classes": Recipe(Synthetic(serial(0.5), 300, 10_000, 20, 5), 0.5, 1e-2, "multinomial"),
    "topics": Recipe(Synthetic(text(60), 5000, 20_000, 200, 8), 1, 0.1, "multinomial", joint=False),
    "traits": Recipe(Synthetic(serial(0.5), 500, 5000, 40, 10), 1, 1e-2),
    "cubic-genes": Recipe(Real("riboflavin", cubic=True), 1, 1e-2, group_size=3),
    "cubic-leukemia": Recipe(Real("leukemia", cubic=True), 1, 1e-2, "binomial", group_size=3),
    "blocks": Recipe(Synthetic(serial(0.7), 1000, 10_000, 100), 1, 5e-2, group_size=10),
    "metastasis": Recipe(Real("models/metastasis"), 0.5, 1e-2, "cox"),
    "flchain": Recipe(Real("models/flchain"), 1, 1e-3, "cox"),
    "wide-cox": Recipe(Synthetic(serial(0.5), 300, 10_000, 20), 1, 5e-2, "cox"),
    "tall-cox": Recipe(Synthetic(serial(0.5), 20_000, 200, 30), 0.5, 1e-3, "cox"),
    "tall-gamma": Recipe(Synthetic(serial(0.5), 20_000, 200, 30), 0.5, 1e-3, "gamma"),
}

"""Twenty default calls, chosen for being hard: raw X and y, with no grid and no tolerance."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from benchmarks.problems import columns
from benchmarks.problems.base import Problem, real
from benchmarks.problems.responses import unit

DOLLARS = 5e4


def dense(rng, n, p):
    X = np.ascontiguousarray(columns.normal(rng, n, p, common=0.3))
    leading = X[:, :20]
    return X, unit(leading @ rng.standard_normal(leading.shape[1]))


def categories(rng, n, counts):
    X = columns.one_hot([columns.levels(rng, n, count) for count in counts], counts)
    return X, unit(X @ rng.standard_normal(X.shape[1]))


def nested(rng, n, counts):
    """Categories of which each decides the next, as a town does its county."""
    finest = columns.levels(rng, n, counts[0], decay=0.5)
    X = columns.one_hot([finest % count for count in counts], counts)
    return X, unit(X @ rng.standard_normal(X.shape[1]))


def linked(rng, n, p):
    X = columns.genotypes(rng, n, p)
    return X, unit(X[:, rng.choice(p, 50, replace=False)] @ rng.standard_normal(50))


def splines(rng, n, count):
    variables = rng.lognormal(size=(count, n))
    return columns.splines(variables), np.sin(variables[:5]).sum(axis=0) - 3


def text(rng, n, p):
    X = columns.tf_idf(rng, n, p, words=40)
    return X, unit(X @ (rng.standard_normal(p) * (rng.random(p) < 0.1)))


def measured(rng, signal, scale=1.0):
    return scale * (signal + rng.standard_normal(len(signal))), {}


def binary(rng, signal, shift=0.0):
    return 1.0 * (rng.random(len(signal)) < special.expit(signal + shift)), {"family": "binomial"}


def claims(rng, signal):
    exposure = rng.uniform(0.05, 1, len(signal))
    counts = rng.poisson(exposure * np.exp(signal / 2 - 2))
    return counts.astype(float), {"family": "poisson", "offset": np.log(exposure)}


class Case(NamedTuple):
    """`design` gives X and a signal from n and `width`, and `respond` gives y and its options."""

    design: Callable
    n: int
    width: int | list[int]
    respond: Callable
    options: dict | None = None

    def __call__(self, seed=0, size=1.0):
        rng = np.random.default_rng(seed)
        X, signal = self.design(rng, round(size * self.n), self.width)
        y, options = self.respond(rng, signal)
        return Problem(X, y, options | (self.options or {}), self.design.__name__)


def from_file(name, recode, **options):
    def build(seed=0, size=1.0):
        X, y = real(name)
        return Problem(X.astype(float), recode(y).astype(float), options, name)

    return build


in_dollars = partial(measured, scale=DOLLARS)
uncommon, rare = partial(binary, shift=-2), partial(binary, shift=-7)

SYNTHETIC = {
    "dollars": Case(dense, 2000, 10_000, in_dollars),
    "dollars-as-ridge": Case(dense, 500, 10_000, in_dollars, {"l1_ratio": 0.5}),
    "categories": Case(categories, 100_000, [10_000, 3000, 100, 10], measured),
    "nested-categories": Case(nested, 30_000, [3000, 300, 30], measured),
    "categories-binomial": Case(categories, 20_000, [2000, 500, 50, 10], uncommon),
    "claims": Case(categories, 20_000, [1000, 200, 50, 10], claims),
    "linked": Case(linked, 2000, 10_000, partial(measured, scale=7)),
    "linked-binomial": Case(linked, 2000, 10_000, binary),
    "splines-binomial": Case(splines, 20_000, 20, binary),
    "tall-text": Case(text, 30_000, 10_000, measured),
    "million-binomial": Case(dense, 1_000_000, 10, binary),
    "rare-class": Case(dense, 50_000, 200, rare),
    "near-ridge-binomial": Case(dense, 1000, 10_000, binary, {"l1_ratio": 0.01}),
    "ridge-binomial": Case(dense, 500, 5000, binary, {"l1_ratio": 0}),
    "small-binomial-cv": Case(dense, 500, 30, binary, {"folds": 10}),
    "categories-binomial-cv": Case(categories, 5000, [500, 100, 10], uncommon, {"folds": 10}),
}

REAL = {
    "reviews-binomial": from_file("we8there", lambda stars: stars > 3, family="binomial"),
    "reviews-poisson": from_file("we8there", lambda stars: 5 - stars, family="poisson"),
    "mice-binomial": from_file("mice", lambda y: y > np.median(y), family="binomial"),
    "leukemia-cv": from_file("leukemia", np.asarray, family="binomial", folds=10),
}

"""Small seeded problems, and ways to compare and measure their fits."""

import tracemalloc
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose
from scipy import special

from enet_path import cross_validate, fit_path, fit_sweep


def regression(n, p, family="gaussian", *, seed=0, density=1.0):
    """Return correlated columns in assorted units, and a response to the first five.

    The family "responses" is a Gaussian y of three columns. A multinomial y has three classes, and
    Cox's is tied times and events.
    """
    rng = np.random.default_rng(seed)
    X = (rng.standard_normal((n, p)) + 0.5 * rng.standard_normal((n, 1)) + 0.3) * (
        rng.random((n, p)) < density
    )
    effects = np.array([1.0, -0.8, 0.6, -0.4, 0.2])
    signal = X[:, :5] @ effects[:p]
    signals = np.column_stack([X[:, :5] @ np.roll(effects, shift)[:p] for shift in range(3)])
    mean = np.exp(0.5 + signal / 2)
    y = {
        "gaussian": lambda: 2 + signal + 0.5 * rng.standard_normal(n),
        "binomial": lambda: rng.binomial(1, special.expit(signal)),
        "poisson": lambda: rng.poisson(mean),
        "responses": lambda: 2 + signals + 0.5 * rng.standard_normal((n, 3)),
        "multinomial": lambda: (signals + rng.gumbel(size=(n, 3))).argmax(axis=1),
        "gamma": lambda: rng.gamma(3, mean / 3),
        "tweedie": lambda: rng.gamma(2 * rng.poisson(mean), 0.5),
        "negative_binomial": lambda: rng.poisson(rng.gamma(2, mean / 2)),
        "cox": lambda: np.c_[np.ceil(rng.exponential(20 / mean)), rng.random(n) < 0.75],
    }[family]()
    return X * rng.uniform(0.5, 3, p), y.astype(float)


MODELS = (
    *("gaussian", "binomial", "poisson", "gamma", "tweedie", "negative_binomial", "cox"),
    *("responses", "multinomial"),
)


def problem(n, p, model, **more):
    """Return X, y and the options that fit one of `MODELS`."""
    return *regression(n, p, model, **more), {
        "family": "gaussian" if model == "responses" else model
    }


def genotypes(n, p, family="gaussian"):
    """Return counts of 0, 1 or 2 as int8, and a response."""
    X, y = regression(n, p, family)
    return np.digitize(X, [0, 1.5]).astype(np.int8), y


def model_options(n, p, seed=0):
    """Return weights, an offset, factors and bounds, with zeros and infinities among them."""
    rng = np.random.default_rng(seed)
    factors = rng.uniform(0.5, 2, p)
    factors[[2, -1]] = 0, np.inf
    lower, upper = np.full(p, -np.inf), np.full(p, np.inf)
    upper[0], lower[3] = 0.1, 0
    return {
        "sample_weight": rng.integers(0, 4, n).astype(float),
        "offset": 0.3 * rng.standard_normal(n),
        "penalty_factor": factors,
        "lower": lower,
        "upper": upper,
    }


def assert_same_path(path, expected, tolerance=1e-5):
    """Fail unless the grids agree, and the models to a share of the largest coefficient."""
    assert_allclose(path.alphas, expected.alphas, rtol=1e-7)
    for name in "coefs", "intercepts":
        values = getattr(expected, name)
        size = max(np.abs(values).max(), np.abs(expected.coefs).max())
        assert_allclose(getattr(path, name), values, rtol=0, atol=tolerance * size)


def assert_same_results(stored, X, y, **options):
    """Fail unless a path, a sweep and a cross-validation of `stored` are those of X."""
    options |= {"n_alphas": 4, "alpha_min_ratio": 0.02, "tol": 1e-9}
    assert_same_path(*(fit_path(each, y, **options) for each in (stored, X)))
    sweeps = [fit_sweep(each, y, l1_ratios=[1, 0], **options) for each in (stored, X)]
    cvs = [cross_validate(each, y, l1_ratio=[1, 0], folds=2, **options) for each in (stored, X)]
    for l1_ratio in 1, 0:
        assert_same_path(*(sweep[l1_ratio] for sweep in sweeps))
        assert_same_path(*(cv[l1_ratio].path for cv in cvs))
        assert_allclose(*(cv[l1_ratio].fold_losses for cv in cvs), rtol=1e-5)


@contextmanager
def peak_memory():
    """Yield an object whose `bytes` will be the most that NumPy and Python held in the block."""
    peak = SimpleNamespace()
    tracemalloc.start()
    try:
        yield peak
        peak.bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

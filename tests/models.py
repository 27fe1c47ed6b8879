"""Seeded problems for the models beyond one response, and a slow partial likelihood."""

import numpy as np

from enet_path.families import NegativeBinomial, Tweedie

MODELS = "classes", "separate classes", "responses", "groups", "cox", "gamma", "tweedie", "counts"


def planted(model, n, p, *, seed=0, strength=1.0):
    """Return X, a y that depends on its first three columns, and the model's options."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    each, signal = 1.5 * strength * X[:, :3], strength * X[:, :3] @ [0.8, -0.8, 0.8]
    if model.endswith("classes"):
        y = (each + rng.gumbel(size=(n, 3))).argmax(axis=1)
        return X, y, {"family": "multinomial", "joint": model == "classes"}
    if model == "responses":
        return X, each + rng.standard_normal((n, 3)), {}
    if model == "groups":
        return X, signal + rng.standard_normal(n), {"feature_groups": np.arange(p) // 3}
    if model == "cox":
        death, leaving = rng.exponential(np.exp(-signal)), rng.exponential(3, n)
        return X, np.c_[np.minimum(death, leaving), death < leaving], {"family": "cox"}
    positive = rng.gamma(4, np.exp(signal / 2) / 4)
    return {
        "gamma": (X, positive, {"family": "gamma"}),
        "tweedie": (X, positive * (rng.random(n) < 0.9), {"family": Tweedie(1.5)}),
        "counts": (X, rng.poisson(3 * positive), {"family": NegativeBinomial(4)}),
    }[model]


def breslow(y, linear, strata=None):
    """Return the negative log partial likelihood of (time, event) rows."""
    at_risk = y[:, None, 0] <= y[:, 0]
    if strata is not None:
        at_risk &= strata[:, None] == strata
    return y[:, 1] @ (np.log(at_risk @ np.exp(linear)) - linear)

"""Each family's loss written the slow and obvious way, and data drawn from it."""

import numpy as np
from scipy import special, stats
from sklearn.metrics import mean_tweedie_deviance

from enet_path.families import FAMILIES, Cox, NegativeBinomial, Tweedie
from enet_path.inputs.data import read_data


def draw_times(rng, signal):
    time = np.ceil(8 * rng.exponential(np.exp(-signal)))
    return np.c_[time, rng.random(len(time)) < 0.7]


def draw_spells(rng, signal):
    start = rng.integers(0, 12, len(signal))
    return np.c_[start, draw_times(rng, signal) + np.c_[start, 0 * start]]


def draw_classes(rng, signal):
    return (np.outer(signal, [-1, 0, 1]) + rng.gumbel(size=(len(signal), 3))).argmax(axis=1)


def draw_claims(rng, signal):
    return rng.gamma(2 * rng.poisson(np.exp(signal / 2)), np.exp(signal / 2))


def draw_costs(rng, signal):
    return rng.gamma(2, np.exp(signal))


# A new family fails the conformance test until it is listed here and in `loss`.
DRAWS = {
    "gaussian": lambda rng, signal: rng.normal(signal),
    "binomial": lambda rng, signal: rng.logistic(signal) > 0,
    "multinomial": draw_classes,
    "poisson": lambda rng, signal: rng.poisson(np.exp(signal)),
    "negative_binomial": lambda rng, signal: rng.poisson(draw_costs(rng, signal)),
    "gamma": draw_costs,
    "tweedie": draw_claims,
    "cox": draw_times,
}
CASES = {name: (kind(), DRAWS.get(name)) for name, kind in FAMILIES.items()} | {
    "three-responses": (FAMILIES["gaussian"](), lambda rng, s: rng.normal(np.outer(s, [1, -2, 0]))),
    "theta-30": (NegativeBinomial(30), DRAWS["negative_binomial"]),
    "tweedie-1": (Tweedie(1), draw_claims),
    "tweedie-2": (Tweedie(2), draw_costs),
    "breslow": (Cox("breslow"), draw_times),
    "start-stop": (Cox(), draw_spells),
    "start-stop-breslow": (Cox("breslow"), draw_spells),
}


def draw(case, n=60, p=6, seed=0):
    """Return X, y, and the options that give each row a weight, an offset and any stratum."""
    (family, draw_response), rng = CASES[case], np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) / 2
    y = draw_response(rng, X[:, :2] @ [0.7, -0.5])
    shape = read_data(X, y, family=family)[0].offset.shape
    options = {"sample_weight": rng.integers(1, 4, n), "offset": rng.normal(size=shape) / 4}
    if family.has_risk_sets:
        options["strata"] = rng.integers(0, 3, n)
    return X, y, options | {"family": family}


def loss(family, y, weights, linear):
    """Return the objective's first term, for coded y and a predictor of shape (n,) or (C, n)."""
    match family.name:
        case "gaussian":
            return np.sum((y.T - linear) ** 2 @ weights) / 2
        case "binomial":
            return -weights @ stats.bernoulli.logpmf(y, special.expit(linear))
        case "multinomial":
            return -np.sum(y.T * special.log_softmax(linear, axis=0) @ weights)
        case "poisson":
            return -weights @ stats.poisson.logpmf(y, np.exp(linear))
        case "negative_binomial":
            theta = family.theta
            return -weights @ stats.nbinom.logpmf(y, theta, theta / (theta + np.exp(linear)))
        case "gamma" | "tweedie":
            power = getattr(family, "power", 2)
            return mean_tweedie_deviance(y, np.exp(linear), sample_weight=weights, power=power) / 2
        case "cox":
            n = np.count_nonzero(weights)
            return -log_partial_likelihood(y, n * weights, linear, family.ties) / n


def faced_risks(y, weights, linear, ties):
    """Yield each event's stratum and time, its ties' mean weight, and its log risk."""
    start, stop, event, stratum = y.T
    for group, time in np.unique(y[(event == 1) & (weights > 0)][:, [3, 1]], axis=0):
        at_risk = (stratum == group) & (start < time) & (time <= stop) & (weights > 0)
        dies = at_risk & (stop == time) & (event == 1)
        for k in range(dies.sum()):
            left = weights * (1 - dies * (ties == "efron") * k / dies.sum())
            risk = special.logsumexp(linear[at_risk], b=left[at_risk])
            yield group, time, weights[dies].mean(), risk


def log_partial_likelihood(y, weights, linear, ties):
    risks = sum(weight * risk for _, _, weight, risk in faced_risks(y, weights, linear, ties))
    return (weights * y[:, 2]) @ linear - risks


def slope(function, point, direction, step=1e-5):
    return (function(point + step * direction) - function(point - step * direction)) / (2 * step)

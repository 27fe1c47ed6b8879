"""One small table, with a response of every kind."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from enet_path import fit_path
from enet_path.families import NegativeBinomial, Tweedie

rng, N = np.random.default_rng(0), 90
TABLE = pd.DataFrame(rng.normal(1, [1, 2, 0.5, 3], (N, 4)), columns=["dose", "age", "bmi", "noise"])
TABLE["ward"] = rng.choice(["a", "b", "c"], N)
X = pd.get_dummies(TABLE).to_numpy(float)
SIGNALS = X @ [[1, 0, -1], [0, 0.5, 0], [0, 0, 1], [0, 0, 0], [1, 0, 0], [0, 0, 0], [0, 1, 0]]
RISKS = np.exp(SIGNALS[:, 0] / 2)

CLASSES = np.array(["ant", "bee", "cat"])[(SIGNALS + 2 * rng.gumbel(size=(N, 3))).argmax(axis=1)]
TRAITS = pd.DataFrame(SIGNALS + rng.normal(size=(N, 3)), columns=["oil", "fat", "ash"])
TIMES = np.c_[np.ceil(rng.exponential(20 / RISKS)), rng.random(N) < 0.7]
SITES = rng.choice(["north", "south"], N)
COUNTS = rng.poisson(RISKS * rng.gamma(2, 0.5, N))

CASES = {
    "classes": (CLASSES, {"family": "multinomial"}),
    "classes apart": (CLASSES, {"family": "multinomial", "joint": False}),
    "responses": (TRAITS, {}),
    "grouped responses": (TRAITS, {"feature_groups": "columns"}),
    "grouped responses apart": (TRAITS, {"feature_groups": "columns", "joint": False}),
    "groups": (TRAITS.oil, {"feature_groups": "columns"}),
    "cox": (TIMES, {"family": "cox"}),
    "strata": (TIMES, {"family": "cox", "strata": SITES, "feature_groups": "columns"}),
    "gamma": (rng.gamma(4, RISKS), {"family": "gamma"}),
    "tweedie": (rng.gamma(COUNTS), {"family": Tweedie(1.3)}),
    "negative binomial": (COUNTS, {"family": NegativeBinomial(theta=2.0)}),
}
SHORT = {"n_alphas": 8, "alpha_min_ratio": 0.02, "tol": 1e-9}


@cache
def fitted(case, l1_ratio=0.8):
    y, options = CASES[case]
    return fit_path(TABLE, y, l1_ratio=l1_ratio, **options, **SHORT)


def strata_of(case):
    return {"strata": SITES} if case == "strata" else {}


def mean_of(case, linear):
    """Return the means of (n,) or (n, C) linear predictors."""
    if case.startswith("classes"):
        return special.softmax(linear, axis=1)
    return np.exp(linear) if "family" in CASES[case][1] else linear

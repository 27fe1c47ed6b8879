"""Several outputs, survival, gamma and groups, against glmnet 5.0, adelie 1.1 and scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

from enet_path import fit_path
from enet_path.families import Cox, Tweedie
from tests.oracle import Oracle, assert_certified
from tests.synthetic import regression

HERE = Path(__file__).parent
DATA = pd.concat([pd.read_csv(HERE / name) for name in ("data.csv", "responses.csv")], axis=1)
STORED = pd.concat(
    pd.read_csv(HERE / name, dtype={"case": str}) for name in ("models.csv", "groups.csv")
)
PATHS = dict(iter(STORED.groupby(["model", "case", "alpha"])))
X = DATA.loc[:, "x1":"x6"].to_numpy()
TIMES, SPELLS = ["stop", "event"], ["start", "stop", "event"]
MODELS = {
    **{name: (name, {"family": name}) for name in ("gaussian", "binomial", "poisson")},
    "multinomial": ("class", {"family": "multinomial"}),
    "apart": ("class", {"family": "multinomial", "joint": False}),
    "responses": (["y.1", "y.2", "y.3"], {}),
    "gamma": ("cost", {"family": "gamma"}),
    "efron": (TIMES, {"family": "cox"}),
    "breslow": (TIMES, {"family": Cox(ties="breslow")}),
    "efron_spells": (SPELLS, {"family": "cox", "strata": DATA["site"]}),
    "breslow_spells": (SPELLS, {"family": Cox(ties="breslow"), "strata": DATA["site"]}),
}
CASES = {
    "plain": {},
    "raw": {"standardize": False},
    "weights": {"sample_weight": DATA["weights"] + 1, "penalty_factor": [0.25, 0.5, 1, 2, 1.25, 1]},
    **{labels: {"feature_groups": list(labels)} for labels in ("122333", "111222")},
}
each_path = pytest.mark.parametrize(("model", "case", "l1_ratio"), PATHS)


def stored(model, case, l1_ratio):
    """Return y, the options, the alphas, and the peer's (K, C, 1 + p) intercepts and slopes."""
    rows = PATHS[model, case, l1_ratio].sort_values(["lambda", "output"], ascending=[False, True])
    alphas, (columns, options) = rows["lambda"].unique(), MODELS[model]
    table = rows.loc[:, "intercept":].to_numpy().reshape(len(alphas), -1, 7)
    return DATA[columns].to_numpy(), options | CASES[case], alphas, table


@each_path
def test_the_oracle_accepts_the_peers_paths_and_no_others(model, case, l1_ratio):
    y, options, alphas, table = stored(model, case, l1_ratio)
    oracle = Oracle(X, y, **options)
    theirs, missed = (
        oracle.judge(alphas, l1_ratio, factor * table[..., 1:], table[..., 0])
        for factor in (1, 1.002)
    )
    assert theirs.residuals.max() < 1e-5 < missed.residuals.min()
    assert (theirs.objectives < missed.objectives).all()


@each_path
def test_stored_paths(model, case, l1_ratio):
    y, options, alphas, table = stored(model, case, l1_ratio)
    path = fit_path(X, y, alphas=alphas, l1_ratio=l1_ratio, **options)
    assert_certified(path, X, y, **options)
    ours = np.concatenate([path.intercepts[..., None], path.coefs], axis=-1)
    assert_allclose(ours.reshape(table.shape), table, atol=2e-5)


TIGHT = {"tol": 1e-12, "max_iter": 100_000}
NEWTON = TIGHT | {"solver": "newton-cholesky"}


@pytest.mark.parametrize("shape", [(60, 8), (25, 40)])
@pytest.mark.parametrize("l1_ratio", [1, 0.3])
def test_several_responses_are_scikit_learns_multi_task_net(shape, l1_ratio):
    X, Y = regression(*shape, "responses")
    theirs = linear_model.MultiTaskElasticNet(0.1, l1_ratio=l1_ratio, **TIGHT).fit(X, Y)
    path = fit_path(X, Y, alphas=[0.1], l1_ratio=l1_ratio, standardize=False, tol=1e-9)
    assert_allclose(path.coefs[0], theirs.coef_, atol=1e-7)
    assert_allclose(path.intercepts[0], theirs.intercept_, atol=1e-7)


@pytest.mark.parametrize("shape", [(60, 8), (25, 40)])
@pytest.mark.parametrize("name", ["multinomial", "gamma", "tweedie"])
def test_ridge_is_scikit_learns(shape, name):
    (X, y), weights = regression(*shape, name), 1.0 + np.arange(shape[0]) % 3
    family, estimator = {
        "multinomial": (name, linear_model.LogisticRegression(C=10 / weights.sum(), **NEWTON)),
        "gamma": (name, linear_model.GammaRegressor(alpha=0.1, **NEWTON)),
        "tweedie": (Tweedie(1.3), linear_model.TweedieRegressor(power=1.3, alpha=0.1, **NEWTON)),
    }[name]
    theirs = estimator.fit(X, y, sample_weight=weights)
    options = {"family": family, "sample_weight": weights, "standardize": False, "tol": 1e-9}
    path = fit_path(X, y, alphas=[0.1], l1_ratio=0, **options)
    assert_allclose(path.coefs[0], theirs.coef_, atol=1e-7)
    assert_allclose(path.intercepts[0], theirs.intercept_, atol=1e-7)

"""The namesakes behave as scikit-learn's own do once those are tightly converged."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from enet_path import estimators
from enet_path.estimators import ElasticNet, ElasticNetCV, Lasso, LassoCV

TIGHT = {"tol": 1e-13, "max_iter": 1_000_000}
rng = np.random.default_rng(0)
X = rng.normal(size=(83, 12)) * rng.uniform(0.5, 3, 12) + 1
Y = X[:, :4] @ rng.normal(size=(4, 3)) + 2 * rng.normal(size=(83, 3))
y, weights = Y[:, 0], rng.uniform(0, 2, 83)


def assert_alike(name, X, y, sample_weight=None, **parameters):
    ours = getattr(estimators, name)(**parameters).fit(X, y, sample_weight)
    theirs = getattr(linear_model, name)(**parameters, **TIGHT).fit(X, y, sample_weight)
    for attribute, expected in vars(theirs).items():
        if (
            attribute.endswith("_")
            and attribute != "eps_"
            and not (attribute == "intercept_" and np.all(expected == 0))
        ):
            assert np.shape(getattr(ours, attribute)) == np.shape(expected), attribute
            if attribute != "n_iter_":
                assert_allclose(getattr(ours, attribute), expected, 1e-5, 1e-5, err_msg=attribute)
    assert ours.predict(X).shape == theirs.predict(X).shape
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-6)


@pytest.mark.parametrize("name", [n for n in estimators.__all__ if hasattr(linear_model, n)])
def test_parameters_and_defaults(name):
    theirs = getattr(linear_model, name)().get_params()
    assert theirs.items() <= getattr(estimators, name)().get_params().items()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    alpha=st.floats(0.01, 20),
    l1_ratio=st.sampled_from([0.05, 0.5, 1]),
    positive=st.booleans(),
    fit_intercept=st.booleans(),
    sample_weight=st.sampled_from([None, weights, 2.0]),
    response=st.sampled_from([y, Y, Y[:, :1]]),
    storage=st.sampled_from([np.asarray, sparse.csr_matrix]),
)
def test_one_penalty(storage, response, **parameters):
    assert_alike("ElasticNet", storage(X), response, **parameters)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("Lasso", {"alpha": 0.2}),
        ("LassoCV", {}),
        ("LassoCV", {"positive": True, "eps": 0.2, "alphas": 20}),
        ("LassoCV", {"sample_weight": weights, "cv": 3, "fit_intercept": False}),
        ("ElasticNetCV", {"l1_ratio": [0.1, 0.5, 1], "n_jobs": 2}),
        ("ElasticNetCV", {"l1_ratio": [0.2, 0.9], "alphas": [0.01, 1, 0.1]}),
        ("ElasticNetCV", {"cv": ShuffleSplit(4, test_size=0.3, random_state=0)}),
    ],
)
def test_choices(name, parameters):
    assert_alike(name, X, y, **parameters)


def test_pipeline_in_a_grid_search():
    searches = [
        GridSearchCV(
            make_pipeline(StandardScaler(), net),
            {"elasticnet__alpha": [0.01, 0.1, 1], "elasticnet__l1_ratio": [0.3, 1]},
        ).fit(X, y)
        for net in (ElasticNet(), linear_model.ElasticNet(**TIGHT))
    ]
    assert_allclose(*(search.cv_results_["mean_test_score"] for search in searches), atol=1e-6)


def test_warm_start():
    model = Lasso(1, warm_start=True).fit(X, Y)
    model.set_params(alpha=0.05, positive=True).fit(X, Y)
    cold = Lasso(0.05, positive=True).fit(X, Y)
    assert_allclose(model.coef_, cold.coef_, atol=1e-6)
    assert sum(model.fit(X, Y).n_iter_) < sum(cold.n_iter_)


def test_standardising_and_factors():
    scaled = linear_model.ElasticNet(0.3, **TIGHT).fit(X / X.std(axis=0), y)
    ours = ElasticNet(0.3, standardize=True).fit(X, y)
    assert_allclose(ours.coef_ * X.std(axis=0), scaled.coef_, atol=1e-6)
    factors = np.linspace(0.5, 3, 12)
    divided = linear_model.Lasso(0.3, **TIGHT).fit(X / factors, y)
    ours = Lasso(0.3, penalty_factor=factors).fit(X, y)
    assert_allclose(ours.coef_ * factors, divided.coef_, atol=1e-6)


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_the_duality_gap_bounds_the_excess_objective(l1_ratio):
    def objective(model):
        penalty = (
            l1_ratio * np.abs(model.coef_).sum() + (1 - l1_ratio) * model.coef_ @ model.coef_ / 2
        )
        return np.mean((y - model.predict(X)) ** 2) / 2 + 0.3 * penalty

    model = ElasticNet(0.3, l1_ratio=l1_ratio).fit(X, y)
    least = objective(model)
    assert model.dual_gap_ < 1e-6 * least
    model.coef_ *= 0.9
    model.intercept_ = np.mean(y - X @ model.coef_)
    assert model._duality_gap(X, y, None, 0.3) >= objective(model) - least > 1e-3


def test_one_standard_error_rule_and_full_path():
    model = LassoCV(rule="1se", cv=5).fit(X[:80], y[:80])
    mean, error = model.mse_path_.mean(axis=1), model.mse_path_.std(axis=1, ddof=1) / np.sqrt(5)
    assert model.alpha_ == model.alphas_[mean <= mean.min() + error[mean.argmin()]].max()
    assert_array_equal(model.path_.alphas, model.alphas_)
    assert_allclose(model.coef_, Lasso(model.alpha_).fit(X[:80], y[:80]).coef_, atol=1e-6)
    with pytest.raises(ValueError, match="rule"):
        LassoCV(rule="best").fit(X, y)


def test_the_engines_grid_suits_any_units():
    model = ElasticNetCV(l1_ratio=[0.5, 0], eps=None).fit(X, 1e5 * y)
    assert model.score(X, 1e5 * y) > LassoCV().fit(X, y).score(X, y) - 0.05


def test_groups():
    groups = np.arange(83) % 9
    ours = LassoCV(cv=GroupKFold(3)).fit(X, y, groups=groups)
    theirs = linear_model.LassoCV(cv=list(GroupKFold(3).split(X, y, groups)), **TIGHT).fit(X, y)
    assert_allclose(ours.mse_path_, theirs.mse_path_, rtol=1e-5)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_tables(table):
    data = {"dose": X[:, 0], "site": np.where(X[:, 1] > 1, "north", "south")}
    model = Lasso(0.05, penalty_factor={"dose": 0}).fit(table(data), table({"y": y})["y"])
    assert model.feature_names_in_.tolist() == ["dose", "site"]
    assert model.feature_names_.tolist() == ["dose", "site=south"]
    encoded = pd.get_dummies(pd.DataFrame(data), dtype=float).to_numpy()
    expected = Lasso(0.05, penalty_factor=[0, 1, 1]).fit(encoded, y).predict(encoded)
    assert_allclose(model.predict(table(dict(reversed(data.items())))), expected, atol=1e-6)
    with pytest.raises(TypeError, match="must be a table"):
        model.predict(encoded)


def test_a_pickle_holds_no_rows():
    tall = np.random.default_rng(1).normal(size=(20_000, 3))
    model = ElasticNetCV().fit(tall, tall[:, 0])
    saved = pickle.dumps(model)
    assert len(saved) < 8 * len(tall) / 2
    assert_array_equal(pickle.loads(saved).predict(tall), model.predict(tall))

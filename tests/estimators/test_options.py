"""The engine's options, as each estimator carries them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from enet_path import UnseenLevelWarning, cross_validate, estimators, fit_path
from enet_path.estimators import ElasticNet, ElasticNetCV, LassoCV, LogisticNet
from enet_path.runtime import parallel

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 4))
signal = X[:, 0] - X[:, 1] + rng.normal(size=90)
y = (signal > 0).astype(int)  # Which every family takes.
table = pd.DataFrame({"dose": X[:, 0], "site": ["rare", *["a", "b", "c"] * 29, "a", "b"]})


@pytest.fixture(params=estimators.__all__)
def model(request):
    model = getattr(estimators, request.param)()
    small = {"alphas": [0.02]} if "alphas" in model.get_params() else {"alpha": 0.02}
    return model.set_params(**small)


def suited(model, y):
    """Return a yes/no response in the form that an estimator takes."""
    name = type(model).__name__
    if name.startswith("Cox"):
        return np.column_stack([np.arange(len(y)) % 7 + 1 - 0.5 * y, y])
    return np.column_stack([y, 2 * y]) if name.startswith("MultiTask") else y


def test_n_jobs_caps_fit_and_predict(model, monkeypatch):
    allowed, run = set(), parallel.run

    def record(*arguments, **options):
        allowed.add(parallel.threads())
        return run(*arguments, **options)

    monkeypatch.setattr(parallel, "run", record)
    model.set_params(n_jobs=1).fit(X, suited(model, y)).predict(X)
    assert allowed == {1}


@pytest.mark.parametrize("wrap", [np.asarray, lambda X: pd.DataFrame(X).add_prefix("x")])
def test_imputing_is_filling_with_the_training_means(model, wrap):
    response = suited(model, y)
    gappy = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    filled = np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), X)
    with pytest.raises(ValueError, match="impute=True"):
        model.fit(wrap(gappy), response)
    expected = clone(model).fit(filled, response)
    model.set_params(impute=True).fit(wrap(gappy), response)
    assert_allclose(model.coef_, expected.coef_, atol=1e-5)
    assert_allclose(model.predict(wrap(gappy[:20])), expected.predict(filled[:20]), atol=1e-5)


def test_a_rare_level_in_a_grid_search_gives_scores(model):
    response = suited(model, np.where(table.site == "a", 1, y))
    search = GridSearchCV(model, {"standardize": [False, True]}, cv=KFold(3), error_score="raise")
    with pytest.warns(UnseenLevelWarning, match="rare"):
        assert np.isfinite(search.fit(table, response).cv_results_["mean_test_score"]).all()
    with pytest.raises(ValueError, match="rare"):
        model.set_params(unseen="error").fit(table[1:], response[1:]).predict(table)


def test_a_group_enters_whole(model):
    response = suited(model, y)
    model.set_params(standardize=True, feature_groups={"pair": [0, 3]}).fit(X, response)
    options = {"standardize": True, "family": model._family, "l1_ratio": model.l1_ratio_}
    path = fit_path(X, response, alphas=[0.02], feature_groups=[0, 1, 2, 0], **options)
    assert_allclose(model.coef_.ravel(), path.coefs.ravel(), atol=1e-5)
    assert not np.allclose(path.coefs, fit_path(X, response, alphas=[0.02], **options).coefs, 1e-3)
    assert getattr(model, "dual_gap_", 0) < 1e-6


def test_a_bad_rule_for_unseen_levels_is_refused_before_fitting(model):
    with pytest.raises(ValueError, match="unseen must be"):
        model.set_params(unseen="skip").fit(X, y)


@pytest.mark.filterwarnings("error")
def test_a_lazy_table():
    lazy, model = pl.LazyFrame(X), LassoCV(cv=KFold(3))
    assert_allclose(model.fit(lazy, signal).predict(lazy), model.fit(X, signal).predict(X))


def test_rows_in_another_order_are_refused(model):
    response = pd.DataFrame(suited(model, y)).squeeze()
    with pytest.raises(ValueError, match="different orders"):
        model.fit(table.sort_values("dose"), response)
    with pytest.raises(ValueError, match="different orders"):
        model.fit(table, response).score(table.sort_values("dose"), response)


def test_the_words_for_ratios_suit_the_units_of_y():
    dollars = 1e4 * signal / signal.std()
    single = ElasticNet(100, l1_ratio="balanced").fit(X, dollars)
    assert single.l1_ratio_ == 0.9999
    assert_array_equal(single.coef_, ElasticNet(100, l1_ratio=0.9999).fit(X, dollars).coef_)
    assert ElasticNetCV(l1_ratio="all", alphas=7).fit(X, dollars).mse_path_.shape == (6, 7, 5)
    assert LogisticNet().fit(X, y).l1_ratio_ == 0.5


def test_adaptive_factors_and_their_duality_gap():
    model = estimators.Lasso(0.1, adaptive=True).fit(X, signal)
    path = fit_path(X, signal, l1_ratio=1, alphas=[0.1], standardize=False, adaptive=True)
    assert_allclose(model.coef_, path.coefs[0])
    assert not np.allclose(model.coef_, estimators.Lasso(0.1).fit(X, signal).coef_)
    assert model.dual_gap_ < 1e-6


def test_a_fully_relaxed_lasso_is_least_squares_on_its_features():
    model = LassoCV(alphas=[0.5], relax=True).fit(X, signal)
    assert model.gamma_ == 0
    expected = np.linalg.lstsq(np.c_[np.ones(90), X[:, :2]], signal)[0]
    assert_allclose([model.intercept_, *model.coef_], [*expected, 0, 0], atol=1e-6)


def test_a_relaxed_classifier_on_repeated_folds():
    options = {"l1_ratio": 1, "alphas": [0.15], "relax": True, "repeats": 2}
    model = estimators.LogisticNetCV(**options).fit(X, y)
    chosen = cross_validate(X, y, family="binomial", folds=5, **options).select("min")
    assert (model.gamma_ < 1, model.loss_path_.shape, model.intercept_.shape) == (
        True,
        (1, 10),
        (1,),
    )
    assert_allclose(model.predict_proba(X)[:, 1], chosen.predict(X), atol=1e-5)


def test_scorers_are_right_for_classes_declared_in_another_order():
    status = pd.Series(pd.Categorical.from_codes(y, ["control", "case"], ordered=True))
    split = [(np.arange(60), np.arange(60, 90))]
    (score,) = cross_val_score(LogisticNet(), X, status, cv=split, scoring="roc_auc")
    plain = LogisticNet().fit(X[:60], y[:60]).decision_function(X[60:])
    assert score == pytest.approx(roc_auc_score(y[60:], plain))


def test_new_points_need_the_data_again():
    path = LassoCV().fit(X, signal).path_
    with pytest.raises(ValueError, match="with_data"):
        path.at(0.123)
    expected = estimators.Lasso(0.123).fit(X, signal).coef_
    assert_allclose(path.with_data(X, signal).at(0.123).coef, expected, atol=1e-6)

"""Programs written for scikit-learn, with only the import changed."""

import gc
import pickle
import warnings
import weakref

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import exceptions, linear_model
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import BaseCrossValidator, GroupKFold, ShuffleSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import enet_path
from enet_path import estimators
from enet_path.estimators import ElasticNet, ElasticNetCV, Lasso, LassoCV, LogisticNet
from tests.estimators.test_least_squares import TIGHT, X, assert_alike, y
from tests.estimators.test_options import suited

groups = np.arange(len(y)) % 9


class BySignOfColumn(BaseCrossValidator):
    def get_n_splits(self, X=None, y=None, groups=None):
        return 2

    def _iter_test_masks(self, X, y, groups):
        yield from (X[:, 0] > 0, X[:, 0] <= 0)


@pytest.mark.parametrize(
    "parameters",
    [
        {"eps": 1, "alphas": 3},
        {"alphas": 1, "l1_ratio": [0.5, 1]},
        {"alphas": [0.1], "n_jobs": -2},
        {"alphas": 4, "cv": ShuffleSplit(1, random_state=0)},
        {"alphas": 4, "cv": BySignOfColumn()},
        {"alphas": 4, "l1_ratio": [0.5, 1, 0.5]},
        {"alphas": np.array([1, 0.1, 0.1]), "l1_ratio": np.array([1, 1])},
    ],
)
def test_unusual_parameters(parameters):
    assert_alike("ElasticNetCV", X, y, **parameters)


@pytest.mark.parametrize("name", ["groups", "site"])
def test_groups_are_routed_to_the_splitter(name):
    with sklearn.config_context(enable_metadata_routing=True):
        cv = GroupKFold(3).set_split_request(groups=name)
        ours, theirs = (
            make_pipeline(StandardScaler(), model).fit(X, y, **{name: groups})[-1].mse_path_
            for model in (LassoCV(cv=cv), linear_model.LassoCV(cv=cv, **TIGHT))
        )
    assert_allclose(ours, theirs, rtol=1e-5)


@pytest.mark.parametrize("cv", [None, ShuffleSplit(3, random_state=0), GroupKFold(2)])
def test_groups_are_routed_to_an_outer_splitter(cv):
    with sklearn.config_context(enable_metadata_routing=True):
        scores = [
            cross_validate(model, X, y, cv=GroupKFold(3), params={"groups": groups})["test_score"]
            for model in (LassoCV(cv=cv), linear_model.LassoCV(cv=cv, **TIGHT))
        ]
    assert_allclose(*scores, atol=1e-5)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("routing", [True, False])
def test_groups_are_never_dropped_in_silence(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        with pytest.raises((TypeError, ValueError), match="group"):
            LassoCV(cv=ShuffleSplit(3, random_state=0)).fit(X, y, groups=groups)
        assert LassoCV(cv=3).fit(X, y, groups=groups).mse_path_.shape == (100, 3)


def test_an_unknown_argument_is_refused():
    with pytest.raises(TypeError, match="'site'"):
        LassoCV().fit(X, y, site=groups)


def test_coefficients_set_by_hand():
    model = Lasso()
    model.coef_, model.intercept_ = [1, 0, -2], 5
    assert_allclose(model.predict(X[:, :3]), X[:, 0] - 2 * X[:, 2] + 5)
    model.fit(X[:, :3], y).coef_ = np.array([0, 3, 0])
    assert_allclose(model.predict(X[:, :3]), 3 * X[:, 1] + model.intercept_)
    model.coef_ = np.ones(2)
    with pytest.raises(ValueError, match="2 entries for 3 features"):
        model.predict(X[:, :3])


def test_an_unnamed_table_after_a_named_fit():
    model = Lasso(0.1).fit(pd.DataFrame(X).add_prefix("gene"), y)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert_allclose(model.predict(pd.DataFrame(X)), Lasso(0.1).fit(X, y).predict(X))


@pytest.mark.parametrize("name", ["ElasticNet", "Lasso", "ElasticNetCV", "LassoCV"])
@pytest.mark.parametrize(
    "options",
    [{"alphas": 40}, {"alphas": [0.1, 2], "positive": True, "coef_init": np.ones(X.shape[1])}],
)
def test_the_static_path(name, options):
    *ours, n_iters = getattr(estimators, name).path(X, y, return_n_iter=True, **options)
    options = pickle.loads(pickle.dumps(options))  # Theirs writes to coef_init.
    theirs = getattr(linear_model, name).path(X, y, **options, **TIGHT)
    for found, expected in zip(ours, theirs, strict=True):
        assert_allclose(found, expected, rtol=1e-5, atol=1e-5, strict=True)
    assert len(n_iters) == len(theirs[0])


@pytest.mark.parametrize("model", [ElasticNet(1e-4), ElasticNetCV(alphas=3)])
@pytest.mark.parametrize("category", [exceptions.ConvergenceWarning, enet_path.ConvergenceWarning])
def test_either_packages_filter_catches_the_warning(model, category):
    wide = np.random.default_rng(0).normal(size=(len(y), 300))
    with pytest.warns(category, match="no convergence"):
        model.set_params(max_iter=1).fit(wide, y)


def test_namesakes_do_not_question_their_default_ratio():
    with warnings.catch_warnings(action="error"):
        assert ElasticNetCV().fit(X, 1e5 * y).l1_ratio_ == 0.5


def test_a_warm_start_at_the_solution_takes_no_iteration():
    model = Lasso(0.1, warm_start=True)
    assert model.fit(X, y).n_iter_ > 0
    assert model.fit(X, y).n_iter_ == 0


@pytest.mark.parametrize("model", [LogisticNet(l1_ratio=1), estimators.LogisticNetCV(l1_ratio=[1])])
def test_select_from_model_keeps_every_active_feature(model):
    selector = SelectFromModel(model).fit(X, y > np.median(y))
    sizes = abs(selector.estimator_.coef_[0])
    assert (sizes[sizes > 0] < sizes.mean()).any()
    assert_array_equal(selector.get_support(), sizes > 0)


@pytest.mark.parametrize("name", estimators.__all__)
def test_a_fitted_estimator_lets_go_of_x(name):
    rows = X.copy()
    model, alive = getattr(estimators, name)(), weakref.ref(rows)
    model.fit(rows, suited(model, (y > 0).astype(int)))
    del rows
    gc.collect()
    assert alive() is None
    assert len(model.predict(X)) == len(y)

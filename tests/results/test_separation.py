"""Unpenalised features whose best coefficients are infinite."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

from enet_path import SeparationWarning, cross_validate, fit_path, fit_sweep
from tests.synthetic import regression

pytestmark = pytest.mark.filterwarnings("error::enet_path.SeparationWarning")
NAMES = ["a", "b", "c", "rare"]


def with_dummy(family, outcome=0):
    """Return data whose last feature marks six rows with one outcome."""
    X, y = regression(150, 3, family)
    dummy = np.isin(np.arange(150), np.flatnonzero(y == outcome)[:6])
    return np.c_[X, dummy], y


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array, lambda X: X * 1e3 + 1e6])
@pytest.mark.parametrize(("family", "outcome"), [("binomial", 0), ("binomial", 1), ("poisson", 0)])
def test_a_refit_names_the_feature_that_separates(family, outcome, form):
    X, y = with_dummy(family, outcome)
    options = {"family": family, "feature_names": NAMES, "alphas": [1e-3]}
    with pytest.raises(ValueError, match="and 'rare' separates rows"):
        fit_path(form(X), y, **options).at(1e-3).relax()
    remedy = fit_path(form(X), y, penalty_factor={"rare": np.inf}, **options).at(1e-3).relax()
    assert remedy.n_active == 3


@pytest.mark.parametrize("call", [fit_path, fit_sweep, cross_validate])
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_an_unpenalised_feature_that_separates_is_named_once(call, family):
    X, y = with_dummy(family)
    options = {"family": family, "feature_names": NAMES, "n_alphas": 4}
    with pytest.warns(SeparationWarning, match="penalty, 'rare' separates") as caught:
        call(X, y, penalty_factor={"a": 0, "rare": 0}, **options)
    assert [each.filename for each in caught if each.category is SeparationWarning] == [__file__]
    call(X, y, penalty_factor={"a": 0}, **options)


def test_an_alpha_of_zero_leaves_every_feature_unpenalised():
    with pytest.warns(SeparationWarning, match="'rare' separates"):
        fit_path(*with_dummy("binomial"), family="binomial", feature_names=NAMES, alphas=[1, 0])


def test_a_bound_or_a_row_of_the_other_class_keeps_the_fit_finite():
    X, y = with_dummy("binomial")
    options = {"family": "binomial", "alphas": [1e-3]}
    assert fit_path(X, y, lower={3: -20}, **options).at(1e-3).relax().coef[3] >= -20
    X[y.argmax(), 3] = 1
    assert abs(fit_path(X, y, **options).at(1e-3).relax().coef[3]) < 10
    with pytest.raises(ValueError, match="'x3' separates"):
        fit_path(X, y, sample_weight=np.arange(150) != y.argmax(), **options).at(1e-3).relax()


def test_a_reference_level_that_separates():
    y = np.tile([0, 1], 30)
    site = np.where(np.arange(60) % 3, "b", "c")
    site[[0, 2, 4]] = "a"
    with pytest.warns(SeparationWarning, match="'site=.', 'site=.' separate"):
        fit_path(pd.DataFrame({"site": site}), y, family="binomial", penalty_factor=0, n_alphas=2)


def can_separate(X, y):
    """Ask a linear program for a direction that helps some row and harms none."""
    margins = (2 * y - 1)[:, None] * np.c_[np.ones(len(y)), X]
    return linprog(-margins.sum(axis=0), -margins, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-7


@settings(max_examples=80)
@given(st.integers(0, 10**6), st.integers(10, 60), st.integers(1, 6), st.sampled_from([1, 3, 10]))
def test_the_verdict_is_that_of_a_linear_program(seed, n, p, strength):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random(p) < 0.5, rng.normal(size=(n, p)), rng.random((n, p)) < 0.15)
    y = 1.0 * (strength * X @ rng.normal(size=p) > rng.logistic(size=n))
    y[:2] = 0, 1
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit_path(X, y, family="binomial", alphas=[0])
    assert any(each.category is SeparationWarning for each in caught) == can_separate(X, y)

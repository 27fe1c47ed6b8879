import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enet_path import RatioWarning, cross_validate, fit_path, fit_sweep, load, ratios
from tests.synthetic import regression

X, y = regression(60, 6)
y = (y - y.mean()) / y.std()


@pytest.mark.parametrize(
    ("scale", "ratio"),
    [
        (1e-3, 0.001),
        (0.2, 0.1),
        (1, 0.5),
        (3, 0.5),
        (4, 0.9),
        (77, 0.99),
        (1e5, 0.99999),
        (1e20, 1),
    ],
)
def test_the_default_is_the_rung_of_the_responses_sd(scale, ratio):
    assert fit_path(X, scale * (y + 50), n_alphas=3).l1_ratio == ratio
    assert cross_validate(X, scale * y, n_alphas=3, folds=2).l1_ratios == (ratio,)


def test_all_runs_from_lasso_to_ridge():
    assert fit_sweep(X, y, n_alphas=3).l1_ratios == (1, 0.9, 0.5, 0.1, 0.01, 0)
    cv = cross_validate(X, 1e3 * y, l1_ratio="all", n_alphas=3, folds=2)
    assert cv.l1_ratios == (1, 0.9999, 0.999, 0.99, 0.9, 0)
    assert cv["balanced"].l1_ratios == (0.999,)
    assert fit_sweep(X, y, l1_ratios=[1, "balanced", 0.5], n_alphas=3).l1_ratios == (1, 0.5)


def test_the_scale_heeds_weights_the_offset_and_unstandardised_columns():
    huge = 1e6 * (np.arange(60) == 0)
    assert fit_path(X, y + huge, offset=huge, n_alphas=3).l1_ratio == 0.5
    assert fit_path(X, y + huge, sample_weight=huge == 0, n_alphas=3).l1_ratio == 0.5
    assert fit_path(100 * X / X.std(axis=0), y, standardize=False, n_alphas=3).l1_ratio == 0.01
    assert fit_path(X, np.full(60, 1e6 / 3), n_alphas=3).l1_ratio == 0.5
    assert fit_path(X, np.round(1e3 * abs(y)), family="poisson", n_alphas=3).l1_ratio == 0.5


@pytest.mark.parametrize(
    ("scale", "options", "warns"),
    [
        (100, {"l1_ratio": 0.5}, True),
        (1e4, {"l1_ratio": [1, 0.99, 0.1, 0]}, True),
        (100, {"l1_ratio": [0.9, 0.5]}, False),
        (100, {"l1_ratio": [1, 0.05, 0]}, False),
        (100, {"l1_ratio": 0.5, "alphas": [1]}, False),
        (20, {"l1_ratio": 0.1}, False),
        (1e6, {"l1_ratio": "all"}, False),
    ],
)
def test_one_warning_names_the_ratio_to_use(scale, options, warns):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        cross_validate(X, scale * y, folds=2, n_alphas=3, **options)
        with ratios.unquestioned():
            cross_validate(X, scale * y, folds=2, n_alphas=3, **options)
    assert [(w.category, w.filename) for w in caught] == [(RatioWarning, __file__)] * warns
    assert all(f"use l1_ratio={1 - 1 / scale}," in str(w.message) for w in caught)


@pytest.mark.parametrize("height", range(-20, 17))
def test_a_rung_is_spelt_exactly(height):
    assert float(ratios.spell(ratios.rung(height))) == ratios.rung(height) < 1


def test_summaries_say_what_a_ratio_amounts_to_even_after_saving(tmp_path):
    fit_path(X, 1e7 * y, n_alphas=3).save(tmp_path / "fit.npz")
    assert "l1_ratio = 0.9999999, half-way for this y" in repr(load(tmp_path / "fit.npz"))
    assert "ridge in effect" in repr(fit_path(X, 1e7 * y, l1_ratio=0.5, alphas=[1]))


@pytest.mark.parametrize("call", [fit_path, fit_sweep, cross_validate])
def test_glmnets_names_are_pointed_to_ours(call):
    with pytest.raises(TypeError, match=r"'alphas'.*glmnet.*'l1_ratio'"):
        call(X, y, alpha=1)
    with pytest.raises(TypeError, match="did you mean 'n_alphas'"):
        call(X, y, nlambda=1)


@pytest.mark.parametrize("ratio", ["all", [1, 0.5], "half"])
def test_a_path_has_one_ratio(ratio):
    with pytest.raises(TypeError, match="l1_ratio must be"):
        fit_path(X, y, l1_ratio=ratio)


@settings(max_examples=12)
@given(power=st.integers(-8, 10), seed=st.integers(0, 99), p=st.sampled_from([30, 400]))
def test_the_default_model_hardly_depends_on_the_units_of_y(power, seed, p):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((150, p))
    y = X[:, :5].sum(axis=1) + rng.standard_normal(150)
    plain, scaled = (cross_validate(X, c * y, folds=5).select() for c in (1, 10.0**power))
    assert np.linalg.norm(scaled.coef / 10.0**power - plain.coef) < 0.1 * np.linalg.norm(plain.coef)
    assert abs(scaled.n_active - plain.n_active) <= 2 + plain.n_active / 4

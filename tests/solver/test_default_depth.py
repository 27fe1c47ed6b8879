"""Where the default grid ends, and what is left in a model that nothing penalises."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from enet_path import fit_path
from tests.oracle import Oracle, assert_certified
from tests.synthetic import regression


def spectra(n, p):
    """Return smooth absorbance curves, each nearly a multiple of the others, and a content."""
    rng = np.random.default_rng(0)
    bands = np.exp(-((np.linspace(0, 1, p) - rng.random((12, 1))) ** 2) / 0.05)
    amounts = rng.lognormal(0, 0.3, (n, 12)) * 0.5 ** np.arange(12)
    X = rng.normal(3, 0.5, (n, 1)) + amounts @ bands + 1e-5 * rng.standard_normal((n, p))
    return X, 200 * amounts[:, 3] + rng.standard_normal(n)


def assert_ends_as_the_lasso_does(X, y, l1_ratio, **options):
    lasso, path = (fit_path(X, y, l1_ratio=r, **options) for r in (1, l1_ratio))
    unexplained, lassos = 1 - path.deviance_ratios, 1 - lasso.deviance_ratios[-1]
    assert unexplained[-1] <= 1.5 * lassos + 0.01
    # No more than the last fifth of the grid goes beyond the lasso's fit, if that can be told.
    assert unexplained[-20] >= 0.9 * lassos
    verdict = Oracle(X, y, **options).judge(path.alphas, path.l1_ratio, path.coefs, path.intercepts)
    assert verdict.excess_over_tol.max() <= 1
    assert not path.study.paths[0].at_floor.any()


@pytest.mark.parametrize("shape", [(215, 100), (60, 400)])
@pytest.mark.parametrize("l1_ratio", ["balanced", 0.5, 0.05])
def test_on_collinear_spectra_the_grid_stays_where_tol_can_be_met(shape, l1_ratio):
    assert_ends_as_the_lasso_does(*spectra(*shape), l1_ratio)


@pytest.mark.parametrize("name", ["gasoline", "cookie"])
@pytest.mark.parametrize("l1_ratio", ["balanced", 0.5, 0.05])
def test_the_same_on_real_spectra(real_data, name, l1_ratio):
    assert_ends_as_the_lasso_does(*real_data(name)[:2], l1_ratio)


@pytest.mark.parametrize("shape", [(200, 20), (50, 300)])
@pytest.mark.parametrize("l1_ratio", [0.9, 0.5, 0.05])
def test_the_same_in_each_family(shape, l1_ratio, family):
    assert_ends_as_the_lasso_does(*regression(*shape, family), l1_ratio, family=family)


def test_a_point_that_only_the_rounding_floor_lets_pass_says_so():
    path = fit_path(*spectra(215, 100), alphas=[1, 1e-14], l1_ratio=0.5)
    assert path.converged.all()
    assert path.study.paths[0].at_floor.tolist() == [False, True]


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_excluded_columns_leave_the_grid_of_the_others(l1_ratio, family):
    X, y = regression(100, 500, family)
    options = {"family": family, "l1_ratio": l1_ratio, "n_alphas": 10}
    path = fit_path(X, y, penalty_factor=np.where(np.arange(500) < 10, 1, np.inf), **options)
    alone = fit_path(X[:, :10], y, **options)
    assert_allclose(path.alphas, alone.alphas, rtol=1e-6)
    assert_allclose(path.coefs[:, :10], alone.coefs, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("alphas", [[0], [1, 0.1, 0.01, 0]], ids=["alone", "after others"])
@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_every_level_of_a_category_leaves_no_dust_without_a_penalty(seed, alphas, l1_ratio, family):
    X, y = regression(200, 3, family, seed=seed)
    ranks = (y + 3 * y.std() * np.random.default_rng(seed).standard_normal(200)).argsort().argsort()
    X = np.column_stack([X, np.eye(4)[ranks // 50], np.eye(3)[np.arange(200) % 3]])
    path = fit_path(X, y, family=family, alphas=alphas, l1_ratio=l1_ratio)
    assert_certified(path, X, y, family=family)
    # A true effect is of the order of its standard error, about 0.05, or larger.
    sizes = np.abs(path.coefs[-1])
    assert sizes[sizes > 0].min() > 3e-4


def test_copies_count_in_max_features_and_in_a_chosen_size():
    X, y = regression(100, 10)
    X = np.tile(X, 2)
    full, cut = (fit_path(X, y, l1_ratio=0.5, max_features=limit) for limit in (None, 6))
    assert len(cut) == np.argmax(full.n_active > 6)
    for path in full, cut:
        model = path.select(n_features=12)
        assert np.count_nonzero(model.coef) == 12
        assert_certified(model, X, y)

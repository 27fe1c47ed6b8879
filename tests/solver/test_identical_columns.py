"""Identical columns are solved as one. The oracle knows nothing of that."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import fit_path
from tests.oracle import assert_certified

SHAPES = pytest.mark.parametrize("n, p", [(80, 12), (25, 300)])
STORAGES = pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])


def with_copies(n, p):
    """Columns 3 and 5 are column 0 in other units, the second of them negated."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p))
    X[:, 3], X[:, 5] = 4 * X[:, 0] + 1, -X[:, 0] / 2
    return X, 3 * X[:, 0] + X[:, 1] + rng.standard_normal(n) / 5


@SHAPES
@STORAGES
@pytest.mark.parametrize("l1_ratio", [0.5, 0])
def test_a_ridge_term_shares_the_coefficient_equally(n, p, store, l1_ratio):
    X, y = with_copies(n, p)
    path = fit_path(store(X), y, l1_ratio=l1_ratio)
    assert_certified(path, X, y)
    effects = path.standardized_coefs
    assert effects[-1, 0] > 0.01
    assert_allclose(effects[:, [3, 5]], np.outer(effects[:, 0], [1, -1]), atol=1e-12)
    between = path.at(0.97 * path.alphas[50])
    alone = fit_path(X, y, l1_ratio=l1_ratio, alphas=[between.alpha], lower=-1e6)  # Not merged.
    assert_allclose(between.coef, alone.coefs[0], atol=1e-5)
    assert between.intercept == pytest.approx(alone.intercepts[0], abs=1e-5)


@SHAPES
@STORAGES
def test_the_lasso_uses_the_first_copy(n, p, store):
    X, y = with_copies(n, p)
    path = fit_path(store(X), y, l1_ratio=1)
    assert_certified(path, X, y)
    assert path.coefs[-1, 0] > 2
    assert not path.coefs[:, [3, 5]].any()


@SHAPES
def test_every_copy_counts_as_a_feature_and_has_its_event(n, p):
    X, y = with_copies(n, p)
    assert fit_path(X, y, max_features=2).n_active.tolist() == [0]
    first = fit_path(X, y).events()[:3]
    assert [event.feature for event in first] == ["x0", "x3", "x5"]
    assert len({event.alpha for event in first}) == 1


@SHAPES
@pytest.mark.parametrize("l1_ratio", [1, 1e-6])
def test_columns_that_differ_in_the_eighth_digit_are_not_merged(n, p, l1_ratio):
    X, y = with_copies(n, p)
    X = X.astype(np.float32)
    assert_certified(fit_path(X, y, l1_ratio=l1_ratio, tol=1e-10), X, y, tol=1e-10)

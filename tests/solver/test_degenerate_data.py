import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import cross_validate, fit_path
from tests.oracle import assert_certified
from tests.synthetic import regression

each_ratio = pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
each_storage = pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
each_shape = pytest.mark.parametrize("shape", [(70, 8), (30, 60)])


@each_ratio
@each_storage
@each_shape
@pytest.mark.parametrize("standardize", [True, False])
def test_a_constant_column_stays_at_zero(shape, store, l1_ratio, standardize, family):
    X, y = regression(*shape, family)
    weights = np.arange(len(y)) % 3 / 7
    X[:, 1], X[:, 2], X[:, 3] = 0.1, 0, 1e9 / 3
    X[weights > 0, 4] = 0.1
    options = {"sample_weight": weights, "standardize": standardize, "family": family}
    path = fit_path(store(X), y, l1_ratio=l1_ratio, n_alphas=10, **options)
    assert not path.coefs[:, 1:5].any()
    assert_certified(path, X, y, **options)


@each_ratio
@each_storage
@each_shape
def test_a_column_that_is_constant_in_one_fold_does_not_predict_there(shape, store, l1_ratio):
    X, y = regression(*shape)
    ids = np.arange(len(y)) % 3
    X[ids != 0, 0] = 0.1
    options = {"folds": ids, "alphas": [1, 0.1, 0.01], "l1_ratio": l1_ratio, "tol": 1e-9}
    losses = cross_validate(store(X), y, **options).fold_losses
    assert_allclose(losses[0], cross_validate(X[:, 1:], y, **options).fold_losses[0], rtol=1e-6)


@each_ratio
@each_storage
@each_shape
def test_the_units_of_columns_do_not_matter_when_standardising(shape, store, l1_ratio, family):
    X, y = regression(*shape, family)
    units = np.append(1e-12, np.geomspace(1e-8, 1e8, shape[1] - 1))
    options = {"l1_ratio": l1_ratio, "family": family, "n_alphas": 10, "tol": 1e-9}
    path, expected = fit_path(store(X * units), y, **options), fit_path(X, y, **options)
    assert path.coefs[-1, 0] != 0
    assert_allclose(path.coefs * units, expected.coefs, atol=1e-6)


@each_ratio
@each_storage
@each_shape
def test_wild_units_are_solved_without_standardising(shape, store, l1_ratio):
    X, y = regression(*shape)
    X *= np.geomspace(1e-8, 1e8, shape[1])
    path = fit_path(store(X), y, l1_ratio=l1_ratio, standardize=False, n_alphas=20)
    assert_certified(path, X, y, standardize=False)


@each_ratio
@each_storage
@each_shape
def test_large_means_leave_the_slopes_alone(shape, store, l1_ratio, family):
    X, y = regression(*shape, family)
    shifted = X / X.std(axis=0) + 1e9
    options = {"l1_ratio": l1_ratio, "family": family, "n_alphas": 10, "tol": 1e-9}
    path, expected = fit_path(store(shifted), y, **options), fit_path(shifted - 1e9, y, **options)
    assert_allclose(path.alphas, expected.alphas, rtol=1e-6)
    assert_allclose(path.coefs, expected.coefs, atol=1e-5)
    assert_certified(path, shifted, y, **options)


@each_storage
@each_shape
def test_large_means_leave_the_held_out_losses_alone(shape, store):
    X, y = regression(*shape)
    shifted, options = X + 1e9, {"folds": 3, "alphas": [1, 0.1, 0.01]}
    losses = cross_validate(store(shifted), y + 1e9, **options).fold_losses
    assert_allclose(losses, cross_validate(shifted - 1e9, y, **options).fold_losses, rtol=1e-4)


@each_ratio
@each_shape
@pytest.mark.parametrize("value", [0, 0.1, 1e9 / 3])
def test_a_constant_response_gives_an_empty_model(shape, l1_ratio, value):
    X, _ = regression(*shape)
    path = fit_path(X, np.full(len(X), value), l1_ratio=l1_ratio)
    assert path.converged.all()
    assert np.isfinite([np.log(path.alphas), path.deviance_ratios]).all()
    assert not path.coefs.any()
    assert_allclose(path.intercepts, value, rtol=1e-14)


@each_ratio
@each_shape
def test_a_response_that_is_constant_in_one_fold(shape, l1_ratio):
    X, y = regression(*shape)
    ids = np.arange(len(y)) % 3
    y[ids != 0] = 0.1
    cv = cross_validate(X, y, folds=ids, l1_ratio=l1_ratio, n_alphas=10)
    assert_allclose(cv.fold_losses[0], np.mean((y[ids == 0] - 0.1) ** 2))


@each_ratio
@each_storage
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("n", "p"), [(1, 1), (1, 4), (2, 1), (2, 4), (9, 1)])
def test_tiny_shapes_keep_their_dimensions(n, p, store, l1_ratio, fit_intercept):
    X, y = regression(n, p)
    path = fit_path(store(X), y, l1_ratio=l1_ratio, fit_intercept=fit_intercept)
    assert (path.coefs.shape, path.predict(X).shape) == ((100, p), (n, 100))
    model = path.at(path.alphas[-1] / 2)
    assert (model.coef.shape, model.predict(X).shape) == ((p,), (n,))
    for result in path, model:
        assert_certified(result, X, y, fit_intercept=fit_intercept)


def test_an_intercept_too_large_for_a_double_to_hold_is_refused():
    rng = np.random.default_rng(0)
    common, y = rng.standard_normal((2, 30))
    X = np.column_stack([1e11 + common, common + 1e-4 * y])
    with pytest.raises(ValueError, match="centre the columns"):
        fit_path(X, y, alphas=[0])
    assert fit_path(X - X.mean(axis=0), y, alphas=[0]).deviance_ratios[0] > 0.99

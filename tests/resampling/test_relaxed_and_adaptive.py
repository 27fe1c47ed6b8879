import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Lasso, LinearRegression, Ridge

from enet_path import cross_validate, fit_path, load
from tests.synthetic import model_options, regression

GAMMAS = 0, 0.25, 0.5, 0.75, 1
each_shape = pytest.mark.parametrize("shape", [(90, 8), (60, 70)])


def standardised(X, rows):
    return (X - X[rows].mean(axis=0)) / X[rows].std(axis=0)


@each_shape
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_relaxed_losses_are_those_of_a_lasso_and_then_least_squares(shape, store):
    X, y = regression(*shape)
    ids, alphas = np.arange(len(y)) % 3, [0.4, 0.15, 0.05]
    cv = cross_validate(store(X), y, l1_ratio=1, folds=ids, alphas=alphas, relax=True, tol=1e-10)
    losses = np.empty((3, 5, 3))
    for k, test in enumerate(ids == np.arange(3)[:, None]):
        Z = standardised(X, ~test)
        for point, alpha in enumerate(alphas):
            lasso = Lasso(alpha, tol=1e-13, max_iter=10**5).fit(Z[~test], y[~test])
            used = Z[:, lasso.coef_ != 0]
            free = LinearRegression().fit(used[~test], y[~test]).predict(used[test])
            blends = [g * lasso.predict(Z[test]) + (1 - g) * free for g in GAMMAS]
            losses[k, :, point] = ((blends - y[test]) ** 2).mean(axis=1)
    best = losses.mean(axis=0).argmin(axis=0)
    assert_array_equal(cv.gammas, np.take(GAMMAS, best))
    assert_allclose(cv.fold_losses, losses[:, best, np.arange(3)], rtol=1e-6)
    assert_allclose(cv.study.curves[0].relaxation.mean_losses, losses.mean(axis=0), rtol=1e-6)


@pytest.mark.parametrize("limit", [None, 6])
def test_the_relaxed_choice_is_the_paths_model_relaxed_even_once_saved(family, limit, tmp_path):
    X, y = regression(200, 30, family)
    options = model_options(200, 30) | {"family": family, "max_features": limit, "tol": 1e-9}
    cv = cross_validate(X, y, l1_ratio=1, folds=3, n_alphas=12, relax=True, **options)
    cv.save(tmp_path / "fit.npz")
    for result in cv, load(tmp_path / "fit.npz"):
        chosen = result.select()
        (gamma,) = result.gammas[result.alphas == chosen.alpha]
        assert gamma < 1
        assert "gamma" in repr(result)
        expected = cv.path.at(chosen.alpha).relax(gamma)
        assert_allclose(chosen.coef, expected.coef, atol=1e-6)
        assert_allclose(result.predict(X, offset=0), expected.predict(X, offset=0), rtol=1e-5)


@pytest.mark.parametrize(("family", "l1_ratio"), [("gaussian", 0.1), ("binomial", 1)])
def test_points_that_cannot_be_refitted_stay_penalised(family, l1_ratio):
    X, y = regression(30, 60, family)
    cv = cross_validate(X, y, family=family, l1_ratio=l1_ratio, folds=3, n_alphas=10, relax=True)
    assert cv.gammas[-1] == 1
    with pytest.raises(ValueError, match="sparser"):
        cv.path.at(cv.alphas[-1]).relax()


def adaptive_lasso(X, y, train, alpha):
    """Return predictions for all rows, and the standardised coefficients."""
    Z = standardised(X, train)
    sizes = np.abs(Ridge(X.shape[1]).fit(Z[train], y[train]).coef_)
    sizes /= np.sqrt(np.mean(sizes**2))
    lasso = Lasso(alpha, tol=1e-13, max_iter=10**5).fit((Z * sizes)[train], y[train])
    return lasso.predict(Z * sizes), lasso.coef_ * sizes


@each_shape
def test_adaptive_factors_are_learnt_inside_each_fold(shape, tmp_path):
    X, y = regression(*shape)
    ids, options = np.arange(len(y)) % 3, {"l1_ratio": 1, "alphas": [0.1], "tol": 1e-10}
    cv = cross_validate(X, y, folds=ids, adaptive=True, **options)
    for test, loss in zip(ids == np.arange(3)[:, None], cv.fold_losses[:, 0], strict=True):
        predicted = adaptive_lasso(X, y, ~test, 0.1)[0]
        assert loss == pytest.approx(np.mean((predicted - y)[test] ** 2), rel=1e-6)
    fit_path(X, y, adaptive=True, **options).save(tmp_path / "fit.npz")
    saved = load(tmp_path / "fit.npz")
    assert "Adaptive" in repr(saved)
    for path in cv.path, saved.with_data(X, y):
        expected = adaptive_lasso(X, y, ids >= 0, 0.05)[1]
        assert_allclose(path.at(0.05).standardized_coef, expected, atol=1e-6)


def test_adaptive_factors_keep_free_and_excluded_features(family):
    X, y = regression(80, 10, family)
    path = fit_path(X, y, family=family, adaptive=True, n_alphas=5, **model_options(80, 10))
    assert path.coefs[:, 2].all()
    assert not path.coefs[:, -1].any()


@pytest.mark.parametrize("method", ["relax", "adaptive"])
def test_no_skill_on_noise_and_the_right_features_on_a_signal(method):
    shares, options = [], {"l1_ratio": 1, "folds": 4, "n_alphas": 10, method: True}
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, noise = rng.standard_normal((60, 200)), rng.standard_normal(60)
        shares.append(cross_validate(X, noise, **options).mean_loss.min() / noise.var())
    assert np.mean(shares) > 0.9
    model = cross_validate(X, 3 * X[:, :3].sum(axis=1) + noise, **options).select()
    assert {0, 1, 2} <= set(model.active_set)
    assert model.n_active <= 8

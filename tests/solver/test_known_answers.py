import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize
from sklearn.linear_model import enet_path

from enet_path import fit_path
from enet_path.datasets import load_diabetes
from tests.oracle import Oracle, assert_certified
from tests.synthetic import model_options, regression

SQUARE = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])


@pytest.mark.parametrize(("alpha", "l1_ratio", "first"), [(0.75, 2 / 3, 2), (1.5, 1 / 3, 1.25)])
def test_by_hand(alpha, l1_ratio, first):
    path = fit_path(SQUARE, SQUARE @ [3, -0.4], alphas=[alpha], l1_ratio=l1_ratio)
    assert path.coefs.tolist() == [[pytest.approx(first), 0]]
    assert path.intercepts[0] == pytest.approx(0)
    assert_allclose(path.predict(SQUARE), first * SQUARE[:, :1])


@pytest.mark.parametrize("p", [1, 12])
@pytest.mark.parametrize("r", [1, 0.5, 0.01, 0])
def test_orthonormal_columns_are_soft_thresholded(p, r):
    X, y = regression(40, p)
    X = np.linalg.qr(X - X.mean(axis=0))[0] * 40**0.5
    path = fit_path(X, y, l1_ratio=r, tol=1e-12)
    alphas, pulls = path.alphas[:, None], X.T @ y / 40
    expected = np.sign(pulls) * np.maximum(abs(pulls) - alphas * r, 0) / (1 + alphas * (1 - r))
    assert_allclose(path.coefs, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("shape", [(60, 8), (20, 300)])
def test_ridge_has_a_closed_form(shape):
    X, y = regression(*shape)
    path = fit_path(X, y, l1_ratio=0, standardize=False)
    U, values, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    expected = values / (values**2 + len(y) * path.alphas[:, None]) * (U.T @ (y - y.mean())) @ Vt
    assert_allclose(path.coefs, expected, atol=1e-6)
    assert_allclose(path.intercepts, y.mean() - expected @ X.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_no_penalty_is_least_squares(l1_ratio):
    X, y, _ = load_diabetes()
    path = fit_path(X, y, alphas=[0], l1_ratio=l1_ratio)
    expected = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]
    assert_allclose([*path.intercepts, *path.coefs[0]], expected, rtol=1e-7)


def test_no_penalty_within_bounds_is_bounded_least_squares():
    X, y = regression(50, 8)
    path = fit_path(X, y, alphas=[0], lower=-0.1, upper=0.2, fit_intercept=False)
    expected = optimize.lsq_linear(X, y, bounds=(-0.1, 0.2), method="bvls").x
    assert_allclose(path.coefs[0], expected, atol=1e-9)
    assert {-0.1, 0.2} <= set(path.coefs[0])


@pytest.mark.parametrize("l1_ratio", [1, 0.3])
def test_the_objective_is_scikit_learns(l1_ratio):
    X, y = regression(40, 60)
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=10, standardize=False, fit_intercept=False)
    tight = {"tol": 1e-13, "max_iter": 100_000}
    expected = enet_path(X, y, l1_ratio=l1_ratio, alphas=path.alphas, **tight)[1]
    assert_allclose(path.coefs, expected.T, atol=1e-5)


@pytest.mark.parametrize("shape", [(50, 6), (20, 80)])
def test_identical_columns_share_equally(shape, family):
    X, y = regression(*shape, family)
    X[:, -1] = X[:, 0] = X[:, 0] + y
    coefs = fit_path(X, y, l1_ratio=0.5, family=family).coefs
    assert coefs[:, 0].any()
    assert_allclose(coefs[:, -1], coefs[:, 0], atol=1e-5)


def redundant(kind):
    X, y = regression(60, 6)
    if kind == "one-hot":
        levels = np.arange(60) % 4
        return np.column_stack([X, np.eye(4)[levels], np.eye(2)[levels % 2]]), y + levels
    return np.column_stack([X, X[:, :3] * {"identical": 1, "proportional": -3.7}[kind]]), y


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("kind", ["identical", "proportional", "one-hot"])
def test_the_lasso_on_redundant_columns_is_repeatable_and_leaves_no_dust(kind, standardize):
    X, y = redundant(kind)
    path, again = (fit_path(X, y, l1_ratio=1, standardize=standardize) for _ in range(2))
    assert_certified(path, X, y, standardize=standardize)
    assert_array_equal(path.coefs, again.coefs)
    assert np.abs(path.sparse_coefs.data).min() > 1e-9


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_a_signal_in_the_difference_of_two_near_copies(l1_ratio):
    rng = np.random.default_rng(0)
    X = 0.9999**0.5 * rng.standard_normal((200, 1)) + 0.01 * rng.standard_normal((200, 10))
    y = 100 * (X[:, 0] - X[:, 1]) + 0.1 * rng.standard_normal(200)
    path = fit_path(X, y, l1_ratio=l1_ratio)
    assert_certified(path, X, y)
    assert path.deviance_ratios[-1] > 0.98


@pytest.mark.parametrize("shape", [(80, 10), (40, 150)])
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
def test_every_option_at_once(shape, l1_ratio, fit_intercept, standardize, family):
    X, y = regression(*shape, family)
    options = model_options(*shape)
    options |= {"family": family, "fit_intercept": fit_intercept, "standardize": standardize}
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=20, **options)
    assert_certified(path, X, y, **options)
    verdict = Oracle(X, y, **options).judge(path.alphas, l1_ratio, path.coefs, path.intercepts)
    assert_allclose(path.objectives, verdict.objectives, rtol=1e-8)

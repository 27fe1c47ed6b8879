"""One set of checks, on every kind of penalty."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import fit_path
from tests.oracle import Oracle, assert_certified
from tests.synthetic import MODELS, assert_same_path, problem, regression

P = 24
SCATTERED = np.arange(P) ** 2 % 11  # Groups of 3, 4 and 5.
FACTORS = np.array([1, 0.3, 1, 2, 0, 1e-2, 1, 1, 1, np.inf, 1])[SCATTERED]
KINDS = {
    "plain": ("gaussian", {}),
    "factors and bounds": ("poisson", {"penalty_factor": FACTORS, "lower": -0.1, "upper": 0.2}),
    "groups": ("gaussian", {"feature_groups": SCATTERED}),
    "groups and factors": ("cox", {"feature_groups": SCATTERED, "penalty_factor": FACTORS}),
    "joint outputs": ("responses", {}),
    "joint classes": ("multinomial", {}),
    "outputs apart": ("responses", {"joint": False, "lower": -0.1}),
    "classes apart": ("multinomial", {"joint": False}),
    "joint groups": ("responses", {"feature_groups": SCATTERED, "penalty_factor": FACTORS}),
    "groups apart": ("multinomial", {"feature_groups": SCATTERED, "joint": False}),
}
each_ratio = pytest.mark.parametrize("l1_ratio", [1, 0.4, 0])


@pytest.fixture(params=KINDS)
def penalised(request):
    model, more = KINDS[request.param]
    X, y, options = problem(90, P, model)
    return X, y, options | more


@each_ratio
def test_the_value_is_the_definitions(penalised, l1_ratio):
    X, y, options = penalised
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=12, **options)
    assert_certified(path, X, y, **options)
    verdict = Oracle(X, y, **options).judge(path.alphas, l1_ratio, path.coefs, path.intercepts)
    assert_allclose(path.objectives, verdict.objectives, rtol=1e-9)
    used = path.coefs.reshape(12, -1, P).any(axis=1)
    assert_array_equal(path.n_active, used.sum(axis=1))


@pytest.mark.parametrize("l1_ratio", [1, 0.4])
def test_the_violation_of_a_roughly_solved_point_is_the_definitions(penalised, l1_ratio):
    X, y, options = penalised
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=30, tol=0.3, **options)
    assert_certified(path, X, y, tol=0.3, **options)
    assert path.kkt_residuals.max() > 1e-4
    verdict = Oracle(X, y, **options).judge(path.alphas, l1_ratio, path.coefs, path.intercepts)
    assert_allclose(path.kkt_residuals, verdict.residuals, rtol=1e-6, atol=1e-12)


def test_alpha_max_is_where_the_first_group_enters(penalised):
    X, y, options = penalised
    path = fit_path(X, y, l1_ratio=0.7, n_alphas=2, alpha_min_ratio=0.999, **options)
    is_penalised = np.broadcast_to(options.get("penalty_factor", 1), P) > 0
    before, after = path.coefs[..., is_penalised]
    assert not before.any()
    assert after.any()
    assert_certified(path, X, y, **options)


def test_multiplying_every_factor_only_divides_alpha(penalised):
    X, y, options = penalised
    options |= {"l1_ratio": 0.5, "n_alphas": 10}
    plain = fit_path(X, y, **options)
    path = fit_path(X, y, **options | {"penalty_factor": 1e-9 * options.get("penalty_factor", 1)})
    assert_allclose(path.alphas * 1e-9, plain.alphas, rtol=1e-6)
    assert_allclose(path.coefs, plain.coefs, atol=1e-5)


@each_ratio
@pytest.mark.parametrize("model", MODELS)
def test_groups_of_one_are_no_groups(model, l1_ratio):
    X, y, options = problem(60, 8, model)
    options |= {"l1_ratio": l1_ratio, "n_alphas": 10, "tol": 1e-9}
    path = fit_path(X, y, feature_groups=list("hgfedcba"), **options)
    assert_same_path(path, fit_path(X, y, **options))


@each_ratio
@pytest.mark.parametrize("joint", [True, False])
def test_two_classes_are_the_binomial_model(joint, l1_ratio):
    # The classes get ∓β/2, whose norm is |β|/√2 and whose sum of sizes is |β|.
    X, y = regression(60, 8, "binomial")
    l1, l2 = l1_ratio / (2**0.5 if joint else 1), (1 - l1_ratio) / 2
    alphas = np.array([0.3, 0.1, 0.01])
    options = {"family": "multinomial", "joint": joint, "tol": 1e-9}
    path = fit_path(X, y, alphas=alphas, l1_ratio=l1_ratio, **options)
    options = {"family": "binomial", "l1_ratio": l1 / (l1 + l2), "tol": 1e-9}
    expected = fit_path(X, y, alphas=alphas * (l1 + l2), **options)
    assert_allclose(path.coefs[:, 1] - path.coefs[:, 0], expected.coefs, atol=1e-6)
    assert_allclose(path.intercepts, np.outer(expected.intercepts, [-0.5, 0.5]), atol=1e-6)
    assert_allclose(path.objectives, expected.objectives)


def test_one_response_in_a_column_is_the_gaussian_model():
    X, y = regression(60, 8)
    assert_same_path(fit_path(X, y[:, None]), fit_path(X, y))


@each_ratio
def test_responses_apart_are_fitted_one_by_one(l1_ratio):
    X, Y = regression(30, 40, "responses")
    options = {"alphas": [1, 0.1, 0.02], "l1_ratio": l1_ratio, "tol": 1e-9}
    expected = np.stack([fit_path(X, y, **options).coefs for y in Y.T], axis=1)
    assert_allclose(fit_path(X, Y, joint=False, **options).coefs, expected, atol=1e-6)


@each_ratio
def test_orthonormal_groups_are_shrunk_whole(l1_ratio):
    X, Y = regression(40, P, "responses")
    X = np.linalg.qr(X - X.mean(axis=0))[0] * 40**0.5
    path = fit_path(X, Y, feature_groups=SCATTERED, l1_ratio=l1_ratio, n_alphas=15, tol=1e-11)
    alphas, pulls = path.alphas[:, None, None], Y.T @ X / 40
    typical = np.sqrt(
        np.bincount(SCATTERED, (pulls**2).sum(axis=0))[SCATTERED]
        / np.bincount(SCATTERED)[SCATTERED]
    )
    kept = np.maximum(1 - alphas * l1_ratio / typical, 0) / (1 + alphas * (1 - l1_ratio))
    assert_allclose(path.coefs, kept * pulls, atol=1e-9)


def test_rotating_the_columns_of_a_group_rotates_its_coefficients(family):
    X, y = regression(50, 12, family)
    turn = np.kron(np.eye(4), np.linalg.qr(np.vander([1.0, 2, 3]))[0])
    options = {"family": family, "feature_groups": np.arange(12) // 3, "standardize": False}
    options |= {"l1_ratio": 1, "n_alphas": 10, "tol": 1e-9}
    path, plain = fit_path(X @ turn, y, **options), fit_path(X, y, **options)
    assert_allclose(path.coefs, plain.coefs @ turn, atol=1e-6)


def test_an_excluded_member_of_a_group_is_the_same_as_no_column():
    X, y = regression(50, 7)
    labels, options = np.array([0, 0, 0, 1, 1, 2, 2]), {"l1_ratio": 1, "n_alphas": 10, "tol": 1e-9}
    path = fit_path(X, y, feature_groups=labels, penalty_factor=[np.inf] + [1] * 6, **options)
    expected = fit_path(X[:, 1:], y, feature_groups=labels[1:], **options)
    assert_allclose(path.alphas, expected.alphas)
    assert_allclose(path.coefs[:, 1:], expected.coefs, atol=1e-6)


@pytest.mark.parametrize("l1_ratio", [1, 0.4])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("model", ["gaussian", "binomial", "multinomial", "cox"])
def test_groups_that_are_collinear_larger_than_n_or_hold_a_constant(model, store, l1_ratio):
    X, y, options = problem(30, 70, model, density=0.6)
    X[:, 1], X[:, 2], X[:, 3], X[:, 6:9] = X[:, 0], -2 * X[:, 0], 5, X[:, 3:6]
    options["feature_groups"] = np.minimum(np.arange(70) // 3, 10)
    path = fit_path(store(X), y, l1_ratio=l1_ratio, n_alphas=20, **options)
    assert_certified(path, X, y, **options)

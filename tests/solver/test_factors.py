"""Each feature is held to its own penalty, however small or large its factor."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import fit_path
from enet_path.datasets import load_diabetes
from tests.oracle import assert_certified
from tests.synthetic import regression

SHAPES = [(80, 10), (30, 120)]


@pytest.mark.parametrize("factor", [1e-12, 1e-8, 1e8])
def test_one_extreme_factor_for_all_gives_the_plain_path(factor):
    X, y, _ = load_diabetes()
    plain, path = (fit_path(X, y, l1_ratio=1, penalty_factor=each) for each in (1, factor))
    assert_allclose(path.alphas * factor, plain.alphas)
    assert_array_equal(path.n_active, plain.n_active)
    assert_allclose(path.coefs, plain.coefs, atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize("scale", [2.0**-40, 2.0**30])
def test_multiplying_every_factor_only_divides_alpha(shape, l1_ratio, scale, family):
    # With a loose tolerance, any rule that depended on the factors' size would stop elsewhere.
    X, y = regression(*shape, family)
    factors = np.append(0, np.resize([1, 0.1, 7, 1, np.inf], shape[1] - 1))
    options = {"family": family, "l1_ratio": l1_ratio, "n_alphas": 20, "tol": 1e-2}
    plain, path = (fit_path(X, y, penalty_factor=c * factors, **options) for c in (1, scale))
    assert_allclose(path.alphas * scale, plain.alphas, rtol=1e-9)
    assert_allclose(path.coefs, plain.coefs, atol=1e-7)
    assert_allclose(path.kkt_thresholds, plain.kkt_thresholds, rtol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_factors_across_twelve_orders_of_magnitude(shape, l1_ratio, family):
    X, y = regression(*shape, family)
    factors = np.random.default_rng(0).permutation(np.geomspace(1e-6, 1e6, shape[1]))
    options = {"family": family, "penalty_factor": factors}
    path = fit_path(X, y, l1_ratio=l1_ratio, alphas=np.geomspace(1e6, 1e-3, 28), **options)
    assert_certified(path, X, y, **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_lassos_factors_are_a_scaling_of_its_columns(shape, family):
    X, y = regression(*shape, family)
    factors = np.geomspace(1e-6, 1e-3, shape[1])[::-1]
    options = {"family": family, "l1_ratio": 1, "standardize": False, "n_alphas": 20}
    path = fit_path(X, y, penalty_factor=factors, **options)
    expected = fit_path(X / factors, y, tol=1e-10, **options)
    assert_allclose(path.alphas, expected.alphas)
    assert_allclose(path.coefs, expected.coefs / factors, atol=1e-4)


def test_the_adaptive_lasso_reaches_its_optimum():
    X, y, _ = load_diabetes()
    factors = fit_path(X, 1000 * y, l1_ratio=0, alphas=[0.1]).standardized_coefs[0] ** -2
    options = {"l1_ratio": 1, "penalty_factor": factors}
    path, tight = (fit_path(X, 1000 * y, tol=tol, **options) for tol in (1e-6, 1e-12))
    assert_certified(path, X, 1000 * y, **options)
    assert path.n_active[-1] >= 7
    assert_array_equal(path.n_active, tight.n_active)
    assert_allclose(path.objectives, tight.objectives, rtol=1e-10)

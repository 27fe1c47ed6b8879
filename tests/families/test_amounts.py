"""Gamma, Tweedie and negative binomial responses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from enet_path import fit_path
from enet_path.families import NegativeBinomial, Tweedie
from tests.families.textbook import draw

TIGHT = {"n_alphas": 20, "tol": 1e-10}


@pytest.mark.parametrize("unit", [1e-6, 1e6, 1e100])
def test_the_units_of_a_gamma_response_move_only_the_intercept(unit):
    X, y, options = draw("gamma")
    path, scaled = (fit_path(X, each, **options, **TIGHT) for each in (y, unit * y))
    assert_allclose(scaled.alphas, path.alphas, rtol=1e-9)
    assert_allclose(scaled.coefs, path.coefs, atol=1e-7)
    assert_allclose(scaled.intercepts, path.intercepts + np.log(unit), atol=1e-7)


@pytest.mark.parametrize(
    ("family", "limit"),
    [
        (Tweedie(1), "poisson"),
        (Tweedie(1 + 1e-12), "poisson"),
        (NegativeBinomial(1e12), "poisson"),
        (Tweedie(2), "gamma"),
        (Tweedie(2 - 1e-12), "gamma"),
    ],
)
def test_a_parameter_at_its_end_gives_the_simpler_family(family, limit):
    X, y, options = draw(limit)
    expected = fit_path(X, y, **options, **TIGHT)
    path = fit_path(X, y, **options | {"family": family}, **TIGHT)
    assert_allclose(path.coefs, expected.coefs, atol=1e-7)
    assert_allclose(path.deviance_ratios, expected.deviance_ratios, atol=1e-8)


@pytest.mark.parametrize(
    ("family", "first", "rest", "message"),
    [
        ("gamma", 0, 1, "y is 0 at row 0; .* use Tweedie"),
        ("gamma", -1, 1, "positive amounts, but y is -1"),
        (Tweedie(2), 0, 1, "positive amounts"),
        ("tweedie", -1, 1, "needs amounts, but y is -1"),
        ("tweedie", 0, 0, "only zeros"),
        ("negative_binomial", -1, 1, "needs counts"),
        ("negative_binomial", 0, 0, "only zeros"),
    ],
)
def test_a_bad_response_is_named(family, first, rest, message):
    with pytest.raises(ValueError, match=message):
        fit_path(np.eye(3), [first, rest, rest], family=family)


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, "2", True, None])
@pytest.mark.parametrize(("kind", "name"), [(Tweedie, "power"), (NegativeBinomial, "theta")])
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises((ValueError, TypeError), match=f"{name} must be"):
        kind(value)

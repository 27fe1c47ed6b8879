"""The coefficients here are from R's glmnet 5.0, on the data below, by calls of this form:

coef(glmnet(X, y, lambda = 0.3, alpha = 0.4, control = list(thresh = 1e-20), ...))
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from enet_path import fit_path
from enet_path.glmnet import from_glmnet, to_glmnet

i = np.arange(24)
X = np.column_stack([np.sin(i), np.cos(2 * i), i % 5, np.sqrt(i)])
y = 20 + 9 * X[:, 0] - 4 * X[:, 2] + 6 * np.sin(7 * i)

GLMNET = [
    (y, {}, [21.0533425, 8.7574619, -0.0892492, -3.7110584, -0.3522897]),
    (y, {"sample_weight": 1 + i % 3}, [22.3429461, 9.1212819, 0, -4.2711381, -0.4303045]),
    (y, {"offset": 5 * np.cos(i)}, [19.9079921, 8.6197156, -0.1446265, -3.6310778, 0]),
    (y, {"fit_intercept": False}, [0, 9.7722289, 0.3158170, -1.9390566, 4.4123208]),
    (y, {"penalty_factor": [0, 3, 1, np.inf]}, [20.1111298, 9.1866318, 0, -3.8097360, 0]),
    (
        y > 12,
        {"family": "binomial", "penalty_factor": [0.5, 3, 1, 2]},
        [0.5883580, 1.1726488, 0, -0.3310852, 0],
    ),
    (
        np.round(np.abs(y)),
        {"family": "poisson", "offset": np.cos(i) / 5, "sample_weight": 1 + i % 3},
        [3.0428583, 0.6056980, 0.0195847, -0.2787092, -0.0248765],
    ),
]


@pytest.mark.parametrize(("response", "options", "expected"), GLMNET)
def test_the_converted_penalty_gives_glmnets_coefficients(response, options, expected):
    alpha, l1_ratio = from_glmnet(0.3, 0.4, response, **options)
    path = fit_path(X, response, alphas=[alpha], l1_ratio=l1_ratio, **options)
    assert_allclose([*path.intercepts, *path.coefs[0]], expected, atol=5e-6)


def test_several_responses_need_no_conversion():
    """This is `family = "mgaussian"`."""
    responses = np.c_[y, 3 * X[:, 1] + np.cos(5 * i)]
    alpha, l1_ratio = from_glmnet(0.3, 0.4, responses)
    model = fit_path(X, responses, alphas=[alpha], l1_ratio=l1_ratio).at(alpha)
    expected = [
        [20.4131295, 7.4832671, -0.3110325, -3.1543549, -0.4693773],
        [0.4684843, -0.0027413, 2.4076202, -0.1185305, -0.0758509],
    ]
    assert_allclose(np.c_[model.intercept, model.coef], expected, atol=5e-6)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.floats(0, 1), st.floats(1e-6, 1e6), st.floats(0.1, 10))
def test_there_and_back(l1_ratio, scale, factor):
    alphas, options = np.array([3, 0.1, 0]), {"y": scale * y, "penalty_factor": [factor, 0, 1, 1]}
    back = from_glmnet(*to_glmnet(alphas, l1_ratio, **options), **options)
    assert_allclose(back.alpha, alphas)
    assert back.l1_ratio == pytest.approx(l1_ratio)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"alpha": -1}, "strength"),
        ({"l1_ratio": 2}, "ratio"),
        ({"y": np.ones(3)}, "must vary"),
        ({"family": "weibull"}, "family"),
        ({"penalty_factor": [0, 0]}, "penalty_factor"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        to_glmnet(**{"alpha": 1, "l1_ratio": 0.5, "y": y} | change)

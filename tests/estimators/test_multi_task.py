"""The multi-task estimators against scikit-learn's, tightly converged."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model

from enet_path.estimators import MultiTaskElasticNet, MultiTaskLasso
from tests.estimators.test_least_squares import TIGHT, X, Y, assert_alike, weights


@pytest.mark.parametrize("rows", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("MultiTaskElasticNet", {"alpha": 0.5}),
        ("MultiTaskLasso", {"fit_intercept": False}),
        ("MultiTaskElasticNetCV", {"alphas": 6, "l1_ratio": [0.3, 1], "cv": 3}),
        ("MultiTaskLassoCV", {"alphas": 6}),
    ],
)
def test_agreement(name, parameters, columns, rows):
    assert_alike(name, rows(X), Y[:, :columns], **parameters)
    assert_alike(name, rows(X), Y[:, :columns], weights, **parameters)


@pytest.mark.parametrize("columns", [1, 3])
def test_the_static_path(columns):
    ours = MultiTaskLasso.path(X, Y[:, :columns], alphas=8)
    theirs = linear_model.MultiTaskLasso.path(X, Y[:, :columns], alphas=8, **TIGHT)
    for found, expected in zip(ours, theirs, strict=True):
        assert_allclose(found, expected, rtol=1e-5, atol=1e-4, strict=True)


def test_one_response_is_sent_to_the_right_estimator():
    with pytest.raises(ValueError, match=r"use Lasso$"):
        MultiTaskLasso().fit(X, Y[:, 0])


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_the_duality_gap_bounds_the_excess_objective_with_groups(l1_ratio):
    def objective(model):
        norms = np.linalg.norm(model.coef_.reshape(3, 4, 3), axis=(0, 2))
        penalty = l1_ratio * 3**0.5 * norms.sum() + (1 - l1_ratio) * norms @ norms / 2
        return np.sum((Y - model.predict(X)) ** 2) / (2 * len(X)) + 0.3 * penalty

    model = MultiTaskElasticNet(0.3, l1_ratio=l1_ratio, feature_groups=np.arange(12) // 3)
    least = objective(model.fit(X, Y))
    assert model.dual_gap_ < 1e-5 * least
    model.coef_ *= 0.9
    model.intercept_ = np.mean(Y - X @ model.coef_.T, axis=0)
    assert model._duality_gap(X, Y, None, 0.3) >= objective(model) - least > 1e-3

"""The judge must itself accept right answers from elsewhere, and reject slightly wrong ones."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn import linear_model

from tests import oracle
from tests.synthetic import regression

ALPHA = 0.05


def solved_elsewhere(family, X, y, weights):
    tight = {"tol": 1e-13, "max_iter": 100_000}
    newton = {"solver": "newton-cholesky", **tight}
    estimator = {
        "gaussian": linear_model.ElasticNet(ALPHA, l1_ratio=0.5, **tight),
        "binomial": linear_model.LogisticRegression(C=1 / (ALPHA * weights.sum()), **newton),
        "poisson": linear_model.PoissonRegressor(alpha=ALPHA, **newton),
    }[family].fit(X, y, sample_weight=weights)
    return SimpleNamespace(
        alpha=ALPHA,
        l1_ratio=0.5 if family == "gaussian" else 0,
        coef=np.ravel(estimator.coef_),
        intercept=np.ravel(estimator.intercept_)[0],
        kkt_residual=0.0,
        converged=True,
    )


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_it_tells_a_solution_from_a_near_miss(family, store, monkeypatch):
    monkeypatch.setattr(oracle, "DENSE_ENTRIES", 0)
    X, y = regression(80, 6, family)
    weights = np.arange(80.0) % 4
    model = solved_elsewhere(family, X, y, weights)
    judge = oracle.Oracle(store(X), y, family=family, sample_weight=weights, standardize=False)
    assert judge.faults(model) == []

    for name, fault in ("coef", "residual over"), ("intercept", "intercept's gradient"):
        missed = SimpleNamespace(**vars(model) | {name: getattr(model, name) + 1e-5})
        assert fault in "; ".join(judge.faults(missed))


def test_at_a_bound_only_the_feasible_direction_counts():
    X, y = np.array([[-1.0], [1.0]]), np.array([-3.0, 3.0])
    coefs = np.array([[0.0], [1.0], [-1.0]])
    verdict = oracle.Oracle(X, y, lower=-1, upper=1).judge([0.5] * 3, 1, coefs, np.zeros(3))
    assert verdict.residuals.tolist() == [2.5, 0, 4.5]
    assert verdict.objectives.tolist() == [4.5, 2.5, 8.5]

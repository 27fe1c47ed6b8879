"""The judge must itself accept right answers from elsewhere, and reject slightly wrong ones."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn import linear_model

from tests import oracle
from tests.synthetic import MODELS, problem, regression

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
    monkeypatch.setattr("tests.oracle.judge.DENSE_ENTRIES", 0)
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


SQUARE = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])


def test_each_feature_is_held_to_its_own_factor():
    def excess(factors, miss):
        judge = oracle.Oracle(SQUARE, SQUARE @ [3, 2], penalty_factor=factors)
        return judge.judge([1], 1, [np.subtract([3, 2], factors) + miss], [0]).excess[0]

    assert excess([1, 1e-4], [5e-7, 0]) == pytest.approx(0.5, rel=0.02)
    assert excess([1, 1e-4], [0, 5e-7]) == pytest.approx(5000, rel=0.02)
    assert excess([0, 1e-4], [5e-7, 0]) == pytest.approx(5000, rel=0.02)


def test_a_groups_violation_is_its_norm_over_the_root_of_its_size():
    judge = oracle.Oracle(SQUARE, SQUARE @ [3, 4], feature_groups=["a", "a"])
    # The pull is 5, of which the kink takes up 1. A group that is not zero has no kink left.
    coefs = np.array([[0, 0], [2.4, 3.2], [0, 3]])
    verdict = judge.judge([2**-0.5] * 3, 1, coefs, np.zeros(3))
    assert_allclose(verdict.residuals * 2**0.5, [4, 0, 3], atol=1e-14)
    assert_allclose(verdict.objectives, [12.5, 4.5, 8])


def test_outputs_share_a_norm_only_if_they_are_joint():
    X, coefs = SQUARE[:, :1], np.zeros((1, 2, 1))
    for joint, expected in (True, 4), (False, 3):
        verdict = oracle.Oracle(X, X * [3, 4], joint=joint).judge([1], 1, coefs, np.zeros((1, 2)))
        assert verdict.residuals == pytest.approx([expected])


@pytest.mark.parametrize("model", MODELS)
def test_each_gradient_is_the_slope_of_its_loss(model):
    X, y, options = problem(40, 4, model)
    options |= {"sample_weight": np.arange(40) % 4, "standardize": False, "fit_intercept": False}
    judge, rng = oracle.Oracle(X, y, **options), np.random.default_rng(0)
    coef, way = 0.2 * rng.standard_normal((2, judge.loss.n_outputs, 4))
    coefs = np.array([coef, coef - 1e-6 * way, coef + 1e-6 * way])
    fit, gradient = judge.gradient(coefs, np.zeros(coefs.shape[:2]))
    assert (fit.losses[2] - fit.losses[1]) / 2e-6 == pytest.approx(np.vdot(gradient[0], way))


def test_the_negative_binomial_loss_is_scipys():
    X, y, options = problem(40, 1, "negative_binomial")
    verdict = oracle.Oracle(X, y, **options).judge([0], 1, [[0.3]], [0.1])
    mean = np.exp(0.1 + 0.3 * X[:, 0])
    assert verdict.objectives == pytest.approx([-stats.nbinom.logpmf(y, 1, 1 / (1 + mean)).mean()])


@pytest.mark.parametrize(
    ("fault", "change", "options"),
    [
        ("do not sum to zero", {"intercept": np.ones(2)}, {}),
        ("not asked for", {"intercept": np.array([1, -1])}, {"fit_intercept": False}),
        ("of shape", {"coef": np.zeros(4)}, {}),
        ("NaN or inf", {"kkt_residual": np.nan}, {}),
        ("misreported", {"kkt_residual": 1e-3}, {}),
        ("unconverged", {"converged": False}, {}),
        ("excluded", {"coef": 1e-20 * np.eye(2)}, {"penalty_factor": [np.inf, 1]}),
        ("outside the bounds", {"coef": 1e-20 * np.eye(2)}, {"upper": 0, "joint": False}),
        # These separate the classes, and raise the rounding floor far over their violation.
        ("worse than no features", {"coef": np.array([[-1e30, 0], [1e30, 0]])}, {}),
    ],
)
def test_each_other_fault_is_found(fault, change, options):
    judge = oracle.Oracle(SQUARE, list("aabb"), family="multinomial", **options)
    right = {"alpha": 1, "l1_ratio": 1, "coef": np.zeros((2, 2)), "intercept": np.zeros(2)}
    right |= {"kkt_residual": 0.0, "converged": True}
    assert judge.faults(SimpleNamespace(**right)) == []
    assert fault in "; ".join(judge.faults(SimpleNamespace(**right | change)))

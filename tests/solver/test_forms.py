"""Every form of the solver, forced on the same problems, gives the same certified path."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import costs, fit_path
from enet_path.design.blocks import SparseBlock
from enet_path.kernels.descent.columns import SPARSE_GRAM
from enet_path.solver import preparation, rooms
from enet_path.solver.least_squares import Cost, Form, LeastSquares
from enet_path.solver.proximal_newton import ProximalNewton
from tests.oracle import assert_certified
from tests.synthetic import MODELS, problem, regression

SHORT = {"n_alphas": 24, "alpha_min_ratio": 0.02, "l1_ratio": 0.4}


def one_hot(n=300, levels=(60, 12, 3)):
    rng = np.random.default_rng(0)
    codes = rng.integers(levels[0], size=n)
    X = np.hstack([np.eye(count)[codes % count] for count in levels])
    return X, X @ rng.normal(size=X.shape[1]) + rng.normal(size=n)


def common_factor(n=40, p=400):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return X, X[:, :5].sum(axis=1) / 3 + rng.normal(size=n)


DATA = {"tall": regression(150, 20), "wide": common_factor(), "one-hot": one_hot()}


@pytest.mark.parametrize("form", Form)
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("options", [{}, {"lower": -0.05, "sample_weight": "uneven"}])
def test_each_form_of_least_squares(monkeypatch, form, store, data, options):
    X, y = DATA[data]
    if options:
        options = options | {"sample_weight": 1 + np.arange(len(y)) % 3}
    expected = fit_path(X, y, tol=1e-10, **SHORT, **options)
    monkeypatch.setattr(preparation, "_summary_pays", lambda *_: False)
    monkeypatch.setattr(LeastSquares, "_costs", lambda *_: {form: Cost(0.0, 1e-5)})
    path = fit_path(store(X), y, **SHORT, **options)
    assert_certified(path, X, y, **options)
    assert_allclose(path.coefs, expected.coefs, atol=1e-4)


def test_nested_categories_are_swept_through_their_gram_matrix():
    X, y = one_hot(3000)
    roots = np.full(len(y), len(y) ** -0.5)
    block = SparseBlock.of(sparse.csr_array(X.T * roots), roots)
    columns, state = block.for_sweeps((y - y.mean()) * roots)
    assert columns.form == SPARSE_GRAM
    assert_allclose(state[:-1], (X - X.mean(axis=0)).T @ y / len(y), atol=1e-12)


def with_hessian(monkeypatch):
    monkeypatch.setattr(ProximalNewton, "cost_without_hessian", lambda *_: np.inf)


def with_one_shared_factor(monkeypatch):
    with_hessian(monkeypatch)
    monkeypatch.setattr(rooms, "FACTOR_BYTES", 0)


def without_hessian(monkeypatch):
    def solve(self, *arguments):
        return self.solve_without_hessian(*arguments, np.inf)

    monkeypatch.setattr(ProximalNewton, "solve", solve)


def on_threads_and_interrupted(monkeypatch):
    without_hessian(monkeypatch)
    monkeypatch.setattr(costs, "THREAD", 1e-6)
    monkeypatch.setattr(costs, "UNINTERRUPTED", 0.0)


@pytest.mark.parametrize(
    "force", [with_hessian, with_one_shared_factor, without_hessian, on_threads_and_interrupted]
)
@pytest.mark.parametrize("shape", [(300, 12), (40, 150)])
@pytest.mark.parametrize("model", MODELS[1:])
def test_each_form_of_proximal_newton(monkeypatch, force, shape, model):
    X, y, options = problem(*shape, model)
    expected = fit_path(X, y, tol=1e-10, **SHORT, **options)
    force(monkeypatch)
    path = fit_path(X, y, **SHORT, **options)
    assert_certified(path, X, y, **options)
    assert_allclose(path.coefs, expected.coefs, atol=1e-4)


def test_a_common_factor_does_not_slow_conjugate_gradients(monkeypatch):
    without_hessian(monkeypatch)
    X, y = common_factor(100, 2000)
    path = fit_path(X, y > 0, family="binomial", l1_ratio=0, n_alphas=40)
    assert_certified(path, X, y > 0, family="binomial")
    assert path.n_iter.mean() < 25

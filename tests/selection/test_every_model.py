"""Events, searches, degrees of freedom and separation beyond one response and lone features."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special
from scipy.optimize import linprog
from sklearn.datasets import load_iris

from enet_path import SeparationWarning, fit_path
from enet_path.results import path as path_module
from enet_path.runtime.progress import Progress
from enet_path.selection import freedom
from tests.models import MODELS, breslow, planted
from tests.synthetic import model_options, regression

COUPLED = MODELS[:5]
pytestmark = pytest.mark.filterwarnings("error::enet_path.SeparationWarning")


def row_hessian(model, y, linear):
    """Return the loss's Hessian in the (outputs, n) linear predictor, written out in full."""
    n = len(y)
    if model == "cox":
        shares = ((y[:, None, 0] <= y[:, 0]) * np.exp(linear))[y[:, 1] == 1]
        shares /= shares.sum(axis=1, keepdims=True)
        return (np.diag(shares.sum(axis=0)) - shares.T @ shares) / n
    if model.endswith("classes"):
        means = special.softmax(linear, axis=0)
        stacked = np.vstack([np.diag(each) for each in means])
        return (np.diag(means.ravel()) - stacked @ stacked.T) / n
    return np.eye(linear.size) / n


@pytest.mark.parametrize("model", COUPLED)
@pytest.mark.parametrize("l1_ratio", [1, 0.1, 0])
@pytest.mark.parametrize(
    ("shape", "store"),
    [((60, 6), np.asarray), ((18, 30), np.asarray), ((18, 30), sparse.csr_array)],
)
def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix(model, l1_ratio, shape, store):
    X, y, options = planted(model, *shape)
    X, (n, p) = X * np.linspace(1, 3, shape[1]) + 1, shape
    path = fit_path(store(X), y, l1_ratio=l1_ratio, alphas=[0.2, 0.03], tol=1e-10, **options)
    expected = []
    for alpha, coef, intercept in zip(path.alphas, path.coefs, path.intercepts, strict=True):
        coef = np.atleast_2d(coef)
        weights = row_hessian(model, y, coef @ X.T + np.reshape(intercept, (-1, 1)))
        beta = np.c_[coef * X.std(axis=0), np.ones(len(coef))].ravel()
        Z = np.kron(np.eye(len(coef)), np.c_[X / X.std(axis=0), np.ones(n)])
        features, bend = np.tile(np.arange(p + 1), len(coef)), np.zeros((len(beta), len(beta)))
        groups = features // 3 if model == "groups" else features
        groups = np.arange(len(beta)) if model == "separate classes" else groups
        for group in np.unique(groups[(features < p) & (beta != 0)]):
            own = np.flatnonzero(groups == group)
            norm, eye = np.linalg.norm(beta[own]), np.eye(len(own))
            across = (eye - np.outer(beta[own], beta[own]) / norm**2) / norm
            root = 3**0.5 if model == "groups" else 1
            bend[np.ix_(own, own)] = alpha * (l1_ratio * root * across + (1 - l1_ratio) * eye)
        free = np.ix_(beta != 0, beta != 0)
        H = (Z.T @ weights @ Z)[free]
        levels = {"cox": 0, "responses": 3, "groups": 1}.get(model, 2)
        expected.append(np.trace(H @ np.linalg.pinv(H + bend[free], 1e-11)) - levels)
    assert_allclose(path.degrees_of_freedom, expected, atol=1e-3)


@pytest.mark.parametrize("model", ["responses", "groups"])
def test_degrees_of_freedom_of_groups_are_how_far_the_fit_follows_y(model):
    X, y, options = planted(model, 12, 9)
    options |= {"l1_ratio": 1, "alphas": [0.2], "tol": 1e-12}

    def fitted(response):
        return fit_path(X, response, **options).at(0.2).predict(X)

    steps, at_y = np.eye(y.size).reshape(-1, *y.shape), fitted(y)
    divergence = sum(np.sum((fitted(y + 1e-5 * step) - at_y) * step) / 1e-5 for step in steps)
    found = fit_path(X, y, **options).degrees_of_freedom[0]
    assert found + y.size / 12 == pytest.approx(divergence, rel=1e-3)


@pytest.mark.parametrize("model", COUPLED)
def test_bic_is_the_likelihood_plus_a_price(model):
    X, y, options = planted(model, 120, 9)
    path = fit_path(X, y, l1_ratio=0.8, n_alphas=8, **options)
    misfits = []
    for each in map(path.at, path.alphas):
        mean = each.predict(X)
        if model == "cox":
            misfits.append(2 * breslow(y, np.log(mean)))
        elif model.endswith("classes"):
            misfits.append(-2 * np.log(mean[np.arange(120), y]).sum())
        else:
            misfits.append(y.size * np.log(np.mean((y - mean) ** 2)))
    expected = misfits + np.log(y[:, 1].sum() if model == "cox" else 120) * path.degrees_of_freedom
    assert_allclose(np.diff(path.criterion("bic")), np.diff(expected), atol=1e-6)
    assert {0, 1, 2} <= set(path.select("bic").active_set)


def one_hot(family, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 40, 400)
    X = np.hstack([np.eye(40)[codes], np.eye(8)[codes % 8], np.eye(20)[rng.integers(0, 20, 400)]])
    signal = X @ rng.normal(0, 0.5, 68)
    y = {"gaussian": rng.normal(signal), "binomial": signal > rng.logistic(size=400)}
    return sparse.csc_array(X), y.get(family, rng.poisson(np.exp(signal))), {}


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0.02])
@pytest.mark.parametrize("kind", ["one-hot", "tall", "wide"])
def test_floors_hold_and_lead_to_the_least_criterion(kind, l1_ratio, family, monkeypatch):
    shape = (100, 20) if kind == "tall" else (40, 60)
    X, y, options = (
        one_hot(family, 0)
        if kind == "one-hot"
        else (*regression(*shape, family), model_options(*shape))
    )
    path = fit_path(X, y, family=family, l1_ratio=l1_ratio, n_alphas=20, **options)
    hats = freedom.hat_matrices(path._source.problem, path.study.paths[0])
    exact = hats.traces(Progress())
    for point in 3, 19, 10:
        assert hats.trace(point, raise_floors=True) == pytest.approx(exact[point], abs=1e-3)
    assert (hats.floors <= exact).all()
    monkeypatch.setattr(path_module, "QUICK", 0)
    monkeypatch.setattr(freedom.weighted, "FIRST_SIZE", 8)
    chosen = [path.select(rule).alpha for rule in ("aic", "bic", "ebic")]
    assert chosen == [path.alphas[path.criterion(rule).argmin()] for rule in ("aic", "bic", "ebic")]


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_choosing_takes_few_traces(l1_ratio, monkeypatch):
    taken, shares = [], freedom.weighted.hat_shares
    monkeypatch.setattr(
        freedom.weighted, "hat_shares", lambda square: taken.append(1) or shares(square)
    )
    monkeypatch.setattr(path_module, "QUICK", 0)
    fit_path(*one_hot("gaussian", 0)[:2], l1_ratio=l1_ratio).select("bic")
    assert 0 < len(taken) <= 15


@pytest.mark.parametrize("l1_ratio", [1, 0.3])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_setting_disjoint_columns_apart_changes_no_trace(
    family, l1_ratio, fit_intercept, monkeypatch
):
    X, y, _ = one_hot(family, 1)
    options = model_options(*X.shape) | {"family": family, "fit_intercept": fit_intercept}
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=12, alpha_min_ratio=0.003, **options)
    exact, calls, quick = path.degrees_of_freedom, [], freedom.weighted.shares_after_diagonal
    monkeypatch.setattr(freedom.weighted, "FEWEST_DISJOINT", 1)
    monkeypatch.setattr(freedom.weighted, "LARGEST_REST", 9)
    monkeypatch.setattr(
        freedom.weighted, "shares_after_diagonal", lambda *given: calls.append(1) or quick(*given)
    )
    hats = freedom.hat_matrices(path._source.problem, path.study.paths[0])
    assert_allclose([hats.trace(k, raise_floors=True) for k in range(12)], exact, atol=1e-3)
    assert (hats.floors <= exact).all()
    assert len(calls) > 5


def test_a_sparse_choice_needs_no_trace_at_the_paths_end(monkeypatch):
    sizes, shares = [], freedom.weighted.hat_shares
    monkeypatch.setattr(freedom.weighted, "hat_shares", lambda s: sizes.append(len(s)) or shares(s))
    rng = np.random.default_rng(0)
    X = sparse.eye_array(800, format="csr")[rng.integers(0, 800, 5000)]
    path = fit_path(X, X[:, :20] @ np.full(20, 4) + rng.normal(size=5000))
    assert set(range(20)) <= set(path.select("bic").active_set)
    assert max(sizes) < path.n_active[-1] / 2


@pytest.mark.parametrize("model", [*COUPLED, "gamma"])
@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_replaying_the_events_gives_the_features_on_both_sides_of_each(model, l1_ratio):
    X, y, options = planted(model, 30, 15, seed=1)
    X[:, 3:] += X[:, :1]
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=4, alpha_min_ratio=0.05, tol=1e-10, **options)
    events, active = path.events(), set()
    assert events[0].alpha == pytest.approx(path.alpha_max)
    for alpha in sorted({event.alpha for event in events}, reverse=True):
        assert {f"x{j}" for j in path.at(alpha * (1 + 1e-5)).active_set} == active
        for _, feature, kind in (event for event in events if event.alpha == alpha):
            assert (feature in active) == (kind == "leave")
            active ^= {feature}
        assert {f"x{j}" for j in path.at(alpha * (1 - 1e-5)).active_set} == active
    assert active == {f"x{j}" for j in path.active_sets[-1]}


@pytest.mark.parametrize("model", COUPLED)
def test_sizes_and_budgets_count_features_and_group_norms(model):
    X, y, options = planted(model, 60, 6)
    path = fit_path(X, y, l1_ratio=1, n_alphas=2, alpha_min_ratio=0.7, **options)
    for size in (3, 6) if model == "groups" else range(7):
        assert np.atleast_2d(path.select(n_features=size).coef).any(axis=0).sum() == size
    beta = np.atleast_2d(path.select(l1_norm=1.5).coef) * X.std(axis=0)
    spent = {
        "groups": 3**0.5 * np.linalg.norm(beta.reshape(-1, 3), axis=1).sum(),
        "separate classes": np.abs(beta).sum(),
    }.get(model, np.linalg.norm(beta, axis=0).sum())
    assert spent == pytest.approx(1.5, rel=1e-4)


def test_a_size_inside_a_group_and_one_beyond_the_rows():
    X, y, options = planted("groups", 8, 30)
    path = fit_path(X, y, l1_ratio=1, n_alphas=2, alpha_min_ratio=0.9, **options)
    with pytest.raises(ValueError, match="jumps from 3 to 6"):
        path.select(n_features=4)
    assert path.select(n_features=9).n_active == 9


@pytest.mark.parametrize("model", ["classes", "separate classes", "cox"])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_a_feature_that_separates_is_named(model, store):
    X, y, options = planted(model, 90, 3)
    # Its rows lack one class, or are all censored late.
    alike = (y[:, 1] == 0) & (y[:, 0] > np.median(y[:, 0])) if model == "cox" else y != 0
    X = np.c_[X, np.isin(np.arange(90), np.flatnonzero(alike)[:10])]
    options |= {"alphas": [1e-3], "l1_ratio": 1}
    with pytest.raises(ValueError, match="and 'x3' separates"):
        fit_path(store(X), y, **options).at(1e-3).relax()
    with pytest.warns(SeparationWarning, match="penalty, 'x3' separates"):
        fit_path(store(X), y, penalty_factor=[0, 1, 1, 0], **options)
    X[np.flatnonzero(y[:, 1] if model == "cox" else ~alike)[0], 3] = 1
    assert_array_equal(fit_path(store(X), y, **options).at(1e-3).relax().active_set, range(4))


def test_one_class_of_three_that_a_line_sets_apart():
    with pytest.warns(SeparationWarning):
        fit_path(*load_iris(return_X_y=True), family="multinomial", alphas=[0])


def can_separate(X, y):
    """Ask a linear program for a direction that helps some comparison and harms none."""
    if y.ndim == 2:
        events, rivals = np.nonzero((y[:, None, 0] <= y[:, 0]) & (y[:, 1:] == 1))
        margins = X[events] - X[rivals]
    else:
        gaps = np.eye(3)[y][:, None] - np.eye(3)
        margins = np.einsum("ikc,ij->ikcj", gaps, np.c_[np.ones(len(y)), X]).reshape(3 * len(y), -1)
    return linprog(-margins.sum(axis=0), -margins, 0 * margins[:, 0], bounds=(-1, 1)).fun < -1e-7


@pytest.mark.parametrize("model", ["classes", "cox"])
def test_the_verdict_is_that_of_a_linear_program(model):
    verdicts = []
    for seed in range(60):
        X, y, options = planted(model, 10 + seed % 20, 3 + seed % 7, seed=seed, strength=seed % 4)
        X[:, -1] = X[:, -1] > 1
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            fit_path(X, y, alphas=[0], **options)
        verdicts.append(any(each.category is SeparationWarning for each in caught))
        assert verdicts[-1] == can_separate(X, y), seed
    assert 3 < sum(verdicts) < 57

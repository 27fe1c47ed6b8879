import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

from enet_path import fit_path
from enet_path.datasets import load_diabetes
from tests.oracle import assert_certified
from tests.synthetic import model_options, regression


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_every_size_is_found_even_where_the_grid_skips_it(l1_ratio, family):
    X, y = regression(100, 8, family)
    path = fit_path(X, y, family=family, l1_ratio=l1_ratio, n_alphas=3)
    for size in range(9):
        model = path.select(n_features=size)
        assert np.count_nonzero(model.coef) == size
        assert_certified(model, X, y, family=family)


def test_sizes_that_no_model_has():
    X, y = regression(40, 3)
    twins = fit_path(X[:, [0, 0, 1]], X[:, 0] + 0.1 * y)
    with pytest.raises(ValueError, match="from 0 to 2"):
        twins.select(n_features=1)
    with pytest.raises(ValueError, match="4 features"):
        twins.select(n_features=4)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize("budget", [1e-4, 0.3, 1.2])
def test_a_budget_is_spent_exactly(l1_ratio, budget, family):
    X, y = regression(100, 8, family)
    options = {"family": family, "penalty_factor": np.linspace(0, 4, 8)}
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=3, alpha_min_ratio=0.3, **options)
    model = path.select(l1_norm=budget)
    spent = np.abs(model.coef) * X.std(axis=0) @ options["penalty_factor"]
    assert spent == pytest.approx(budget, rel=1e-4)
    assert_certified(model, X, y, **options)


def test_budgets_of_nothing_and_of_too_much():
    X, y, _ = load_diabetes()
    path = fit_path(X, y, l1_ratio=1)
    assert not path.select(l1_norm=0).coef.any()
    assert_allclose(path.select(l1_norm=1e9).coef, LinearRegression().fit(X, y).coef_, rtol=1e-7)


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("shape", [(60, 10), (25, 60), (6000, 6)])
@pytest.mark.parametrize("l1_ratio", [1, 0.3, 0])
def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix(store, shape, l1_ratio, family):
    X, y = regression(*shape, family, density=0.6)
    options = model_options(*shape)
    path = fit_path(store(X), y, family=family, l1_ratio=l1_ratio, n_alphas=6, **options)
    weights = options["sample_weight"] / options["sample_weight"].sum()
    variances = weights @ (X - weights @ X) ** 2
    means = path.predict(X, offset=options["offset"]).T
    curvatures = {"gaussian": means**0, "binomial": means * (1 - means), "poisson": means}[family]
    expected = []
    for alpha, coef, curvature in zip(path.alphas, path.coefs, curvatures, strict=True):
        free = (coef != 0) & (options["lower"] < coef) & (coef < options["upper"])
        Z = np.column_stack([np.ones(len(y)), X[:, free]]) * np.sqrt(weights * curvature)[:, None]
        ridge = alpha * (1 - l1_ratio) * options["penalty_factor"][free] * variances[free]
        expected.append(np.linalg.solve(Z.T @ Z + np.diag([0, *ridge]), Z.T @ Z).trace() - 1)
    assert_allclose(path.degrees_of_freedom, expected, atol=1e-4)


def test_degrees_of_freedom_are_how_far_the_fit_follows_y():
    X, y = regression(15, 30)

    def fitted(response):
        return fit_path(X, response, alphas=[0.2], tol=1e-12).predict(X)[:, 0]

    divergence = sum((fitted(y + 1e-6 * step) - fitted(y)) @ step / 1e-6 for step in np.eye(15))
    assert fit_path(X, y, alphas=[0.2]).degrees_of_freedom + 1 == pytest.approx(
        divergence, rel=1e-4
    )


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
@pytest.mark.parametrize(
    ("rule", "price"), [("aic", 2), ("bic", np.log(200)), ("ebic", np.log(200) + np.log(20))]
)
def test_criteria_are_the_likelihood_plus_a_price(rule, price, l1_ratio, family):
    X, y = regression(200, 20, family)
    path = fit_path(X, y, family=family, l1_ratio=l1_ratio, n_alphas=30)
    means = path.predict(X).T
    likelihoods = {
        "gaussian": lambda: stats.norm.logpdf(y, means, (y - means).std(axis=1, keepdims=True)),
        "binomial": lambda: stats.bernoulli.logpmf(y, means),
        "poisson": lambda: stats.poisson.logpmf(y, means),
    }[family]()
    expected = -2 * likelihoods.sum(axis=1) + price * path.degrees_of_freedom
    assert_allclose(np.diff(path.criterion(rule)), np.diff(expected), atol=1e-6)
    assert_array_equal(path.select(rule).coef, path.coefs[expected.argmin()])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rule", ["aic", "bic", "ebic"])
def test_criteria_do_not_choose_interpolation_on_wide_data(rule, seed):
    X, _ = regression(80, 1000, seed=seed)
    y = (X / X.std(axis=0))[:, :3] @ [3, -3, 3] + np.random.default_rng(99).standard_normal(80)
    model = fit_path(X, y, l1_ratio=1, alpha_min_ratio=1e-4, n_alphas=50).select(rule)
    assert {0, 1, 2} <= set(model.active_set)
    assert model.n_active <= (40 if rule == "aic" else 15)


@pytest.mark.parametrize(
    "choice",
    [{}, {"rule": "1se"}, {"rule": "bic", "n_features": 2}, {"n_features": 1.5}, {"l1_norm": -1}],
)
def test_bad_choices(choice):
    with pytest.raises((ValueError, TypeError), match=r"rule|n_features|l1_norm"):
        fit_path(*regression(20, 3)).select(**choice)


@pytest.mark.parametrize("shape", [(150, 10), (100, 300)])
@pytest.mark.parametrize("gamma", [0, 0.3, 1])
def test_relaxing_blends_in_the_unpenalised_refit(shape, gamma, family):
    X, y = regression(*shape, family)
    weights = 1 + np.arange(len(y)) % 3
    model = fit_path(X, y, family=family, sample_weight=weights, n_alphas=20).select(n_features=4)
    newton = {"solver": "newton-cholesky", "tol": 1e-12}
    refit = {
        "gaussian": LinearRegression(),
        "binomial": LogisticRegression(C=1e300, **newton),
        "poisson": PoissonRegressor(alpha=0, **newton),
    }[family].fit(X[:, model.active_set], y, sample_weight=weights)
    relaxed = model.relax(gamma)
    before, after = (np.append(m.intercept, m.coef[model.active_set]) for m in (model, relaxed))
    assert_array_equal(relaxed.active_set, model.active_set)
    expected = gamma * before + (1 - gamma) * np.append(refit.intercept_, refit.coef_)
    assert_allclose(after, expected, atol=1e-7)


def test_relaxing_keeps_bounds_and_copes_with_an_empty_model():
    X, y = regression(50, 5)
    path = fit_path(X, y, upper=0.1)
    assert path.at(0.05).relax().coef.max() == 0.1
    assert_allclose(path.at(path.alpha_max).relax().predict(X), y.mean())


def test_refits_that_do_not_exist():
    X, y = regression(20, 50)
    with pytest.raises(ValueError, match="sparser"):
        fit_path(X, y, l1_ratio=0).at(1).relax()
    with pytest.raises(ValueError, match="separate"):
        fit_path(X, X[:, 0] > 0, family="binomial", l1_ratio=1).select(n_features=1).relax()

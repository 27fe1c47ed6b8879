import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import cross_validate, fit_path, fit_sweep
from enet_path.datasets import load_diabetes
from tests.oracle import assert_certified
from tests.synthetic import assert_same_path, model_options, regression

SHAPES = [(80, 10), (30, 120)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(
    "given", ["", "sample_weight", "penalty_factor", "lower upper", "offset", "all"]
)
def test_alpha_max_is_where_the_first_feature_enters(
    shape, fit_intercept, standardize, given, family
):
    X, y = regression(*shape, family, seed=1)
    options = {
        k: value for k, value in model_options(*shape).items() if k in given or given == "all"
    }
    options |= {"family": family, "fit_intercept": fit_intercept, "standardize": standardize}
    path = fit_path(X, y, l1_ratio=0.7, n_alphas=2, alpha_min_ratio=0.999, **options)
    penalised = options.get("penalty_factor", np.ones(shape[1])) > 0
    assert path.alphas[0] == path.alpha_max
    assert np.count_nonzero(path.coefs[:, penalised], axis=1).tolist() == [0, 1]
    assert_certified(path, X, y, **options)


def test_a_forbidden_direction_does_not_set_alpha_max():
    X = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    assert fit_path(X, X @ [-1000, 1], l1_ratio=1, lower=0).alpha_max == pytest.approx(1)
    assert fit_path(X, X @ [1000, -1], l1_ratio=1, upper=0).alpha_max == pytest.approx(1)


@pytest.mark.parametrize(("shape", "depth"), [((21, 20), 1e-4), ((20, 20), 1e-2), ((9, 50), 1e-2)])
def test_the_lassos_default_grid(shape, depth):
    X, y = regression(*shape)
    top = np.abs((X / X.std(axis=0)).T @ (y - y.mean())).max() / len(y)
    assert_allclose(fit_path(X, y, l1_ratio=1).alphas, np.geomspace(top, depth * top, 100))


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_length_and_depth_can_be_set(l1_ratio):
    alphas = fit_path(
        *regression(30, 5), l1_ratio=l1_ratio, n_alphas=4, alpha_min_ratio=1e-3
    ).alphas
    assert_allclose(alphas / alphas[0], [1, 0.1, 0.01, 0.001])


def test_the_users_alphas_are_solved_in_decreasing_order():
    X, y = regression(30, 5)
    path = fit_path(X, y, alphas=[0.1, 50, 0, 0.1, 1])
    assert path.alphas.tolist() == [50, 1, 0.1, 0.1, 0]
    assert_certified(path, X, y)


@pytest.mark.parametrize("shape", SHAPES)
def test_ridge_starts_near_a_hundred_times_the_top_eigenvalue(shape):
    X, y = regression(*shape)
    path = fit_path(X, y, l1_ratio=0)
    top = np.linalg.eigvalsh(np.corrcoef(X.T))[-1]
    assert path.alpha_max == np.inf
    assert path.alphas[0] == pytest.approx(100 * top, rel=0.2)


def assert_covers_the_useful_range(X, y, **options):
    lasso = fit_path(X, y, l1_ratio=1, **options).deviance_ratios[-1]
    for l1_ratio in 0.5, 0.05, 1e-6, 0:
        path = fit_path(X, y, l1_ratio=l1_ratio, **options)
        assert path.deviance_ratios[0] < 0.03, l1_ratio
        assert path.deviance_ratios[-1] >= lasso - 0.01, l1_ratio
        assert_allclose(np.diff(np.log(path.alphas), 2), 0, atol=1e-9)
        assert_certified(path, X, y, **options)


@pytest.mark.filterwarnings("ignore::enet_path.RatioWarning")
@pytest.mark.parametrize("unit", [1e-6, 1, 1e5])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("shape", [*SHAPES, (300, 220), (40, 40)])
def test_every_ratio_runs_from_a_null_fit_to_the_lassos_best(shape, standardize, unit):
    X, y = regression(*shape)
    assert_covers_the_useful_range(X, unit * y, standardize=standardize, n_alphas=20)


@pytest.mark.filterwarnings("ignore::enet_path.RatioWarning")
@pytest.mark.parametrize("unit", [1e-4, 1, 1e5])
@pytest.mark.parametrize("name", ["diabetes64", "hitters", "crime", "gasoline", "cookie"])
def test_the_same_on_real_data(real_data, name, unit):
    X, y, _ = real_data(name)
    assert_covers_the_useful_range(X, unit * y / y.std(), n_alphas=20)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_the_same_in_other_families(shape, family):
    assert_covers_the_useful_range(*regression(*shape, family), family=family, n_alphas=20)


@pytest.mark.parametrize("shape", [*SHAPES, (12, 14)])
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_whole_weights_repeat_and_drop_rows(shape, l1_ratio, family):
    X, y = regression(*shape, family)
    counts = np.arange(len(y)) % 4
    options = {"l1_ratio": l1_ratio, "family": family, "n_alphas": 20, "tol": 1e-9}
    expected = fit_path(X.repeat(counts, axis=0), y.repeat(counts), **options)
    for scale in 1, 1e-9, 1e12:
        assert_same_path(fit_path(X, y, sample_weight=scale * counts, **options), expected)


def test_unpenalised_columns_are_fitted_from_the_first_point():
    X, y, names = load_diabetes()
    path = fit_path(X, y, penalty_factor={"age": 0, "s1": 0}, feature_names=names)
    expected = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X[:, [0, 4]]]), y)[0]
    assert path.active_sets[0].tolist() == [0, 4]
    assert_allclose([path.intercepts[0], *path.coefs[0, [0, 4]]], expected, rtol=1e-6)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_factors_of_zero_give_least_squares_throughout(l1_ratio):
    X, y = regression(40, 6)
    path = fit_path(X, y, penalty_factor=np.zeros(6), l1_ratio=l1_ratio)
    expected = np.linalg.lstsq(X - X.mean(axis=0), y)[0]
    assert np.isfinite(path.alphas).all()
    assert_allclose(path.coefs, np.tile(expected, (len(path), 1)), rtol=1e-7)


@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_an_infinite_factor_is_the_same_as_no_column(l1_ratio):
    X, y = regression(40, 6)
    path = fit_path(X, y, penalty_factor=[np.inf, 1, 1, 1, 1, 1], l1_ratio=l1_ratio)
    expected = fit_path(X[:, 1:], y, l1_ratio=l1_ratio)
    assert not path.coefs[:, 0].any()
    assert_allclose(path.alphas, expected.alphas)
    assert_allclose(path.coefs[:, 1:], expected.coefs, atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_the_lasso_scales_with_y(shape, unit):
    X, y = regression(*shape)
    path, expected = fit_path(X, unit * y, l1_ratio=1), fit_path(X, y, l1_ratio=1)
    assert_allclose(path.alphas / unit, expected.alphas)
    assert_allclose(path.coefs / unit, expected.coefs, atol=1e-6)
    assert_array_equal(path.coefs != 0, expected.coefs != 0)


@pytest.mark.parametrize("shape", SHAPES)
def test_sweeps_and_cross_validation_have_the_paths_of_single_fits(shape, family):
    X, y = regression(*shape, family)
    options = model_options(*shape) | {"family": family, "n_alphas": 15, "tol": 1e-9}
    sweep = fit_sweep(X, y, **options)
    cv = cross_validate(X, y, l1_ratio=sweep.l1_ratios, folds=3, **options)
    assert sweep.l1_ratios == (1, 0.9, 0.5, 0.1, 0.01, 0)
    for l1_ratio in sweep:
        single = fit_path(X, y, l1_ratio=l1_ratio, **options)
        assert_same_path(sweep[l1_ratio], single)
        assert_allclose(cv[l1_ratio].alphas[:15], single.alphas, rtol=1e-7)
        assert_certified(cv[l1_ratio].path, X, y, **options)

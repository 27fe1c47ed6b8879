import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics
from sklearn.linear_model import ElasticNet
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from enet_path import cross_validate, fit_path, fit_sweep
from tests.synthetic import model_options, peak_memory, regression

ALPHAS = [0.5, 0.1, 0.02]
each_shape = pytest.mark.parametrize("shape", [(90, 8), (45, 70)])
LOSSES = {
    "mse": metrics.mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "gaussian": metrics.mean_squared_error,
    "binomial": lambda *pair, **weights: 2 * metrics.log_loss(*pair, **weights),
    "poisson": metrics.mean_poisson_deviance,
    "auc": lambda *pair, **weights: 1 - metrics.roc_auc_score(*pair, **weights),
    "error": lambda y, mean, **weights: metrics.zero_one_loss(y, mean > 0.5, **weights),
}


@each_shape
@pytest.mark.parametrize("l1_ratio", [1, 0.4])
def test_losses_are_those_of_a_pipeline_that_scales_inside_each_fold(shape, l1_ratio):
    X, y = regression(*shape)
    splitter = KFold(4, shuffle=True, random_state=1)
    cv = cross_validate(X, y, l1_ratio=l1_ratio, alphas=ALPHAS, folds=splitter)
    for alpha, losses in zip(ALPHAS, cv.fold_losses.T, strict=True):
        net = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-12, max_iter=100_000)
        pipeline = make_pipeline(StandardScaler(), net)
        scores = cross_val_score(pipeline, X, y, cv=splitter, scoring="neg_mean_squared_error")
        assert_allclose(losses, -scores, rtol=1e-5)


@each_shape
@pytest.mark.parametrize(
    ("family", "metric"),
    [
        *(("gaussian", metric) for metric in (None, "mae", "deviance")),
        *(("binomial", metric) for metric in (None, "mse", "auc", "error")),
        *(("poisson", metric) for metric in (None, "mse", "mae")),
    ],
)
def test_each_metric_is_a_weighted_loop_over_single_fits(shape, family, metric):
    X, y = regression(*shape, family)
    options = model_options(*shape) | {"family": family, "alphas": ALPHAS, "tol": 1e-9}
    ids = np.arange(len(y)) % 4 % 3
    cv = cross_validate(X, y, folds=ids, metric=metric, **options)

    weights, offset = options.pop("sample_weight"), options.pop("offset")
    loss, expected = LOSSES.get(metric, LOSSES[family]), []
    for test in ids == np.arange(3)[:, None]:
        path = fit_path(
            X[~test], y[~test], sample_weight=weights[~test], offset=offset[~test], **options
        )
        means = path.predict(X[test], offset=offset[test]).T
        expected.append([loss(y[test], mean, sample_weight=weights[test]) for mean in means])
    assert_allclose(cv.fold_losses, expected, rtol=1e-6)

    sizes = np.bincount(ids, weights)
    mean = np.average(expected, axis=0, weights=sizes)
    variance = np.average((expected - mean) ** 2, axis=0, weights=sizes)
    assert_allclose(cv.mean_loss, mean, rtol=1e-6)
    assert_allclose(cv.standard_error, np.sqrt(variance / 2), rtol=1e-4)


def test_tied_scores_have_an_auc_of_a_half():
    cv = cross_validate(*regression(60, 4, "binomial"), family="binomial", metric="auc", alphas=[9])
    assert_allclose(cv.fold_losses, 0.5)


def test_a_custom_metric_gets_means_and_weights(family):
    def absolute(y, mean, weights):
        return np.average(np.abs(y - mean), weights=weights)

    X, y = regression(60, 4, family)
    options = {"family": family, "alphas": ALPHAS, "sample_weight": 1 + np.arange(60) % 3}
    cv = cross_validate(X, y, metric=absolute, **options)
    assert cv.metric == "absolute"
    assert_allclose(cv.fold_losses, cross_validate(X, y, metric="mae", **options).fold_losses)


@pytest.mark.parametrize("metric", ["auc", "rmsle", lambda *_: np.nan])
def test_unusable_metrics(metric):
    with pytest.raises(ValueError, match="metric"):
        cross_validate(*regression(30, 3), metric=metric)


@each_shape
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("extreme", [1e3, 1e12])
def test_a_held_out_row_does_not_reach_its_folds_model(shape, store, extreme):
    X, y = regression(*shape)
    n = len(y)
    # Row 0 is neither trained on nor scored in the first fold, so its losses show the model alone.
    folds = [(np.arange(20, n), np.arange(1, 20)), (np.arange(20), np.arange(20, n))]
    before = cross_validate(store(X), y, l1_ratio=0.5, folds=folds, alphas=ALPHAS).fold_losses
    X[0, :2], y[0] = extreme, extreme**0.5
    after = cross_validate(store(X), y, l1_ratio=0.5, folds=folds, alphas=ALPHAS).fold_losses
    assert_allclose(after[0], before[0], rtol=1e-6)
    assert not np.allclose(after[1], before[1])


def test_a_fold_without_weight_is_left_out():
    X, y = regression(60, 5)
    ids = np.arange(60) % 4
    cv = cross_validate(X, y, folds=ids, sample_weight=ids != 1, alphas=ALPHAS)
    expected = cross_validate(X[ids != 1], y[ids != 1], folds=ids[ids != 1], alphas=ALPHAS)
    assert_allclose(cv.mean_loss, expected.mean_loss, rtol=1e-6)
    assert_allclose(cv.standard_error, expected.standard_error, rtol=1e-5)


@pytest.mark.parametrize("shape", [(2000, 40), (80, 1500)])
def test_threads_do_not_change_a_single_bit(shape, family):
    X, y = regression(*shape, family)
    options = {"family": family, "n_alphas": 10}
    first, *others = (
        cross_validate(X, y, l1_ratio=[1, 0.3], folds=3, n_jobs=n_jobs, **options)
        for n_jobs in (1, 2, 5)
    )
    sweeps = [fit_sweep(X, y, l1_ratios=[1, 0.3], n_jobs=n_jobs, **options) for n_jobs in (1, 2)]
    for l1_ratio in first:
        assert_array_equal(*(sweep[l1_ratio].coefs for sweep in sweeps))
        for other in others:
            assert_array_equal(other[l1_ratio].fold_losses, first[l1_ratio].fold_losses)
            assert_array_equal(other[l1_ratio].path.coefs, first[l1_ratio].path.coefs)


@pytest.mark.parametrize("shape", [(40_000, 200), (400, 20_000)])
def test_no_fold_copies_x(shape):
    X, y = regression(*shape)
    with peak_memory() as peak:
        cross_validate(X, y, l1_ratio=1, folds=5, n_alphas=5, alpha_min_ratio=0.3, n_jobs=2)
    assert peak.bytes < X.nbytes / 2


@pytest.mark.parametrize(
    ("curve", "least", "within"),
    [([5, 5, 5, 5, 5, 5], 0, 0), ([9, 3.5, 8, 4.5, 3, 7], 4, 1), ([9, 8, 4.5, 3, 3.5, 7], 3, 3)],
    ids=["flat", "bumpy", "sharp"],
)
def test_the_one_standard_error_rule_takes_the_largest_alpha(curve, least, within):
    """Two folds lie 1 above and 1 below the curve, so its standard error is 1."""
    X, y = regression(40, 4)
    alphas = np.geomspace(1, 0.01, 6)
    remaining = {True: iter(np.add(curve, 1)), False: iter(np.subtract(curve, 1))}
    cv = cross_validate(
        X,
        y,
        alphas=alphas,
        folds=np.arange(40) % 2,
        metric=lambda t, *_: next(remaining[y[0] in t]),
    )
    assert_allclose([cv.mean_loss, cv.standard_error], [curve, np.ones(6)])
    assert (cv.select("min").alpha, cv.select("1se").alpha) == (alphas[least], alphas[within])
    assert_array_equal(cv.select("1se").coef, cv.path.coefs[within])


@pytest.mark.parametrize("seed", range(4))
def test_across_ratios_the_sparsest_model_within_one_standard_error_wins(seed):
    cv = cross_validate(*regression(50, 40, seed=seed), l1_ratio=[0, 0.3, 1], folds=5, n_alphas=30)
    points, chosen = cv.to_frame("pandas"), cv.select("1se")
    best = points.loc[points.mean_loss.idxmin()]
    within = points[points.mean_loss <= best.mean_loss + best.standard_error]
    offers = within.loc[within.groupby("l1_ratio").alpha.idxmax()]
    assert (cv.select("min").l1_ratio, cv.select("min").alpha) == (best.l1_ratio, best.alpha)
    assert chosen.n_active == offers.n_active.min()
    assert chosen.alpha in offers.alpha.values


def test_only_an_automatic_grid_is_extended_while_the_loss_improves():
    X, _ = regression(60, 80)
    y = X[:, :3].sum(axis=1) + 1e-3 * np.cos(np.arange(60))
    default = fit_path(X, y, l1_ratio=1).alphas
    cv, fixed = (cross_validate(X, y, l1_ratio=1, folds=5, alphas=grid) for grid in (None, default))
    assert (len(fixed.alphas), fixed.mean_loss.argmin()) == (100, 99)
    assert cv.mean_loss[-1] > 0.99 * cv.mean_loss[-10]
    assert cv.mean_loss.min() < fixed.mean_loss.min() / 100
    assert_allclose(cv.alphas[1:] / cv.alphas[:-1], default[1] / default[0])
    assert_allclose(cv.fold_losses[:, :100], fixed.fold_losses, rtol=1e-4)


def test_the_grid_is_not_extended_for_classes_that_are_already_separated():
    X, _ = regression(60, 80)
    y = np.arange(60) % 2
    X[:, 0] += 20 * y
    cv = cross_validate(X, y, family="binomial", l1_ratio=1, folds=5)
    assert cv.mean_loss[-1] < 0.9 * cv.mean_loss[-10]
    assert len(cv.alphas) == 100


def test_asking_for_what_is_not_there():
    cv = cross_validate(*regression(30, 3), l1_ratio=[1, 0.5], n_alphas=5)
    with pytest.raises(KeyError, match=r"0\.3"):
        cv[0.3]
    with pytest.raises(AttributeError, match="ratio"):
        _ = cv.mean_loss
    with pytest.raises(ValueError, match="'1se'"):
        cv.select("best")

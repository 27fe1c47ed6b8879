"""Resampling for several outputs, groups of features, survival times and positive responses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit

from enet_path import cross_validate, fit_path, stability_selection
from enet_path.families import Cox
from enet_path.resampling import adaptive
from enet_path.resampling.concordance import concordance
from tests.models import MODELS, breslow, planted
from tests.synthetic import model_options, peak_memory, regression

each_model = pytest.mark.parametrize("model", MODELS)
IDS = np.arange(90) % 3
TESTS = np.arange(3)[:, None] == IDS
FIXED = {"l1_ratio": 0.7, "alphas": [0.1, 0.02], "tol": 1e-10}


def fold_models(X, y, **options):
    """Yield each fold's test rows, and its models fitted to a copy of its training rows."""
    for test in TESTS:
        path = fit_path(X[~test], y[~test], **FIXED, **options)
        yield test, [path.at(alpha) for alpha in path.alphas]


def harrell(y, risks):
    earlier = (y[:, None, 0] < y[:, 0]) & (y[:, None, 1] == 1)
    return (np.sign(risks[:, None] - risks)[earlier].mean() + 1) / 2


@pytest.mark.parametrize(
    ("model", "metric", "loss"),
    [
        ("classes", "deviance", lambda y, mean: 2 * metrics.log_loss(y, mean)),
        ("classes", "mse", metrics.brier_score_loss),
        ("classes", "auc", lambda y, mean: 1 - metrics.roc_auc_score(y, mean, multi_class="ovr")),
        ("separate classes", "error", lambda y, mean: metrics.zero_one_loss(y, mean.argmax(1))),
        ("responses", "mse", metrics.mean_squared_error),
        ("responses", "mae", metrics.mean_absolute_error),
        ("responses", lambda y, mean, w: np.abs(y - mean).max(), lambda y, m: np.abs(y - m).max()),
        ("groups", "mse", metrics.mean_squared_error),
        ("gamma", "deviance", metrics.mean_gamma_deviance),
        ("tweedie", "deviance", lambda y, mean: metrics.mean_tweedie_deviance(y, mean, power=1.5)),
        ("cox", "concordance", lambda y, risks: 1 - harrell(y, risks)),
    ],
)
def test_losses_are_scikit_learns_on_fits_to_the_training_rows(model, metric, loss):
    X, y, options = planted(model, 90, 6)
    cv = cross_validate(X, y, folds=IDS, metric=metric, **FIXED, **options)
    expected = [
        [loss(y[test], each.predict(X[test])) for each in models]
        for test, models in fold_models(X, y, **options)
    ]
    assert_allclose(cv.fold_losses, expected, rtol=1e-6)


@pytest.mark.parametrize("splits", [[(~test, test) for test in TESTS], TimeSeriesSplit(2)])
def test_cox_deviance_is_what_a_fold_adds_to_the_training_rows(splits):
    X, y, _ = planted("cox", 90, 6)
    y[60:, 1] *= IDS[60:] > 0
    y[:60, 1] *= IDS[:60] > 0  # The first of three folds has no event.
    strata = np.arange(90) // 7 % 2
    options = FIXED | {"family": Cox(ties="breslow")}
    cv = cross_validate(X, y, folds=splits, strata=strata, **options)
    pairs = splits if isinstance(splits, list) else splits.split(X)
    for pair, losses in zip(pairs, cv.fold_losses, strict=True):
        train, test = (np.arange(90)[rows] for rows in pair)
        path = fit_path(X[train], y[train], strata=strata[train], **options)
        for coef, loss in zip(path.coefs, losses, strict=True):
            both, alone = (
                breslow(y[rows], X[rows] @ coef, strata[rows])
                for rows in (np.r_[train, test], train)
            )
            assert loss == pytest.approx(2 * (both - alone) / len(test), rel=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_concordance_counts_pairs_with_ties_strata_late_entry_and_weights(seed):
    start, length, event, stratum, weights, risks = np.random.default_rng(seed).integers(
        0, 4, (6, 40)
    )
    stop, event, stratum = start + length + 1, event > 1, stratum % 2
    won = pairs = 0
    for i in np.flatnonzero(event):
        outlasts = (stop > stop[i]) | (stop == stop[i]) & ~event
        rivals = outlasts & (start < stop[i]) & (stratum == stratum[i])
        won += weights[i] * weights[rivals] @ (1 + np.sign(risks[i] - risks[rivals])) / 2
        pairs += weights[i] * weights[rivals].sum()
    found = concordance(
        1.0 * np.c_[start, stop, event, stratum], weights / 7, np.array([risks, -risks])
    )
    assert_allclose(found, [won / pairs, 1 - won / pairs])


def test_folds_that_cannot_be_ranked_are_left_out_and_counted():
    X, y, options = planted("cox", 90, 6)
    y[TESTS[0], 1] = 0
    cv = cross_validate(X, y, folds=IDS, metric="concordance", **FIXED, **options)
    assert cv.fold_losses.shape == (2, 2)
    assert "(2 could be scored)" in repr(cv)
    assert np.isfinite(cv.held_out_predictions()).all()
    with pytest.raises(ValueError, match="no fold has that"):
        cross_validate(X, y, folds=90, metric="concordance", **FIXED, **options)


@pytest.mark.parametrize("model", ["classes", "cox"])
@pytest.mark.parametrize("way", ["rows", "subjects", "splitter"])
def test_a_rare_class_or_event_is_spread_over_the_folds(model, way):
    X, y, options = planted(model, 90, 6)
    is_rare = np.arange(90) % 18 == 0
    if model == "cox":
        y[:, 1] = is_rare
    else:
        y[is_rare] = 3
    seen = []

    def count(y, mean, weights):
        seen.append(y[:, 2 if model == "cox" else 3].sum())
        return 0.0

    folds = StratifiedKFold(5) if way == "splitter" else 5
    groups = np.arange(90) // 3 if way == "subjects" else None
    cross_validate(X, y, folds=folds, groups=groups, metric=count, alphas=[0.1], **options)
    assert seen == [1] * 5


def test_a_class_may_be_absent_from_test_rows_but_not_from_training_rows():
    X, y, options = planted("classes", 90, 6)
    y[[0, 1]] = 3
    cv = cross_validate(X, y, folds=IDS, **FIXED, **options)
    assert np.isfinite(cv.fold_losses).all()
    found = cv.select().assess(X[2:], y[2:]).metrics
    assert 0 < found["deviance_explained"] < 1
    with pytest.raises(ValueError, match=r"training part of fold 1 .* class 3"):
        cross_validate(X, y, folds=np.arange(90) // 30, **options)
    y[1] = 0
    with pytest.raises(ValueError, match="class 3 has only one row"):
        cross_validate(X, y, **options)


@pytest.mark.parametrize("metric", ["deviance", "mse", "mae", "error", "auc"])
def test_counts_of_several_classes_are_scored_as_their_expanded_rows(metric):
    X, y, options = planted("classes", 90, 6)
    counts = np.random.default_rng(0).integers(0, 2, (90, 3)) + 2 * np.eye(3, dtype=int)[y]
    rows, labels = np.divmod(np.arange(270).repeat(counts.ravel()), 3)
    options |= FIXED | {"metric": metric, "adaptive": True}
    expected = cross_validate(X[rows], labels, folds=IDS[rows], **options).fold_losses
    assert_allclose(cross_validate(X, counts, folds=IDS, **options).fold_losses, expected, 1e-6)


@each_model
def test_held_out_predictions_come_from_the_fold_that_lacked_them(model):
    X, y, options = planted(model, 90, 6)
    cv = cross_validate(X + 50, y, folds=IDS, **FIXED, **options)
    predicted = cv.held_out_predictions("min")
    for test, models in fold_models(X + 50, y, **options):
        chosen = models[cv.mean_loss.argmin()]
        expected = chosen.predict(X[test] + 50)
        if model == "cox":
            expected /= chosen.predict(X[~test].mean(axis=0, keepdims=True) + 50)
        assert_allclose(predicted[test], expected, rtol=1e-5, atol=1e-8)


def test_measures_of_several_outputs_are_scikit_learns():
    X, y, options = planted("responses", 90, 6)
    model = fit_path(X[:60], y[:60], alphas=[0.1]).at(0.1)
    found, mean = model.assess(X[60:], y[60:]).metrics, model.predict(X[60:])
    assert found["r2"] == pytest.approx(
        metrics.r2_score(y[60:], mean, multioutput="variance_weighted")
    )
    assert found["mse"] == pytest.approx(metrics.mean_squared_error(y[60:], mean))

    X, y, options = planted("classes", 90, 6)
    model = fit_path(X[:60], y[:60], alphas=[0.1], **options).at(0.1)
    found, mean = model.assess(X[60:], y[60:]).metrics, model.predict(X[60:])
    assert found["deviance_explained"] == pytest.approx(metrics.d2_log_loss_score(y[60:], mean))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(y[60:], mean.argmax(axis=1)))


@pytest.mark.parametrize("model", ["classes", "responses", "cox"])
def test_the_share_explained_on_the_training_rows_is_the_paths_under_an_offset(model):
    X, y, options = planted(model, 90, 6)
    offset = np.random.default_rng(1).normal(size=90 if model == "cox" else (90, 3))
    path = fit_path(X, y, offset=offset, **FIXED, **options)
    assert path.at(0.02).score(X, y, offset=offset) == pytest.approx(path.deviance_ratios[1])


@pytest.mark.parametrize(
    ("model", "refit"),
    [
        ("responses", LinearRegression()),
        ("groups", LinearRegression()),
        ("separate classes", LogisticRegression(C=1e300, tol=1e-10)),
    ],
)
def test_relaxing_refits_the_active_features_for_every_output(model, refit):
    X, y, options = planted(model, 90, 9)
    cv = cross_validate(X, y, folds=IDS, relax=True, metric="mse", **FIXED, **options)
    losses = np.empty((3, 2))
    for fold, (test, models) in enumerate(fold_models(X, y, **options)):
        for point, each in enumerate(models):
            used = X[:, each.active_set]
            refit.fit(used[~test], y[~test])
            losses[fold, point] = (
                metrics.brier_score_loss(y[test], refit.predict_proba(used[test]))
                if hasattr(refit, "predict_proba")
                else metrics.mean_squared_error(y[test], refit.predict(used[test]))
            )
    assert_allclose(cv.study.curves[0].relaxation.mean_losses[0], losses.mean(axis=0), rtol=1e-4)


@each_model
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_adaptive_factors_are_the_same_without_gathering_x(model, store, monkeypatch):
    X, y, options = planted(model, 40, 60)
    options |= {"adaptive": True, "alphas": [0.1], "tol": 1e-10}
    expected = fit_path(X, y, **options).study.description.penalty_factor
    monkeypatch.setattr(adaptive, "LARGEST_COPY", 0)
    found = fit_path(store(X), y, **options).study.description.penalty_factor
    assert_allclose(1 / found, 1 / expected, atol=1e-4)
    if model == "groups":
        assert not np.ptp(found.reshape(-1, 3), axis=1).any()


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_ridge_fit_by_passes_keeps_weights_offsets_and_bounds(
    family, fit_intercept, monkeypatch
):
    X, y = regression(40, 60, family)
    options = model_options(40, 60) | {"adaptive": True, "alphas": [0.1], "tol": 1e-10}
    options |= {"family": family, "fit_intercept": fit_intercept, "standardize": False}
    expected = fit_path(X, y, **options).study.description.penalty_factor[3:-1]
    monkeypatch.setattr(adaptive, "LARGEST_COPY", 0)
    found = fit_path(X, y, **options).study.description.penalty_factor[3:-1]
    assert_allclose(1 / found, 1 / expected, atol=1e-4)


def test_adaptive_folds_do_not_copy_x():
    X, y = regression(300, 10_000)
    options = {"l1_ratio": 1, "folds": 2, "n_alphas": 3, "alpha_min_ratio": 0.5, "adaptive": True}
    cross_validate(X[:, :1000], y, **options)
    with peak_memory() as peak:
        cross_validate(X, y, n_jobs=1, **options)
    assert peak.bytes < X.nbytes / 2


@each_model
@pytest.mark.parametrize("method", ["plain", "relax", "adaptive"])
def test_no_skill_on_noise_and_the_right_features_on_a_signal(model, method):
    quick = {"l1_ratio": 1, "folds": 3, "n_alphas": 6, "alpha_min_ratio": 0.2}
    quick |= {} if method == "plain" else {method: True}
    shares = []
    for seed in range(3):
        X, y, options = planted(model, 90, 30, seed=seed, strength=0)
        shares.append(
            next(iter(cross_validate(X, y, **quick, **options).assess().metrics.values()))
        )
    assert np.mean(shares) < 0.02
    X, y, options = planted(model, 240, 30)
    cv = cross_validate(X, y, **quick, **options)
    assert {0, 1, 2} <= set(cv.select("min").active_set)
    assert cv.select().n_active <= 12
    assert next(iter(cv.assess().metrics.values())) > 0.08


@each_model
def test_stable_features_are_the_planted_ones_and_noise_keeps_to_the_bound(model):
    quick = {"l1_ratio": 1, "n_subsamples": 20, "n_alphas": 12, "alpha_min_ratio": 0.15}
    X, y, options = planted(model, 240, 60)
    stable = stability_selection(X, y, **quick, **options)
    assert stable.frequencies.shape == (12, 60)
    assert_array_equal(stable.frequencies[-1, :3], 1)
    assert sorted(stable.select(1)) == ["x0", "x1", "x2"]
    noise = [planted(model, 90, 60, seed=seed, strength=0)[:2] for seed in range(4)]
    assert sum(len(stability_selection(*each, **quick, **options).select(1)) for each in noise) <= 4


@pytest.mark.parametrize(
    ("model", "titles"),
    [
        ("classes", ["deviance", "accuracy"]),
        ("responses", ["", "", ""]),
        ("cox", ["concordance"]),
    ],
)
@pytest.mark.parametrize("alpha", [0.05, 100])
def test_assessments_plot(model, titles, alpha, tmp_path):
    X, y, options = planted(model, 90, 6)
    report = fit_path(X, y, alphas=[alpha], **options).at(alpha).assess(X, y)
    figure = report.plot(file=tmp_path / "report.png")
    assert [ax.get_title().split(" ")[0] for ax in figure.axes] == titles

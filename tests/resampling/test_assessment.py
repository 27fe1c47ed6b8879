import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.model_selection import TimeSeriesSplit

from enet_path import cross_validate, fit_path
from tests.synthetic import regression

ROWS = np.arange(120)
IDS = ROWS % 4
TESTS = np.arange(4)[:, None] == IDS
ERRORS = {"mse": metrics.mean_squared_error, "mae": metrics.mean_absolute_error}
MEASURES = {
    "gaussian": ERRORS | {"r2": metrics.r2_score},
    "binomial": ERRORS
    | {
        "deviance": lambda *pair, **w: 2 * metrics.log_loss(*pair, **w),
        "deviance_explained": metrics.d2_log_loss_score,
        "auc": metrics.roc_auc_score,
        "accuracy": lambda y, mean, **w: metrics.accuracy_score(y, mean > 0.5, **w),
    },
    "poisson": ERRORS
    | {
        "deviance": metrics.mean_poisson_deviance,
        "deviance_explained": lambda *pair, **w: metrics.d2_tweedie_score(*pair, power=1, **w),
    },
}


def test_the_measures_are_scikit_learns(family, tmp_path):
    X, y = regression(240, 6, family)
    model = fit_path(X[:120], y[:120], family=family).at(0.03)
    X, y, weights = X[120:], y[120:], ROWS % 3
    report = model.assess(X, y, weights)
    expected = {
        name: measure(y, model.predict(X), sample_weight=weights)
        for name, measure in MEASURES[family].items()
    }
    assert dict(report.metrics) == pytest.approx(expected)
    assert f"{expected['mae']:.4g}" in repr(report)
    assert dict(report.to_frame("pandas").to_numpy().tolist()) == pytest.approx(expected)
    figure = report.plot(file=tmp_path / "report.png")
    if family == "binomial":
        false, true = figure.axes[1].lines[0].get_data()
        assert np.trapezoid(true, false) == pytest.approx(expected["auc"])
    else:
        drawn = figure.axes[0].collections[0].get_offsets()
        assert_allclose(drawn, np.c_[model.predict(X), y][weights > 0])


def test_rows_of_one_class_have_no_auc():
    X, y = regression(120, 6, "binomial")
    found = fit_path(X, y, family="binomial").at(9).assess(X[y == 1], y[y == 1]).metrics
    assert np.isnan(found["auc"])
    assert found["mae"] == pytest.approx(1 - y.mean())


@pytest.mark.parametrize("extra", [{}, {"relax": True}, {"adaptive": True}])
def test_held_out_predictions_give_the_losses_of_the_choice(family, extra):
    X, y = regression(120, 12, family)
    options = {"family": family, "offset": np.cos(ROWS) / 3, "tol": 1e-9, "n_alphas": 8} | extra
    cv = cross_validate(X, y, l1_ratio=[1, 0.3], folds=IDS, metric="mae", **options)
    for rule in "min", "1se":
        model, errors = cv.select(rule), np.abs(cv.held_out_predictions(rule) - y)
        part = cv[model.l1_ratio]
        expected = part.fold_losses[:, part.alphas == model.alpha][:, 0]
        assert_allclose([errors[test].mean() for test in TESTS], expected, rtol=1e-6)
        assert_array_equal(cv.predict(X, offset=0, rule=rule), model.predict(X, offset=0))


def test_rows_tested_twice_are_averaged_and_untested_ones_are_nan():
    X, y = regression(120, 5)
    trains = ROWS[:40], ROWS[40:80]
    cv = cross_validate(X, y, folds=[(train, ROWS[80:]) for train in trains], alphas=[0.1])
    each = [fit_path(X[t], y[t], alphas=[0.1]).predict(X[80:])[:, 0] for t in trains]
    expected = np.r_[np.full(80, np.nan), np.mean(each, axis=0)]
    assert_allclose(cv.held_out_predictions("min"), expected, rtol=1e-5)


@pytest.mark.parametrize("extra", [{}, {"relax": True}, {"adaptive": True}, {"impute": True}])
def test_nested_assessment_is_a_loop_over_whole_choices(family, extra):
    X, y = regression(120, 8, family)
    if "impute" in extra:
        X[ROWS % 7 == 0, 0], X[:, 1] = np.nan, np.where(ROWS % 5, X[:, 1] + IDS, np.nan)
    options = {"family": family, "l1_ratio": [1, "balanced"], "n_alphas": 5, "tol": 1e-9} | extra
    report = cross_validate(X, y, folds=IDS, **options).assess()
    expected = [cross_validate(X[~t], y[~t], folds=IDS[~t], **options).predict(X[t]) for t in TESTS]
    assert_allclose(report.predicted, np.concatenate(expected), rtol=1e-5, atol=1e-7)
    assert_array_equal(report.observed, y[np.argsort(IDS, kind="stable")])


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"folds": 2}, 120),
        ({"folds": 3, "repeats": 2}, 120),
        ({"folds": 4, "groups": IDS}, 120),
        ({"folds": TimeSeriesSplit(5)}, 60),
    ],
)
def test_nesting_within_each_kind_of_fold_is_repeatable(options, count, capsys):
    cv = cross_validate(*regression(120, 5), n_alphas=8, **options)
    report = cv.assess(progress=True)
    assert capsys.readouterr().err.rstrip().split("\r")[-1].count("100%") == 1
    assert len(report.predicted) == count
    assert report.metrics["r2"] > 0.7
    assert_array_equal(report.predicted, cv.assess(n_jobs=1).predicted)


def test_nesting_finds_no_skill_in_noise():
    honest, flattered = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, y = rng.standard_normal((40, 100)), rng.standard_normal(40)
        cv = cross_validate(X, y, l1_ratio=[1, 0.1], folds=4, n_alphas=8)
        honest.append(cv.assess("min").metrics["r2"])
        flattered.append(metrics.r2_score(y, cv.held_out_predictions("min")))
    assert np.mean(honest) < min(0, np.mean(flattered))


def test_what_cannot_be_done_again():
    X, y = regression(120, 5)
    cv = cross_validate(X, y, folds=IDS % 2, n_alphas=4)
    with pytest.raises(ValueError, match="three folds"):
        cv.assess()
    with pytest.raises(ValueError, match="same seed"):
        pickle.loads(pickle.dumps(cv)).held_out_predictions()
    X[0, 0] += 1
    with pytest.raises(ValueError, match="X has changed"):
        cv.held_out_predictions()

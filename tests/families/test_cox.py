import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import TooLargeError, fit_path
from enet_path.families import Cox
from enet_path.inputs.data import read_data
from enet_path.inputs.strata import match_strata
from enet_path.runtime import memory
from tests.families import textbook
from tests.families.textbook import draw

UNPENALISED = {"alphas": [0], "tol": 1e-10}


@given(
    seed=st.integers(0, 2**32),
    n=st.integers(1, 70),
    n_times=st.sampled_from([1, 4, 1000]),
    spread=st.sampled_from([1, 30, 3000]),
    is_late=st.booleans(),
    ties=st.sampled_from(["efron", "breslow"]),
)
def test_any_risk_sets_and_any_range_of_risks(seed, n, n_times, spread, is_late, ties):
    rng, family = np.random.default_rng(seed), Cox(ties)
    stop = rng.integers(0, n_times, n)
    start = stop - rng.integers(1, n_times + 1, n) if is_late else np.full(n, -1)
    y = np.c_[start, stop, rng.random(n) < rng.random(), rng.integers(0, 1 + seed % 3, n)] * 1.0
    weights = rng.exponential(size=n) * np.append(True, rng.random(n - 1) > 0.1)
    weights /= weights.sum()
    linear, direction = spread * rng.normal(size=n), rng.normal(size=n)

    def loss(linear):
        return textbook.loss(family, y, weights, linear)

    found = family.derivatives(y, weights, linear[None])
    expected = loss(linear) - family.saturated(y, weights)
    assert found.loss[0] == pytest.approx(expected, abs=1e-13 * spread)
    assert expected > -1e-13 * spread
    slope = textbook.slope(loss, linear, direction, 1e-4)
    assert found.gradient[0] @ (weights * direction) == pytest.approx(slope, abs=1e-7)

    baseline, sums = family.baseline(y, weights, linear[None]), {}
    for stratum, time, weight, risk in textbook.faced_risks(y, weights, linear, ties):
        before = max((value for key, value in sums.items() if key[0] == stratum), default=-np.inf)
        sums[stratum, time] = np.logaddexp(before, np.log(weight) - risk)
    assert list(zip(baseline.strata, baseline.times, strict=True)) == list(sums)
    assert_allclose(baseline.log_hazards[0], list(sums.values()), atol=1e-12 * spread)


def test_thousands_of_events_at_one_time():
    y, weights = np.tile([0.0, 1, 1, 0], (5000, 1)), np.full(5000, 1 / 5000)
    linear = np.random.default_rng(0).normal(size=5000)
    expected = np.log(np.exp(linear).mean()) - linear.mean()
    assert Cox().derivatives(y, weights, linear[None]).loss[0] == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        ("efron", [0.027166641, -0.146346346, -0.637209890, -0.010250772]),
        ("breslow", [0.027152081, -0.146115750, -0.635843476, -0.011895851]),
    ],
)
def test_coxph_on_the_heart_transplants(data_folder, ties, expected):
    heart = pd.read_csv(data_folder / "models" / "heart.csv")
    X, y = heart[["age", "year", "surgery", "transplant"]], heart[["start", "stop", "event"]]
    assert_allclose(fit_path(X, y, family=Cox(ties), **UNPENALISED).coefs[0], expected, atol=2e-9)


def test_coxph_on_the_veterans(data_folder):
    veteran = pd.read_csv(data_folder / "models" / "veteran.csv")
    X, y = veteran[["trt", "karno", "age"]], veteran[["time", "status"]]
    coef = fit_path(X, y, family="cox", **UNPENALISED).coefs[0]
    assert_allclose(coef, [0.189546442, -0.034443897, -0.003864418], atol=2e-9)
    data, _ = read_data(X, y, family="cox")
    baseline = data.family.baseline(data.y, data.weights, (X.to_numpy() @ coef)[None])
    curve = baseline.survival(0, np.array([coef @ [1, 60, 60]]), [0, 30, 100, 365], np.zeros(1))
    assert_allclose(curve, [[1, 0.757929, 0.438130, 0.080344]], atol=1e-6)
    within = fit_path(X, y, family="cox", strata=veteran["celltype"], **UNPENALISED)
    assert_allclose(within.coefs[0], [0.291438613, -0.037497694, -0.011831953], atol=2e-9)


@pytest.mark.parametrize(
    ("ties", "coef", "log_likelihood", "curve"),
    [
        ("efron", [0.802618015, -0.038026915], -132.580791663, [0.6957358, 0.2057505, 0.0177853]),
        ("breslow", [0.763030668, -0.033151422], -136.705948383, [0.7080724, 0.225857, 0.0283013]),
    ],
)
def test_coxph_with_every_option(ties, coef, log_likelihood, curve):
    # From R's survival 3.8: coxph(Surv(start, stop, event) ~ X + offset(o) + strata(s), weights).
    i = np.arange(80)
    X, start, weights = np.c_[np.sin(i), np.cos(3 * i)], 5 * i % 7, 0.5 + i % 4 / 3
    y = np.c_[start, start + 1 + np.floor(7 * i % 11 * np.exp(-X[:, 0] / 2)), i % 5 > 0]
    options = {"sample_weight": weights, "offset": np.cos(i) / 4, "strata": i % 3}
    path = fit_path(X, y, family=Cox(ties), **options, **UNPENALISED)
    assert_allclose(path.coefs[0], coef, atol=2e-9)
    assert -path.objectives[0] * weights.sum() == pytest.approx(log_likelihood, abs=1e-8)
    found = path.at(0).survival([[0.5, -1]], times=[4, 9, 14], strata=1, offset=0.2)
    assert_allclose(found, [curve], atol=1e-7)


def test_every_form_of_y_gives_one_path():
    X, y, _ = draw("cox")
    time, event = y[:, 0], y[:, 1] == 1
    expected = fit_path(X, y, family="cox")
    assert not expected.intercepts.any()
    for form in (
        y.tolist(),
        pd.DataFrame({"time": time.astype(int), "dead": event}),
        pl.DataFrame({"time": time, "dead": event}),
        np.rec.fromarrays([event, time], names="dead,time"),
        np.rec.fromarrays([time, event], names="time,dead"),
        np.c_[0 * time, y],
        np.c_[time - 1, event],  # Some at time 0.
        np.c_[np.log(time) - 1, event],
    ):
        assert_array_equal(fit_path(X, form, family="cox").coefs, expected.coefs)


def test_a_stratum_without_events_and_a_shift_of_each_stratum_change_nothing():
    X, y, options = draw("cox")
    strata, shared = options["strata"], {"family": "cox", "standardize": False, "tol": 1e-9}
    y[strata == 0, 1], rest = 0, strata > 0
    whole = fit_path(X, y, strata=strata, offset=500.0 * (-1) ** strata, **shared)
    alphas = whole.alphas / rest.mean()
    part = fit_path(X[rest], y[rest], strata=strata[rest], alphas=alphas, **shared)
    assert_allclose(whole.coefs, part.coefs, atol=1e-6)


@pytest.mark.parametrize("is_late", [False, True])
def test_linear_predictors_of_hundreds(is_late):
    rng = np.random.default_rng(0)
    X = np.c_[np.linspace(-500, 500, 400), rng.normal(size=400)]
    time = np.argsort(np.argsort(np.log(rng.exponential(size=400)) - X @ [1, 1])) + 1
    y = np.c_[(time - 40) * is_late, time, np.ones(400)]
    coef = fit_path(X, y, family="cox", **UNPENALISED).coefs[0]
    assert np.ptp(X @ coef) > 800

    def loss(coef):
        return textbook.loss(Cox(), np.c_[y, 0 * time], np.full(400, 1 / 400), X @ coef)

    assert_allclose([textbook.slope(loss, coef, unit) for unit in np.eye(2)], 0, atol=1e-6)


def test_a_hundred_thousand_rows_recover_the_truth():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 3))
    y = np.c_[rng.exponential(np.exp(-X @ [0.5, -1, 0])).round(3), rng.random(len(X)) < 0.7]
    path = fit_path(X, y, family="cox", alphas=[0.01, 0])
    assert_allclose(path.coefs[-1], [0.5, -1, 0], atol=0.02)


def test_risk_sets_too_large_for_memory_are_refused(monkeypatch):
    X, y, _ = draw("start-stop")
    data, _ = read_data(X, y, family="cox")
    monkeypatch.setattr(memory, "fits", lambda n_bytes: False)
    with pytest.raises(TooLargeError, match="round the times"):
        data.family.bind(data.y, data.weights)


def test_a_categorical_column_needs_no_constant():
    X, y, _ = draw("cox")
    table = pd.DataFrame({"sex": np.where(X[:, 0] > 0, "F", "M"), "age": X[:, 1]})
    assert fit_path(table, y, family="cox", fit_intercept=False).coefs.shape[1] == 2


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda y: y * [1, 0], "needs an event"),
        (lambda y: y + np.array([0, 1]), "pass event == 2"),
        (lambda y: np.c_[y[:, 0], np.arange(len(y)) % 3], "choose the outcome"),
        (lambda y: y[:, ::-1], "first column looks like the events"),
        (lambda y: np.c_[y[:, 0], y], "start must come before its stop"),
        (lambda y: np.c_[y[:, 0] + 1, y], "start must come before its stop"),
        (lambda y: y[:, 0], r"columns \(time, event\)"),
        (lambda y: np.c_[y, y], "but it has 4"),
        (lambda y: y * [np.nan, 1], "column 0 of y has NaN at row 0"),
    ],
)
def test_a_bad_response_is_named(spoil, message):
    X, y, _ = draw("cox")
    with pytest.raises(ValueError, match=message):
        fit_path(X, spoil(y), family="cox")


def test_bad_options_are_named():
    X, y, options = draw("cox")
    with pytest.raises(ValueError, match="ties must be"):
        Cox("exact")
    with pytest.raises(ValueError, match="needs an event"):
        fit_path(X, y, family="cox", sample_weight=1 - y[:, 1])
    with pytest.raises(ValueError, match="strata are for family='cox'"):
        fit_path(X, y[:, 0], strata=options["strata"])
    with pytest.raises(TypeError, match="use family='cox'"):
        fit_path(X, np.rec.fromarrays([y[:, 1] == 1, y[:, 0]]))
    with pytest.raises(TypeError, match="pass the column itself"):
        fit_path(X, y, family="cox", strata="site")
    for strata, message in (
        ([1, 2], "strata has shape"),
        (["a", None] * 30, "no label at row 1"),
        (["Leeds", "leeds "] * 30, "spell one value"),
        (pd.Series(options["strata"])[::-1], "different orders"),
    ):
        with pytest.raises(ValueError, match=message):
            fit_path(pd.DataFrame(X), y, family="cox", strata=strata)


def test_new_rows_find_their_strata():
    assert match_strata([10.0, 2.0], ("2", "10"), 2).tolist() == [1, 0]
    assert match_strata("b", ("a", "b"), 2).tolist() == [1, 1]
    assert match_strata(None, (), 2).tolist() == [0, 0]
    for values, names, message in (
        ("c", ("a", "b"), "no baseline hazard for 'c'"),
        (None, ("a", "b"), "had strata"),
        ("a", (), "had no strata"),
    ):
        with pytest.raises(ValueError, match=message):
            match_strata(values, names, 2)

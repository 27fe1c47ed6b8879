import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import cross_validate, fit_path, load
from enet_path.families import Cox
from tests.results.cases import SHORT, SITES, TABLE, TIMES, N, X, fitted

WHEN = [30, 0, 5, 2.5, 1e6]
STOP, EVENT = TIMES.T


@pytest.fixture
def file(tmp_path):
    return tmp_path / "fit.npz"


def slow_survival(linear, start=0, weights=1, sites=0, ties="efron"):
    """Return each training row's survival to WHEN, one risk set at a time."""
    weights, sites, hazards = weights * np.ones(N), np.broadcast_to(sites, N), np.zeros((N, 5))
    risks = weights * np.exp(linear)
    for site, time in set(zip(sites, STOP, strict=True)):
        dead = (sites == site) & (time == STOP) & (EVENT == 1) & (weights > 0)
        at_risk = risks[(sites == site) & (start < time) & (time <= STOP)].sum()
        for k in range(dead.sum()):
            gone = k / dead.sum() * risks[dead].sum() * (ties == "efron")
            hazards[sites == site] += (
                weights[dead].mean() / (at_risk - gone) * (time <= np.array(WHEN))
            )
    return np.exp(-hazards * np.exp(linear)[:, None])


def test_the_curve_and_ratios_of_coxph(data_folder, file):
    """The figures are from R's survival 3.8."""
    rows = pd.read_csv(data_folder / "models" / "veteran.csv")
    y = rows[["time", "status"]]
    path = fit_path(rows[["trt", "karno", "age"]], y, family="cox", alphas=[0.1, 0])
    path.save(file)
    for model in path.at(0), load(file).at(0), path.at(0.001).relax():
        curve = model.survival([[1, 60, 60]], times=[30, 100, 365])
        assert_allclose(curve, [[0.757929, 0.438130, 0.080344]], atol=1e-6)
        ratios = np.exp([0.189546442, -0.034443897, -0.003864418])
        assert_allclose(model.to_frame("pandas").hazard_ratio, ratios, atol=1e-6)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_curves_with_strata_late_entry_weights_and_offsets(ties, file, monkeypatch):
    monkeypatch.setattr("enet_path.results.survival.BATCH", 3 * N)
    start, weights, offset = np.floor(STOP * (np.arange(N) % 3) / 4), np.arange(N) % 4, X[:, 3] / 9
    rows = {"strata": SITES, "offset": offset}
    y = np.c_[start, TIMES]
    path = fit_path(TABLE, y, family=Cox(ties=ties), sample_weight=weights, **rows, **SHORT)
    path.save(file)
    for alpha, coef in zip(path.alphas, path.coefs, strict=True):
        expected = slow_survival(X @ coef + offset, start, weights, SITES, ties)
        for source in path, load(file):
            assert_allclose(source.at(alpha).survival(TABLE, WHEN, **rows), expected, atol=1e-12)


def test_every_kind_of_model_has_its_own_baseline(file):
    fitted("cox").save(file)
    for path in fitted("cox"), load(file).with_data(TABLE, TIMES):
        point = path.at(path.alphas[2])
        models = point, point.relax(0.3), path.at(0.07), path.at(0.07, interpolate=True)
        for model in models:
            model.save(file)
            for copy in model, load(file), pickle.loads(pickle.dumps(model)):
                assert_allclose(copy.survival(X, WHEN), slow_survival(X @ model.coef), atol=1e-12)


def test_an_interpolated_curve_without_the_data_is_close():
    path = pickle.loads(pickle.dumps(fit_path(X + 1000, TIMES, family="cox")))
    model = path.at(0.07, interpolate=True)
    assert_allclose(model.survival(X + 1000, WHEN), slow_survival(X @ model.coef), atol=1e-3)


def test_a_saved_relaxed_choice_keeps_its_curves(file):
    cv = cross_validate(TABLE, TIMES, family="cox", l1_ratio=1, folds=3, relax=True, **SHORT)
    cv.save(file)
    models = [load(file).select(rule) for rule in ("min", "1se")]
    assert any("relaxed" in repr(model) for model in models)
    for model in models:
        assert_allclose(model.survival(TABLE, WHEN), slow_survival(X @ model.coef), atol=1e-12)


def test_the_default_times_are_those_of_the_events():
    model = fitted("strata").at(0.05)
    assert_array_equal(model.event_times, np.unique(STOP[EVENT == 1]))
    curves = model.survival(TABLE, strata="south")
    assert_array_equal(curves, model.survival(TABLE, model.event_times, strata=["south"] * N))
    assert_array_equal(curves[:, :1], model.survival(TABLE, model.event_times[0], strata="south"))


def test_a_file_holds_the_distinct_event_times_or_none(file):
    path = fitted("cox")
    for result, folder in (path, "0"), (path.at(0.05), "model"):
        result.save(file)
        with np.load(file) as arrays:
            assert_array_equal(arrays["event_times"], np.unique(STOP[EVENT == 1]))
            assert not any(N in array.shape for array in arrays.values())
            whole = set(arrays)
        for source in result, load(file):
            source.save(file, survival=False)
            with np.load(file) as arrays:
                assert whole - set(arrays) == {
                    "event_times",
                    "event_strata",
                    f"{folder}/log_hazards",
                }
    with pytest.raises(ValueError, match=r"survival curve.*training data"):
        load(file).survival(TABLE, WHEN)


def test_a_changed_x_gives_no_wrong_curve_and_loses_no_coefficient(file):
    path = fit_path(changing := X.copy(), TIMES, family="cox", **SHORT)
    changing *= 2
    model = path.at(path.alphas[3])
    with pytest.raises(ValueError, match="X has changed"):
        model.survival(X, WHEN)
    for result in model, path:
        with pytest.warns(UserWarning, match="survival curves are left out, since X has changed"):
            result.save(file)
        assert_array_equal(load(file).predict(X), result.predict(X))


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        ("gamma", {}, "needs a Cox model, not family='gamma'"),
        ("cox", {"times": [1, np.nan]}, "times must be"),
        ("cox", {"times": [[1, 2]]}, "times must be"),
        ("cox", {"strata": "north"}, "strata"),
        ("strata", {}, "strata"),
        ("strata", {"strata": "west"}, "west"),
    ],
)
def test_a_curve_that_has_no_meaning(case, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(case).at(0.05).survival(TABLE, **options)


def test_the_bic_charges_by_the_number_of_events(file):
    fitted("cox").save(file)
    for path in fitted("cox"), load(file):
        extra = path.criterion("bic") - path.criterion("aic")
        assert_allclose(extra, (np.log(EVENT.sum()) - 2) * path.degrees_of_freedom, atol=1e-9)


def test_rows_of_one_stratum_need_one_label():
    model = fitted("strata").at(0.05)
    assert model.score(X, TIMES, strata="north") == model.score(X, TIMES, strata=["north"] * N)


def test_strata_are_needed_exactly_if_the_fit_had_them():
    for case, strata in ("strata", None), ("cox", SITES):
        for use in fitted(case).with_data, fitted(case).at(0.05).score:
            with pytest.raises(ValueError, match=r"the fit had (no )?strata"):
                use(TABLE, TIMES, strata=strata)
    renamed = np.where(SITES == "north", "south", "north")
    with pytest.raises(ValueError, match="not the data"):
        fitted("strata").with_data(TABLE, TIMES, strata=np.char.add(renamed, "ern"))


@pytest.mark.parametrize("origin", [-2000, 2000])
def test_a_relative_risk_beyond_floating_point_is_an_error_and_all_else_works(origin):
    rng = np.random.default_rng(0)
    years = rng.normal(size=(60, 1))
    y, far = np.c_[rng.exponential(np.exp(-years[:, 0])), np.ones(60)], years + origin

    def spread(y, predicted, weights):
        return -np.ptp(predicted)

    options = {"family": "cox", "folds": 3, "alphas": [0.1, 0.01], "metric": spread}
    near, cv = cross_validate(years, y, **options), cross_validate(far, y, **options)
    assert_allclose(cv.fold_losses, near.fold_losses, rtol=1e-4)
    model, expected = cv.select("min"), near.select("min")
    for result in (model, cv, cv.path):
        with pytest.raises(ValueError, match=r"beyond floating point.*'linear'"):
            result.predict(far)
    assert_allclose(model.survival(far, 1), expected.survival(years, 1), rtol=1e-4)
    report = model.assess(far, y)
    assert_allclose(report.predicted, model.predict(far, "linear"))
    assert dict(report.metrics) == pytest.approx(dict(expected.assess(years, y).metrics), rel=1e-4)

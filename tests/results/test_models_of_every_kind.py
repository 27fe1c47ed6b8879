"""Results for several outputs, groups, survival times and the log-link families."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics

from enet_path import UnseenLevelWarning, cross_validate, effects, fit_path, fit_sweep, load
from enet_path.records.coordinates import norms
from tests.results.cases import (
    CASES,
    CLASSES,
    SHORT,
    TABLE,
    TRAITS,
    N,
    X,
    fitted,
    mean_of,
    strata_of,
)
from tests.synthetic import peak_memory

every_case = pytest.mark.parametrize("case", CASES)
SEVERAL = [case for case in CASES if "classes" in case or "responses" in case]


@every_case
def test_shapes_and_predictions(case):
    path, outputs = fitted(case), (3,) * (case in SEVERAL)
    assert (path.coefs.shape, path.intercepts.shape) == ((8, *outputs, 7), (8, *outputs))
    assert_array_equal(path.sparse_coefs.toarray(), path.coefs.reshape(8, -1))
    assert_allclose(path.standardized_coefs, path.coefs * X.std(axis=0))
    for point, alpha in enumerate(path.alphas):
        model = path.at(alpha)
        assert_array_equal(model.coef, path.coefs[point])
        active = np.flatnonzero(np.atleast_2d(model.coef).any(axis=0)).tolist()
        assert model.active_set.tolist() == path.active_sets[point].tolist() == active
        assert model.n_active == path.n_active[point] == len(active)
        linear = X @ model.coef.T + path.intercepts[point]
        for rows in TABLE[list(model.required_columns or ["age"])], X, sparse.csr_array(X):
            assert_allclose(model.predict(rows, "linear"), linear, atol=1e-12)
        assert_allclose(model.predict(TABLE), mean_of(case, linear), atol=1e-12)
        assert_allclose(path.predict(TABLE)[..., point], mean_of(case, linear), atol=1e-12)


def test_classes_come_back_as_labels():
    path = fitted("classes")
    model = path.at(path.alphas[-1])
    assert model.classes.tolist() == list(path.output_names) == ["ant", "bee", "cat"]
    assert_array_equal(model.predict(TABLE, "class"), model.classes[model.predict(TABLE).argmax(1)])
    assert_array_equal(path.predict(TABLE, "class"), path.classes[path.predict(TABLE).argmax(1)])
    with pytest.raises(ValueError, match=r"kind must be.*not 'class'"):
        fitted("responses").predict(TABLE, "class")


def test_each_output_has_its_own_offset():
    offset = X[:, :3] ** 2 / 4
    path = fit_path(X, TRAITS, offset=offset, **SHORT)
    expected = fit_path(X, TRAITS - offset, **SHORT).predict(X) + offset[..., None]
    assert_allclose(path.predict(X, offset=offset), expected, atol=1e-6)
    with pytest.raises(ValueError, match="had an offset"):
        path.predict(X)


def test_a_model_cannot_be_changed():
    model = fitted("classes").at(0.05)
    for array in model.coef, model.intercept, model.active_set, model.classes:
        assert not array.flags.writeable


def test_scores_are_scikit_learns():
    weights, some = 1 + np.arange(N) % 3, slice(0, N, 2)
    model = fitted("responses").at(0.1)
    options = {"sample_weight": weights, "multioutput": "variance_weighted"}
    expected = metrics.r2_score(TRAITS, model.predict(TABLE), **options)
    assert model.score(TABLE, TRAITS[["ash", "oil", "fat"]], weights) == pytest.approx(expected)
    model = fitted("classes").at(0.02)
    expected = metrics.d2_log_loss_score(CLASSES[some], model.predict(TABLE[some]))
    assert model.score(TABLE[some], CLASSES[some]) == pytest.approx(expected)
    for case, power in ("gamma", 2), ("tweedie", 1.3):
        model, y = fitted(case).at(0.05), CASES[case][0]
        expected = metrics.d2_tweedie_score(y[some], model.predict(TABLE[some]), power=power)
        assert model.score(TABLE[some], y[some]) == pytest.approx(expected)


@every_case
def test_the_training_rows_score_the_deviance_ratio(case):
    path, y = fitted(case), CASES[case][0]
    score = path.at(path.alphas[5]).score(TABLE, y, **strata_of(case))
    assert score == pytest.approx(path.deviance_ratios[5])


@pytest.mark.parametrize(
    ("case", "y"),
    [
        ("responses", TRAITS.oil),
        ("responses", X[:, :2]),
        ("groups", TRAITS),
        ("classes", ["dog"] * N),
    ],
)
def test_a_y_of_another_form_is_not_scored(case, y):
    with pytest.raises(ValueError, match=r"^y\b"):
        fitted(case).at(0.1).score(TABLE, y)


def penalty_sum(case, coef, power):
    options, scaled = CASES[case][1], np.atleast_2d(coef) * X.std(axis=0)
    wards = [[4, 5, 6]] if "feature_groups" in options else [[4], [5], [6]]
    blocks = [scaled] if options.get("joint", True) else scaled[:, None]
    return sum(
        (np.sqrt(len(group)) if power == 1 else 1) * np.linalg.norm(block[:, group]) ** power
        for block in blocks
        for group in [[0], [1], [2], [3], *wards]
    )


@every_case
def test_the_penalty_is_summed_over_groups(case):
    path = fitted(case)
    for power in 1, 2:
        found = effects.penalty_sums(path.study.description, path.study.paths[0], power)
        assert_allclose(found, [penalty_sum(case, coef, power) for coef in path.coefs])
    assert penalty_sum(case, path.select(l1_norm=0.3).coef, 1) == pytest.approx(0.3)


def test_the_penalty_sums_complete_the_objective():
    factors = [2, 0, 0.5, 0.5, 3, np.inf, 3]
    path = fit_path(X, TRAITS, l1_ratio=0.6, feature_groups=list("abccddd"), penalty_factor=factors)
    l1, l2 = (effects.penalty_sums(path.study.description, path.study.paths[0], k) for k in (1, 2))
    losses = ((path.predict(X) - TRAITS.to_numpy()[..., None]) ** 2).sum(axis=(0, 1)) / (2 * N)
    assert_allclose(losses + path.alphas * (0.6 * l1 + 0.2 * l2), path.objectives)


def test_curves_of_features_outputs_and_groups():
    path = fitted("grouped responses")
    parts, scaled = (path.study.description, path.study.paths[0]), path.standardized_coefs
    assert_allclose(effects.curves(*parts).heights(np.arange(7)).T, np.linalg.norm(scaled, axis=1))
    assert_allclose(effects.output_curves(*parts, 2).heights(np.arange(7)).T, scaled[:, 2])
    ward = [parts[0].group_names.index("ward")]
    expected = np.linalg.norm(scaled[..., 4:], axis=(1, 2))
    assert_allclose(effects.group_curves(*parts).heights(ward)[0], expected)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_norms_in_any_units(unit):
    coefs = sparse.csr_array(unit * np.array([[3, 0, -4], [0, 0, 0], [0, -2, 1.0]]))
    found = norms(coefs, np.array([1, 0, 1]), 3).toarray()
    assert_allclose(found / unit, [[0, 5, 0], [0, 0, 0], [2, 1, 0]])


@every_case
def test_points_off_the_grid(case):
    path, (y, options) = fitted(case), CASES[case]
    alpha = 0.25 * path.alphas[3] + 0.75 * path.alphas[4]
    alone = fit_path(TABLE, y, alphas=[alpha], l1_ratio=0.8, tol=1e-9, **options)
    assert_allclose(path.at(alpha).coef, alone.coefs[0], atol=1e-6)
    assert_allclose(path.at(alpha).intercept, alone.intercepts[0], atol=1e-6)
    blend = path.at(alpha, interpolate=True)
    assert_allclose(blend.coef, 0.25 * path.coefs[3] + 0.75 * path.coefs[4])
    assert_allclose(blend.intercept, 0.25 * path.intercepts[3] + 0.75 * path.intercepts[4])


def test_a_relaxed_model_of_several_responses_is_least_squares():
    model = fitted("responses").select(n_features=2)
    design = np.c_[np.ones(N), X[:, model.active_set]]
    fit = design @ np.linalg.lstsq(design, TRAITS)[0]
    assert_allclose(model.relax(0.25).predict(X), 0.75 * fit + 0.25 * model.predict(X), atol=1e-6)


@pytest.mark.parametrize("case", ["classes", "strata", "gamma"])
def test_relaxing_refits_the_active_features_alone(case):
    model, (y, options) = fitted(case).select(n_features=1), CASES[case]
    options = options | {"feature_groups": None, "alphas": [0], "tol": 1e-9}
    alone = fit_path(X[:, model.active_set], y, **options)
    assert_allclose(model.relax().coef[..., model.active_set], alone.coefs[0], atol=1e-6)
    assert model.relax().n_active == 1


def test_a_models_table_has_each_output_in_turn():
    path = fitted("classes apart")
    model = path.at(path.alphas[3])
    table = model.to_frame("pandas")
    assert len(table) == 3 + np.count_nonzero(model.coef) < 3 + 3 * model.n_active
    wide = model.to_frame("pandas", zeros=True).pivot(index="class", columns="feature")
    assert_array_equal(wide.coefficient[list(model.feature_names)], model.coef)
    assert_array_equal(wide.coefficient["(intercept)"], model.intercept)


def test_a_paths_tables_name_outputs_and_groups():
    path = fitted("grouped responses")
    points, coefs = path.to_frame("pandas"), path.to_frame("pandas", coefs=True)
    assert_array_equal(points[[f"intercept_{name}" for name in TRAITS]], path.intercepts)
    assert len(coefs) == np.count_nonzero(path.coefs)
    for row in coefs.itertuples():
        place = list(TRAITS).index(row.response), path.feature_names.index(row.feature)
        assert row.coef == path.at(row.alpha).coef[place]
        assert row.group == row.feature.partition("=")[0]
    assert path.at(path.alphas[-1]).active_groups[-1] == "ward"


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@every_case
def test_tables_of_an_empty_model(case, backend):
    model = fitted(case).at(1e3)
    rows = 0 if case in ("cox", "strata") else np.size(model.intercept)
    assert len(model.to_frame(backend)) == rows
    assert "0 of 7 features" in repr(model)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("classes", "3 classes, which share their features: 'ant', 'bee'"),
        ("grouped responses apart", "3 responses, which each choose their own features: 'oil'"),
        ("groups", "groups, of which there are 5"),
        ("strata", "each stratum: 'north'"),
    ],
)
def test_summaries_say_what_was_fitted(case, words):
    assert words in repr(fitted(case))
    assert words in repr(fitted(case).at(0.05))


def test_a_summary_has_a_column_for_each_output_while_they_fit():
    model = fitted("responses").at(0.1)
    rows = {line.split()[0]: line.split()[1:] for line in repr(model).splitlines() if line}
    assert rows["feature"] == list(TRAITS)
    assert_allclose(np.array(rows["dose"], float), model.coef[:, 0], rtol=1e-3)
    assert "The first 6 of 7 columns" in repr(fit_path(X, X**2, alphas=[1]).at(1))
    assert "tweedie (power=1.3)" in repr(fitted("tweedie"))


@pytest.mark.parametrize("case", ["classes", "strata"])
def test_gaps_and_unseen_levels(case, tmp_path):
    y, options = CASES[case]
    gappy = TABLE.assign(dose=TABLE.dose.where(np.arange(N) % 7 > 0))
    path = fit_path(gappy, y, impute=True, **options, **SHORT)
    model = path.at(path.alphas[-1])
    row = pd.DataFrame({"dose": [np.nan], "age": 2, "bmi": 1, "noise": 0, "ward": "z"})
    with pytest.warns(UnseenLevelWarning):
        linear = model.predict(row, "linear")[0]
    assert_allclose(linear, model.intercept + model.coef @ [gappy.dose.mean(), 2, 1, 0, 0, 0, 0])
    path.save(tmp_path / "fit.npz")
    again = load(tmp_path / "fit.npz").with_data(gappy, y, **strata_of(case))
    assert_allclose(again.at(0.033).coef, path.at(0.033).coef, atol=1e-6)


def reloaded(result, file):
    result.save(file)
    return load(file)


@pytest.mark.parametrize("carry", [reloaded, lambda result, _: pickle.loads(pickle.dumps(result))])
@every_case
def test_results_travel_without_their_data(case, carry, tmp_path):
    path, y, file = fitted(case), CASES[case][0], tmp_path / "fit.npz"
    for original in path.at(0.033), path:
        copy = carry(original, file)
        assert repr(copy) == repr(original)
        assert copy.to_frame("pandas").equals(original.to_frame("pandas"))
        assert_array_equal(copy.predict(TABLE), original.predict(TABLE))
    with pytest.raises(ValueError, match="with_data"):
        copy.at(0.033)
    again = copy.with_data(TABLE, y, **strata_of(case))
    assert_allclose(again.at(0.033).coef, path.at(0.033).coef, atol=1e-6)
    with pytest.raises(ValueError, match="not the data"):
        copy.with_data(TABLE, np.asarray(y)[::-1], **strata_of(case))


@pytest.mark.parametrize("case", ["classes", "grouped responses", "strata"])
def test_sweeps_and_cross_validations_are_saved_whole(case, tmp_path):
    y, options = CASES[case]
    sweep = fit_sweep(TABLE, y, l1_ratios=[0.8, 0], **options, **SHORT)
    loaded = reloaded(sweep, tmp_path / "sweep.npz")
    assert repr(loaded) == repr(sweep)
    assert_allclose(loaded[0.8].coefs, fitted(case).coefs, atol=1e-6)
    assert_array_equal(loaded[0].select("bic").coef, sweep[0].select("bic").coef)
    cv = cross_validate(TABLE, y, folds=3, relax=True, **options, **SHORT)
    loaded = reloaded(cv, tmp_path / "cv.npz")
    assert repr(loaded) == repr(cv)
    assert_array_equal(loaded.predict(TABLE), cv.predict(TABLE))


def test_a_group_may_bear_the_name_of_a_feature_outside_it(tmp_path):
    path = fit_path(X, TRAITS, feature_groups={"x0": ["x1", "x2"]}, **SHORT)
    assert_array_equal(reloaded(path, tmp_path / "fit.npz").coefs, path.coefs)


def test_predicting_many_outputs_does_not_copy_x_for_each():
    rng = np.random.default_rng(0)
    path = fit_path(rng.normal(size=(30, 200)), rng.normal(size=(30, 20)), alphas=[1], l1_ratio=0)
    rows = rng.normal(size=(5000, 200))
    path.predict(rows[:9])
    with peak_memory() as peak:
        path.predict(rows)
    assert peak.bytes < 2 * rows.nbytes

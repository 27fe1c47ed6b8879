"""Categorical columns, from the fit to the prediction of new rows."""

import enum
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import TooLargeError, UnseenLevelWarning, fit_path, load
from enet_path.inputs.data import read_data
from enet_path.runtime import memory

rng = np.random.default_rng(0)
N = 120
X = pd.DataFrame(
    {
        "dose": rng.normal(size=N),
        "sex": rng.choice(["F", "M"], N, p=[0.3, 0.7]),
        "site": rng.choice(["east", "north", "west"], N),
        "noise": rng.normal(size=N),
    }
)
EXACT = 1 + 2 * X.dose + 5 * (X.sex == "M") + 3 * (X.site == "west")
y = EXACT + 0.1 * rng.normal(size=N)
LIBRARIES = [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas]


def fit(X, y=y, alpha=0.05, **options):
    return fit_path(X, y, alphas=[alpha], l1_ratio=0.9, tol=1e-10, **options).at(alpha)


def effects(model):
    return dict(zip(model.feature_names, model.coef.tolist(), strict=True))


@pytest.mark.parametrize("library", LIBRARIES)
def test_one_feature_carries_the_whole_effect_of_two_levels(library):
    found = effects(fit(library(X), EXACT, alpha=1e-7))
    assert [name for name in found if name.startswith("sex")] == ["sex=M"]
    assert found["sex=M"] == pytest.approx(5, abs=1e-4)


def test_two_levels_are_fitted_as_true_and_false_are_whichever_comes_first():
    flag = fit(X.assign(sex=X.sex == "M"))
    assert_allclose(fit(X).coef, flag.coef)
    flipped = fit(X.astype({"sex": pd.CategoricalDtype(["M", "F"])}))
    assert effects(flipped)["sex=F"] == pytest.approx(-effects(flag)["sex"])
    assert_allclose(flipped.predict(X), fit(X).predict(X))


@pytest.mark.parametrize(
    "factors",
    [
        {"site": 0, "sex": 0},
        {"site=east": 0, "site=north": 0, "site=west": 0, "sex=M": 0},
        [1, 0, 0, 0, 0, 1],
    ],
)
def test_an_unpenalised_column_has_a_reference_level(factors):
    path = fit_path(X, y, penalty_factor=factors, n_alphas=5)
    assert path.feature_names == ("dose", "sex=M", "site=north", "site=west", "noise")
    design = np.c_[np.ones(N), X.sex == "M", X.site == "north", X.site == "west"]
    least_squares = np.linalg.lstsq(design, y)[0]
    assert_allclose([path.intercepts[0], *path.coefs[0, 1:4]], least_squares, atol=1e-6)
    assert path.n_active[0] == 3
    assert {event.feature for event in path.events()} <= {"dose", "noise"}
    assert "sex=F, site=east" in repr(path)


def test_a_column_with_some_penalised_level_keeps_them_all():
    assert "site=east" in fit(X, penalty_factor={"site": 0, "site=north": 1}).feature_names


@pytest.mark.parametrize("columns", [["sex", "site"], ["site", "sex"]])
def test_without_an_intercept_the_first_column_keeps_every_level(columns):
    table = X.assign(study="one")[["study", *columns]]
    model = fit(table, fit_intercept=False, penalty_factor=dict.fromkeys(columns, 0))
    assert len(model.feature_names) == 5
    assert_allclose(model.predict(table), fit(X[columns], penalty_factor=0).predict(X), atol=1e-6)


def test_a_reference_level_cannot_be_given_settings():
    with pytest.raises(ValueError, match=r"'sex=F', which is a reference level.*column 'sex'"):
        fit(X, penalty_factor={"sex=F": 0})
    with pytest.raises(ValueError, match="'site=east' is the reference level"):
        fit(X, penalty_factor={"site": 0}, lower={"site=east": 0})
    assert effects(fit(X, penalty_factor={"site": 0}, upper={"site": 1}))["site=west"] == 1


class Grade(enum.Enum):
    low = "l"
    mid = "m"
    high = "h"


WORDS, DECLARED = ["high", "low", "mid"] * 4, ["low", "mid", "none", "high"]
ORDERS = {
    "ordered": (pd.Series(pd.Categorical(WORDS, DECLARED, ordered=True)), "low mid high"),
    "declared": (pd.Series(pd.Categorical(WORDS, DECLARED)), "low mid high"),
    "polars enum": (pl.Series(WORDS, dtype=pl.Enum(DECLARED)), "low mid high"),
    "arrow ordered": (pa.array(pd.Categorical(WORDS, DECLARED, ordered=True)), "low mid high"),
    "arrow in pandas": (
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array(pd.Categorical(WORDS, DECLARED, True)))),
        "low mid high",
    ),
    "python enum": (pd.Series([Grade[w] for w in WORDS]), "Grade.low Grade.mid Grade.high"),
    "text": (pd.Series(WORDS[::-1]), "high low mid"),
    "polars": (pl.Series(["10", "2", "1"] * 4, dtype=pl.Categorical), "1 2 10"),
    "arrow": (pa.array(["10", "2", "1"] * 4).dictionary_encode(), "1 2 10"),
    "digits": (pd.Series(["10", "2", "-1.5"] * 4, dtype="category"), "-1.5 2 10"),
    "numbers": (pd.Series([10, 2, 1] * 4, dtype="category"), "1 2 10"),
}


@pytest.mark.parametrize(("column", "order"), ORDERS.values(), ids=ORDERS)
def test_levels_are_in_their_declared_order_or_else_sorted(column, order):
    table = {pd.Series: pd.DataFrame, pl.Series: pl.DataFrame}.get(type(column), pa.table)
    names = fit(table({"c": column}), np.arange(12.0)).feature_names
    assert names == tuple(f"c={level}" for level in order.split())


def test_a_row_without_weight_brings_no_level():
    kept = (X.site != "east").to_numpy()
    weighted, dropped = fit(X, sample_weight=kept * 1.0), fit(X[kept], y[kept])
    assert effects(weighted) == pytest.approx(effects(dropped))


@pytest.mark.parametrize("library", LIBRARIES)
def test_an_unseen_level_has_no_effect_of_its_own(library):
    weights = np.arange(1.0, N + 1)
    model, new = fit(X, sample_weight=weights), X[:3].assign(site="south", sex=["X", "X", "Y"])
    with pytest.warns(UnseenLevelWarning) as caught:
        predictions = model.predict(library(new))
    b = effects(model)
    average = b["sex=M"] * np.average(X.sex == "M", weights=weights)
    assert_allclose(
        predictions, model.intercept + b["dose"] * new.dose + b["noise"] * new.noise + average
    )
    (warning,) = caught
    assert warning.filename == __file__
    assert "'sex' has 'X' (2 rows), 'Y' (1 row)" in str(warning.message)
    assert "'site' has 'south' (3 rows)" in str(warning.message)
    with pytest.raises(ValueError, match=r"never saw.*'south'"):
        model.predict(new, unseen="error")
    with pytest.raises(ValueError, match="unseen must be one of"):
        model.predict(X, unseen="raise")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_against_a_reference_an_unseen_level_is_the_average(fit_intercept, tmp_path):
    table = X[["site", "dose"]]
    fit(table, penalty_factor={"site": 0}, fit_intercept=fit_intercept).save(tmp_path / "m.npz")
    model = load(tmp_path / "m.npz")
    unseen = model.predict(table.assign(site="south"), unseen="ignore")
    assert unseen.mean() == pytest.approx(model.predict(table).mean())


@pytest.mark.parametrize("unseen", ["warn", "ignore"])
@pytest.mark.parametrize("text", ["West", "west ", " west", "we st", "WEST\u00a0"])
def test_a_misspelt_level_is_an_error(text, unseen):
    with pytest.raises(ValueError, match=r"column 'site' has .* where the fit saw 'west'"):
        fit(X).predict(X.assign(site=text), unseen=unseen)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "spellings",
    [
        [[0.5, 1.0, 2.0], ["0.5", "1.0", "2.0"], ["0.50", "1", "2e0"], np.float32([0.5, 1, 2])],
        [[0.1, 0.2, 0.3], ["0.1", "0.2", "0.3"], np.float32([0.1, 0.2, 0.3])],
        [[False, True, True], ["false", "true", "true"], ["FALSE", "TRUE", "TRUE"]],
    ],
)
def test_levels_match_by_value_however_they_were_written(spellings):
    tables = [pd.DataFrame({"c": pd.Categorical(np.tile(each, 4))}) for each in spellings]
    for fitted in tables:
        model = fit(fitted, np.tile([1.0, 5, 9], 4))
        for new in tables:
            assert_array_equal(model.predict(new), model.predict(fitted))
            assert_array_equal(model.predict(new.astype(object)), model.predict(fitted))


def test_levels_that_spell_one_number_in_two_ways_stay_apart():
    table = pd.DataFrame({"version": pd.Categorical(["1.1", "1.10", "2"] * 4)})
    target = np.tile([1.0, 5, 9], 4)
    assert_allclose(fit(table, target, alpha=1e-8).predict(table), target, atol=1e-5)


def test_every_random_split_of_a_table_with_rare_levels_is_predicted():
    table = X.assign(site=[f"rare{i}" for i in range(12)] + X.site[12:].tolist())
    for seed in range(5):
        test = np.random.default_rng(seed).random(N) < 0.4
        with pytest.warns(UnseenLevelWarning) as caught:
            score = fit(table[~test], y[~test]).score(table[test], y[test])
        assert len(caught) == 1 and score > 0.9


def test_a_grid_search_scores_folds_with_rare_levels():
    from sklearn.model_selection import GridSearchCV

    from enet_path.estimators import Lasso

    table = X.assign(site=["rare", *X.site[1:]])
    with pytest.warns(UnseenLevelWarning):
        search = GridSearchCV(Lasso(), {"alpha": [0.01, 0.1]}, cv=3).fit(table, y)
    assert (search.cv_results_["mean_test_score"] > 0.9).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("library", LIBRARIES)
def test_columns_that_a_model_does_not_use_are_not_needed(library):
    path = fit_path(X, y, l1_ratio=1)
    model = pickle.loads(pickle.dumps(path.select(n_features=2)))
    assert model.required_columns == ("dose", "sex")
    for new in X[["sex", "dose"]], X.assign(noise=np.nan, site="new"), X.assign(noise="text"):
        assert_array_equal(model.predict(library(new)), model.predict(X))
    with pytest.raises(ValueError, match=r"lacks columns that the fit used: 'sex'$"):
        model.predict(library(X[["dose"]]))
    with pytest.raises(ValueError, match=r"lacks .*'site'"):
        path.predict(library(X[["sex", "dose"]]))
    null = path.at(path.alphas[0])
    assert_allclose(null.predict(library(X[["noise"]])), np.full(N, y.mean()))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, np.ma.masked_invalid, pd.DataFrame])
def test_gaps_in_an_array_matter_only_where_the_model_looks(form):
    numbers = X[["noise", "dose"]].to_numpy()
    model, new = fit_path(numbers, y, l1_ratio=1).select(n_features=1), numbers.copy()
    new[3, 0] = np.nan
    assert_allclose(model.predict(form(new)), model.predict(numbers))
    new[5, 1] = np.nan
    with pytest.raises(ValueError, match=r"NaN at row 5, column 1; .*impute=True"):
        model.predict(form(new))


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0, 1, 2, 3, 150]), min_size=1, max_size=4), st.integers(0, 99))
def test_the_order_of_rows_and_columns_changes_no_prediction(level_counts, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            f"c{j}": pd.Categorical(rng.integers(k, size=300)) if k else rng.random(300)
            for j, k in enumerate(level_counts)
        }
    )
    target, order = rng.normal(size=300), rng.permutation(300)
    options = {"penalty_factor": {"c0": 0}, "alpha": 0.02}
    model = fit(table, target, **options)
    shuffled = fit(table.iloc[order, ::-1], target[order], **options)
    assert_allclose(shuffled.predict(table), model.predict(table), atol=1e-6)


def test_a_large_table_of_levels_is_sparse_or_refused(monkeypatch):
    codes = np.arange(40_000) % 9
    table = pd.DataFrame({f"c{j}": pd.Categorical(codes) for j in range(10)})
    monkeypatch.setattr("enet_path.inputs.encoding.LARGE", 10**6)
    assert read_data(table, codes)[0].matrix.stored == table.size
    monkeypatch.setattr(memory, "fits", lambda n_bytes: n_bytes < 10**6)
    with pytest.raises(TooLargeError, match="a table of 40,000 rows"):
        fit_path(table, codes)

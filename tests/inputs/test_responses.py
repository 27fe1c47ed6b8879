"""Classes, counts of trials, and what pandas indexes say about rows and features."""

import enum

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from enet_path import fit_path, load
from enet_path.families import Binomial
from tests.synthetic import regression

X, y = regression(40, 4, "binomial")
WORDS, ORDER = np.where(y, "case", "control"), ["control", "case"]
Status = enum.Enum("Status", ORDER)


def fit(X, y, family="binomial", **options):
    return fit_path(X, y, family=family, n_alphas=6, alpha_min_ratio=0.01, tol=1e-10, **options)


CASES = {
    "ordered": (pd.Series(pd.Categorical(WORDS, ORDER, ordered=True)), "binomial", "case"),
    "bare categorical": (pd.Categorical(WORDS, ["other", *ORDER]), "binomial", "case"),
    "table": (pd.DataFrame({"s": pd.Categorical(WORDS, ORDER)}), "binomial", "case"),
    "polars": (pl.Series(WORDS, dtype=pl.Enum(ORDER)), "binomial", "case"),
    "arrow": (pa.array(pd.Categorical(WORDS, ORDER, ordered=True)), "binomial", "case"),
    "enum": ([Status[word] for word in WORDS], "binomial", "Status.case"),
    "digits": (np.where(y, "10", "2"), "binomial", "10"),
    "numbers": (pd.Series(pd.Categorical(1 - y, [1, 0])), "binomial", 0),
    "named": (WORDS, Binomial(positive="case"), "case"),
    "named number": (1 - y, Binomial(positive=0), 0),
    "named as text": (1 - y, Binomial(positive="0"), 0),
    "named flag": (y == 0, Binomial(positive=False), False),
}


@pytest.mark.parametrize(("labels", "family", "modelled"), CASES.values(), ids=CASES)
def test_the_modelled_class_is_the_last_or_the_named_one(labels, family, modelled, tmp_path):
    fit(X, labels, family).save(tmp_path / "fit.npz")
    path, plain = load(tmp_path / "fit.npz").with_data(X, labels), fit(X, y)
    model, expected = path.select("bic"), plain.select("bic")
    assert path.classes[1] == modelled
    assert_allclose(path.coefs, plain.coefs)
    assert_array_equal(model.predict(X, "class") == modelled, expected.predict(X) > 0.5)
    assert model.score(X, labels) == pytest.approx(expected.score(X, y))
    assert set(model.to_frame("pandas")["class"]) == {str(modelled)}
    assert all(f"probability of '{modelled}'" in repr(each) for each in (path, model))


def test_the_positive_class_must_be_one():
    with pytest.raises(ValueError, match=r"positive='Case' is not a class .*'case', 'control'"):
        fit(X, WORDS, Binomial(positive="Case"))


@pytest.mark.parametrize("gap", [pd.NA, None, np.nan, pd.NaT])
@pytest.mark.parametrize(
    "form", [list, lambda v: np.array(v, object), pd.Series, lambda v: pd.array(v, "string")]
)
def test_a_missing_label_is_an_error(gap, form):
    with pytest.raises(ValueError, match=r"y has (no label at row|missing values .* index) 2"):
        fit(X, form(["a", "a", gap, *["a"] * 37]))


def trials(seed, n=25, p=4):
    """Return rows with counts, and the same with a row for each trial."""
    rng = np.random.default_rng(seed)
    X, totals = rng.normal(size=(n, p)), rng.integers(0, 9, n)
    successes = rng.binomial(totals, special.expit(X[:, 0]))
    counts = np.c_[totals - successes, successes]
    rows = np.repeat(np.arange(n).repeat(2), counts.ravel())
    return X, counts, rows, np.repeat(np.tile([0, 1], n), counts.ravel())


@settings(max_examples=6)
@given(st.integers(0, 999), st.sampled_from([1, 0.5, 0]))
def test_counts_give_the_path_and_criteria_of_the_expanded_rows(seed, l1_ratio):
    X, counts, rows, outcomes = trials(seed)
    options = {"family": "binomial", "l1_ratio": l1_ratio, "n_alphas": 8, "tol": 1e-10}
    expanded = fit_path(X[rows], outcomes, **options)
    totals = counts.sum(axis=1)
    shares = counts[:, 1] / np.maximum(totals, 1)
    for path in (
        fit_path(X, counts, **options),
        fit_path(X, shares, sample_weight=totals, **options),
    ):
        for name in "alphas", "coefs", "intercepts", "objectives", "deviance_ratios":
            assert_allclose(getattr(path, name), getattr(expanded, name), rtol=1e-6, atol=1e-7)
        for rule in "aic", "bic", "ebic":
            assert_allclose(path.criterion(rule), expanded.criterion(rule), rtol=1e-6)
    model = path.at(path.alphas[4])
    assert model.score(X, counts) == pytest.approx(model.score(X[rows], outcomes))


def test_a_table_of_counts_names_its_classes():
    X, counts, _, _ = trials(0)
    table, plain = pd.DataFrame(counts, columns=["alive", "dead"]), fit(X, counts)
    assert fit(X, table).classes.tolist() == ["alive", "dead"]
    named = fit(X, table[["dead", "alive"]], Binomial(positive="dead"))
    assert_allclose(named.coefs, plain.coefs)
    assert_allclose(fit(X, counts, Binomial(positive=0)).coefs, -plain.coefs, atol=1e-8)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.c_[y, y - 1], "whole numbers that are not negative"),
        (np.c_[y / 2, y], "whole numbers that are not negative"),
        (np.c_[y, y] * 0, "no trials"),
        (np.c_[y, y * 0], "no row of class 1"),
        (np.linspace(0, 1, 40), "give the trials as sample_weight"),
        (np.c_[y, y, y], "must be one column"),
    ],
)
def test_what_is_not_a_count_is_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        fit(X, labels)


@pytest.mark.parametrize("argument", ["y", "sample_weight", "offset"])
def test_indexes_in_different_orders_are_an_error_whose_remedies_work(argument):
    table = pd.DataFrame(X).sort_values(1)
    series = pd.Series(y + 1)
    options = {"y": y[table.index], "family": "gaussian"}
    with pytest.raises(ValueError, match=rf"{argument}\.loc\[X\.index\].*{argument}\.to_numpy"):
        fit(table, **options | {argument: series})
    by_label = fit(table, **options | {argument: series.loc[table.index]})
    assert_allclose(by_label.coefs, fit(table, **options | {argument: y[table.index] + 1}).coefs)
    fit(table, **options | {argument: series.set_axis(series.index + 100)})


def test_repeated_index_labels_cannot_be_matched():
    with pytest.raises(ValueError, match=r"different orders\. Give each row a label of its own"):
        fit(pd.DataFrame(X, index=[0, 1] * 20), pd.Series(y, index=[1, 0] * 20))


def test_indexes_are_checked_after_the_fit_too():
    table, series = pd.DataFrame(X), pd.Series(y)
    path = fit(table, series)
    for use in (
        lambda: path.with_data(table[::-1], series),
        lambda: path.predict(table[::-1], offset=series),
        lambda: path.select("bic").score(table[::-1], series),
    ):
        with pytest.raises(ValueError, match="different orders"):
            use()


@pytest.mark.parametrize(("option", "value"), [("penalty_factor", np.inf), ("upper", 0)])
@pytest.mark.parametrize("table", [X, pd.DataFrame(X), pd.DataFrame(X, columns=[2, 3, 0, 1])])
@pytest.mark.parametrize("keys", [[3, 2, 1, 0], [0, 1, 2, 3], [2]])
def test_a_series_by_number_is_read_as_its_dict(table, option, value, keys):
    given = dict.fromkeys(keys, 1.0) | {keys[0]: value}
    by_series, by_dict = (fit(table, y, **{option: each}) for each in (pd.Series(given), given))
    assert_array_equal(by_series.coefs, by_dict.coefs)


def test_a_series_that_merely_counts_is_read_by_position():
    table, factors = pd.DataFrame(X, columns=list("abcd")), pd.Series([np.inf, 1, 1, 1])
    assert not fit(table, y, penalty_factor=factors).coefs[:, 0].any()
    with pytest.raises(ValueError, match="names 3, which is not a feature"):
        fit(table, y, penalty_factor=factors[::-1])


def test_a_masked_dask_response_is_an_error():
    with pytest.raises(ValueError, match="y has a masked entry at row 3"):
        fit(X, da.ma.masked_array(y, np.arange(40) == 3), "gaussian")

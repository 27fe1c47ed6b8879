import datetime
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import fit_path
from enet_path.inputs.encoding import assemble, feature_names, find_columns, match_table
from enet_path.inputs.tables import as_vector, describe_encoding, is_table, make_frame, read_cells
from enet_path.records import Column

MIXED = {"age": [30, 41, 52], "site": ["b", "a", "b"], "ok": [True, False, True], "*": [0.5, 1, 2]}


def encode_table(X):
    cells = read_cells(X)
    columns = find_columns(cells, np.full(cells.n_rows, 1 / cells.n_rows), is_centred=True)
    return assemble(cells, columns), feature_names(columns), columns


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch])
def table(request):
    return request.param


def test_every_kind_of_column(table):
    matrix, names, columns = encode_table(table(MIXED))
    assert names == ("age", "site=b", "ok", "*")
    assert_array_equal(matrix, [[30, 1, 1, 0.5], [41, 0, 0, 1], [52, 1, 1, 2]])
    assert tuple(columns)[:2] == (
        Column("age", "numeric"),
        Column("site", "categorical", ("a", "b"), (1, 2), True, (1 / 3, 2 / 3)),
    )
    assert describe_encoding(columns) == [
        "Reference levels: site=a",
        "True as 1 and false as 0: ok",
    ]


def test_a_numeric_table_is_not_copied():
    X = np.random.default_rng(0).normal(size=(5, 3))
    matrix, names, columns = encode_table(pd.DataFrame(X, copy=False))
    assert np.shares_memory(matrix, X)
    assert names == ("0", "1", "2")
    assert describe_encoding(columns) == []


def test_arrays_import_no_table_library():
    code = (
        "import sys, numpy; from enet_path.inputs.tables import is_table, as_vector;"
        "assert not is_table(numpy.eye(2)); as_vector([1], 'y');"
        "assert not {'narwhals', 'pandas', 'polars'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not any(map(is_table, [sparse.eye_array(2), [[1]], pd.Series([1]), pl.Series([1])]))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 150), min_size=1, max_size=4), st.integers(0, 1000))
def test_encoding_agrees_with_pandas_dummies(level_counts, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            f"c{j}": pd.Categorical(rng.integers(k, size=400).astype(str)) if k else rng.random(400)
            for j, k in enumerate(level_counts)
        }
    )
    matrix, names, columns = encode_table(frame)
    expected = pd.get_dummies(frame, prefix_sep="=", dtype=float)
    references = [f"c{j}=0" for j, k in enumerate(level_counts) if k == 2]
    assert sorted([*names, *references]) == sorted(expected.columns)
    assert_array_equal(sparse.csc_array(matrix).toarray(), expected[list(names)])
    again = match_table(pl.from_pandas(frame.iloc[:7, ::-1]), columns)
    assert_array_equal(sparse.csc_array(again).toarray(), expected[list(names)][:7])


def test_many_levels_stay_sparse():
    matrix, _, _ = encode_table(pd.DataFrame({"farm": pd.Categorical(np.arange(3000) // 3)}))
    assert (matrix.shape, matrix.nnz) == ((3000, 1000), 3000)


def test_a_sparse_table_stays_sparse():
    matrix, _, _ = encode_table(pd.get_dummies(list("abca"), sparse=True))
    assert_array_equal(matrix.toarray(), np.eye(3)[[0, 1, 2, 0]])


def test_pandas_special_types():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, 2], dtype="Int64"),
            "arrow": pd.array([1.5, 2], dtype="float64[pyarrow]"),
            "decimal": [Decimal("0.5"), Decimal(2)],
            "boxed": pd.Series([1, 2.5], dtype=object),
            "flag": pd.Series([True, False], dtype=object),
            "grade": pd.Categorical([3, 1], categories=[1, 2, 3]),
            "sparse": pd.arrays.SparseArray([0.0, 4.0], fill_value=0),
        }
    )
    matrix, names, columns = encode_table(frame)
    assert names[-2] == "grade=3"
    assert_array_equal(matrix, [[1, 1.5, 0.5, 1, 1, 1, 0], [2, 2, 2, 2.5, 0, 0, 4]])
    assert_array_equal(match_table(frame.astype({"grade": float}), columns), matrix)


def test_missing_values_are_named_and_counted(table):
    data = {"a": [1, None, None, 4], "b": [1.0, np.nan, 3, 4], "c": ["x", "y", "x", None]}
    with pytest.raises(ValueError, match=r"3 of 4 rows .* 'a' \(2\)") as caught:
        encode_table(table(data | {"whole": [1, 2, 3, 4]}))
    message = str(pickle.loads(pickle.dumps(caught.value)))
    assert "'b' (1)" in message and "'c' (1)" in message and "whole" not in message


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*map(str, range(30)), "n.d."], "1 of its 31 rows has text: 'n.d.'"),
        (["0", "1"] * 15 + ["?"], r"has text: '\?'"),
        ([*map(str, range(5)), *["none"] * 40], "have text: 'none'"),
        (["$1,200", "$15", "$15"], "numbers written as text"),
        ([f"id{i}" for i in range(30)], "identifier"),
        ([f"town{i % 200}" for i in range(5000)], "200 different values"),
        (["2024-01-02", "2024-01-03"] * 9, "dates"),
        (["1/2/24", "13/2/24"] * 9, "dates"),
        (["3 Jan 2024", "Feb 4, 2024"] * 9, "dates"),
        ([datetime.date(2024, 1, 2)] * 3, "dates"),
        ([datetime.datetime(2024, 1, 2)] * 3, "dates"),
        (["male", "female", "Male "], "spell one value"),
    ],
)
def test_false_categories_are_refused(table, values, message):
    with pytest.raises(ValueError, match=f"column 'x' .*{message}"):
        encode_table(table({"x": values}))


@pytest.mark.parametrize("values", [["18-25", "26-35", "36+"], ["1st", "2nd"], ["may", "june"]])
def test_true_categories_are_kept(values):
    assert encode_table(pl.DataFrame({"x": values * 4}))[2].encoded[0].levels == tuple(
        sorted(values)
    )


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than once: 'a'"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "more than once: '1'"),
        (pd.DataFrame({"a=b": [1], "a": ["b"]}), "more than once: 'a=b'"),
        (pd.DataFrame({"z": [1j]}), "'z' holds neither"),
        (pl.DataFrame({"z": [[1]]}), "'z' holds neither"),
        (pd.DataFrame({"z": [[1], [2]]}), "'z' holds neither"),
        (pd.DataFrame({"z": pd.period_range("2020", periods=2)}), "'z' holds dates"),
        (pd.DataFrame({"a": []}), "empty"),
    ],
)
def test_unusable_tables(frame, message):
    with pytest.raises((ValueError, TypeError), match=message):
        encode_table(frame)


def test_prediction_matches_by_name(table):
    matrix, _, columns = encode_table(pd.DataFrame(MIXED))
    shuffled = {"extra": [None, "x", "y"]} | dict(reversed(MIXED.items()))
    assert_array_equal(match_table(table(shuffled), columns), matrix)
    for change, message in [
        ({"site": ["a", "b", "z"]}, "never saw .* 'site' has 'z'"),
        ({"age": ["1", "2", "old"]}, "'age' must hold numbers.*old"),
        ({"age": [1, 2, None]}, "missing values, in 'age'"),
    ]:
        with pytest.raises(ValueError, match=message):
            match_table(table(MIXED | change), columns, unseen="error")
    with pytest.raises(ValueError, match=r"lacks .* 'site', 'ok'"):
        match_table(table({"age": [1], "*": [2]}), columns)


@pytest.mark.parametrize("values", [[1, 2], [0.5, 1.0], ["no", "yes"], [True, False]])
def test_vectors_keep_their_values_and_names(table, values):
    for vector in (table({"y": values}), pd.Series(values, name="y"), pl.Series("y", values)):
        array, name = as_vector(vector, "y")
        assert (array.tolist(), array.dtype, name) == (values, np.array(values).dtype, "y")


def test_unusable_vectors(table):
    with pytest.raises(ValueError, match="sample_weight has missing values in 1 of 2"):
        as_vector(table({"w": [1.0, None]}), "sample_weight")
    with pytest.raises(ValueError, match="y must be one column"):
        as_vector(table(MIXED), "y")


def test_frames_are_native():
    columns = {"feature": np.array(["a", "b"]), "coef": np.array([1.0, 2.0])}
    assert isinstance(make_frame(columns), pd.DataFrame)
    assert make_frame(columns, "polars").rows() == [("a", 1.0), ("b", 2.0)]
    with pytest.raises(ValueError, match="backend"):
        make_frame(columns, "excel")


def test_frames_fall_back_on_the_library_that_is_installed(monkeypatch):
    monkeypatch.setattr("enet_path.inputs.tables.find_spec", lambda name: name == "pyarrow")
    assert isinstance(make_frame({"a": [1]}), pa.Table)


def test_integers_too_wide_for_numpy():
    frame = pl.DataFrame({"a": [1, 2**100], "b": [3, 4]}, {"a": pl.Int128, "b": pl.Int8})
    assert_array_equal(encode_table(frame)[0], [[1, 3], [2.0**100, 4]])
    assert_array_equal(as_vector(frame["a"], "y")[0], [1, 2.0**100])


def test_a_dask_table_is_refused_with_remedies_that_work():
    frame = pytest.importorskip("dask.dataframe").from_pandas(pd.DataFrame(np.eye(4)), 2)
    with pytest.raises(TypeError, match=r"Dask DataFrame.*compute\(\).*to_dask_array"):
        fit_path(frame, np.arange(4))
    remedies = frame.compute(), frame.to_dask_array(lengths=True)
    assert_allclose(*(fit_path(X, frame[0], n_alphas=3).coefs for X in remedies), atol=1e-9)

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import UnseenLevelWarning, fit_path, load
from enet_path.design.imputed import imputed_under
from enet_path.design.matrix import densify
from enet_path.inputs.arrays import as_matrix
from enet_path.inputs.data import read_data
from tests.synthetic import peak_memory, regression

FORMS = {
    "dense": np.asarray,
    "fortran": np.asfortranarray,
    "masked": lambda X: np.ma.array(np.nan_to_num(X, nan=99), mask=np.isnan(X)),
    "sparse": sparse.csr_array,
    "dask": lambda X: da.from_array(X, chunks=(25, 40)),
    "masked dask": lambda X: da.ma.masked_equal(da.from_array(np.nan_to_num(X, nan=99), 40), 99),
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).astype("Float64"),
    "objects": lambda X: np.where(np.isnan(X), pd.NA, X),
    "polars": lambda X: pl.DataFrame(X).fill_nan(None),
    "arrow": lambda X: pa.Table.from_pandas(pd.DataFrame(X)),
}
GRID = {"alphas": [0.2, 0.05], "l1_ratio": 0.5, "tol": 1e-10}


def with_gaps(X, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < 0.15, np.nan, X)


def means(X, weights=None):
    return np.ma.average(np.ma.masked_invalid(X), axis=0, weights=weights).filled(0)


def filled(X, values):
    return np.where(np.isnan(X), values, X)


@pytest.mark.parametrize("p", [6, 70])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_gap_is_its_columns_mean_in_the_fit_and_in_new_rows(form, p, family):
    whole, y = regression(50, p, family, density=0.6)
    X, new, weights = with_gaps(whole), with_gaps(whole, 1), np.arange(50.0) % 4
    before, options = X.copy(), GRID | {"family": family, "sample_weight": weights}
    path = fit_path(form(X), y, impute=True, **options)
    expected = fit_path(filled(X, means(X, weights)), y, **options)
    assert_allclose(path.coefs, expected.coefs, atol=1e-7)
    assert_allclose(path.at(0.1).coef, expected.at(0.1).coef, atol=1e-7)
    predictions = expected.predict(filled(new, means(X, weights)))
    assert_allclose(path.predict(form(new)), predictions, atol=1e-6)
    assert_array_equal(X, before)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_without_it_the_error_names_the_option(form):
    X, y = regression(50, 3)
    with pytest.raises(ValueError, match="impute=True"):
        fit_path(form(with_gaps(X)), y)


def test_new_rows_are_imputed_though_the_fit_had_no_gap(tmp_path):
    X, y = regression(50, 3)
    fit_path(X, y, impute=True, **GRID).at(0.05).save(tmp_path / "model.npz")
    assert load(tmp_path / "model.npz").predict(np.full((1, 3), np.nan)) == pytest.approx(y.mean())
    assert not read_data(X, y, impute=True)[0].impute


def test_a_saved_fit_takes_its_gappy_data_back(tmp_path):
    X, y = regression(50, 3)
    path = fit_path(X := with_gaps(X), y, impute=True, **GRID)
    path.save(tmp_path / "fit.npz")
    assert_allclose(load(tmp_path / "fit.npz").with_data(X, y).at(0.1).coef, path.at(0.1).coef)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array, pd.DataFrame])
def test_empty_and_constant_columns_stay_out_and_infinity_is_no_gap(form):
    X, y = regression(50, 4)
    X[:, 0], X[:, 1], X[::3, 1] = np.nan, 0.1, np.nan
    assert not fit_path(form(X), y, impute=True, l1_ratio=0).coefs[:, :2].any()
    X[4, 1] = np.inf
    with pytest.raises(ValueError, match="inf at row 4"):
        fit_path(form(X), y, impute=True)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_missing_category_is_a_level(table):
    data = {
        "site": ["z", None, "a", "a"] * 3,
        "sex": ["F", "M"] * 6,
        "flag": [True, None, False, True, True, None] * 2,
        "count": [1, 2, None] * 4,
        "void": [None] * 12,
    }
    matrix = read_data(table(data), np.arange(12), impute=True)[0].matrix
    assert_allclose(
        matrix.gather(np.arange(7)).T[:3],
        [[0, 1, 0, 0, 1, 1, 0], [0, 0, 1, 1, 0.75, 2, 0], [1, 0, 0, 0, 0, 1.5, 0]],
    )
    model = fit_path(table(data), np.arange(12) % 4, impute=True, alphas=[1], l1_ratio=0).at(1)
    assert model.feature_names[:4] == ("site=a", "site=z", "site=(missing)", "sex=M")
    assert_allclose(model.predict(table(data)), model.predict(matrix.gather(np.arange(7)).T))
    with pytest.warns(UnseenLevelWarning, match=r"'sex' has '\(missing\)' \(12 rows\)"):
        model.predict(table(data | {"sex": [None] * 12}))


@settings(max_examples=30)
@given(st.sampled_from(["dense", "sparse", "dask"]), st.integers(0, 999))
def test_other_weights_give_other_means(form, seed):
    rng = np.random.default_rng(seed)
    X = with_gaps(regression(30, 5, seed=seed, density=0.5)[0], seed)
    matrix = as_matrix(FORMS[form](X))
    for weights in rng.integers(0, 3, (2, 30)) * 1.0:
        matrix = imputed_under(matrix, weights)
        assert_allclose(
            densify(matrix.gather(np.arange(5))).T, filled(X, means(X, weights)), atol=1e-14
        )


def test_a_mapped_file_is_not_copied(tmp_path):
    X, y = regression(8000, 2000)
    X[::7, ::5] = np.nan
    np.save(tmp_path / "X.npy", X)
    mapped, options = np.load(tmp_path / "X.npy", mmap_mode="r"), GRID | {"max_features": 20}
    expected = fit_path(filled(X, np.nanmean(X, axis=0)), y, **options)
    with peak_memory() as used:
        path = fit_path(mapped, y, impute=True, n_jobs=2, **options)
        path.predict(mapped)
    assert used.bytes < X.nbytes / 4
    assert_allclose(path.coefs, expected.coefs, atol=1e-7)


def test_sparse_stays_sparse():
    X = sparse.random_array((500, 400), density=0.01, rng=0, format="csc")
    X.data[::9] = np.nan
    assert read_data(X, np.arange(500), impute=True)[0].matrix.stored == X.nnz

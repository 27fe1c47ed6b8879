"""However X is stored, the answer is the same and the caller's arrays are left alone."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import cross_validate, fit_path
from tests.oracle import assert_certified
from tests.synthetic import assert_same_path, model_options, peak_memory, regression


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"." + X.tobytes(), offset=1).reshape(X.shape)


def wide_indices(X):
    X = sparse.csc_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def frozen_sparse(X):
    X = sparse.csc_array(X)
    X.data, X.indices, X.indptr = map(read_only, (X.data, X.indices, X.indptr))
    return X


def unsorted_duplicates(X):
    """Store every entry, zeros too, as two halves, and in decreasing order of row."""
    n, p = X.shape
    rows = np.tile(np.arange(n)[::-1], 2 * p)
    halves = np.tile(X[::-1].T / 2, 2).ravel()
    return sparse.csc_array((halves, rows, 2 * n * np.arange(p + 1)), shape=X.shape)


STORES = {
    "fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "big-endian": lambda X: X.astype(">f8"),
    "float32": np.float32,
    "float16": np.float16,
    "int8": np.int8,
    "int64": np.int64,
    "objects": lambda X: X.astype(object),
    "lists": np.ndarray.tolist,
    "nothing masked": np.ma.array,
    "csc": sparse.csc_array,
    "csr": sparse.csr_array,
    "coo": sparse.coo_array,
    "lil": sparse.lil_array,
    "csr matrix": sparse.csr_matrix,
    "sparse int8": lambda X: sparse.csr_array(np.int8(X)),
    "sparse float32": lambda X: sparse.csc_array(np.float32(X)),
    "64-bit indices": wide_indices,
    "read-only sparse": frozen_sparse,
    "unsorted duplicates": unsorted_duplicates,
    "coo duplicates": lambda X: unsorted_duplicates(X).tocoo(),
}


def contents(X):
    parts = ("data", "indices", "indptr", "coords") if sparse.issparse(X) else ()
    return pickle.dumps([getattr(X, name, None) for name in parts] or X)


@pytest.mark.parametrize("shape", [(90, 10), (40, 70)])
@pytest.mark.parametrize("kind", STORES)
def test_every_storage_gives_the_same_path(kind, shape, family):
    X, y = regression(*shape, family, density=0.4)
    X = np.round(8 * X)  # Whole numbers, which every type holds exactly, with squares over 127.
    X[:, 5] = 0
    stored, arrays = STORES[kind](X), model_options(*shape) | {"y": y}
    before = contents(stored), pickle.dumps(arrays)
    options = arrays | {"family": family, "n_alphas": 8, "tol": 1e-9}
    path, expected = fit_path(stored, **options), fit_path(X, **options)
    assert_same_path(path, expected)
    assert_allclose(path.predict(stored, offset=0), path.predict(X, offset=0), atol=1e-10)
    assert (contents(stored), pickle.dumps(arrays)) == before


@pytest.mark.parametrize("shape", [(90, 10), (300, 220), (40, 250)])
@pytest.mark.parametrize("l1_ratio", [1, 0.05, 0])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_sparse_and_dense_have_the_same_grid_and_losses(shape, l1_ratio, fit_intercept):
    # Any sparser, and some columns would be copies within a fold, with no unique lasso fit.
    X, y = regression(*shape, density=0.35)
    options = {"l1_ratio": l1_ratio, "fit_intercept": fit_intercept, "tol": 1e-9}
    cv, expected = (
        cross_validate(stored, y, folds=3, n_alphas=10, **options)
        for stored in (sparse.csr_array(X), X)
    )
    assert_same_path(cv.path, expected.path)
    assert_allclose(cv.fold_losses, expected.fold_losses, rtol=1e-5)


@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_booleans_are_zeros_and_ones(store):
    X, y = regression(50, 8)
    assert_same_path(fit_path(store(X > 0), y > 2), fit_path(1.0 * (X > 0), 1.0 * (y > 2)))


@pytest.mark.parametrize("form", [list, tuple, read_only, np.int8, lambda y: y[:, None]])
def test_forms_of_y(form):
    X, y = regression(50, 8, "poisson")
    assert_same_path(fit_path(X, form(y)), fit_path(X, y))


def test_changing_the_other_arrays_after_the_fit_changes_nothing():
    X, y = regression(50, 8)
    options = model_options(50, 8) | {"y": y, "alphas": np.array([1, 0.1])}
    path = fit_path(X, **options)
    expected = path.at(0.03).coef
    for array in options.values():
        array[:] = 0
    assert path.alphas.tolist() == [1, 0.1]
    assert_allclose(path.at(0.03).coef, expected)


@pytest.mark.parametrize("shape", [(200, 2_000_000), (50_000, 50_000)])
def test_memory_follows_the_entries_of_a_huge_sparse_matrix(shape):
    rng = np.random.default_rng(0)
    places = tuple(rng.integers(size, size=20_000) for size in shape)
    X = sparse.csc_array((rng.standard_normal(20_000), places), shape=shape)
    y = X[:, places[1][:20]].sum(axis=1) + 0.01 * rng.standard_normal(shape[0])
    options = {"l1_ratio": 1, "standardize": False, "n_alphas": 5, "alpha_min_ratio": 0.1}
    with peak_memory() as peak:
        path = fit_path(X, y, **options)
    assert peak.bytes < 8 * shape[0] * shape[1] / 5
    assert path.n_active[-1] > 5
    assert_certified(path, X, y, **options)

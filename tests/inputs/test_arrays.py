"""Bad arrays and options get an error that names the argument, and the place if there is one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from enet_path import cross_validate, fit_path, fit_sweep
from tests.synthetic import regression

X, y = regression(12, 4)
NAMES = ["age", "dose", "height", "weight"]
each_call = pytest.mark.parametrize("call", [fit_path, fit_sweep, cross_validate])


def spoiled(array, place, value):
    array = np.array(array, float)
    array[place] = value
    return array


@each_call
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("store", [np.asarray, np.float32, sparse.csc_array, sparse.csr_array])
@pytest.mark.parametrize("p", [4, 30])
def test_a_gap_in_x_is_located(call, value, store, p):
    bad = store(spoiled(regression(12, p)[0], (7, 2), value))
    with pytest.raises(ValueError, match=r"X has (NaN|-?inf) at row 7, column 2.*drop"):
        call(bad, y)


@pytest.mark.parametrize(
    "options",
    [{"sample_weight": np.arange(12) != 7}, {"penalty_factor": [1, 1, np.inf, 1]}],
    ids=["in a row without weight", "in an excluded column"],
)
def test_a_gap_is_never_passed_over(options):
    with pytest.raises(ValueError, match=r"NaN at row 7, .*'height'"):
        fit_path(spoiled(X, (7, 2), np.nan), y, feature_names=NAMES, **options)


@each_call
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("argument", ["y", "sample_weight", "offset"])
def test_a_gap_in_a_vector_is_located(call, value, argument):
    with pytest.raises(ValueError, match=rf"{argument} has (NaN|inf) at row 5.*drop"):
        call(X, **{"y": y, argument: spoiled(np.ones(12), 5, value)})


BAD = [
    ({"X": np.ma.masked_equal(X, X[3, 1])}, "X has a masked entry at row 3, column 1"),
    ({"y": np.ma.masked_equal(y, y[3])}, "y has a masked entry at row 3"),
    ({"X": X + 1j}, "X holds complex"),
    ({"X": sparse.csc_array(X + 1j)}, "X holds complex"),
    ({"y": y + 1j}, "y holds complex"),
    ({"X": X.astype(str)}, "X holds text"),
    ({"X": X.astype(str).astype(object)}, "X holds text"),
    ({"y": y.astype(str)}, "y holds text"),
    ({"X": np.zeros((12, 4), "datetime64[D]")}, "X holds dates"),
    ({"X": [[1, 2], [3]]}, "X must be a rectangular"),
    ({"X": 1e200 * X}, "X has .* too large"),
    ({"y": 1e200 * y}, "y has .* rescale"),
    ({"X": None}, "X "),
    ({"y": None}, "y "),
    ({"X": X[:, 0]}, r"X .*\(12,\).*one feature"),
    ({"X": X[None]}, r"X .*\(1, 12, 4\)"),
    ({"X": X[:0], "y": y[:0]}, "X is empty"),
    ({"X": X[:, :0]}, "X is empty"),
    ({"y": y[1:]}, r"y has shape \(11,\), but X has 12 rows"),
    ({"y": np.ones((12, 2)), "family": "poisson"}, r"y has shape \(12, 2\)"),
    ({"offset": y[1:]}, "offset has shape"),
    ({"sample_weight": y[1:]}, "sample_weight has shape"),
    ({"sample_weight": spoiled(np.ones(12), 4, -1)}, "sample_weight is negative at row 4"),
    ({"sample_weight": np.zeros(12)}, "sample_weight is zero"),
    ({"alphas": [1, -0.1]}, "alphas .*not negative"),
    ({"alphas": [1, np.nan]}, "alphas"),
    ({"alphas": [np.inf]}, "alphas"),
    ({"alphas": []}, "alphas"),
    ({"n_alphas": 0}, "n_alphas"),
    ({"n_alphas": 2.5}, "n_alphas"),
    ({"n_alphas": 10**12}, "n_alphas"),
    ({"alpha_min_ratio": 0}, "alpha_min_ratio"),
    ({"alpha_min_ratio": 2}, "alpha_min_ratio"),
    ({"max_features": -1}, "max_features"),
    ({"max_iter": 0}, "max_iter"),
    ({"tol": -1}, "tol"),
    ({"tol": np.nan}, "tol"),
    ({"standardize": "False"}, "standardize"),
    ({"penalty_factor": [1, -1, 1, 1]}, "penalty_factor .*column 1"),
    ({"penalty_factor": [1, 1, np.nan, 1]}, "penalty_factor .*column 2"),
    ({"penalty_factor": [1, 1]}, "penalty_factor has shape"),
    ({"penalty_factor": {"doze": 0}, "feature_names": NAMES}, "'doze'.*did you mean 'dose'"),
    ({"lower": 0.5}, "lower must be at most 0"),
    ({"upper": {"dose": -1}, "feature_names": NAMES}, "upper must be at least 0.*'dose'"),
    ({"lower": np.nan}, "lower"),
    ({"feature_names": NAMES[1:]}, "feature_names has 3"),
    ({"feature_names": list("abca")}, "'a' more than once"),
    ({"lamda": 1}, "lamda"),
]


@each_call
@pytest.mark.parametrize(("change", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_input(call, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(**{"X": X, "y": y} | change)


@pytest.mark.parametrize("value", [-0.1, 1.1, np.nan, "half", [], [0.5, 0.5]])
@pytest.mark.parametrize(
    ("call", "argument"),
    [(fit_path, "l1_ratio"), (fit_sweep, "l1_ratios"), (cross_validate, "l1_ratio")],
)
def test_bad_ratios(call, argument, value):
    with pytest.raises((ValueError, TypeError), match=argument):
        call(X, y, **{argument: value})


@pytest.mark.parametrize("form", ["csc", "csr", "coo"])
@pytest.mark.parametrize("index", [-1, 12, 2**31 - 1])
def test_sparse_indices_out_of_range(form, index):
    matrix = sparse.coo_array(X).asformat(form)
    (matrix.row if form == "coo" else matrix.indices)[5] = index
    for use in lambda: fit_path(matrix, y), lambda: fit_path(X, y).predict(matrix):
        with pytest.raises(ValueError, match="X is not a valid sparse matrix"):
            use()


@pytest.mark.parametrize(("place", "value"), [(0, 1), (2, 1), (2, 10**6), (-1, 10**6)])
def test_sparse_offsets_out_of_order(place, value):
    matrix = sparse.csc_array(X)
    matrix.indptr[place] = value
    with pytest.raises(ValueError, match="X is not a valid sparse matrix"):
        fit_path(matrix, y)


@pytest.mark.parametrize("by_name", [dict, pd.Series])
def test_options_by_name_equal_options_by_place(by_name):
    named = {"penalty_factor": {"weight": 0, "age": 2}, "lower": {"dose": 0}, "upper": {"age": 0.1}}
    path = fit_path(X, y, feature_names=NAMES, **{k: by_name(v) for k, v in named.items()})
    inf = np.inf
    placed = {"lower": [-inf, 0, -inf, -inf], "upper": [0.1, inf, inf, inf]}
    assert_array_equal(path.coefs, fit_path(X, y, penalty_factor=[2, 1, 1, 0], **placed).coefs)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
@pytest.mark.parametrize("form", ["coo", "csr", "csc"])
def test_repeated_sparse_entries_combine_as_in_toarray(form, dtype):
    places, values = np.array([0, 0, 1, 2, 2, 2]), np.full(6, 200).astype(dtype)
    if form == "coo":
        matrix = sparse.coo_array((values, (places, [0, 0, 0, 1, 1, 1])), shape=(3, 3))
    else:
        matrix = getattr(sparse, f"{form}_array")((values, places, [0, 3, 6, 6]), shape=(3, 3))
    paths = (
        fit_path(each, [1, 2, 4], n_alphas=3, tol=1e-10) for each in (matrix, matrix.toarray())
    )
    np.testing.assert_allclose(*(path.coefs for path in paths), atol=1e-8)
    assert matrix.nnz == 6


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("factor", [0, 1])
def test_a_constant_column_counts_only_in_place_of_an_intercept(fit_intercept, standardize, factor):
    options = {"fit_intercept": fit_intercept, "standardize": standardize}
    path = fit_path(np.c_[np.full(len(X), 2), X], y + 9, penalty_factor={0: factor}, **options)
    stands_in = not fit_intercept and (factor == 0 or not standardize)
    assert path.coefs[:, 0].any() == stands_in

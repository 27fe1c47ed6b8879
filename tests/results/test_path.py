import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import cross_validate, fit_path, fit_sweep
from enet_path.datasets import load_diabetes
from tests.oracle import assert_certified
from tests.synthetic import model_options, regression

X, y, NAMES = load_diabetes()


@pytest.fixture(scope="module")
def path():
    return fit_path(X, y, l1_ratio=1, feature_names=NAMES)


def test_the_views_of_the_coefficients_agree(path):
    assert (path.coefs.shape, path.feature_names) == ((100, 10), tuple(NAMES))
    assert_array_equal(path.sparse_coefs.toarray(), path.coefs)
    assert_allclose(path.standardized_coefs, path.coefs * X.std(axis=0))
    assert_array_equal(path.n_active, np.count_nonzero(path.coefs, axis=1))
    assert list(map(list, path.active_sets)) == [list(np.flatnonzero(c)) for c in path.coefs]
    assert_allclose(path.predict(X), X @ path.coefs.T + path.intercepts)


@pytest.mark.parametrize("backend", ["pandas", "polars"])
def test_frames(path, backend):
    assert_array_equal(path.to_frame(backend)["deviance_ratio"], path.deviance_ratios)
    long = path.to_frame(backend, coefs=True)
    points, columns = path.coefs.nonzero()
    assert_array_equal(long["alpha"], path.alphas[points])
    assert_array_equal(long["coef"], path.coefs[points, columns])
    assert list(long["feature"]) == [NAMES[j] for j in columns]


def test_results_are_immutable(path):
    model = path.at(1.0)
    arrays = path.alphas, path.coefs, path.intercepts, path.converged, path.kkt_residuals
    for array in *arrays, path.sparse_coefs.data, path.active_sets[-1], model.coef:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    for result in path, model:
        with pytest.raises(AttributeError):
            result.l1_ratio = 0


@pytest.mark.parametrize("shape", [(80, 10), (30, 100)])
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_at_solves_on_between_above_and_below_the_grid(shape, l1_ratio, family):
    X, y = regression(*shape, family)
    options = model_options(*shape) | {"family": family}
    path = fit_path(X, y, l1_ratio=l1_ratio, n_alphas=10, **options)
    for alpha in (
        path.alphas[3],
        path.alphas[3:5].mean(),
        10 * path.alphas[0],
        path.alphas[-1] / 100,
    ):
        model = path.at(alpha)
        assert (model.alpha, model.l1_ratio) == (alpha, l1_ratio)
        assert_certified(model, X, y, **options)


def test_interpolation_is_only_on_request_and_never_certified():
    path = fit_path(X, y, alphas=[10, 2])
    model = path.at(8, interpolate=True)
    assert_allclose(model.coef, [0.75, 0.25] @ path.coefs)
    assert not model.converged
    with pytest.raises(ValueError, match="outside the grid"):
        path.at(1, interpolate=True)


@pytest.mark.parametrize("alpha", [-1, np.nan, "1se", [1, 2]])
def test_at_needs_one_strength(path, alpha):
    with pytest.raises((ValueError, TypeError), match="alpha"):
        path.at(alpha)


CHANGES = {
    "one entry": lambda values: np.add.at(values, (7,) * values.ndim, 0.01),
    "rescaled": lambda values: np.multiply(values, 2, out=values),
    "shuffled": np.random.default_rng(0).shuffle,
    "a gap": lambda values: values.put(3, np.nan),
}


@pytest.mark.parametrize("shape", [(80, 10), (30, 100)])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_x_is_noticed(shape, store, change):
    X, y = regression(*shape)
    X = store(X)
    path = fit_path(X, y, n_alphas=5)
    model = path.at(path.alphas[1])
    CHANGES[change](X.data if sparse.issparse(X) else X)
    for use in lambda: path.at(0.123), path.events, model.relax, lambda: path.select(l1_norm=1):
        with pytest.raises(ValueError, match="X has changed"):
            use()


def test_tables_are_matched_by_name(path):
    table = pd.DataFrame(X, columns=NAMES)
    assert_allclose(path.predict(table.assign(note="extra").iloc[:, ::-1]), path.predict(X))
    with pytest.raises(ValueError, match="'bmi'"):
        path.predict(table.drop(columns="bmi"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([X[:, 1:]], "9 columns"),
        ([np.where(np.arange(10) == 4, np.nan, X)], "NaN at row 0.*'s1'"),
        ([X, "class"], "kind"),
    ],
)
def test_bad_rows_to_predict(path, arguments, message):
    with pytest.raises(ValueError, match=message):
        path.predict(*arguments)


def results_of(X, y):
    cv = cross_validate(X, y, l1_ratio=[1, 0], n_alphas=5)
    return fit_path(X, y, n_alphas=5), fit_sweep(X, y, n_alphas=5), cv, cv[1], cv.select("min")


def test_pickles_work_and_hold_no_rows():
    X, y = regression(20_000, 4)
    for result in results_of(X, y):
        pickled = pickle.dumps(result)
        assert len(pickled) < len(y)
        assert repr(pickle.loads(pickled)) == repr(result)
    assert_array_equal(pickle.loads(pickled).predict(X), result.predict(X))


def test_summaries_are_short_and_cannot_drive_the_terminal():
    X, y = regression(30, 300)
    table = pd.DataFrame(X).rename(columns=lambda j: f"\x1b[2J\n{j}" + "long" * 50)
    for result in results_of(table, y):
        lines = repr(result).splitlines()
        assert 4 < len(lines) < 25
        assert all(line.isprintable() and len(line) < 160 for line in lines)


def test_a_summary_says_what_was_fitted(path):
    for part in "lasso", "442 rows", "10 features", "certified", "bmi", "0.518":
        assert part in repr(path)


OUTGROWN = """
import resource, numpy as np, psutil, pytest
from scipy import sparse
from enet_path import TooLargeError, fit_path

y = np.arange(8.0)
wide = fit_path(sparse.eye_array(8, 500_000, format="csc"), y, l1_ratio=1, n_alphas=1000)
long = fit_path(np.eye(8), y, n_alphas=1000)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9,) * 2)
with pytest.raises(TooLargeError, match=r"4.0 GB.*sparse_coefs"):
    wide.coefs
with pytest.raises(TooLargeError, match="GB"):
    long.predict(np.ones((10**6, 8)))
with pytest.raises(TooLargeError, match="GB"):
    fit_path(np.random.default_rng(0).random((8, 100_000)), y, l1_ratio=0, n_alphas=100_000)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_a_result_that_cannot_fit_in_memory_is_refused_with_its_size():
    subprocess.run([sys.executable, "-c", OUTGROWN], check=True, timeout=60)

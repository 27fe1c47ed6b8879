"""Every model with every storage and feature: each cell gives the plain dense answer."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from enet_path import cross_validate, fit_path, load
from tests.oracle import assert_certified
from tests.synthetic import MODELS, assert_same_path, problem

N, P = 72, 6
GRID = {"l1_ratio": 0.7, "n_alphas": 4, "alpha_min_ratio": 0.05, "tol": 1e-9}
FEATURES = {
    "plain": {},
    "groups": {"feature_groups": [0, 1, 0, 2, 2, 2]},
    "weights": {"sample_weight": np.arange(N) % 5},
    "imputation": {"impute": True},
}
FEATURES["all"] = FEATURES["groups"] | FEATURES["weights"] | FEATURES["imputation"]
pytestmark = [
    pytest.mark.parametrize("model", MODELS),
    pytest.mark.parametrize("storage", ["dense", "sparse", "mapped", "dask"]),
]


def stored(X, storage, folder):
    if storage == "mapped":
        np.save(folder / "X.npy", X)
        return np.load(folder / "X.npy", mmap_mode="r")
    if storage == "dask":
        return da.from_array(X, chunks=(40, 4))
    return sparse.csr_array(X) if storage == "sparse" else X


def with_gaps(X):
    return np.where(np.arange(X.size).reshape(X.shape) % 13 == 0, np.nan, X)


def filled(X, weights):
    means = np.ma.average(np.ma.masked_invalid(X), axis=0, weights=weights)
    return np.where(np.isnan(X), means.data, X)


@pytest.mark.parametrize("feature", FEATURES)
def test_a_path_is_certified_and_predicts_from_its_file(model, storage, feature, tmp_path):
    X, y, options = problem(N, P, model, density=0.7)
    options |= GRID | FEATURES[feature]
    X = with_gaps(X) if "impute" in options else X
    given, whole = stored(X, storage, tmp_path), filled(X, options.get("sample_weight"))
    path = fit_path(given, y, **options)
    assert_certified(path, whole, y, **options)
    assert path.n_active[-1] > 0

    path.save(tmp_path / "path.npz")
    opened = load(tmp_path / "path.npz")
    assert_array_equal(opened.coefs, path.coefs)
    chosen = opened.with_data(given, y, options.get("sample_weight")).at(0.9 * path.alphas[2])
    assert_certified(chosen, whole, y, **options)
    expected = whole @ chosen.coef.T + chosen.intercept
    assert_allclose(chosen.predict(given, "linear"), expected, atol=1e-12)


def test_cross_validation_is_that_of_dense_data_and_is_saved(model, storage, tmp_path):
    X, y, options = problem(N, P, model, density=0.7)
    X, options = with_gaps(X), options | GRID | FEATURES["all"] | {"folds": 3}

    cv = cross_validate(stored(X, storage, tmp_path), y, **options)
    mirrored = options | {"feature_groups": options["feature_groups"][::-1]}
    expected = cross_validate(X[:, ::-1], y, **mirrored)
    assert_allclose(cv.fold_losses, expected.fold_losses, rtol=1e-6)
    assert_allclose(cv.select().coef, expected.select().coef[..., ::-1], atol=1e-6)

    cv.save(tmp_path / "cv.npz")
    opened = load(tmp_path / "cv.npz")
    assert_array_equal(opened.fold_losses, cv.fold_losses)
    assert_same_path(opened.path, cv.path, tolerance=0)
    assert_array_equal(opened.predict(X), cv.predict(X))

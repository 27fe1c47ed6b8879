"""Every resampling method gives the same answer however X is held."""

import dask.array
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import cross_validate, stability_selection
from tests.synthetic import model_options, regression


def answers(X, y, **options):
    cv = cross_validate(X, y, folds=3, relax=True, **options)
    stable = stability_selection(X, y, n_subsamples=2, **options)
    predicted = cv.held_out_predictions("min"), cv.assess().predicted
    return cv.fold_losses, cv.select().coef, stable.frequencies, *predicted


@pytest.mark.parametrize(
    ("shape", "family", "extra"),
    [
        ((120, 7), "gaussian", {"adaptive": True, "standardize": False}),
        ((60, 70), "gaussian", {"impute": True, "adaptive": True}),
        ((120, 7), "poisson", {"fit_intercept": False, "groups": np.arange(120) // 3}),
        ((120, 7), "binomial", {"max_features": 4}),
    ],
)
def test_sparse_mapped_and_chunked(shape, family, extra, tmp_path):
    X, y = regression(*shape, family, density=0.7)
    X[:, 5] = 0
    if "impute" in extra:
        X[::6, 1] = np.nan
    options = model_options(*shape) | extra | {"family": family, "tol": 1e-10}
    options |= {"l1_ratio": 1, "n_alphas": 3, "alpha_min_ratio": 0.2}
    np.save(tmp_path / "X.npy", X)
    expected = answers(X, y, **options)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    for stored in sparse.csr_array(X), mapped, dask.array.from_array(X, (60, -1)):
        for found, wanted in zip(answers(stored, y, **options), expected, strict=True):
            assert_allclose(found, wanted, rtol=1e-5, atol=1e-8)

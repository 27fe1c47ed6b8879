"""The refit under row weights: what it holds in memory, and what it learns from which rows."""

import dask.array
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import TooLargeError, cross_validate, fit_path
from enet_path.resampling import refit, scoring
from enet_path.runtime import memory
from tests.synthetic import peak_memory, regression


@pytest.mark.parametrize("shape", [(80, 5), (30, 50)])
def test_waves_and_blocks_do_not_change_the_losses(shape, family, monkeypatch):
    X, y = regression(*shape, family)
    options = {"family": family, "l1_ratio": [1, 0.3], "folds": 4, "n_alphas": 6, "metric": "mae"}
    expected = cross_validate(X, y, **options)
    monkeypatch.setattr(refit, "LARGEST_WAVE", 2)
    monkeypatch.setattr(scoring, "BLOCK", 20)
    cv = cross_validate(X, y, **options)
    for l1_ratio in cv:
        assert_allclose(cv[l1_ratio].fold_losses, expected[l1_ratio].fold_losses, rtol=1e-5)


def test_leave_one_out_matches_the_closed_form_in_memory_that_follows_the_data():
    X, y = regression(600, 4)
    cross_validate(X, y, alphas=[0])
    with peak_memory() as peak:
        cv = cross_validate(X, y, folds=np.arange(600), alphas=[0])
    basis = np.linalg.qr(np.c_[np.ones(600), X])[0]
    errors = (y - basis @ (basis.T @ y)) / (1 - (basis**2).sum(axis=1))
    assert_allclose(cv.fold_losses[:, 0], errors**2, atol=1e-6)
    assert peak.bytes < 8 * 600 * 600


def test_ten_folds_on_tall_data_take_at_most_three_times_x():
    rng = np.random.default_rng(0)
    X, y = rng.random((1_000_000, 10)), rng.random(1_000_000)
    with peak_memory() as peak:
        cross_validate(X, y, n_alphas=5, alpha_min_ratio=0.1)
    assert peak.bytes < 3 * X.nbytes


def test_predictions_are_scored_a_block_at_a_time():
    X, y = regression(20_000, 3)
    with peak_memory() as peak:
        cross_validate(X, y, folds=2, n_alphas=3000, metric="mae", n_jobs=1)
    assert peak.bytes < 8 * 10_000 * 3000 / 2


def test_what_cannot_fit_is_refused_with_its_size(monkeypatch):
    X = sparse.random_array((50, 2**21), density=1e-5, rng=0, format="csc")
    monkeypatch.setattr(memory, "available", lambda: 3e8)
    with pytest.raises(TooLargeError, match=r"2,097,152 features needs \d\.\d GB"):
        cross_validate(X, np.arange(50.0))
    with pytest.raises(TooLargeError, match="fewer folds or alphas"):
        cross_validate(*regression(1000, 3), folds=1000, n_alphas=100_000)


@pytest.mark.parametrize("shape", [(60, 5), (30, 40)])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array, dask.array.from_array])
def test_each_fold_fills_gaps_with_its_own_means(shape, store):
    X, y = regression(*shape)
    ids = np.arange(len(y)) % 3
    X[:, 0] += 5 * ids  # So that the folds' means are far from the whole data's.
    X[np.random.default_rng(0).random(shape) < 0.2] = np.nan
    options = {"l1_ratio": 0.5, "alphas": [0.3, 0.05], "tol": 1e-9}
    cv = cross_validate(store(X), y, folds=ids, impute=True, **options)
    for test, losses in zip(ids == np.arange(3)[:, None], cv.fold_losses, strict=True):
        filled = np.where(np.isnan(X), np.nanmean(X[~test], axis=0), X)
        predicted = fit_path(filled[~test], y[~test], **options).predict(filled[test])
        assert_allclose(losses, ((predicted.T - y[test]) ** 2).mean(axis=1), rtol=1e-6)

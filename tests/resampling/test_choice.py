"""Standard errors and choices with repeated splits, one split, few rows and rare classes."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

from enet_path import CrossValidation, RegularizationPath, cross_validate, fit_path, load
from enet_path.estimators import LassoCV
from tests.synthetic import regression

X, y = regression(120, 6)
ROWS = np.arange(120)
ALPHAS = [0.3, 0.03]


def reloaded(result, folder):
    result.save(folder / "fit.npz")
    return load(folder / "fit.npz")


@pytest.mark.parametrize(
    "folds",
    [
        lambda k: {"folds": 10, "repeats": k},
        lambda k: {"folds": 10, "repeats": k, "groups": ROWS // 2},
        lambda k: {"folds": RepeatedKFold(n_splits=10, n_repeats=k, random_state=0)},
        lambda k: {"folds": ShuffleSplit(10 * k, test_size=0.1, random_state=0)},
    ],
)
def test_testing_rows_again_does_not_shrink_the_standard_error(folds):
    few, many = (cross_validate(X, y, alphas=ALPHAS, **folds(k)) for k in (3, 20))
    errors = (y - few.path.predict(X).T) ** 2
    assert_allclose(many.standard_error, few.standard_error, rtol=0.35)
    assert_allclose(many.standard_error, errors.std(axis=1) / len(y) ** 0.5, rtol=0.3)


def test_the_same_folds_twice_are_those_folds_once(tmp_path):
    pairs = [(k != ROWS % 4, k == ROWS % 4) for k in range(4)]
    once, thrice = (cross_validate(X, y, folds=pairs * k, alphas=ALPHAS) for k in (1, 3))
    assert_allclose(thrice.standard_error, once.standard_error, rtol=1e-6)
    assert repr(once).startswith("4-fold cross-validation:")
    assert repr(reloaded(thrice, tmp_path)).startswith("4-fold cross-validation, repeated 3 times:")


@pytest.mark.parametrize("groups", [None, np.sqrt(ROWS).astype(int)])
def test_repeats_add_new_shuffles_and_steady_the_mean(groups):
    def run(seed, repeats):
        return cross_validate(
            X, y, folds=3, groups=groups, alphas=[0.03], seed=seed, repeats=repeats
        )

    assert_allclose(run(0, 8).fold_losses[:3], run(0, 1).fold_losses, rtol=1e-6)
    assert len(np.unique(run(0, 8).fold_losses.round(9))) > 18
    if groups is None:
        one, eight = (np.std([run(seed, k).mean_loss for seed in range(10)]) for k in (1, 8))
        assert eight < 0.7 * one
    with pytest.raises(ValueError, match="count"):
        cross_validate(X, y, folds=ROWS % 3, repeats=2)


@pytest.mark.parametrize("trains", [[ROWS[:80]], [ROWS[:80], ROWS[:40]]])
def test_one_set_of_test_rows_has_no_standard_error(trains, tmp_path):
    folds = [(train, ROWS[80:]) for train in trains]
    cv = cross_validate(X, y, folds=folds, l1_ratio=[1, 0], n_alphas=8)
    for result in cv, reloaded(cv, tmp_path):
        assert np.isnan(result[1].standard_error).all()
        assert "±" not in repr(result)
        assert result[1].select("min").alpha == result[1].alphas[result[1].mean_loss.argmin()]
        with pytest.raises(ValueError, match=r"no standard error.*'min'"):
            result.select("1se")
    with pytest.raises(ValueError, match="no standard error"):
        LassoCV(cv=folds, rule="1se").fit(X, y)


@pytest.mark.parametrize("l1_ratio", [1, [1, 0.5]])
@pytest.mark.parametrize("metric", ["auc", "error", lambda y, mean, w: w @ (y != (mean > 0.5))])
def test_the_deviance_decides_among_ties(metric, l1_ratio, tmp_path):
    labels = np.arange(38) < 11
    genes = np.random.default_rng(0).standard_normal((38, 60))
    genes[:, :5] += 8 * labels[:, None]
    options = {"family": "binomial", "l1_ratio": l1_ratio, "folds": 5, "n_alphas": 20}
    cv = cross_validate(genes, labels, metric=metric, alpha_min_ratio=0.01, **options)
    by_deviance = cross_validate(genes, labels, alpha_min_ratio=0.01, **options)
    assert (cv[1].mean_loss < 1e-12).sum() > 10
    for result in cv, reloaded(cv, tmp_path):
        assert "deviance decided" in repr(result)
        assert result.select("min").alpha == by_deviance.select("min").alpha
        assert result[1].select("1se").alpha == by_deviance[1].select("1se").alpha
        assert np.abs(result.select("1se").predict(genes) - labels).max() < 0.2


def test_the_summary_says_when_the_grid_ends_too_soon():
    assert "last point" in repr(cross_validate(X, y, alphas=[1, 0.5]))
    assert "last point" not in repr(cross_validate(*regression(30, 20), alphas=[1, 0.1, 1e-5]))


def test_the_summary_says_when_the_rounding_floor_was_used(tmp_path):
    path = fit_path(X, y, n_alphas=5)
    record = replace(path.study.paths[0], at_floor=np.arange(5) > 2)
    floored = RegularizationPath(replace(path.study, paths=(record,)))
    assert "floor" not in repr(path)
    assert "2 of them only to the rounding floor" in repr(reloaded(floored, tmp_path))


@pytest.mark.parametrize("seed", range(3))
def test_every_row_of_a_summary_is_a_model_that_select_gives(seed):
    cv = cross_validate(*regression(50, 30, seed=seed), l1_ratio=[1, 0.5, 0], folds=4, n_alphas=20)
    shown = re.findall(r"(\S+) +(\d+) +\S+ ± \S+ +(min|1se)$", repr(cv), re.MULTILINE)
    parts: list[CrossValidation] = [*(cv[r] for r in cv), cv]
    models = [(part.select(rule), rule) for part in parts for rule in ("min", "1se")]
    assert shown == [(f"{m.alpha:.4g}", str(m.n_active), rule) for m, rule in models]


@pytest.mark.parametrize(
    "options", [{"folds": 40}, {"folds": 10}, {"folds": 20, "groups": ROWS[:40] // 2}]
)
def test_a_class_may_have_fewer_rows_than_there_are_folds(options):
    labels = ROWS[:40] % 6 == 0
    cv = cross_validate(X[:40], labels, family="binomial", alphas=[99], **options)
    assert len(cv.fold_losses) == options["folds"]
    if options["folds"] == 40:  # The intercept alone gives a row its class's share of the others.
        shares = np.where(labels, 6 / 39, 32 / 39)
        assert_allclose(cv.mean_loss, -2 * np.log(shares).mean())


@pytest.mark.parametrize("folds", [2, 120, ROWS % 3])
def test_a_class_that_cannot_be_divided(folds):
    with pytest.raises(ValueError, match=r"'rare' has only one row.*cannot be cross-validated"):
        cross_validate(X, np.where(ROWS == 7, "rare", "usual"), family="binomial", folds=folds)
    with pytest.raises(ValueError, match="lies in only one group"):
        cross_validate(X, ROWS < 4, family="binomial", groups=ROWS // 5)


@pytest.mark.parametrize(
    ("metric", "ours"),
    [
        (metrics.mean_squared_error, "mse"),
        (metrics.r2_score, "mse"),
        (metrics.roc_auc_score, "auc"),
        (partial(metrics.log_loss, labels=[0, 1]), "deviance"),
        (metrics.get_scorer("neg_mean_absolute_error"), "mae"),
        (metrics.make_scorer(metrics.accuracy_score), "error"),
        ("neg_mean_squared_error", "mse"),
        ("roc_auc", "auc"),
        (lambda estimator, X, y: 0, None),
        (lambda y, mean: 0, None),
        (["mse"], None),
    ],
)
def test_scikit_learns_metrics_get_the_signature_and_our_name(metric, ours):
    with pytest.raises((TypeError, ValueError), match=r"\(y, predicted_mean, weights\)") as caught:
        cross_validate(X, y > 2, family="binomial", metric=metric)
    assert re.findall(r"Use metric='(\w+)'", str(caught.value)) == [ours] * bool(ours)


@pytest.mark.parametrize("metric", ["deviance", "mse", "mae", "auc", "error"])
def test_counts_of_trials_are_scored_as_their_expanded_rows(metric):
    counts = np.random.default_rng(0).integers(0, 3, (120, 2)) + np.c_[y < 2, y >= 2]
    rows = np.repeat(np.repeat(ROWS, 2), counts.ravel())
    labels = np.repeat(np.tile([0, 1], 120), counts.ravel())
    options = {"family": "binomial", "metric": metric, "alphas": [0.05, 0.01], "tol": 1e-10}
    assert_allclose(
        cross_validate(X, counts, folds=ROWS % 3, **options).fold_losses,
        cross_validate(X[rows], labels, folds=rows % 3, **options).fold_losses,
        rtol=1e-6,
    )
    assert len(cross_validate(X, counts, folds=4, **options).fold_losses) == 4


@pytest.mark.parametrize("argument", ["groups", "folds"])
def test_labels_for_rows_must_be_in_the_order_of_y(argument):
    with pytest.raises(ValueError, match="different orders"):
        cross_validate(X, pd.Series(y), **{argument: pd.Series(ROWS % 12)[::-1]})


def test_a_splitter_sees_x():
    class BySign:
        def get_n_splits(self):
            return 2

        def split(self, X, y, groups):
            return [(X[:, 0] > 0, X[:, 0] <= 0), (X[:, 0] <= 0, X[:, 0] > 0)]

    own, ids = (cross_validate(X, y, folds=f, alphas=ALPHAS) for f in (BySign(), X[:, 0] > 0))
    assert_array_equal(own.fold_losses, ids.fold_losses)

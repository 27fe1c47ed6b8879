import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection

from enet_path import cross_validate, fit_path
from tests.synthetic import regression

X, y = regression(60, 4)
ROWS = np.arange(60)
IDS = ROWS % 3
PAIRS = [(ROWS[k != IDS], ROWS[k == IDS]) for k in range(3)]


def losses(**options):
    return cross_validate(X, y, alphas=[0.5, 0.05], **options).fold_losses


def by_hand(pairs):
    paths = [(fit_path(X[train], y[train], alphas=[0.5, 0.05]), test) for train, test in pairs]
    return [((path.predict(X[test]).T - y[test]) ** 2).mean(axis=1) for path, test in paths]


def held_out(response, **options):
    """Return the responses of each test fold, as a metric sees them."""
    seen = []

    def record(y, mean, weights):
        seen.append(sorted(y))
        return 0.0

    cross_validate(X, response, alphas=[1], metric=record, n_jobs=1, **options)
    return seen


@pytest.mark.parametrize(
    "folds",
    [
        lambda: IDS,
        lambda: (10 * IDS + 1).tolist(),
        lambda: np.array(["a", "b", "c"])[IDS],
        lambda: pd.Series(IDS, index=ROWS[::-1]),
        lambda: PAIRS,
        lambda: iter(PAIRS),
        lambda: [(train[::-1].tolist(), test.tolist()) for train, test in PAIRS],
        lambda: [(k != IDS, k == IDS) for k in range(3)],
        lambda: model_selection.PredefinedSplit(IDS),
    ],
)
def test_ways_to_give_the_same_folds(folds):
    assert_allclose(losses(folds=folds()), by_hand(PAIRS), rtol=1e-6)


@pytest.mark.parametrize(
    ("splitter", "groups"),
    [
        (model_selection.TimeSeriesSplit(4, gap=2), None),
        (model_selection.ShuffleSplit(8, train_size=0.5, test_size=0.2, random_state=0), None),
        (model_selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), None),
        (model_selection.LeaveOneOut(), None),
        (model_selection.GroupKFold(4), ROWS // 7),
    ],
)
def test_scikit_learns_splitters(splitter, groups):
    expected = by_hand(splitter.split(X, y, groups))
    assert_allclose(losses(folds=splitter, groups=groups), expected, rtol=1e-5)


def test_a_bootstrap_sample_counts_its_repeats():
    draws = np.random.default_rng(0).integers(60, size=(3, 60))
    pairs = [(train, np.setdiff1d(ROWS, train)) for train in draws]
    assert_allclose(losses(folds=pairs), by_hand(pairs), rtol=1e-6)


def test_a_count_deals_shuffled_rows_by_seed():
    folds = held_out(ROWS, folds=7)
    assert_array_equal(np.sort(np.concatenate(folds)), ROWS)
    assert sorted(map(len, folds)) == [8] * 3 + [9] * 4
    assert min(map(np.ptp, folds)) > 20
    assert folds == held_out(ROWS, folds=7, seed=0) != held_out(ROWS, folds=7, seed=1)


@pytest.mark.parametrize("labels", [ROWS // 4, (ROWS // 4).astype(str)])
def test_groups_stay_together(labels):
    folds = held_out(ROWS, folds=5, groups=labels)
    assert_array_equal(np.sort(np.concatenate(folds)), ROWS)
    assert [(len(fold), len(np.unique(np.array(fold) // 4))) for fold in folds] == [(12, 3)] * 5


@pytest.mark.parametrize("groups", [None, ROWS // 2])
def test_classes_are_spread_evenly(groups):
    folds = held_out(ROWS < 10, family="binomial", folds=5, groups=groups)
    assert [(len(fold), sum(fold)) for fold in folds] == [(12, 2)] * 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be at least 2"),
        ({"folds": 61}, "60 rows"),
        ({"folds": 2.5}, "folds must be"),
        ({"folds": "five"}, "folds must be"),
        ({"folds": IDS[1:]}, "folds has shape"),
        ({"folds": np.zeros(60)}, "no row to train on"),
        ({"folds": np.where(ROWS == 4, np.nan, IDS)}, "folds .* row 4"),
        ({"folds": [(ROWS, ROWS + 1)]}, "row numbers"),
        ({"folds": []}, "folds"),
        ({"folds": 4, "groups": IDS}, "3 groups"),
        ({"folds": IDS, "groups": ROWS // 2}, "splits a group"),
        ({"groups": IDS[1:]}, "groups has shape"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_folds(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        losses(**options)

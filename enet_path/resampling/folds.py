"""Turn the ways of giving folds into training samples and test rows."""

from collections.abc import Iterable, Iterator, Sized
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from enet_path.inputs import options
from enet_path.inputs.arrays import as_labels
from enet_path.records import Indices, Mask
from enet_path.resampling.dealing import Dealer
from enet_path.solver.preparation import Sample
from enet_path.solver.problem import Data

MAX_REPEATS = 1000


class Fold(NamedTuple):
    """The rows to train on, and those with any weight to test on, in increasing order."""

    train: Sample
    test: Indices

    @classmethod
    def holding_out(cls, test: Indices) -> "Fold":
        """Return the fold that trains on every other row."""
        return cls(Sample(test, is_complement=True), test)

    def within(self, kept: Mask) -> "Fold | None":
        """Return the fold for data in which only some rows have weight, if any of it is left."""
        test = self.test[kept[self.test]]
        if not (len(test) and self.train.counts(len(kept))[kept].any()):
            return None
        return Fold.holding_out(test) if self.trains_on_the_rest else Fold(self.train, test)

    @property
    def trains_on_the_rest(self) -> bool:
        """Whether every row is used once, for training or else for testing."""
        return self.train.is_complement and self.train.rows is self.test


class Folds(NamedTuple):
    """Checked folds, and how they came about."""

    each: list[Fold]
    dealer: Dealer
    n_dealt: int | None  # The folds in one shuffle, if they were dealt and not given.

    @property
    def coverage(self) -> float:
        """How many folds test the average row that is tested at all."""
        times = np.zeros(len(self.dealer.data.y))
        for fold in self.each:
            times[fold.test] += 1
        return float(times.sum() / np.count_nonzero(times))

    @property
    def words(self) -> str:
        """A title, such as "10-fold cross-validation, repeated 5 times"."""
        total, repeats = len(self.each), self.coverage
        if total == 1:
            return "Validation on one split"
        if not repeats.is_integer() or total % repeats or total == repeats:
            return f"Cross-validation on {total:,} splits"
        repeated = f", repeated {repeats:,.0f} times" if repeats > 1 else ""
        return f"{total / repeats:,.0f}-fold cross-validation{repeated}"


def read_folds(folds: Any, repeats: Any, dealer: Dealer, X: Any) -> Folds:
    """Return the folds that have any weight to test on. Only a splitter sees X."""
    data, repeats = dealer.data, options.count(repeats, "repeats", 1, MAX_REPEATS)
    if isinstance(folds, Integral):
        return dealt_folds(options.count(folds, "folds", 2), repeats, dealer)
    if repeats > 1:
        raise ValueError("repeats shuffles the rows again, so it needs folds to be a count")
    if hasattr(folds, "get_n_splits"):
        table = X if hasattr(X, "shape") else data.matrix.array
        # A splitter that stratifies cannot read the family's own coding of classes or events.
        is_coded = data.y.ndim > 1 and not data.family.is_quadratic
        y = data.family.fold_strata(data.y) if is_coded else data.y
        pairs = folds.split(table, y, dealer.groups)
        return checked_folds((_from_pair(pair, data) for pair in pairs), dealer)
    if isinstance(folds, str) or not np.iterable(folds):
        raise TypeError(
            f"folds must be a count, fold ids, a splitter or index pairs, not {folds!r}"
        )
    return checked_folds(_from_iterable(folds, data), dealer)


def dealt_folds(count: int, repeats: int, dealer: Dealer) -> Folds:
    """Return `count` folds for each of several shuffles."""
    shuffles = (dealer.deal(count, evenest=not repeat) for repeat in range(repeats))
    folds = (fold for ids in shuffles for fold in _from_ids(ids, dealer.data))
    return checked_folds(folds, dealer)._replace(n_dealt=count)


def checked_folds(folds: Iterable[Fold], dealer: Dealer) -> Folds:
    """Drop the folds with nothing to test on, and refuse any that cannot be fitted."""
    data, groups, kept = dealer.data, dealer.groups, []
    dealer.require_divisible_classes("cross-validated")
    for number, fold in enumerate(folds, 1):
        if not len(fold.test):
            continue
        counts = fold.train.counts(len(data.y))
        weights = counts * data.weights
        if not weights.any():
            raise ValueError(f"fold {number} leaves no row to train on; use at least two folds")
        if groups is not None and np.bincount(groups, weights)[groups[fold.test]].any():
            raise ValueError(f"fold {number} splits a group; give folds as a count, or drop groups")
        what = f"the training part of fold {number}"
        data.family.require_variation(data.y, weights, dealer.classes, what)
        kept.append(fold)
    if not kept:
        raise ValueError("folds holds no test row with a positive weight")
    return Folds(kept, dealer, None)


def as_codes(values: Any, argument: str, n: int) -> Indices:
    """Return a code, from 0, for the label of each of n rows."""
    return np.unique(as_labels(values, argument, n), return_inverse=True)[1]


def _from_iterable(folds: Any, data: Data) -> Iterator[Fold]:
    """Tell pairs of rows from a fold id for each row."""
    items = iter(folds)
    first = next(items, None)
    if isinstance(first, Sized) and not isinstance(first, str) and len(first) == 2:
        yield _from_pair(first, data)
        yield from (_from_pair(pair, data) for pair in items)
    else:
        ids = folds if isinstance(folds, Sized) else [first, *items]
        yield from _from_ids(as_codes(ids, "folds", len(data.y)), data)


def _from_ids(ids: Indices, data: Data) -> Iterator[Fold]:
    weighted = data.weights > 0
    for k in range(ids.max() + 1):
        yield Fold.holding_out(np.flatnonzero((ids == k) & weighted))


def _from_pair(pair: Any, data: Data) -> Fold:
    n, weighted = len(data.y), data.weights > 0
    train, test = (_rows(rows, n) for rows in pair)
    test = np.sort(test[weighted[test]])
    fold = Fold.holding_out(test)
    is_rest = (np.bincount(train, minlength=n) == fold.train.counts(n))[weighted].all()
    return fold if is_rest and np.diff(test).all() else Fold(Sample(train), test)


def _rows(rows: Any, n: int) -> Indices:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n,):
        return np.flatnonzero(rows)
    whole = rows.ndim == 1 and rows.dtype.kind in "iu"
    if rows.size and not (whole and rows.min() >= 0 and rows.max() < n):
        raise ValueError(f"folds must hold pairs of arrays of row numbers, from 0 to {n - 1}")
    return rows.astype(np.intp)

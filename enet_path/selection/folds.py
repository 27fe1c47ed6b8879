"""Turn the ways of giving folds into pairs of training and test rows."""

from collections.abc import Sized
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from enet_path.inputs import options
from enet_path.inputs.arrays import as_labels
from enet_path.inputs.data import require_variation
from enet_path.records import Indices
from enet_path.solver.problem import Data


class Fold(NamedTuple):
    """Row numbers, in increasing order."""

    train: Indices
    test: Indices


def make_folds(
    folds: Any, groups: Any, seed: Any, data: Data, classes: np.ndarray | None
) -> list[Fold]:
    """Return the folds that have any weight to test on."""
    n = len(data.y)
    if groups is not None:
        groups = _codes(groups, "groups", n)
    if isinstance(folds, Integral):
        pairs = _from_ids(_deal(options.count(folds, "folds", 2), groups, seed, data, classes))
    elif hasattr(folds, "get_n_splits"):
        pairs = list(folds.split(np.empty((n, 0)), data.y, groups))
    elif isinstance(folds, str) or not np.iterable(folds):
        raise TypeError(
            f"folds must be a count, fold ids, a splitter or index pairs, not {folds!r}"
        )
    else:
        pairs = _from_iterable(folds, n)

    made = []
    for number, pair in enumerate(pairs, 1):
        train, test = (_rows(rows, n) for rows in pair)
        test = test[data.weights[test] > 0]
        if not len(test):
            continue
        if not data.weights[train].any():
            raise ValueError(f"fold {number} leaves no row to train on; use at least two folds")
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise ValueError(f"fold {number} splits a group; give folds as a count, or drop groups")
        what = f"the training part of fold {number}"
        require_variation(data.y[train], data.weights[train], data.family.name, classes, what)
        made.append(Fold(train, test))
    if not made:
        raise ValueError("folds holds no test row with a positive weight")
    return made


def _codes(values: Any, argument: str, n: int) -> Indices:
    return np.unique(as_labels(values, argument, n), return_inverse=True)[1]


def _from_iterable(folds: Any, n: int) -> list[Any]:
    """Tell pairs of rows from a fold id for each row."""
    items = folds if hasattr(folds, "shape") else list(folds)
    first = next(iter(items), None)
    if isinstance(first, Sized) and not isinstance(first, str) and len(first) == 2:
        return list(items)
    return _from_ids(_codes(items, "folds", n))


def _from_ids(ids: Indices) -> list[tuple[Indices, Indices]]:
    return [(np.flatnonzero(ids != k), np.flatnonzero(ids == k)) for k in range(ids.max() + 1)]


def _rows(rows: Any, n: int) -> Indices:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n,):
        return np.flatnonzero(rows)
    whole = rows.ndim == 1 and rows.dtype.kind in "iu"
    if rows.size and not (whole and rows.min() >= 0 and rows.max() < n):
        raise ValueError(f"folds must hold pairs of arrays of row numbers, from 0 to {n - 1}")
    return np.sort(rows.astype(np.intp))


def _deal(
    count: int, groups: Indices | None, seed: Any, data: Data, classes: np.ndarray | None
) -> Indices:
    """Deal shuffled rows, or whole groups, to folds that are even in size and in each class."""
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(data.weights)
    strata = data.y.astype(np.intp) if classes is not None else np.zeros(len(data.y), np.intp)
    units, noun = (rows, "rows") if groups is None else (np.unique(groups[rows]), "groups")
    if len(units) < count:
        raise ValueError(f"folds={count} exceeds the {len(units)} {noun}; use fewer folds")
    sizes = np.bincount(strata[rows])
    if classes is not None and sizes.min() < count:
        raise ValueError(
            f"class {classes[sizes.argmin()].item()!r} has only {sizes.min()} rows, "
            f"too few for {count} folds; use fewer folds"
        )
    units = rng.permutation(units)
    if groups is None:
        ids = np.zeros(len(data.y), np.intp)
        ids[units[np.argsort(strata[units], kind="stable")]] = np.arange(len(units)) % count
        return ids

    # The largest group first, each to the fold that has least of its classes so far.
    shares = np.zeros((groups.max() + 1, len(sizes)))
    np.add.at(shares, (groups[rows], strata[rows]), 1 / sizes[strata[rows]])
    loads, homes = np.zeros((count, len(sizes))), np.zeros(len(shares), np.intp)
    for group in units[np.argsort(-shares[units].max(axis=1), kind="stable")]:
        homes[group] = np.argmin(loads @ (shares[group] + 1e-12))
        loads[homes[group]] += shares[group]
    return homes[groups]

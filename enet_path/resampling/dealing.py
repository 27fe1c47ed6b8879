"""Shuffle rows, or whole groups of them, into parts that are even in size, classes and events."""

from typing import NamedTuple

import numpy as np

from enet_path.records import Indices
from enet_path.solver.problem import Data


class Dealer(NamedTuple):
    """The rows to deal, and what must stay together or be spread evenly."""

    data: Data
    classes: np.ndarray | None
    groups: Indices | None
    rng: np.random.Generator

    @property
    def n_units(self) -> int:
        """How many rows, or else groups, have any weight."""
        return len(self._units(np.flatnonzero(self.data.weights)))

    def deal(self, count: int, *, evenest: bool = False) -> Indices:
        """Return the part, of `count`, for each row.

        `evenest` deals the largest groups first, which leaves little to chance.
        """
        rows, groups = np.flatnonzero(self.data.weights), self.groups
        strata = self.data.family.fold_strata(self.data.y)
        units = self.rng.permutation(self._units(rows))
        if len(units) < count:
            noun = "rows" if groups is None else "groups"
            raise ValueError(f"folds={count} exceeds the {len(units)} {noun}; use fewer folds")
        if groups is None:
            ids = np.zeros(len(strata), np.intp)
            ids[units[np.argsort(strata[units], kind="stable")]] = np.arange(len(units)) % count
            return ids

        sizes = np.bincount(strata[rows])
        shares = np.zeros((groups.max() + 1, len(sizes)))  # Of each class, in each group.
        np.add.at(shares, (groups[rows], strata[rows]), 1 / sizes[strata[rows]])
        priority = shares[units].max(axis=1) * (1 if evenest else self.rng.random(len(units)))
        loads, homes = np.zeros((count, len(sizes))), np.zeros(len(shares), np.intp)
        for group in units[np.argsort(-priority, kind="stable")]:
            # To the part that has least of its classes so far, and among those the smallest.
            homes[group] = np.argmin(loads @ (shares[group] + 1e-12))
            loads[homes[group]] += shares[group]
        return homes[groups]

    def require_divisible_classes(self, treated: str) -> None:
        """Refuse a class that would vanish from the training rows whenever it is held out."""
        if self.classes is None:
            return
        shares = self.data.family.class_shares(self.data.y)
        for name, own in zip(self.classes.tolist(), shares.T, strict=True):
            members = (own > 0) & (self.data.weights > 0)
            if len(self._units(rows := np.flatnonzero(members))) == 1:
                found = "has only one row" if len(rows) == 1 else "lies in only one group"
                raise ValueError(
                    f"class {name!r} {found}, so it cannot be {treated}; get more rows of it, "
                    "or choose a model with fit_path and select('bic')"
                )

    def _units(self, rows: Indices) -> Indices:
        return rows if self.groups is None else np.unique(self.groups[rows])

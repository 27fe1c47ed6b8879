"""A categorical column's levels: finding them in a fit, and recognising them in new rows."""

from collections import Counter
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from enet_path.inputs.columns import fold, listing
from enet_path.inputs.order import as_number, in_order
from enet_path.records import Column, Floats, Indices, label
from enet_path.runtime.warn import warn

MISSING = "(missing)"  # The level of an empty cell.
UNSEEN_RULES = "warn", "error", "ignore"


class UnseenLevelWarning(UserWarning):
    """New rows hold levels that the fit never saw, which get no effect of their own."""


class Factor(NamedTuple):
    """A column as its distinct values, among which None is a gap, and each row's place there."""

    values: list[Any]
    codes: np.ndarray

    @classmethod
    def of(cls, cells: list[Any]) -> "Factor":
        """Collect the cells' values in order of appearance."""
        places = {value: place for place, value in enumerate(dict.fromkeys(cells))}
        dtype = np.min_scalar_type(len(places))
        return cls(list(places), np.fromiter(map(places.__getitem__, cells), dtype, len(cells)))

    @property
    def labels(self) -> list[str]:
        """How each value is spelt."""
        return [MISSING if value is None else label(value) for value in self.values]

    def totals(self, weights: np.ndarray | None = None) -> Counter[str]:
        """Return the number of rows with each label, or their weight."""
        totals: Counter[str] = Counter()
        sums = np.bincount(self.codes, weights, len(self.values)).tolist()
        for text, total in zip(self.labels, sums, strict=True):
            totals[text] += total
        return totals


def find_levels(name: str, factor: Factor, declared: list[str], weights: Floats) -> Column:
    """Describe a column by the levels of the rows that have weight, with no reference yet."""
    counts = factor.totals(weights > 0)
    ordered = map(label, in_order((v for v in factor.values if v is not None), declared))
    levels = tuple(text for text in dict.fromkeys([*ordered, MISSING]) if counts[text])
    return Column(name, "categorical", levels, tuple(int(counts[text]) for text in levels))


def with_average(column: Column, factor: Factor, weights: Floats) -> Column:
    """Make an unseen level stand for the column's average, where zeros would favour one level."""
    shares = factor.totals(weights)
    return column._replace(shares=tuple(shares[text] for text in column.levels))


def match_levels(factor: Factor, column: Column) -> Indices:
    """Return the level of each distinct value. An unseen one gets the number of levels."""
    by_text = {text: place for place, text in enumerate(column.levels)}
    unseen, labels = len(column.levels), factor.labels
    if not by_text.keys() >= set(labels):
        meanings = list(map(_meaning, column.levels))
        times = Counter(meanings)
        by_meaning = {each: place for place, each in enumerate(meanings) if times[each] == 1}
        by_text = {text: by_meaning.get(_meaning(text), unseen) for text in labels} | by_text
    return np.array([by_text[text] for text in labels], np.intp)


def _meaning(text: str) -> Decimal | str:
    """Return what a label means, whichever program wrote it: 1.0 is 1, and TRUE is true."""
    if (number := as_number(text)) is not None:
        # Single precision turns 0.1 into 0.10000000149011612.
        double = float(number)
        is_single = abs(double) < 2**24 and float(np.float32(double)) == double != 0
        return Decimal(str(np.float32(double))) if is_single else number
    return text.lower() if text.lower() in ("true", "false") else text


def report_unseen(found: list[tuple[Factor, Column]], rule: str) -> None:
    """Refuse misspelt levels, and treat the other unseen ones by the rule."""
    remarks = []
    for factor, column in found:
        is_unseen = match_levels(factor, column) == len(column.levels)
        if not is_unseen.any():
            continue
        labels, counts = factor.labels, factor.totals()
        unseen = in_order({labels[k] for k in np.flatnonzero(is_unseen)})
        _refuse_misspelt(unseen, column)
        named = (f"{listing([text])} ({_rows(counts[text])})" for text in unseen)
        remarks.append(f"column {column.name!r} has {listing(named, quote=False, width=80)}")
    if not remarks or rule == "ignore":
        return
    problem = f"the fit never saw some levels: {listing(remarks, quote=False, width=600)}"
    if rule == "error":
        raise ValueError(f"{problem}. Correct them, or predict them with unseen='warn'")
    warn(UnseenLevelWarning(f"{problem}. They are predicted as having no effect of their own"))


def _refuse_misspelt(unseen: list[str], column: Column) -> None:
    known = {fold(text).replace(" ", ""): text for text in column.levels}
    for text in unseen:
        if (close := known.get(fold(text).replace(" ", ""))) is not None:
            raise ValueError(
                f"column {column.name!r} has {text!r} where the fit saw {close!r}; "
                "spell the level as it was fitted"
            )


def _rows(count: int) -> str:
    return f"{count:,} {'row' if count == 1 else 'rows'}"

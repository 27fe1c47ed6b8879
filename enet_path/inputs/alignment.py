"""Rows are matched by position, so pandas indexes must not say otherwise."""

import sys
from itertools import combinations
from typing import Any


def require_aligned(**arguments: Any) -> None:
    """Raise an error if two pandas arguments have the same index labels in different orders."""
    if not (pandas := sys.modules.get("pandas")):
        return
    indexes = {
        name: value.index
        for name, value in arguments.items()
        if isinstance(value, (pandas.Series, pandas.DataFrame))
    }
    for (first, ours), (second, theirs) in combinations(indexes.items(), 2):
        if len(ours) != len(theirs) or ours.equals(theirs):
            continue
        our_labels, their_labels = ours.tolist(), theirs.tolist()
        if our_labels != their_labels and set(our_labels) == set(their_labels):
            by_label = f"Pass {second}.loc[{first}.index] to match rows by label"
            remedy = by_label if theirs.is_unique else "Give each row a label of its own"
            raise ValueError(
                f"{first} and {second} have the same index labels in different orders. {remedy}, "
                f"or pass {second}.to_numpy() to match them by position"
            )

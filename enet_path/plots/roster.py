"""Who a figure's curves or rows stand for, and which of them the user asked to name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from enet_path import effects, wording
from enet_path.names import Names
from enet_path.records import Description, Floats, Indices, Mask

Highlight = str | int | Iterable[str | int] | None


@dataclass(frozen=True, eq=False)
class Roster:
    """The m members that a figure can name: features, or whatever else has a curve each.

    Attributes
    ----------
    name, remark : callable
        A member's name, and words to follow it in brackets or else "".
    positions : callable
        The members that a name in `highlight` stands for.
    unpenalised : ndarray of shape (m,)
    noun : str
        What to call one of them in a count.
    """

    name: Callable[[int], str]
    remark: Callable[[int], str]
    positions: Callable[[str], list[int]]
    unpenalised: Mask
    noun: str = "feature"

    @classmethod
    def of(cls, description: Description) -> "Roster":
        """List a result's features. A group's name stands for all of its own."""
        return cls(
            description.name,
            partial(wording.rarity, description),
            partial(_features_named, description),
            description.penalty_factor == 0,
        )

    @classmethod
    def of_groups(cls, description: Description) -> "Roster":
        """List a result's groups. A feature's name stands for its group."""
        groups, names = description.feature_groups, description.group_names
        assert groups is not None

        sizes = np.bincount(groups, minlength=len(names))

        def name(group: int) -> str:
            if sizes[group] == 1 and description.level(alone := int(np.argmax(groups == group))):
                return description.name(alone)  # Its sign means nothing without the level.
            is_numbered = names[group].isdigit() and sizes[group] > 1
            return f"group {names[group]}" if is_numbered else names[group]

        def positions(wanted: str) -> list[int]:
            if wanted in names:
                return [names.index(wanted)]
            return groups[_features_named(description, wanted)].tolist()

        return cls(
            name,
            lambda group: f"{sizes[group]:,} features" if sizes[group] > 1 else "",
            positions,
            np.bincount(groups, description.penalty_factor == 0, len(names)) > 0,
            "group",
        )

    def remarked(self, remark: Callable[[int], str]) -> "Roster":
        """Return this roster with a further remark, ahead of its own."""
        return replace(self, remark=lambda j: ", ".join(filter(None, [remark(j), self.remark(j)])))

    def count(self, number: int) -> str:
        """Write a number of members, as in "3 features"."""
        return wording.counted(number, self.noun, f"{self.noun}s")

    def find(self, highlight: Highlight) -> Indices | None:
        """Return the members that the user asked for, in the user's order."""
        if highlight is None:
            return None
        found = [j for item in listed(highlight) for j in self._matches(item)]
        return np.array(list(dict.fromkeys(found)), dtype=np.intp)

    def dwarfing(self, sizes: Floats) -> Mask:
        """Tell which unpenalised members are so large that they must not set a scale."""
        return effects.dwarfing(sizes, self.unpenalised)

    def _matches(self, item: object) -> list[int]:
        if isinstance(item, str):
            return self.positions(item)
        if isinstance(item, bool) or not isinstance(item, Integral):
            raise TypeError(f"highlight takes {self.noun} names or positions, not {item!r}")
        if not 0 <= int(item) <= (last := len(self.unpenalised) - 1):
            raise ValueError(f"highlight has position {item}, but they run from 0 to {last}")
        return [int(item)]


def _features_named(description: Description, name: str) -> list[int]:
    groups: dict[str, list[int]] = {}
    if description.feature_groups is not None:
        for feature, group in enumerate(description.feature_groups.tolist()):
            groups.setdefault(description.group_names[group], []).append(feature)
    names = Names(description.n_features, description.given_names, description.columns, groups)
    return names.find(name, "highlight")


def listed(items: Any) -> list[Any]:
    """Return an option that takes one item or several as a list."""
    return [items] if isinstance(items, str) or not np.iterable(items) else list(items)


def how_many(n_labels: int | None, default: int) -> int:
    """Return the number of members to name."""
    if n_labels is None:
        return default
    if not (isinstance(n_labels, Integral) and n_labels >= 0):
        raise ValueError(f"n_labels must be a whole number, 0 or more, not {n_labels!r}")
    return int(n_labels)

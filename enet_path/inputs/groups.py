"""Groups of features that enter a model together."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from enet_path.inputs.arrays import is_gap
from enet_path.inputs.levels import Factor
from enet_path.inputs.tables import as_array
from enet_path.names import Names
from enet_path.penalty import PenaltyOptions
from enet_path.records import Columns, Indices, Mask, label

ALONE = -1  # The code of a feature that was put in no group.
_FORMS = "a label for each feature, a dict of lists of features, or 'columns'"
_COLLECTIONS = list, tuple, set, range, np.ndarray


class Groups(NamedTuple):
    """Each feature's group, numbered in order of appearance, and the groups' names."""

    codes: Indices
    names: tuple[str, ...]

    def members(self) -> dict[str, list[int]]:
        """Return each group's features, by its name."""
        members: dict[str, list[int]] = {}
        for j, code in enumerate(self.codes.tolist()):
            members.setdefault(self.names[code], []).append(j)
        return members

    def apart(self, is_alone: Mask, names: Names) -> "Groups":
        """Return the groups with each of some features in one of its own, under its own name."""
        alone, codes = np.flatnonzero(is_alone), self.codes.copy()
        codes[alone] = len(self.names) + np.arange(len(alone))
        return _numbered(codes, (*self.names, *map(names.name, alone.tolist())))

    def among(self, kept: Mask) -> "Groups":
        """Return the groups of some features."""
        return _numbered(self.codes[kept], self.names)


def read_groups(given: Any, names: Names, columns: Columns | None) -> Groups | None:
    """Read `feature_groups`. A feature that is left out makes a group of its own name."""
    if isinstance(given, str) and given != "columns":
        raise ValueError(f"feature_groups must be {_FORMS}, not {given!r}")
    if isinstance(given, str):
        given = columns and list(columns.names)
    if given is None:
        return None
    if names.index_names_features(given):
        by_group: dict[Any, list[Any]] = {}
        for feature, group in given.items():
            if not is_gap(group):
                by_group.setdefault(group, []).append(feature)
        given = by_group
    if isinstance(given, Mapping):
        codes, labels = _from_members(given, names)
    else:
        codes, labels = _from_labels(given, names.p, columns)
    return Groups(codes, tuple(labels)).apart(codes == ALONE, names)


def with_groups(penalty: PenaltyOptions, groups: Groups | None, names: Names) -> PenaltyOptions:
    """Return the penalty on these groups, having checked that it treats each as a whole."""
    if groups is None or len(groups.names) == len(groups.codes):
        return penalty
    codes, factors = groups.codes, penalty.factors
    least = np.full(len(groups.names), np.inf)
    np.minimum.at(least, codes, factors)
    if (differs := factors > least[codes]).any():
        j = int(differs.argmax())
        raise ValueError(
            f"a group has one penalty_factor, but in {groups.names[codes[j]]!r} it is "
            f"{factors[j]:g} for {names.label(j)} and {least[codes[j]]:g} for another feature"
        )
    is_bounded = np.isfinite(penalty.lower) | np.isfinite(penalty.upper)
    if (refused := is_bounded & (np.bincount(codes)[codes] > 1)).any():
        j = int(refused.argmax())
        raise ValueError(
            f"{names.label(j)} has a bound, but lies in the group {groups.names[codes[j]]!r}; "
            "only a feature that is a group by itself can be bounded"
        )
    return penalty._replace(groups=codes)


def _from_members(given: Mapping[Any, Any], names: Names) -> tuple[Indices, list[str]]:
    codes, labels = np.full(names.p, ALONE), list(map(label, given))
    for code, members in enumerate(given.values()):
        is_several = isinstance(members, Iterable) and not isinstance(members, str)
        for member in members if is_several else [members]:
            for j in names.find(member, "feature_groups"):
                if codes[j] not in (ALONE, code):
                    raise ValueError(
                        f"feature_groups puts {names.label(j)} in both {labels[codes[j]]!r} and "
                        f"{labels[code]!r}; groups cannot overlap, so copy the column for each"
                    )
                codes[j] = code
    return codes, labels


def _from_labels(given: Any, p: int, columns: Columns | None) -> tuple[Indices, list[str]]:
    """Read a label for each feature, or for each column of a table."""
    is_listed = isinstance(given, list | tuple)
    cells = np.fromiter(given, object) if is_listed else as_array(given)
    kinds = set(map(type, cells.flat)) if cells.dtype == object else set()
    if cells.ndim != 1 or any(issubclass(kind, _COLLECTIONS) for kind in kinds):
        raise TypeError(f"feature_groups must be {_FORMS}; to list members, name each group")
    if columns and len(cells) == len(columns.names):
        cells = cells.repeat(np.diff(columns.starts))
    if len(cells) != p:
        raise ValueError(
            f"feature_groups has {len(cells):,} labels, but X has {p:,} features; give {_FORMS}"
        )
    if cells.dtype.kind in "iu":  # Tens of thousands of numbers need no object each.
        numbers, codes = np.unique(cells, return_inverse=True)
        return codes, list(map(str, numbers.tolist()))
    factor = Factor.of([None if is_gap(cell) else cell for cell in cells.tolist()])
    recoded = [ALONE if value is None else code for code, value in enumerate(factor.values)]
    return np.array(recoded)[factor.codes], factor.labels


def _numbered(codes: Indices, names: tuple[str, ...]) -> Groups:
    present, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return Groups(np.argsort(order)[places], tuple(map(names.__getitem__, present[order].tolist())))

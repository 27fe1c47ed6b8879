"""Find features by the names that users call them."""

import difflib
from functools import cached_property
from numbers import Integral
from typing import Any

from enet_path.records import Columns


class Names:
    """The names of p features, of the table's columns that they came from, and of their groups."""

    def __init__(
        self,
        p: int,
        given: tuple[str, ...] | None,
        columns: Columns | None,
        groups: dict[str, list[int]] | None = None,
    ) -> None:
        self.p, self._given, self._columns, self._groups = p, given, columns, groups or {}

    def name(self, feature: int) -> str:
        """Return a feature's name."""
        return self._given[feature] if self._given else f"x{feature}"

    def label(self, feature: int) -> str:
        """Return how a message names a feature."""
        return repr(self._given[feature]) if self._given else f"column {feature}"

    def __contains__(self, name: object) -> bool:
        return str(name) in self._features or str(name) in self._levels

    def index_names_features(self, given: Any) -> bool:
        """Tell a pandas series whose index names features from one that only counts its values."""
        if not (hasattr(given, "items") and hasattr(given, "index")):
            return False
        labels = [name for name, _ in given.items()]
        return labels != list(range(len(labels))) or all(name in self for name in labels)

    def find(self, name: object, argument: str) -> list[int]:
        """Return the position of a feature, or all those of a categorical column or a group.

        A number is a position only if the features have no names, since a table may use numbers
        as its headings.
        """
        text = f"x{name}" if self._given is None and isinstance(name, Integral) else str(name)
        if text in self._features:
            return [self._features[text]]
        if text in self._levels:
            return list(self._levels[text])
        if isinstance(name, str) and name in self._groups:
            return self._groups[name]
        for column in self._columns.encoded.values() if self._columns else ():
            if column.has_reference and text == f"{column.name}={column.levels[0]}":
                raise ValueError(
                    f"{argument} names {name!r}, which is a reference level and has no "
                    f"coefficient; name the column {column.name!r}, or another of its levels"
                )
        close = difflib.get_close_matches(
            text, [*self._levels, *self._groups, *self._features][:50_000], 1
        )
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"{argument} names {name!r}, which is not a feature{hint}")

    @cached_property
    def _features(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self._given or map(self.name, range(self.p)))}

    @cached_property
    def _levels(self) -> dict[str, range]:
        if self._columns is None:
            return {}
        starts, encoded = self._columns.starts, self._columns.encoded
        return {column.name: range(starts[j], starts[j + 1]) for j, column in encoded.items()}

"""Find features by the names that users call them."""

import difflib
from functools import cached_property
from numbers import Integral

from enet_path.records import Columns


class Names:
    """The names of p features, and of the table's columns that they came from."""

    def __init__(self, p: int, given: tuple[str, ...] | None, columns: Columns | None) -> None:
        self.p, self._given, self._columns = p, given, columns

    def label(self, feature: int) -> str:
        """Return how a message names a feature."""
        return repr(self._given[feature]) if self._given else f"column {feature}"

    def __contains__(self, name: object) -> bool:
        return str(name) in self._features or str(name) in self._levels

    def find(self, name: object, argument: str) -> list[int]:
        """Return the position of a feature, or those of all a categorical column's levels.

        A number is a position only if the features have no names, since a table may use numbers
        as its headings.
        """
        text = f"x{name}" if self._given is None and isinstance(name, Integral) else str(name)
        if text in self._features:
            return [self._features[text]]
        if text in self._levels:
            return list(self._levels[text])
        for column in self._columns.encoded.values() if self._columns else ():
            if column.has_reference and text == f"{column.name}={column.levels[0]}":
                raise ValueError(
                    f"{argument} names {name!r}, which is a reference level and has no "
                    f"coefficient; name the column {column.name!r}, or another of its levels"
                )
        close = difflib.get_close_matches(text, [*self._levels, *self._features][:50_000], 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"{argument} names {name!r}, which is not a feature{hint}")

    @cached_property
    def _features(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self._given or map("x{}".format, range(self.p)))}

    @cached_property
    def _levels(self) -> dict[str, range]:
        if self._columns is None:
            return {}
        starts, encoded = self._columns.starts, self._columns.encoded
        return {column.name: range(starts[j], starts[j + 1]) for j, column in encoded.items()}

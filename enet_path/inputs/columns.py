"""What a table's column holds, and the errors for columns that cannot be used."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from enet_path.records.description import Kind

# Text with more levels than this is encoded only if the user has declared it categorical.
MAX_TEXT_LEVELS = 100
NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%$€£)]?")
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{{2,4}}|\d\d?\.?[-\s]{MONTH}[-\s]\d{{2,4}}"
    rf"|{MONTH}\s\d\d?,?\s\d{{4}})([T\s].*)?",
    re.IGNORECASE,
)


class ColumnError(ValueError):
    """A column cannot be used as it is. The command line words the remedy in its own flags."""

    def __init__(self, problem: str, remedy: str = "Drop it, convert it, or make it categorical."):
        super().__init__(problem, remedy)
        self.problem = problem

    def __str__(self) -> str:
        return "{}. {}".format(*self.args)


class MissingValuesError(ColumnError):
    """Some cells are empty."""


def kind_of_type(name: str, dtype: Any) -> Kind | None:
    """Return what a column of this Narwhals type holds, or None if only its values can tell."""
    import narwhals as nw

    if dtype.is_numeric():
        return "numeric"
    if dtype == nw.Boolean:
        return "boolean"
    if dtype.is_temporal():
        raise ColumnError(f"column {name!r} holds dates or times")
    return "categorical" if dtype in (nw.Categorical, nw.Enum) else None


def kind_of_values(name: str, counts: dict[Any, int]) -> Kind:
    """Return what a column holds, from the number of rows with each of its values."""
    types = set(map(type, counts))
    if types and types <= {bool, np.bool_}:
        return "boolean"
    if all(issubclass(kind, Real | Decimal) for kind in types):
        return "numeric"
    if any(kind.__name__ == "Period" for kind in types):  # pandas', which Narwhals does not know.
        raise ColumnError(f"column {name!r} holds dates or times")
    if not all(issubclass(kind, str | Real | date | Enum) for kind in types):
        raise TypeError(f"column {name!r} holds neither real numbers nor labels; drop it")
    texts: Counter[str] = Counter()
    for value, count in counts.items():
        texts[str(value)] += count
    _refuse_false_categories(name, texts)
    return "categorical"


def _refuse_false_categories(name: str, counts: Counter[str]) -> None:
    """Text becomes categories only if it is not really dates, numbers or an identifier."""
    n = counts.total()
    dates = [text for text in counts if DATE.fullmatch(text.strip())]
    if 2 * len(dates) > len(counts):
        raise ColumnError(f"column {name!r} holds dates, such as {listing(dates[:1])}")
    words = [text for text in counts if not NUMBER.fullmatch(text.strip())]
    if not words:
        examples = listing(sorted(counts, key=len, reverse=True)[:2])
        raise ColumnError(f"column {name!r} holds numbers written as text, such as {examples}")
    n_words = sum(counts[word] for word in words)
    if 2 * len(words) < len(counts) or 2 * n_words < n:
        raise ColumnError(
            f"column {name!r} holds numbers, but {n_words:,} of its {n:,} rows "
            f"{'has' if n_words == 1 else 'have'} text: {listing(words, limit=3)}"
        )
    if len(counts) > min(MAX_TEXT_LEVELS, max(n / 2, 10)):
        raise ColumnError(
            f"column {name!r} has {len(counts):,} different values in {n:,} rows, "
            "so it looks like an identifier or free text"
        )
    spellings: dict[str, str] = {}
    for text in counts:
        if (first := spellings.setdefault(fold(text), text)) != text:
            raise ColumnError(f"column {name!r} seems to spell one value as {first!r} and {text!r}")


def missing_values_error(counts: dict[str, int], rows: np.ndarray) -> MissingValuesError:
    """Name the columns with missing values, worst first, and count the rows marked in `rows`."""
    columns = (f"{name!r} ({count:,})" for name, count in Counter(counts).most_common() if count)
    return MissingValuesError(
        f"{rows.sum():,} of {len(rows):,} rows have missing values, "
        f"in {listing(columns, quote=False)}",
        "Drop those rows or columns, or fit with impute=True.",
    )


def refuse_duplicates(names: Sequence[str]) -> None:
    """Raise an error if any name occurs twice."""
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(f"these names are used more than once: {listing(repeated)}. Rename them.")


def fold(text: str) -> str:
    """Return text without the differences that people do not see or mean."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def listing(items: Iterable[str], *, quote: bool = True, limit: int = 6, width: int = 60) -> str:
    """List the first few items for a message, and count the rest."""
    items = list(items)
    shown = [item if len(item) <= width else f"{item[: width - 1]}…" for item in items[:limit]]
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(repr, shown) if quote else shown) + rest

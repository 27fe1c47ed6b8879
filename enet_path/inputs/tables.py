"""pandas, Polars and Arrow tables in, numeric matrices out.

Narwhals is imported only once a table has been seen, so arrays never pay for it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from importlib.util import find_spec
from itertools import repeat
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from enet_path.records import Column

if TYPE_CHECKING:
    import narwhals as nw

Matrix = np.ndarray | sparse.csc_array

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


def is_table(X: object) -> bool:
    """Tell a table from an array, without importing any table library."""
    return hasattr(type(X), "columns")


def encode_table(X: Any) -> tuple[Matrix, tuple[str, ...], tuple[Column, ...]]:
    """Return a table's numeric matrix, its feature names and how each column was encoded."""
    frame, names = _open(X)
    if 0 in frame.shape:
        raise ValueError(f"X is empty: the table has shape {frame.shape}")
    if (matrix := _plain_numbers(frame)) is not None:
        # Column(...) would run Python code for each of perhaps 50,000 names.
        fields = zip(names, repeat("numeric"), repeat(()))
        return matrix, names, tuple(map(tuple.__new__, repeat(Column), fields))
    refuse_missing(frame)
    series = list(frame.iter_columns())
    columns = tuple(map(_classify, series))
    features = tuple(feature for column in columns for feature in _feature_names(column))
    _refuse_duplicates(features)
    return _assemble(series, columns), features, columns


def match_table(X: Any, columns: tuple[Column, ...]) -> Matrix:
    """Encode a table as the training table was, matching its columns by name."""
    frame, names = _open(X)
    wanted = tuple(column.name for column in columns)
    if names != wanted:
        position = {name: j for j, name in enumerate(names)}
        if absent := [name for name in wanted if name not in position]:
            raise ValueError(f"the table lacks columns that the fit used: {listing(absent)}")
        frame = frame[:, [position[name] for name in wanted]]
    has_levels = any(column.levels for column in columns)
    if not has_levels and (matrix := _plain_numbers(frame)) is not None:
        return matrix
    refuse_missing(frame)
    return _assemble(list(frame.iter_columns()), columns)


def as_vector(values: Any, argument: str) -> tuple[np.ndarray, str | None]:
    """Return a series, a one-column table or any other sequence as an array, with its name."""
    if not (is_table(values) or hasattr(values, "to_numpy")):
        return np.asanyarray(values), None
    import narwhals as nw

    if is_table(values):
        frame, names = _open(values)
        if len(names) != 1:
            raise ValueError(f"{argument} must be one column, but it has {len(names)}")
        series = frame[:, 0]
    else:
        series = nw.from_native(values, series_only=True, pass_through=True)
        if not isinstance(series, nw.Series):
            return np.asanyarray(values), None
    if (missing := _missing(series)).any():
        raise MissingValuesError(
            f"{argument} has missing values in {missing.sum():,} of {len(missing):,} rows, "
            f"first at index {missing.argmax()}",
            "Drop those rows from all the data.",
        )
    if series.dtype.is_temporal():
        raise TypeError(f"{argument} holds dates or times; convert them to numbers")
    if series.dtype == nw.Decimal:
        series = series.cast(nw.Float64)
    array = series.to_numpy() if series.dtype.is_numeric() else np.array(series.to_list())
    return array, None if series.name in (None, "") else str(series.name)


def make_frame(columns: dict[str, np.ndarray], backend: str | None = None) -> Any:
    """Build a "pandas", "polars" or "pyarrow" table: by default pandas, if it is installed."""
    import narwhals as nw

    library: Any = backend or ("pandas" if find_spec("pandas") else "polars")
    if library not in ("pandas", "polars", "pyarrow"):
        raise ValueError(f"backend must be 'pandas', 'polars' or 'pyarrow', not {backend!r}")
    return nw.from_dict(columns, backend=library).to_native()


def describe_encoding(columns: Sequence[Column]) -> list[str]:
    """Say in a line or two which columns were not plain numbers, and what became of them."""
    groups = {
        "One 0/1 feature per level": [f"{c.name} ({len(c.levels)})" for c in columns if c.levels],
        "True as 1 and false as 0": [c.name for c in columns if c.kind == "boolean"],
    }
    return [f"{how}: {listing(names, quote=False)}" for how, names in groups.items() if names]


def listing(items: Iterable[str], *, quote: bool = True, limit: int = 6) -> str:
    """List the first few items for a message, and count the rest."""
    items = list(items)
    shown = [item if len(item) <= 60 else f"{item[:59]}…" for item in items[:limit]]
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(map(repr, shown) if quote else shown) + rest


def refuse_missing(frame: nw.DataFrame) -> None:
    """Raise an error that names the columns with missing values and counts the rows."""
    rows = np.zeros(len(frame), dtype=bool)
    counts = []
    for series in frame.iter_columns():
        if (missing := _missing(series)).any():
            rows |= missing
            counts.append(f"{str(series.name)!r} ({missing.sum():,})")
    if counts:
        raise MissingValuesError(
            f"{rows.sum():,} of {len(rows):,} rows have missing values, "
            f"in {listing(counts, quote=False)}",
            "Drop those rows or columns, or impute the values.",
        )


def label(value: object) -> str:
    """Spell a level or class, so that 1 and 1.0 are the same one."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _open(X: Any) -> tuple[nw.DataFrame, tuple[str, ...]]:
    import narwhals as nw

    try:
        frame = nw.from_native(X)
    except nw.exceptions.DuplicateError:
        _refuse_duplicates(tuple(map(str, getattr(X, "column_names", X.columns))))
        raise
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame, tuple(map(str, frame.columns))


def _refuse_duplicates(names: tuple[str, ...]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"these names are used more than once: {listing(repeated)}. Rename them.")


def _plain_numbers(frame: nw.DataFrame) -> np.ndarray | None:
    """Convert in one step if every cell is a number, and otherwise return None."""
    import narwhals as nw

    if not all(t.is_numeric() and t != nw.Decimal for t in set(frame.schema.values())):
        return None
    matrix = frame.to_numpy()
    if matrix.dtype.kind not in "fiu" or np.isnan(matrix.min(initial=0)):
        return None
    return matrix


def _missing(series: nw.Series) -> np.ndarray:
    missing = series.is_null()
    if series.dtype.is_float():
        missing = missing | series.is_nan().fill_null(True)
    return missing.to_numpy()


def _classify(series: nw.Series) -> Column:
    import narwhals as nw

    name, dtype = str(series.name), series.dtype
    if dtype.is_numeric():
        return Column(name, "numeric")
    if dtype == nw.Boolean:
        return Column(name, "boolean")
    if dtype.is_temporal():
        raise ColumnError(f"column {name!r} holds dates or times")
    declared = dtype in (nw.Categorical, nw.Enum)
    if not declared and dtype not in (nw.String, nw.Object):
        raise TypeError(f"column {name!r} holds neither real numbers nor labels; drop it")
    values = series.to_list()
    if not declared:
        types = set(map(type, values))
        if types <= {bool, np.bool_}:
            return Column(name, "boolean")
        if all(issubclass(kind, Real | Decimal) for kind in types):
            return Column(name, "numeric")
        _refuse_false_categories(name, Counter(map(str, values)))
    return Column(name, "categorical", tuple(sorted(set(map(label, set(values))))))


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


def _feature_names(column: Column) -> list[str]:
    return [f"{column.name}={level}" for level in column.levels] or [column.name]


def _assemble(series: list[nw.Series], columns: tuple[Column, ...]) -> Matrix:
    """Each cell gives one entry: a number in its column's feature, or a 1 in its level's."""
    n, p = len(series[0]), sum(len(column.levels) or 1 for column in columns)
    many_levels = p > max(100, 10 * len(columns))
    blocks = []
    for cells, column in zip(series, columns, strict=True):
        block: Any
        if column.levels:
            entries = np.ones(n), _codes(cells, column), np.arange(n + 1)
            block = sparse.csr_array(entries, shape=(n, len(column.levels))).T
            blocks.append(block if many_levels else block.toarray())
        else:
            block = _numbers(cells)[np.newaxis]
            blocks.append(sparse.csr_array(block) if many_levels else block)
    return (sparse.vstack(blocks, format="csr") if many_levels else np.vstack(blocks)).T


def _codes(series: nw.Series, column: Column) -> np.ndarray:
    values = series.to_list()
    known = {level: code for code, level in enumerate(column.levels)}
    labels = {value: label(value) for value in set(values)}
    if unseen := sorted(set(labels.values()) - known.keys()):
        raise ValueError(
            f"column {column.name!r} has levels that the fit never saw: {listing(unseen)}. "
            f"It knows {listing(column.levels)}."
        )
    codes = {value: known[text] for value, text in labels.items()}
    return np.fromiter(map(codes.__getitem__, values), dtype=np.intp, count=len(values))


def _numbers(series: nw.Series) -> np.ndarray:
    if not series.dtype.is_temporal():
        try:
            return np.asarray(series.to_numpy(), dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"column {str(series.name)!r} must hold numbers: {error}") from None
    raise ValueError(f"column {str(series.name)!r} must hold numbers, not dates or times")

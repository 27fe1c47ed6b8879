"""pandas, Polars and Arrow tables in, numeric matrices out.

Narwhals is imported only once a table has been seen, so arrays never pay for it.
"""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from enet_path.inputs.columns import (
    MissingValuesError,
    classify,
    listing,
    missing_values_error,
    refuse_duplicates,
)
from enet_path.records import Column, Columns, label

if TYPE_CHECKING:
    import narwhals as nw

Matrix: TypeAlias = np.ndarray | sparse.csc_array

PLAIN_TYPE = re.compile(r"(u?int|float)(8|16|32|64)", re.IGNORECASE)


class _Cells(NamedTuple):
    """A table's plain numeric columns as one matrix, and the others by position."""

    numbers: Any
    others: dict[int, nw.Series]


@contextmanager
def _without_collection() -> Iterator[None]:
    """Pause the collector: an object for each of 50,000 columns makes it outlast the fit."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def is_table(X: object) -> bool:
    """Tell a table from an array, without importing any table library."""
    return hasattr(type(X), "columns")


@_without_collection()
def encode_table(X: Any) -> tuple[Matrix, tuple[str, ...], Columns]:
    """Return a table's numeric matrix, its feature names and how each column was encoded."""
    table, names = _open(X)
    if 0 in table.shape:
        raise ValueError(f"X is empty: the table has shape {table.shape}")
    cells = _split(table, names)
    if not cells.others:
        return cells.numbers, names, Columns(names)
    classified = ((j, classify(series)) for j, series in cells.others.items())
    columns = Columns(names, {j: column for j, column in classified if column.kind != "numeric"})
    return _assemble(cells, columns), _feature_names(columns), columns


@_without_collection()
def match_table(X: Any, columns: Columns) -> Matrix:
    """Encode a table as the training table was, matching its columns by name."""
    table, names = _open(X)
    wanted = columns.names
    if names != wanted:
        position = {name: j for j, name in enumerate(names)}
        if absent := [name for name in wanted if name not in position]:
            raise ValueError(f"the table lacks columns that the fit used: {listing(absent)}")
        table = _wrap(table)[:, [position[name] for name in wanted]].to_native()
    cells = _split(table, wanted, apart=[j for j, c in columns.encoded.items() if c.levels])
    return _assemble(cells, columns) if cells.others else cells.numbers


def as_vector(values: Any, argument: str) -> tuple[np.ndarray, str | None]:
    """Return a series, a one-column table or any other sequence as an array, with its name."""
    if not (is_table(values) or hasattr(values, "to_numpy")):
        return np.asanyarray(values), None
    import narwhals as nw

    if is_table(values):
        table, names = _open(values)
        if len(names) != 1:
            raise ValueError(f"{argument} must be one column, but it has {len(names)}")
        series = _wrap(table)[:, 0]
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


def native_columns(X: Any) -> tuple[tuple[str, ...], list[Any]]:
    """Return a table's headings, and its columns as its own library holds them."""
    table, names = _open(X)
    return names, [series.to_native() for series in _wrap(table).iter_columns()]


def make_frame(columns: dict[str, np.ndarray], backend: str | None = None) -> Any:
    """Build a "pandas", "polars" or "pyarrow" table: by default pandas, if it is installed."""
    import narwhals as nw

    library: Any = backend or ("pandas" if find_spec("pandas") else "polars")
    if library not in ("pandas", "polars", "pyarrow"):
        raise ValueError(f"backend must be 'pandas', 'polars' or 'pyarrow', not {backend!r}")
    return nw.from_dict(columns, backend=library).to_native()


def describe_encoding(columns: Columns) -> list[str]:
    """Say in a line or two which columns were not plain numbers, and what became of them."""
    encoded = columns.encoded.values()
    groups = {
        "One 0/1 feature per level": [f"{c.name} ({len(c.levels)})" for c in encoded if c.levels],
        "True as 1 and false as 0": [c.name for c in encoded if c.kind == "boolean"],
    }
    return [f"{how}: {listing(names, quote=False)}" for how, names in groups.items() if names]


def _wrap(table: Any) -> nw.DataFrame:
    import narwhals as nw

    frame = nw.from_native(table)
    return frame.collect() if isinstance(frame, nw.LazyFrame) else frame


def _open(X: Any) -> tuple[Any, tuple[str, ...]]:
    """Return a native table that is in memory, and its column names."""
    table = X if hasattr(type(X), "__array__") else _wrap(X).to_native()
    if hasattr(type(table), "column_names"):  # Arrow.
        names = tuple(table.column_names)
    elif isinstance(headings := table.columns, list):  # Polars, whose names are always distinct.
        return table, tuple(headings)
    elif headings.inferred_type == "string" and headings.is_unique and not headings.hasnans:
        return table, tuple(headings.tolist())
    else:
        names = tuple(map(str, headings.tolist()))
    refuse_duplicates(names)
    return table, names


def _split(table: Any, names: tuple[str, ...], apart: Sequence[int] = ()) -> _Cells:
    """Convert all plain numeric columns but those `apart` in one step. Refuse missing values."""
    # Native types, because translating 50,000 of them takes longer than fitting a path.
    if not hasattr(type(table), "dtypes"):
        table = _wrap(table)
    dtypes = table.dtypes if hasattr(type(table), "dtypes") else list(table.schema.values())
    dtypes = dtypes if isinstance(dtypes, list) else dtypes.tolist()
    types = list(map(type, dtypes))
    examples = [dtypes[types.index(kind)] for kind in set(types)]
    if not apart and all(getattr(t, "fill_value", None) == 0 for t in dtypes):  # Sparse pandas.
        return _Cells(sparse.csc_array(table.sparse.to_coo()), {})
    odd = {type(t) for t in examples if not PLAIN_TYPE.fullmatch(str(t)) or hasattr(t, "na_value")}
    if odd or apart:
        frame = _wrap(table)
        positions = sorted({j for j, kind in enumerate(types) if kind in odd}.union(apart))
        others = dict(zip(positions, frame[:, positions].iter_columns(), strict=True))
        plain = np.delete(np.arange(len(names)), positions).tolist()
        cells = _Cells(frame[:, plain].to_numpy() if plain else np.empty((len(frame), 0)), others)
    else:
        cells = _Cells(table.to_numpy(), {})
    _refuse_missing(cells, names)
    return cells


def _refuse_missing(cells: _Cells, names: tuple[str, ...]) -> None:
    gaps = {names[j]: _missing(series) for j, series in cells.others.items()}
    if cells.numbers.dtype.kind == "f" and np.isnan(cells.numbers.min(initial=0)):
        plain = [name for name in names if name not in gaps]
        gaps.update(zip(plain, np.isnan(cells.numbers).T, strict=True))
    if counts := {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}:
        raise missing_values_error(counts, np.any([gaps[name] for name in counts], axis=0))


def _missing(series: nw.Series) -> np.ndarray:
    missing = series.is_null()
    if series.dtype.is_float():
        missing = missing | series.is_nan().fill_null(True)
    return missing.to_numpy()


def _feature_names(columns: Columns) -> tuple[str, ...]:
    names = list(columns.names)
    for j, (name, _, levels) in sorted(columns.encoded.items(), reverse=True):
        names[j : j + 1] = [f"{name}={level}" for level in levels] or [name]
    refuse_duplicates(names)
    return tuple(names)


def _assemble(cells: _Cells, columns: Columns) -> Matrix:
    """Each cell gives one entry: a number in its column's feature, or a 1 in its level's."""
    n, m, starts = len(cells.numbers), len(columns.names), columns.starts
    p = int(starts[-1])
    plain = np.delete(starts[:-1], list(cells.others))
    features = np.empty((n, len(cells.others)), dtype=np.intp)
    values = np.empty(features.shape)
    for k, (j, series) in enumerate(cells.others.items()):
        if (column := columns.encoded.get(j)) and column.levels:
            features[:, k], values[:, k] = starts[j] + _codes(series, column), 1
        else:
            features[:, k], values[:, k] = starts[j], _numbers(series)
    if p > max(100, 10 * m):
        features = np.hstack([np.tile(plain, (n, 1)), features])
        entries = np.hstack([cells.numbers, values]).ravel(), features.ravel(), m * np.arange(n + 1)
        return sparse.csr_array(entries, shape=(n, p)).tocsc()
    matrix = np.zeros((n, p), order="F")
    matrix[:, plain] = cells.numbers
    np.put_along_axis(matrix, features, values, axis=1)
    return matrix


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

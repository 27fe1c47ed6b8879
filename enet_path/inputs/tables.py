"""The cells of pandas, Polars and Arrow tables, whichever library holds them.

Narwhals is imported only once a table has been seen, so arrays never pay for it.
"""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from enet_path.inputs.columns import (
    MissingValuesError,
    kind_of_type,
    kind_of_values,
    listing,
    missing_values_error,
    refuse_duplicates,
)
from enet_path.inputs.levels import Factor
from enet_path.records import Columns, Floats
from enet_path.records.description import Kind

if TYPE_CHECKING:
    import narwhals as nw

BACKENDS = "pandas", "polars", "pyarrow"
PLAIN_TYPE = re.compile(r"(u?int|float)(8|16|32|64)", re.IGNORECASE)


@dataclass
class Cells:
    """A table's plain numeric columns as one matrix, and the others by position."""

    names: tuple[str, ...]
    plain: Any
    others: dict[int, nw.Series] = field(default_factory=dict)
    _factors: dict[int, Factor] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return self.plain.shape[0]

    def kind(self, j: int) -> Kind:
        """Decide what one of the other columns holds."""
        if kind := kind_of_type(self.names[j], self.others[j].dtype):
            return kind
        values, codes = self.factor(j)
        counts = zip(values, np.bincount(codes).tolist(), strict=True)
        return kind_of_values(self.names[j], {v: count for v, count in counts if v is not None})

    def factor(self, j: int) -> Factor:
        """Return one of the other columns as labels."""
        if j not in self._factors:
            try:
                self._factors[j] = _factorized(self.others[j])
            except TypeError:
                raise TypeError(
                    f"column {self.names[j]!r} holds neither real numbers nor labels; drop it"
                ) from None
        return self._factors[j]

    def numbers(self, j: int) -> Floats:
        """Return one of the other columns as numbers, with NaN for its gaps."""
        name, series = self.names[j], self.others[j]
        if series.dtype.is_temporal():
            raise ValueError(f"column {name!r} must hold numbers, not dates or times")
        numbers, gaps = np.full(len(series), np.nan), _missing(series)
        try:
            numbers[~gaps] = _to_numpy(series)[~gaps]
        except (TypeError, ValueError) as error:
            raise ValueError(f"column {name!r} must hold numbers: {error}") from None
        return numbers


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
    return hasattr(type(X), "columns") and not hasattr(type(X), "to_frame")  # A series has that.


@_without_collection()
def read_cells(
    X: Any, wanted: tuple[str, ...] | None = None, labels: Sequence[int] = (), *, gaps: bool = False
) -> Cells:
    """Read all of a table's columns or the `wanted` ones, of which those at `labels` are labels.

    Missing values are refused unless `gaps` allows them.
    """
    table, names = _open(X)
    if not table.shape[0] or (wanted is None and not names):
        raise ValueError(f"X is empty: the table has shape {table.shape}")
    if wanted == ():
        return Cells((), np.empty((table.shape[0], 0)))
    if wanted is not None and names != wanted:
        position = {name: j for j, name in enumerate(names)}
        if absent := [name for name in wanted if name not in position]:
            raise ValueError(f"the table lacks columns that the fit used: {listing(absent)}")
        table, names = _select(table, [position[name] for name in wanted]), wanted
    cells = _split(table, names, labels)
    if not gaps:
        _refuse_missing(cells)
    return cells


def as_vector(values: Any, argument: str) -> tuple[np.ndarray, str | None]:
    """Return a series, a one-column table or any other sequence as an array, with its name."""
    if not (is_table(values) or hasattr(values, "to_numpy")):
        return as_array(values), None
    import narwhals as nw

    if is_table(values):
        table, names = _open(values)
        if len(names) != 1:
            raise ValueError(f"{argument} must be one column, but it has {len(names)}")
        series = _wrap(table)[:, 0]
    else:
        series = nw.from_native(values, series_only=True, pass_through=True)
        if not isinstance(series, nw.Series):
            return as_array(values), None
    if (missing := _missing(series)).any():
        raise MissingValuesError(
            f"{argument} has missing values in {missing.sum():,} of {len(missing):,} rows, "
            f"first at index {missing.argmax()}",
            "Drop those rows from all the data.",
        )
    if series.dtype.is_temporal():
        raise TypeError(f"{argument} holds dates or times; convert them to numbers")
    array = _to_numpy(series) if series.dtype.is_numeric() else np.array(_to_list(series))
    return array, None if series.name in (None, "") else str(series.name)


def as_array(values: Any) -> np.ndarray:
    """Return a sequence as an array in which its gaps can still be found."""
    if hasattr(values, "compute"):  # Dask, whose own conversion drops a mask.
        values = values.compute()
    if sparse.issparse(values):
        values = values.toarray()
    array = np.asarray(values) if isinstance(values, np.matrix) else np.asanyarray(values)
    # Among text, NumPy would spell a NaN out.
    is_text = isinstance(values, (list, tuple)) and array.dtype.kind == "U"
    return np.array(values, object) if is_text else array


def native_columns(X: Any) -> tuple[tuple[str, ...], list[Any]]:
    """Return a table's headings, and its columns as its own library holds them."""
    table, names = _open(X)
    return names, [series.to_native() for series in _wrap(table).iter_columns()]


def make_frame(columns: dict[str, Any], backend: str | None = None) -> Any:
    """Build a table with one of the `BACKENDS`: by default, the first that is installed."""
    import narwhals as nw

    library: Any = backend or next(filter(find_spec, BACKENDS))
    if library not in BACKENDS:
        raise ValueError(f"backend must be 'pandas', 'polars' or 'pyarrow', not {backend!r}")
    frame = nw.from_dict(columns, backend=library)
    empty = [
        name for name, cells in columns.items() if len(cells) and all(c is None for c in cells)
    ]
    return frame.with_columns(frame[name].cast(nw.Float64) for name in empty).to_native()


def describe_encoding(columns: Columns) -> list[str]:
    """Say in a line or two which columns were not plain numbers, and what became of them."""
    encoded = columns.encoded.values()
    groups = {
        "One 0/1 feature per level": [
            f"{c.name} ({len(c.levels)})" for c in encoded if c.levels and not c.has_reference
        ],
        "Reference levels": [f"{c.name}={c.levels[0]}" for c in encoded if c.has_reference],
        "True as 1 and false as 0": [c.name for c in encoded if c.kind == "boolean"],
    }
    return [f"{how}: {listing(names, quote=False)}" for how, names in groups.items() if names]


def _wrap(table: Any) -> nw.DataFrame:
    import narwhals as nw

    frame = nw.from_native(table)
    return frame.collect() if isinstance(frame, nw.LazyFrame) else frame


def _open(X: Any) -> tuple[Any, tuple[str, ...]]:
    """Return a native table that is in memory, and its column names."""
    if hasattr(type(X), "to_dask_array"):
        raise TypeError(
            "a Dask DataFrame is not supported; pass its compute() if that fits in memory, "
            "or else its to_dask_array(lengths=True)"
        )
    table = X if hasattr(type(X), "__array__") else _wrap(X).to_native()
    if hasattr(type(table), "column_names"):  # Arrow.
        import pyarrow

        names = tuple(table.column_names)
        if isinstance(table, pyarrow.RecordBatch):
            table = pyarrow.Table.from_batches([table])
    elif isinstance(headings := table.columns, list):  # Polars, whose names are always distinct.
        return table, tuple(headings)
    elif headings.inferred_type == "string" and headings.is_unique and not headings.hasnans:
        return table, tuple(headings.tolist())
    else:
        names = tuple(map(str, headings.tolist()))
    refuse_duplicates(names)
    return table, names


def _select(table: Any, positions: list[int]) -> Any:
    if hasattr(type(table), "iloc"):  # pandas, all of whose names Narwhals would check again.
        return table.iloc[:, positions]
    return _wrap(table)[:, positions].to_native()


def _split(table: Any, names: tuple[str, ...], apart: Sequence[int]) -> Cells:
    """Convert all plain numeric columns but those `apart` in one step."""
    # Native types, because translating 50,000 of them takes longer than fitting a path.
    if hasattr(type(table), "column_names"):  # Arrow.
        batches, are_doubles = table.to_batches(), set(map(str, table.schema.types)) == {"double"}
        if are_doubles and len(batches) == 1 and not apart:
            return Cells(names, batches[0].to_tensor(null_to_nan=True, row_major=False).to_numpy())
        table = _wrap(table)
    dtypes = table.dtypes if hasattr(type(table), "dtypes") else list(table.schema.values())
    dtypes = dtypes if isinstance(dtypes, list) else dtypes.tolist()
    types = list(map(type, dtypes))
    examples = [dtypes[types.index(kind)] for kind in set(types)]
    if not apart and all(getattr(t, "fill_value", None) == 0 for t in dtypes):  # Sparse pandas.
        return Cells(names, sparse.csc_array(table.sparse.to_coo()))
    odd = {type(t) for t in examples if not PLAIN_TYPE.fullmatch(str(t)) or hasattr(t, "na_value")}
    if not (odd or apart):
        return Cells(names, table.to_numpy())
    frame = _wrap(table)
    positions = sorted({j for j, kind in enumerate(types) if kind in odd}.union(apart))
    others = dict(zip(positions, frame[:, positions].iter_columns(), strict=True))
    plain = np.delete(np.arange(len(names)), positions).tolist()
    return Cells(names, frame[:, plain].to_numpy() if plain else np.empty((len(frame), 0)), others)


def _refuse_missing(cells: Cells) -> None:
    names, plain = cells.names, cells.plain
    gaps = {names[j]: _missing(series) for j, series in cells.others.items()}
    if isinstance(plain, np.ndarray) and np.isnan(plain.min(initial=0)):
        plain_names = [name for name in names if name not in gaps]
        gaps.update(zip(plain_names, np.isnan(plain).T, strict=True))
    if counts := {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}:
        raise missing_values_error(counts, np.any([gaps[name] for name in counts], axis=0))


def _missing(series: nw.Series) -> np.ndarray:
    missing = series.is_null()
    if series.dtype.is_float():
        missing = missing | series.is_nan().fill_null(True)
    return missing.to_numpy()


def _factorized(series: nw.Series) -> Factor:
    gaps, native = _missing(series), series.to_native()
    if hasattr(native, "factorize") and not (gaps.any() or series.dtype.is_nested()):
        codes, values = native.factorize()  # pandas needs no Python object for each cell.
        return Factor(values.tolist(), codes.astype(np.min_scalar_type(len(values))))
    cells = _to_list(series)
    for row in np.flatnonzero(gaps).tolist():
        cells[row] = None
    return Factor.of(cells)


def _to_list(series: nw.Series) -> list[Any]:
    import narwhals as nw

    # Arrow's own list takes a microsecond for each cell.
    if series.implementation.is_pyarrow() and series.dtype in (nw.Categorical, nw.String):
        return series.to_numpy().tolist()
    return series.to_list()


def _to_numpy(series: nw.Series) -> np.ndarray:
    import narwhals as nw

    is_foreign = series.dtype in (nw.Decimal, nw.Int128, nw.UInt128)  # To NumPy.
    return (series.cast(nw.Float64) if is_foreign else series).to_numpy()

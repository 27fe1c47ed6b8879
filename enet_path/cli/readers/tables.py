"""A file's named columns, whatever its format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from enet_path.cli.names import columns_named
from enet_path.cli.readers import cells
from enet_path.cli.readers.delimited import read_delimited
from enet_path.cli.readers.layout import Columns, Layout, refuse_units
from enet_path.cli.readers.matrices import is_matrix, read_matrix
from enet_path.cli.readers.opening import ends, reading
from enet_path.cli.readers.parquet import read_parquet
from enet_path.cli.readers.workbooks import read_workbook
from enet_path.inputs.columns import fold
from enet_path.runtime import parallel

UNREAD_ENDINGS = (".xls", ".ods", ".rds", ".rdata", ".sav", ".dta", ".json", ".zip", ".tar.gz")
# What pandas calls an index that it has written out.
INDEX_NAMES = ("Unnamed: 0", "__index_level_0__")


@dataclass(frozen=True)
class Conventions:
    """What the user has said about how the files are written."""

    encoding: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = cells.MISSING
    sheet: str | None = None


class Table:
    """A file's columns. They get their types on request, so unused ones cannot cause errors.

    The header is the row that has one of the `expected` names.

    Attributes
    ----------
    names : list of str
    n_rows : int
    index : set of str
        The names of the columns that only identify rows.
    """

    def __init__(self, file: Path, expected: Collection[str], conventions: Conventions):
        self.file, self._conventions = file, conventions
        self.index: set[str] = set()
        self._delimiter: str | None = None
        self._layout: Layout | None = None  # A file that has none has its own types.
        keys = set(map(fold, expected))
        pa.set_cpu_count(parallel.threads())  # Arrow has a pool of its own.
        if ends(file, ".parquet", ".pq"):
            with reading(file, "Parquet"):
                columns, self.index, self._faults = read_parquet(file)
        elif ends(file, ".xlsx", ".xlsm"):
            with reading(file, "a workbook"):
                columns, self._layout, self._faults = read_workbook(file, keys, conventions.sheet)
        elif ends(file, *UNREAD_ENDINGS):
            raise ValueError(f"cannot read {file}: save it as CSV, Parquet or xlsx")
        else:
            self._faults = {}
            with reading(file, "a table"):
                columns, self._layout, self._delimiter = read_delimited(
                    file, keys, conventions.encoding
                )
        self._columns = {name: c for name, c in columns.items() if name not in INDEX_NAMES}
        self.names = list(self._columns)
        self.n_rows = len(next(iter(columns.values()), ()))

    def take(
        self, names: Sequence[str], labels: Collection[str] = (), alike: Collection[str] = ()
    ) -> Columns:
        """Return the named columns, with nulls for their gaps.

        Those in `labels` are not read as numbers. Any that are `alike` can settle a doubt about
        the decimal mark.
        """
        if name := next((name for name in names if name in self._faults), None):
            raise ValueError(f"column {name!r} holds {self._faults[name]}. {cells.CORRECT_IT}")
        columns = {name: self._columns[name] for name in names}
        if self._layout is None:
            floats = (name for name in names if pa.types.is_floating(columns[name].type))
            return columns | {name: cells.without_nan(columns[name]) for name in floats}
        missing, decimal = self._conventions.missing, self._conventions.decimal
        wanted = columns.keys() - set(labels)
        with reading(self.file, "a table"):
            refuse_units(self._layout, wanted, missing)
        if self._delimiter is None:  # A workbook has real numbers, and so no decimal mark.
            decimal = None
        elif decimal is None:
            others = {n: c for n, c in self._columns.items() if n in alike and n not in columns}
            unknown = {name: column for name, column in columns.items() if name in wanted}
            decimal = cells.decimal_mark(unknown, others, missing, self._delimiter)
        return cells.convert(columns, set(labels), missing, decimal)

    def text(self, names: Sequence[str]) -> dict[str, list[str]]:
        """Return the named columns as they were written."""
        return {
            name: ["" if v is None else str(v).strip() for v in self._columns[name].to_pylist()]
            for name in names
        }

    def restore_first_value(self, headed: bool) -> None:
        """Give a single column its heading back as data, if it is a number or one of the values."""
        ((name, column),) = self._columns.items()
        if self._layout is None:
            return
        if not headed or re.fullmatch(cells.DIGITS, name) or name in self.text([name])[name]:
            self._columns[name] = pa.chunked_array([pa.array([name]), *column.chunks])


def read_vector(source: str, conventions: Conventions, *, text: bool, headed: bool = True) -> Any:
    """Read FILE, which has one value a row with or without a heading, or FILE:COLUMNS.

    Columns are returned as a table, which keeps their names.
    """
    file, column = Path(source), None
    if not file.exists() and ":" in source:
        stem, _, column = source.rpartition(":")
        file = Path(stem)
    if not file.exists():
        raise ValueError(f"{source!r} is neither a file nor an array stored with the matrix")
    if is_matrix(file):
        return read_matrix(file)[0]
    table = Table(file, [column, *column.split(",")] if column else [], conventions)
    names = [name for name in table.names if name not in table.index]
    if column:
        names = columns_named([column], table.names, file)
    elif len(names) != 1:
        raise ValueError(f"{file} has {len(names)} columns; choose one, as in {file}:NAME")
    elif len(table.names) == 1:
        table.restore_first_value(headed)
    return pa.table(table.take(names, labels=names if text else []))

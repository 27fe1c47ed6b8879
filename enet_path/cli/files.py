"""Read tables, matrices and vectors, each by the ending of its file's name."""

import gzip
import io
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from enet_path.cli import cells, sheets
from enet_path.cli.sheets import Columns
from enet_path.inputs.columns import fold, listing, refuse_duplicates
from enet_path.runtime.memory import require

MATRIX_ENDINGS = (".npy", ".npz", ".mtx", ".mtx.gz")
UNREAD_ENDINGS = (".xls", ".ods", ".rds", ".rdata", ".sav", ".dta", ".json", ".gz", ".zip")
# What pandas calls an index that it has written out.
INDEX_NAMES = ("Unnamed: 0", "__index_level_0__")


@dataclass(frozen=True)
class Conventions:
    """What the user has said about how the files are written."""

    encoding: str | None = None
    decimal: str | None = None
    missing: Sequence[str] | None = None
    sheet: str | None = None


class Table:
    """A file's columns. They get their types on request, so unused ones cannot cause errors.

    The header is the row that has one of the `expected` names.
    """

    def __init__(self, file: Path, expected: Collection[str], conventions: Conventions):
        self.file, self._conventions = file, conventions
        self._delimiter: str | None = None
        self._typed = _ends(file, ".parquet", ".pq")
        if self._typed:
            with _reading(file, "Parquet"):
                columns = _read_parquet(file)
        elif _ends(file, ".xlsx", ".xlsm"):
            with _reading(file, "a workbook"):
                columns = sheets.read_workbook(file, expected, conventions.sheet)
        elif _ends(file, *UNREAD_ENDINGS):
            raise ValueError(f"cannot read {file}: save it as CSV, Parquet or xlsx")
        else:
            columns, self._delimiter = sheets.read_text(file, expected, conventions.encoding)
        self._columns = {name: c for name, c in columns.items() if name not in INDEX_NAMES}
        self.names = list(self._columns)

    def take(self, names: Sequence[str], labels: Collection[str] = ()) -> Columns:
        """Return the named columns. Those in `labels` are not read as numbers."""
        columns = {name: self._columns[name] for name in names}
        if self._typed:
            return columns
        return cells.convert(
            columns,
            labels=set(labels),
            missing=self._conventions.missing,
            decimal=self._conventions.decimal,
            delimiter=self._delimiter,
        )

    def text(self, names: Sequence[str]) -> Columns:
        """Return the named columns as they were written."""
        return {name: self._columns[name].cast(pl.String).fill_null("") for name in names}

    def restore_first_value(self, headed: bool) -> None:
        """Give a single column its heading back as data, if it is a number or one of the values."""
        ((name, column),) = self._columns.items()
        if not self._typed and (not headed or re.fullmatch(cells.DIGITS, name) or name in column):
            self._columns[name] = pl.concat([pl.Series([name]), column])


def is_matrix(file: Path) -> bool:
    """Tell a file of bare numbers from a table."""
    return _ends(file, *MATRIX_ENDINGS)


def read_matrix(file: Path) -> tuple[Any, dict[str, np.ndarray]]:
    """Return a matrix, and any other arrays stored beside it. A .npy file is only mapped."""
    if _ends(file, ".npy"):
        with _reading(file, "a NumPy array"):
            return np.lib.format.open_memmap(file, mode="r"), {}
    if _ends(file, ".npz"):
        with _reading(file, "a NumPy archive"):
            return _read_archive(file)
    with _reading(file, "Matrix Market"):
        return _read_matrix_market(file), {}


def read_vector(source: str, conventions: Conventions, *, text: bool, headed: bool = True) -> Any:
    """Read FILE, which has one value a row with or without a heading, or FILE:COLUMN."""
    file, column = Path(source), None
    if not file.exists() and ":" in source:
        stem, _, column = source.rpartition(":")
        file = Path(stem)
    if not file.exists():
        raise ValueError(f"{source!r} is neither a file nor an array stored with the matrix")
    if is_matrix(file):
        return read_matrix(file)[0]
    table = Table(file, [column] if column else [], conventions)
    if column is None and len(table.names) > 1:
        raise ValueError(f"{file} has several columns; choose one, as in {file}:{table.names[-1]}")
    name = find_names([column], table.names, str(file))[0] if column else table.names[0]
    if column is None:
        table.restore_first_value(headed)
    return table.take([name], labels=[name] if text else [])[name]


def find_names(asked: Sequence[str], names: Sequence[str], where: str) -> list[str]:
    """Match names as typed to the real ones: exactly, or else whatever their letter case."""
    exact = set(names)
    if exact.issuperset(asked):
        return list(asked)
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(fold(name), []).append(name)
    matches = {a: [a] if a in exact else alike.get(fold(a), []) for a in asked}
    if absent := [name for name, found in matches.items() if not found]:
        from difflib import get_close_matches

        close = get_close_matches(fold(absent[0]), alike, n=1, cutoff=0.75)
        hint = f"It has {listing(names)}."
        if close and alike[close[0]][0] not in asked:
            hint = f"Did you mean {alike[close[0]][0]!r}?"
        raise ValueError(f"{where} has no column {listing(absent)}. {hint}")
    for name, found in matches.items():
        if len(found) > 1:
            raise ValueError(f"{name!r} could be any of {listing(found)}; type it exactly")
    return [matches[name][0] for name in asked]


def _ends(file: Path, *endings: str) -> bool:
    return file.name.lower().endswith(endings)


@contextmanager
def _reading(file: Path, form: str) -> Iterator[None]:
    """Name the file in whatever a reader raises: a damaged one can provoke anything."""
    file.open("rb").close()
    try:
        yield
    except MemoryError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        raise ValueError(f"cannot read {file} as {form}: {error}") from None


def _read_parquet(file: Path) -> Columns:
    # Polars' own reader aborts the whole process on some damaged files.
    import pyarrow
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file, page_checksum_verification=True) as source:
        n, p = source.metadata.num_rows, source.metadata.num_columns
        require(32 * n * p, f"{file}, with {n:,} rows and {p:,} columns,")
        table = source.read()
    table.validate(full=True)
    refuse_duplicates(table.column_names)
    without_metadata = pyarrow.table(table.columns, names=table.column_names)
    return pl.DataFrame(without_metadata).to_dict()


def _read_archive(file: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with zipfile.ZipFile(file) as archive:
        require(2 * sum(member.file_size for member in archive.infolist()), f"reading {file}")
    with np.load(file) as archive:
        arrays = dict(archive)
    if "format" in arrays:
        return sparse.load_npz(file), {}
    if {"data", "indices", "indptr", "shape"} <= arrays.keys():
        parts = tuple(arrays.pop(name) for name in ("data", "indices", "indptr"))
        n, p = arrays.pop("shape")
        if n == p:
            raise ValueError("it does not say if it is by rows or columns; use sparse.save_npz")
        layout = sparse.csc_array if len(parts[2]) == p + 1 else sparse.csr_array
        return layout(parts, shape=(n, p)), arrays
    if "X" in arrays or len(arrays) == 1:
        return arrays.pop("X" if "X" in arrays else next(iter(arrays))), arrays
    raise ValueError(f"it has no sparse matrix and no array called X, only {listing(arrays)}")


def _read_matrix_market(file: Path) -> Any:
    from scipy.io import mminfo, mmread

    n, p, entries = mminfo(file)[:3]
    require(200 * entries + 8 * (n + p), f"{file}, a {n:,} × {p:,} matrix of {entries:,} entries,")
    room = 100 * entries + 2**24
    with gzip.open(file) if _ends(file, ".gz") else file.open("rb") as stream:
        text = stream.read(room)
    if len(text) == room:
        raise ValueError(f"it is far too long for the {entries:,} entries that it declares")
    # SciPy reads "1,5" as 1, and crashes on a NUL or on some last lines without a line end.
    body = re.sub(rb"\A(\s*%.*)+", b"", text, count=1)
    if stray := body.translate(None, b"0123456789+-.eE \t\r\n"):
        raise ValueError(f"its numbers contain the character {chr(stray[0])!r}")
    return mmread(io.BytesIO(text + b"\n"), spmatrix=False)

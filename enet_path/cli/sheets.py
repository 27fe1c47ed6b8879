"""Find the table in a text file or workbook, and return its columns as text."""

import csv
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from enet_path.inputs.columns import NUMBER, fold, listing, refuse_duplicates
from enet_path.runtime.memory import require

Columns = dict[str, pl.Series]
Row = tuple[int, list[str]]  # A line number and its cells.

# In order of preference: a comma can also be a decimal mark, and a space part of a name.
DELIMITERS = "\t;|, "
TOTALS = ("total", "totals", "grand total", "sum")
SAMPLE_ROWS = 40
BATCH_CELLS = 200_000
# Peak memory from a file to its matrix, with some room to spare.
BYTES_PER_CELL = 100
BYTES_PER_COLUMN = 3000


def read_text(file: Path, expected: Collection[str], encoding: str | None) -> tuple[Columns, str]:
    """Return a delimited file's columns and delimiter. `expected` names mark the header."""
    from bs4 import UnicodeDammit

    require(6 * file.stat().st_size, f"reading {file}")
    logging.getLogger("bs4.dammit").disabled = True  # It takes an empty file for a failure.
    # A byte-order mark decides, and otherwise the first encoding that fits.
    encodings = [encoding or "utf-8", "windows-1252", "latin-1"]
    data = (
        UnicodeDammit(file.read_bytes(), user_encodings=encodings).unicode_markup or ""
    ).encode()
    if b"\0" in data:
        raise ValueError(f"{file} is not text, or is in an encoding that --encoding must name")
    n_delimiters = max(map(data.count, DELIMITERS.strip(" ").encode())) or data.count(b" ")
    require(BYTES_PER_CELL * (n_delimiters + data.count(b"\n")), f"reading {file}")
    keys = set(map(fold, expected))
    delimiter = max(DELIMITERS, key=lambda mark: _plausibility(_parse(data, mark), keys))
    try:
        return _tabulate(_parse(data, delimiter), keys, delimiter), delimiter
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None


def read_workbook(file: Path, expected: Collection[str], sheet: str | None) -> Columns:
    """Return the columns of the named sheet, or of the one that has the `expected` names."""
    import openpyxl

    with zipfile.ZipFile(file) as archive:
        require(4 * sum(member.file_size for member in archive.infolist()), f"reading {file}")
    keys = set(map(fold, expected))
    # openpyxl warns about styles and extensions, which have no bearing on the values.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        sheets = [s for s in book.worksheets if sheet is None or fold(s.title) == fold(sheet)]
        if not sheets:
            raise ValueError(f"no sheet is called {sheet!r}; there are {listing(book.sheetnames)}")
        found = [s for s in sheets if _plausibility(_worksheet_rows(s), keys)[0]]
        if len(found) > 1:
            titles = listing(s.title for s in found)
            raise ValueError(f"several sheets could be meant: {titles}. Choose one with --sheet.")
        return _tabulate(_worksheet_rows((found or sheets)[0]), keys, delimiter=None)


def _parse(data: bytes, delimiter: str) -> Iterator[Row]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    if b'" ' in data and delimiter != " ":
        padding = re.compile(rf'(?<=") +(?=[{delimiter}\r\n]|$)')
        lines = (padding.sub("", line) for line in lines)
    # Strict, or one stray quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = f"line {line} has a stray quotation mark or an endless cell ({error})"
            raise ValueError(problem) from None
        if any(map(str.strip, cells)):
            yield line, cells
        line = reader.line_num + 1


def _worksheet_rows(sheet: Any) -> Iterator[Row]:
    # The declared size is often wrong, and every row would be padded to it.
    sheet.reset_dimensions()
    for line, values in enumerate(sheet.values, start=1):
        if line > 2**20:
            raise ValueError("it has more rows than a workbook can hold")
        cells = ["" if value is None else str(value) for value in values]
        if any(map(str.strip, cells)):
            yield line, cells


def _width(cells: list[str]) -> int:
    """Count the cells up to the last that is not blank."""
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1].strip())


def _find_header(sample: list[Row], keys: set[str]) -> tuple[int, bool]:
    """Return the first row that has an expected name and is as full as the table's rows.

    Titles and notes are not that full. Also tell whether any row had such a name.
    """
    filled = [sum(1 for cell in cells if cell.strip()) for _, cells in sample]
    usual = sorted(filled)[len(filled) // 2]
    named = [not keys.isdisjoint(map(fold, cells)) for _, cells in sample]
    # Numbers below a full row are data, even if a label among them is an expected name.
    top = next(i for i, count in enumerate(filled) if count >= min(usual, max(usual - 1, 3)))
    for i in range(top + 1, len(sample)):
        named[i] = named[i] and not any(map(NUMBER.fullmatch, sample[i][1]))
    header = max(range(len(sample)), key=lambda i: (named[i], 2 * filled[i] > usual))
    return header, named[header]


def _sample(rows: Iterator[Row]) -> Iterator[Row]:
    """Yield the first rows: fewer of them if they are very long."""
    cells = 0
    for count, row in enumerate(islice(rows, SAMPLE_ROWS)):
        yield row
        cells += len(row[1])
        if cells > BATCH_CELLS and count:
            return


def _plausibility(rows: Iterator[Row], keys: set[str]) -> tuple[bool, bool, int]:
    """Score a split: whether the names are there, the rows fit the header, and quotes pair."""
    sample: list[Row] = []
    with suppress(ValueError):  # Quotes look stray under the wrong delimiter.
        sample.extend(_sample(rows))
    if not sample:
        return False, False, 0
    header, named = _find_header(sample, keys)
    width = len(sample[header][1])
    fitting = sum(len(cells) - width in (0, 1) for _, cells in sample[header:])
    return named, width > 1 and 2 * fitting > len(sample), len(sample)


def _tabulate(rows: Iterator[Row], keys: set[str], delimiter: str | None) -> Columns:
    sample = list(_sample(rows))
    if not sample:
        raise ValueError("it is empty")
    start, _ = _find_header(sample, keys)
    header, body = sample[start][1], sample[start + 1 :]
    names = [name.strip() for name in header[: _width(header)]]
    # R's write.table gives the row names no cell in the header. With commas, the same shape is
    # more likely to come from a decimal comma.
    one_over = body and all(len(cells) == len(header) + 1 for _, cells in body)
    if delimiter not in (",", None) and one_over and any(cells[-1].strip() for _, cells in body):
        names.insert(0, "")
    refuse_duplicates([name for name in names if name])
    require(BYTES_PER_COLUMN * len(names), f"a table of {len(names):,} columns")
    cells = _gather(chain(body, rows), len(names), pad=delimiter is None)
    n = len(cells) // len(names)
    by_column = cells.gather(np.arange(len(cells)).reshape(n, len(names)).T.ravel())
    columns = {}
    first = next((j for j in range(len(names)) if names[j] or any(by_column[j * n : j * n + n])), 0)
    for j, name in enumerate(names):
        column = by_column.slice(j * n, n)
        if j == first and n and fold(column[-1]) in TOTALS and column[-1] not in column[:-1]:
            raise ValueError(f"the last row, {column[-1]!r}, looks like a summary; delete it")
        if name:
            columns[name] = column
        elif j != first and (column != "").any():  # An unnamed first column holds row names.
            raise ValueError(f"column {j + 1} has values but no name in the header")
    return columns


def _gather(rows: Iterator[Row], width: int, pad: bool) -> pl.Series:
    """Return all cells, row by row, stripped. Batches keep Python's own strings few."""
    batches = []
    batch: list[str] = []
    for line, cells in rows:
        if len(cells) != width:
            if _width(cells) > width or (len(cells) < width and not pad):
                raise ValueError(
                    f"line {line} has {len(cells):,} cell{'s' * (len(cells) > 1)} but the header "
                    f"has {width:,}; it starts with {listing(filter(None, cells), limit=1)}"
                )
            cells = cells[:width] + [""] * (width - len(cells))
        batch += cells
        if len(batch) > BATCH_CELLS:
            batches.append(pl.Series(batch, dtype=pl.String))
            batch = []
            require(BYTES_PER_CELL * BATCH_CELLS * len(batches) // 2, f"the table to line {line:,}")
    batches.append(pl.Series(batch, dtype=pl.String))
    return pl.concat(batches, rechunk=True).str.strip_chars()

"""Read delimited text into columns of text.

Arrow reads a regular file. It lets a stray quotation mark swallow rows, allows no padding and is
costly on very many columns. So any other file goes through the `csv` module, which also tells on
which line a fault lies.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
from pyarrow import csv as arrow_csv

from enet_path.cli.readers.layout import (
    BYTES_PER_CELL,
    BYTES_PER_COLUMN,
    Columns,
    Layout,
    Row,
    find_layout,
    gather,
    is_blank,
    name_columns,
    plausibility,
)
from enet_path.cli.readers.opening import decode, read_bytes
from enet_path.runtime.memory import require

# In order of preference: a comma can also be a decimal mark, and a space part of a name.
DELIMITERS = "\t;|, "
LINE_END = re.compile(rb"\r\n|\r|\n")
# Arrow reserves room for each column of each block: 1 GB for 140 MB in 50,000 columns.
MAX_ARROW_COLUMNS = 1000
BLOCK_BYTES = 2**22


def read_delimited(file: Path, keys: set[str], encoding: str | None) -> tuple[Columns, Layout, str]:
    """Return a file's columns, their layout and the delimiter. The `keys` mark the header."""
    data = decode(read_bytes(file), encoding).encode()
    if b"\0" in data:
        raise ValueError("it is not text, or is in an encoding that --encoding must name")
    n_delimiters = max(map(data.count, DELIMITERS.strip(" ").encode())) or data.count(b" ")
    n_lines = 1 + (data.count(b"\n") or data.count(b"\r"))
    n_cells = n_delimiters + n_lines
    require((BYTES_PER_CELL + BYTES_PER_COLUMN / n_lines) * n_cells, f"reading {file}")
    scores = {mark: plausibility(_rows(data, mark), keys) for mark in DELIMITERS}
    delimiter = max(scores, key=scores.__getitem__)
    rows = _rows(data, delimiter)
    layout = find_layout(rows, keys, delimiter)
    cells = _read_regular(data, delimiter, layout)
    del data  # The rows hold it for as long as they need it.
    if cells is None:
        cells = gather(chain(layout.first_rows, rows), len(layout.names), pad=False)
    return name_columns(layout.names, cells), layout, delimiter


def _rows(data: bytes, delimiter: str) -> Iterator[Row]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    if delimiter != " ":
        # A whole quoted cell, so that nothing inside one is taken for padding.
        padded = re.compile(rf'(?<![^{delimiter}]) *("(?:[^"]|"")*+") *(?![^{delimiter}\r\n])')
        lines = (padded.sub(r"\1", line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"line {line} has a stray quotation mark or an endless cell ({error})"
        raise ValueError(problem) from None


def _read_regular(data: bytes, delimiter: str, layout: Layout) -> list[pa.ChunkedArray] | None:
    """Return the columns, if quotation marks enclose whole cells and each row fits the header."""
    if delimiter == " " or not layout.first_rows or len(layout.names) > MAX_ARROW_COLUMNS:
        return None
    above = islice(LINE_END.finditer(data), layout.first_rows[0].line - 1)
    body = memoryview(data)[max(end.end() for end in above) :]
    inside = rf"[^{delimiter}\r\n]"
    if not re.fullmatch(rf'(?:[^"]+|(?<!{inside})"(?:[^"]+|"")*+"(?!{inside}))*+'.encode(), body):
        return None
    positions = list(map(str, range(len(layout.names))))
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body),
            arrow_csv.ReadOptions(
                column_names=positions, block_size=BLOCK_BYTES, use_threads=False
            ),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    blank = is_blank(table[0])
    for column in table.itercolumns():
        if not blank.any():
            return list(table.columns)
        blank = blank & is_blank(column)
    return list(table.filter(~blank).columns)

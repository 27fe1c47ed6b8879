"""Find the table among the rows of a text file or a worksheet."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enet_path.inputs.columns import NUMBER, fold, listing, refuse_duplicates
from enet_path.runtime.memory import require

Columns = dict[str, pa.ChunkedArray]

TOTALS = ("total", "totals", "grand total", "sum")
SAMPLE_ROWS = 40
# Cells that are handled together: enough to spread a call's cost, and few enough to copy freely.
BATCH_CELLS = 200_000
TRANSPOSING_PASSES = 32
# Peak memory from a file to its matrix, with some room to spare.
BYTES_PER_CELL = 40
BYTES_PER_COLUMN = 3000


class Row(NamedTuple):
    """A row that is not blank, with the line on which it starts."""

    line: int
    cells: list[str]


class Layout(NamedTuple):
    """Where a table lies.

    Attributes
    ----------
    names : list of str
        The heading over each cell of a row, which is empty where there is none.
    header_line : int
    first_rows : list of Row
        A sample of the rows under the header.
    """

    names: list[str]
    header_line: int
    first_rows: list[Row]


def find_layout(rows: Iterator[Row], keys: set[str], delimiter: str | None) -> Layout:
    """Read a sample of the rows, and find the header: the row that has one of the `keys`."""
    sample = list(_sample(rows))
    if not sample:
        raise ValueError("it is empty")
    start, _ = _find_header(sample, keys)
    (line, header), body = sample[start], sample[start + 1 :]
    names = [name.strip() for name in header[: _width(header)]]
    # R's write.table gives the row names no cell in the header. With commas, the same shape is
    # more likely to come from a decimal comma.
    one_over = body and all(len(row.cells) == len(header) + 1 for row in body)
    if delimiter not in (",", None) and one_over and any(row.cells[-1].strip() for row in body):
        names.insert(0, "")
    refuse_duplicates([name for name in names if name])
    require(BYTES_PER_COLUMN * len(names), f"a table of {len(names):,} columns")
    return Layout(names, line, body)


def plausibility(rows: Iterator[Row], keys: set[str]) -> tuple[bool, bool, int]:
    """Score a split: whether the names are there, the rows fit the header, and quotes pair."""
    sample: list[Row] = []
    with suppress(ValueError):  # Quotes look stray under the wrong delimiter.
        sample.extend(_sample(rows))
    if not sample:
        return False, False, 0
    header, named = _find_header(sample, keys)
    width = _width(sample[header].cells)
    # One cell more can be a row's name.
    rest = [row.cells for row in sample[header:]]
    fitting = sum(len(cells) >= width >= _width(cells) - 1 for cells in rest)
    # An empty row such as ",,," is not blank under another delimiter.
    n_real = sum(any(cell.strip(",;|\t ") for cell in row.cells) for row in sample)
    return named, width > 1 and 2 * fitting > len(sample), n_real


def gather(rows: Iterable[Row], width: int, pad: bool) -> list[pa.ChunkedArray]:
    """Turn rows into columns of text. Short rows are an error unless `pad` is set."""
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
            # A copy has none of the spare room that the array took as it grew.
            batches.append(pa.concat_arrays([pa.array(batch, pa.string())]))
            batch = []
            require(BYTES_PER_CELL * BATCH_CELLS * len(batches), f"the table to line {line:,}")
    return list(_transposed([*batches, pa.array(batch, pa.string())], width))


def _transposed(batches: list[pa.Array], width: int) -> Iterator[pa.ChunkedArray]:
    """Yield the columns of batches of whole rows, copying only a few columns at a time."""
    for some in np.array_split(np.arange(width), min(width, TRANSPOSING_PASSES)):
        places = (np.add.outer(np.arange(0, len(batch), width), some) for batch in batches)
        by_row = pa.concat_arrays(list(map(pc.take, batches, map(np.ravel, places))))
        n = len(by_row) // len(some)
        by_column = by_row.take(np.arange(len(by_row)).reshape(n, len(some)).T.ravel())
        for j in range(len(some)):
            yield pa.chunked_array([by_column.slice(j * n, n)])


def name_columns(names: list[str], cells: list[pa.ChunkedArray]) -> Columns:
    """Put each column under its heading, and leave out blank columns and row names."""
    first = next((j for j, name in enumerate(names) if name or not is_blank(cells[j]).all()), 0)
    labels = pc.utf8_trim_whitespace(cells[first])
    last = labels[-1].as_py() if len(labels) else ""
    if fold(last) in TOTALS and labels.index(last).as_py() == len(labels) - 1:
        raise ValueError(f"the last row, {last!r}, looks like a summary; delete it")
    for j, name in enumerate(names):
        if not name and j != first and not is_blank(cells[j]).all():
            raise ValueError(f"column {j + 1} has values but no name in the header")
    return {name: column for name, column in zip(names, cells, strict=True) if name}


def is_blank(cells: pa.ChunkedArray) -> np.ndarray:
    """Mark the cells that have nothing but spaces."""
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""))


def refuse_units(layout: Layout, wanted: Collection[str], missing: Collection[str]) -> None:
    """Raise an error if the first row has words over most of the columns of numbers."""
    if len(layout.first_rows) < 2:
        return
    (line, first), *rest = layout.first_rows
    absent = {"", *missing}
    words, n_numbers = [], 0
    for j, (name, cell) in enumerate(zip(layout.names, map(str.strip, first), strict=False)):
        if name not in wanted or cell in absent:
            continue
        if _is_number(cell):
            n_numbers += 1
            continue
        below = {row.cells[j].strip() for row in rest if j < len(row.cells)} - absent
        if below and all(map(_is_number, below)):
            words.append(cell)
    if len(words) > n_numbers:
        raise ValueError(
            f"line {line} has {listing(words, limit=3)} above numbers, so it looks like a row of "
            "units or a second header. Delete it, or give --missing the words for missing values."
        )


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.lstrip("+-").lower() in ("inf", "infinity", "nan")


def _width(cells: list[str]) -> int:
    """Count the cells up to the last that is not blank."""
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1].strip())


def _sample(rows: Iterator[Row]) -> Iterator[Row]:
    """Yield the first rows: fewer of them if they are very long."""
    cells = 0
    for count, row in enumerate(islice(rows, SAMPLE_ROWS)):
        yield row
        cells += len(row.cells)
        if cells > BATCH_CELLS and count > 1:
            return


def _find_header(sample: list[Row], keys: set[str]) -> tuple[int, bool]:
    """Return the first row that has an expected name and is as full as the table's rows.

    Titles and notes are not that full. Also tell whether any row had such a name.
    """
    filled = [sum(1 for cell in row.cells if cell.strip()) for row in sample]
    usual = sorted(filled)[len(filled) // 2]
    top = next(i for i, count in enumerate(filled) if count >= min(usual, max(usual - 1, 3)))
    named = [
        # Numbers below a full row are data, even if a label among them is an expected name.
        not (i > top and any(map(NUMBER.fullmatch, row.cells)))
        and not keys.isdisjoint(map(fold, row.cells))
        for i, row in enumerate(sample)
    ]
    header = max(range(len(sample)), key=lambda i: (named[i], 2 * filled[i] > usual))
    return header, named[header]

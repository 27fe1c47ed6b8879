"""Turn columns of text into numbers, true/false values and labels.

Columns go through each step in batches, so that many columns cost no more than many rows.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enet_path.cli.readers.layout import BATCH_CELLS, Columns
from enet_path.inputs.columns import ColumnError, listing

MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")
DIGITS = r"[-+−]?[0-9.,'’\s]+([eE][-+]?[0-9]+)?"
# What can separate thousands, for each decimal mark.
GROUPING = {".": "[,'’ \u00a0\u202f]", ",": "[.'’ \u00a0\u202f]"}
SPREADSHEET_ERROR = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!|N/A)")
TIME = re.compile(r"(-?\d+ days?,? )?\d+:[0-5]\d(:[0-5]\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)
CORRECT_IT = "Correct it, or leave it out with --drop."


class Batch:
    """The cells of some columns, end to end and trimmed, with nulls for those that are missing."""

    def __init__(self, columns: Columns, missing: Collection[str]):
        self.names = list(columns)
        chunks = chain.from_iterable(column.chunks for column in columns.values())
        text = pc.utf8_trim_whitespace(pa.chunked_array(chunks, pa.string()).combine_chunks())
        self.text = pc.if_else(pc.is_in(text, pa.array(["", *missing])), None, text)
        self.n_rows = len(text) // len(columns)

    def matches(self, pattern: str) -> np.ndarray:
        """Mark the cells that have the pattern or are missing, with a row for each column."""
        found = pc.match_substring_regex(self.text, pattern).fill_null(True)
        return np.asarray(found).reshape(len(self.names), self.n_rows)

    def has(self, character: str) -> bool:
        """Tell quickly whether any cell may have the character."""
        return character.encode() in bytes(self.text.buffers()[-1] or b"")

    def numbers(self, mark: str | None) -> Columns:
        """Return the columns in which every cell is a number or is missing."""
        numeric: Any = np.ones(len(self.names), bool)
        if mark == "," or (values := _plain_numbers(self.text)) is None:
            numeric = self.matches(_number_pattern(mark)).all(axis=1)
            mark = mark or "."
            text = pc.if_else(np.repeat(numeric, self.n_rows), self.text, None)
            text = pc.replace_substring_regex(text, GROUPING[mark], "")
            text = pc.replace_substring(pc.replace_substring(text, mark, "."), "−", "-")
            values = text.cast(pa.float64())
        values = without_nan(values)
        return {self.names[j]: self.column(values, j) for j in np.flatnonzero(numeric).tolist()}

    def column(self, cells: pa.Array, j: int) -> pa.ChunkedArray:
        """Cut one column out of an array that is laid out like the text."""
        return pa.chunked_array([cells.slice(j * self.n_rows, self.n_rows)])

    def quote(self, cells: np.ndarray) -> str | None:
        """Quote the first of the marked cells that is not missing."""
        for cell in np.flatnonzero(cells.ravel() & np.asarray(self.text.is_valid()))[:1]:
            name = self.names[cell // self.n_rows]
            return f"{listing([self.text[cell].as_py()])} in column {name!r}"
        return None


def convert(
    columns: Columns, labels: Collection[str], missing: Collection[str], mark: str | None
) -> Columns:
    """Give each column the type that all its cells have. Those in `labels` stay text."""
    converted = {}
    for batch in _batches(columns, missing):
        numbers = batch.numbers(mark)
        for j, name in enumerate(batch.names):
            if name in numbers and name not in labels:
                converted[name] = numbers[name]
            else:
                converted[name] = _words(name, batch.column(batch.text, j), name in labels)
    return converted


def without_nan(numbers: pa.Array) -> pa.Array:
    """Make each NaN a null, so that there is one kind of gap."""
    is_nan = pc.is_nan(numbers)
    return pc.if_else(is_nan, None, numbers) if pc.any(is_nan).as_py() else numbers


def _batches(columns: Columns, missing: Collection[str]) -> Iterator[Batch]:
    names = list(columns)
    n_rows = len(columns[names[0]]) if names else 0
    step = 1 + BATCH_CELLS // (1 + n_rows)
    for start in range(0, len(names), step):
        yield Batch({name: columns[name] for name in names[start : start + step]}, missing)


def _plain_numbers(text: pa.Array) -> pa.Array | None:
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _number_pattern(mark: str | None) -> str:
    """Match a number with that decimal mark. Without one, match only a plain number."""
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({GROUPING[mark]}[0-9]{{3}})+)" if mark else "[0-9]+"
    point = re.escape(mark or ".")
    finite = rf"({whole}({point}[0-9]*)?|{point}[0-9]+)(e[-+]?[0-9]+)?"
    return rf"(?i)^[-+−]?({finite}|inf|infinity|nan)$"


def decimal_mark(
    columns: Columns, others: Columns, missing: Collection[str], delimiter: str
) -> str:
    """Find the decimal mark from numbers that can be read only one way, if need be in `others`."""
    # Semicolons suggest a country where 1.234 is a thousand and more.
    doubt = "[.,]" if delimiter == ";" else ","
    point = comma = doubtful = None
    for batch in _batches(columns, missing):
        if not batch.has(",") and (point or not batch.has(".")):
            continue  # It can tell nothing new.
        with_point, with_comma = (batch.matches(_number_pattern(mark)) for mark in ".,")
        numeric = (with_point | with_comma).all(axis=1, keepdims=True)
        point = point or batch.quote(numeric & ~with_comma)
        comma = comma or batch.quote(numeric & ~with_point)
        doubtful = doubtful or batch.quote(numeric & batch.matches(doubt))
    if point and comma:
        raise ValueError(f"decimal points and commas are mixed: {point}, and {comma}. Use one.")
    if doubtful and not (point or comma):
        if others:
            return decimal_mark(columns | others, {}, missing, delimiter)
        raise ValueError(
            f"{doubtful} could be a decimal or be in thousands. "
            "Give the file's decimal mark with --decimal point or --decimal comma."
        )
    return "," if comma else "."


def _words(name: str, column: pa.ChunkedArray, declared: bool) -> pa.ChunkedArray:
    """Return labels, or true/false values unless the column is `declared` to hold labels."""
    written = column.drop_null().unique()
    words = [unicodedata.normalize("NFC", word) for word in written.to_pylist()]
    if errors := list(filter(SPREADSHEET_ERROR.fullmatch, words)):
        raise ValueError(
            f"column {name!r} holds the spreadsheet error {errors[0]}, first in data row "
            f"{column.index(errors[0]).as_py() + 1:,}. {CORRECT_IT}"
        )
    if not declared:
        if {word.lower() for word in words} <= {"true", "false"}:
            return pc.equal(pc.utf8_lower(column), "true")
        times = list(filter(TIME.fullmatch, words))
        if 2 * len(times) > len(words):
            raise ColumnError(f"column {name!r} holds times, such as {listing(times[:1])}")
    return pa.chunked_array([words], pa.string()).take(pc.index_in(column, written))

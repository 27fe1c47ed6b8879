"""Read a worksheet into columns of text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from enet_path.cli.readers.layout import (
    Columns,
    Layout,
    Row,
    find_layout,
    gather,
    name_columns,
    plausibility,
)
from enet_path.inputs.columns import fold, listing
from enet_path.runtime.memory import require

MAX_ROWS = 2**20
SPREADSHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
UNCALCULATED = "a formula with no stored result (open the workbook and save it again)"


def read_workbook(
    file: Path, keys: set[str], title: str | None
) -> tuple[Columns, Layout, dict[str, str]]:
    """Read the sheet with that title, or the one that has the `keys`.

    Return its columns, their layout and any column's fault.
    """
    import openpyxl

    with zipfile.ZipFile(file) as archive:
        require(4 * sum(member.file_size for member in archive.infolist()), f"reading {file}")
        settings = b"".join(archive.read(n) for n in archive.namelist() if n == "xl/workbook.xml")
    # Programs that cannot calculate store 0 or nothing as a result, and ask for a calculation.
    zero_is_unknown = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
    # openpyxl warns about styles and extensions, which have no bearing on the values.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        sheet = _choose_sheet(book, keys, title)
        rows = _rows(sheet)
        layout = find_layout(rows, keys, delimiter=None)
        cells = gather(chain(layout.first_rows, rows), len(layout.names), pad=True)
        faults: dict[str, str] = {}
        for place, fault in _false_cells(sheet, zero_is_unknown):
            left, _, right, bottom = openpyxl.utils.range_boundaries(place)
            if bottom > layout.header_line:
                for name in layout.names[left - 1 : right]:
                    faults.setdefault(name, f"{fault} at {place}")
    return name_columns(layout.names, cells), layout, faults


def _choose_sheet(book: Any, keys: set[str], title: str | None) -> Any:
    sheets = [s for s in book.worksheets if title is None or fold(s.title) == fold(title)]
    if not sheets:
        raise ValueError(f"no sheet is called {title!r}; there are {listing(book.sheetnames)}")
    found = [sheet for sheet in sheets if plausibility(_rows(sheet), keys)[0]]
    if len(found) > 1:
        titles = listing(sheet.title for sheet in found)
        raise ValueError(f"several sheets could be meant: {titles}. Choose one with --sheet.")
    return (found or sheets)[0]


def _rows(sheet: Any) -> Iterator[Row]:
    # The declared size is often wrong, and every row would be padded to it.
    sheet.reset_dimensions()
    for line, values in enumerate(sheet.values, start=1):
        if line > MAX_ROWS:
            raise ValueError("it has more rows than a workbook can hold")
        cells = ["" if value is None else str(value) for value in values]
        if any(map(str.strip, cells)):
            yield Row(line, cells)


def _false_cells(sheet: Any, zero_is_unknown: bool) -> Iterator[tuple[str, str]]:
    """Yield each place where the stored value is not the one that people see, and what is there."""
    unknown = (None, "", "0") if zero_is_unknown else (None, "")
    # openpyxl tells of these only if it holds every cell in memory, and reads the file twice.
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag == f"{SPREADSHEET}mergeCell":
                yield element.attrib["ref"], "merged cells"
            elif element.tag == f"{SPREADSHEET}row":
                for cell in element.iterfind(f"{SPREADSHEET}c[{SPREADSHEET}f][@r]"):
                    # A formula can rightly give empty text.
                    if cell.get("t") != "str" and cell.findtext(f"{SPREADSHEET}v") in unknown:
                        yield cell.attrib["r"], UNCALCULATED
                element.clear()

"""What the command writes. Results go to standard output, and remarks to standard error."""

import csv
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from enet_path.cli.arguments import given
from enet_path.runtime.atomic import descriptor, replacing

INPUTS = ("data", "fit", "new", "target", "weights", "offset", "groups", "folds", "feature_names")
STANDARD_OUTPUT = 1
SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def check_output(arguments: Namespace) -> None:
    """Find out before a long fit that it could not be saved, or would replace its own data."""
    output = arguments.output
    if output.is_dir() or not output.parent.is_dir():
        reason = "it is a folder" if output.is_dir() else "its folder does not exist"
        raise ValueError(f"cannot write {output}: {reason}")
    for source in map(str, given(arguments, *INPUTS).values()):
        for file in (Path(source), Path(source.rpartition(":")[0])):
            if output.exists() and file.is_file() and output.samefile(file):
                raise ValueError(f"{output} is one of the inputs; choose another name for -o")


def summarise(result: object, saved: Path | None) -> None:
    """Print a result, out of the way if its file has just gone to standard output."""
    if saved and descriptor(saved) == STANDARD_OUTPUT:
        remark(str(result))
    else:
        print(result)


def remark(text: str) -> None:
    """Tell the user something that is not a result."""
    sys.stdout.flush()
    print(text, file=sys.stderr)


def write_csv(rows: Iterable[Sequence[Any]], file: Path | None) -> None:
    """Write rows to a file, or to standard output."""
    rows = ([_inert(cell) for cell in row] for row in rows)
    if file is None:
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(rows)


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running the user's text as a formula."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r", " ")  # Unquoted, it would start a new row.
    is_formula = cell.lstrip().startswith(tuple("=+-@")) and not SIGNED_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell

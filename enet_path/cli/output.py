"""What the command writes. Results go to standard output, and remarks to standard error."""

import csv
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from os.path import isfile
from pathlib import Path
from typing import Any

from enet_path.cli.arguments import FIGURE_FORMATS, given
from enet_path.runtime.atomic import descriptor, replacing

INPUTS = (
    *("data", "fit", "new", "feature_names", "target", "start", "time", "event", "strata"),
    *("weights", "offset", "groups", "folds"),
)
OUTPUTS = ("output", "held_out", "figure")
STANDARD_OUTPUT = 1
SIGNED_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def check_outputs(arguments: Namespace) -> None:
    """Find out before a long fit that it could not be saved, or would replace its own data."""
    sources = [*given(arguments, *INPUTS).values(), *getattr(arguments, "feature_groups", ())]
    inputs = [Path(name) for each in map(str, sources) for name in (each, each.rpartition(":")[0])]
    outputs = list(given(arguments, *OUTPUTS).values())
    for place, output in enumerate(outputs):
        if output.is_dir() or not output.parent.is_dir():
            reason = "it is a folder" if output.is_dir() else "its folder does not exist"
            raise ValueError(f"cannot write {output}: {reason}")
        if output.exists() and any(isfile(file) and output.samefile(file) for file in inputs):
            raise ValueError(f"{output} is one of the inputs; choose another name for the output")
        if output.resolve() in map(Path.resolve, outputs[:place]):
            raise ValueError(f"{output} is named for two outputs; give each a file of its own")
    if figure := getattr(arguments, "figure", None):
        _figure_format(figure)


def summarise(result: object, arguments: Namespace) -> None:
    """Print a result, out of the way if a file goes to standard output."""
    if STANDARD_OUTPUT in map(descriptor, given(arguments, *OUTPUTS).values()):
        remark(str(result))
    else:
        print(result)


def remark(text: str) -> None:
    """Tell the user something that is not a result."""
    sys.stdout.flush()
    print(text, file=sys.stderr)


def write_figure(subject: Any, file: Path, ending: str | None = None, **options: Any) -> None:
    """Draw a result into a file, in the format of its own ending or of another."""
    ending = ending or _figure_format(file, ", or give --format")
    with replacing(file) as draft:
        subject.plot(file=(figure := draft.with_suffix(f".{ending}")), **options)
        figure.replace(draft)
    remark(f"Wrote {file}.")


def _figure_format(file: Path, remedy: str = "") -> str:
    if (ending := file.suffix.lower().removeprefix(".")) not in FIGURE_FORMATS:
        raise ValueError(f"{file} must end in .pdf, .png or .svg{remedy}")
    return ending


def write_table(table: Any, file: Path | None) -> None:
    """Write an Arrow table as CSV."""
    columns = table.to_pydict()
    write_csv([list(columns), *zip(*columns.values(), strict=True)], file)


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

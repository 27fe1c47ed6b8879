"""Flags that several commands take."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from enet_path.cli.arguments.values import ColumnAndValues, encoding

FORMATS = "a table (CSV, TSV, Parquet, xlsx) or a matrix (.npy, .npz, .mtx)"
FIGURE_FORMATS = ("pdf", "png", "svg")
# A list flag can be repeated, and each value can hold several names.
NAMES: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAMES"}
SETTING: dict[str, Any] = {"action": "append", "default": [], "metavar": "[NAME=]VALUE"}

SWITCH_OFF: dict[str, Any] = {"action": "store_false", "default": None}

Add = Callable[..., object]


def add_roles(add: Add) -> None:
    """Add the flags that name the response, and the other columns that are not features."""
    response = "the response, several of them, or counts of classes such as FAILURES,SUCCESSES"
    add("-t", "--target", metavar="COLUMN", help=response)
    add("--time", metavar="COLUMN", help="for survival, in place of --target: when each row ends")
    event = "whether it ends in an event: 1 or true, or else the values named, as in status=dead"
    add("--event", action=ColumnAndValues, metavar="COLUMN[=VALUES]", help=event)
    add("--start", metavar="COLUMN", help="when it starts to be at risk, if not at the outset")
    add("--strata", metavar="COLUMN", help="rows with the same value share a baseline hazard")
    add("--weights", metavar="COLUMN", help="a weight for each row")
    add("--offset", metavar="COLUMN", help="added to the linear predictor, such as log exposure")


def add_no_survival(add: Add) -> None:
    """Add the flag that keeps event times out of a saved file."""
    private = "for Cox, save no event times, and so no survival curves"
    add("--no-survival", dest="survival", **SWITCH_OFF, help=private)


def add_jobs(add: Add) -> None:
    """Add --jobs."""
    threads = "most threads to use; -1 is every core (default: the environment's limit)"
    add("--jobs", dest="n_jobs", type=int, metavar="N", help=threads)


def add_output(parser: ArgumentParser, metavar: str, text: str, **settings: Any) -> None:
    """Add -o."""
    parser.add_argument("-o", "--output", type=Path, metavar=metavar, help=text, **settings)


def add_conventions(parser: ArgumentParser) -> None:
    """Add the flags that say how files are written."""
    add = parser.add_argument_group("reading files", "These are seldom needed.").add_argument
    add("--decimal", choices=("point", "comma"), help="the decimal mark, if the file is ambiguous")
    add("--encoding", type=encoding, metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    words = "what marks a missing value besides an empty cell (default: NA, NaN, NULL and the like)"
    add("--missing", type=lambda text: text.split(","), metavar="WORDS", help=words)
    add("--sheet", metavar="NAME", help="the sheet of a workbook")

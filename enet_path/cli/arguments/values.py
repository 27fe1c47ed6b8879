"""Parsers of the values that flags take."""

import argparse
import codecs
from typing import Any


def numbers(text: str) -> list[float]:
    """Parse numbers separated by commas."""
    return [float(part) for part in text.split(",")]


def ratio(text: str) -> float | str:
    """Parse one mixing ratio."""
    return text if text == "balanced" else float(text)


def ratios(text: str) -> list[float | str]:
    """Parse mixing ratios separated by commas."""
    return [part if part == "all" else ratio(part) for part in map(str.strip, text.split(","))]


def encoding(name: str) -> str:
    """Check the name of a text encoding."""
    try:
        "".encode(name)  # Some codecs are not for text.
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise ValueError(name) from None


def family(name: str) -> str:
    """Take a family's name with a hyphen, as flags have, or with the library's underscore."""
    return name.lower().replace("-", "_")


class ColumnAndValues(argparse.Action):
    """Takes COLUMN or COLUMN=VALUES, and keeps the values under the flag's name and "_values"."""

    def __call__(self, parser: Any, namespace: Any, typed: Any, option_string: Any = None) -> None:
        """Store both parts."""
        column, _, values = typed.rpartition("=") if "=" in typed else (typed, "", None)
        vars(namespace).update({self.dest: column.rstrip("= "), f"{self.dest}_values": values})

"""Turn columns of text into numbers, true/false values and labels."""

from collections.abc import Collection

import numpy as np
import polars as pl

from enet_path.cli.sheets import Columns
from enet_path.inputs.columns import listing

MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")
DIGITS = r"^[-+−]?[0-9.,'’\s]+([eE][-+]?[0-9]+)?$"
GROUPING = {".": "[,'’ \u00a0\u202f]", ",": "[.'’ \u00a0\u202f]"}


def convert(
    columns: Columns,
    *,
    labels: Collection[str],
    missing: Collection[str] | None,
    decimal: str | None,
    delimiter: str | None,
) -> Columns:
    """Give each column the type that all its cells have. Those in `labels` stay text.

    All cells go through each step together, so that many columns cost no more than many rows.
    A workbook, whose `delimiter` is None, has real numbers and so no decimal mark to work out.
    """
    if not columns:
        return {}
    text = pl.concat(columns.values(), rechunk=True)
    shape = len(columns), len(text) // len(columns)
    absent = text.is_in(["", *(MISSING if missing is None else missing)])
    gaps = absent.to_numpy().reshape(shape)
    candidates = np.array([name not in labels for name in columns])
    numbers = text.cast(pl.Float64, strict=False)
    numeric = _wholly(numbers.is_not_null(), gaps)
    # The slower reading is needed only if there are signs of commas or separated thousands.
    rest = text.filter(numbers.is_null())
    if delimiter and (decimal == "," or delimiter == ";" or rest.str.contains(DIGITS).any()):
        spelled = {mark: _spelled(text, mark, numbers) for mark in GROUPING}
        candidates &= _wholly(spelled["."] | spelled[","], gaps)
        votes = pl.Series(np.repeat(candidates, shape[1])) & ~absent
        mark = decimal or _decimal_mark(text, spelled, votes, delimiter, list(columns))
        numbers = _parse(text, mark)
        numeric = _wholly(spelled[mark], gaps)
    matrix = np.where(gaps, np.nan, numbers.to_numpy().reshape(shape))
    return {
        name: pl.Series(name, matrix[j])
        if numeric[j] and candidates[j]
        else _words(column.alias(name), gaps[j], keep=name in labels)
        for j, (name, column) in enumerate(columns.items())
    }


def _wholly(fits: pl.Series, gaps: np.ndarray) -> np.ndarray:
    """Mark the columns in which every cell fits or is missing."""
    return np.asarray((fits.to_numpy().reshape(gaps.shape) | gaps).all(axis=1))


def _spelled(text: pl.Series, mark: str, plain: pl.Series) -> pl.Series:
    """Mark the cells that are numbers if `mark` is the decimal mark."""
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({GROUPING[mark]}[0-9]{{3}})+)"
    pattern = rf"^[-+−]?({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?$"
    return text.str.contains(pattern) | plain.is_infinite().fill_null(False)


def _parse(text: pl.Series, mark: str) -> pl.Series:
    replacements = dict.fromkeys(GROUPING[mark][1:-1], "") | {mark: ".", "−": "-"}
    plain = text.str.replace_many(list(replacements), list(replacements.values()))
    return plain.cast(pl.Float64, strict=False)


def _decimal_mark(
    text: pl.Series,
    spelled: dict[str, pl.Series],
    votes: pl.Series,
    delimiter: str,
    names: list[str],
) -> str:
    """Find the file's decimal mark from numbers that can be read only one way."""

    def first(cells: pl.Series) -> str | None:
        for cell in (cells & votes).arg_true()[:1]:
            return f"{listing([text[cell]])} in column {names[cell * len(names) // len(text)]!r}"
        return None

    point, comma = first(spelled["."] & ~spelled[","]), first(spelled[","] & ~spelled["."])
    if point and comma:
        raise ValueError(f"decimal points and commas are mixed: {point}, and {comma}. Use one.")
    if point or comma:
        return "." if point else ","
    # Semicolons suggest a country where 1.234 is a thousand and more.
    if doubtful := first(text.str.contains("[.,]" if delimiter == ";" else ",")):
        raise ValueError(
            f"{doubtful} could be a decimal or be in thousands. "
            "Give the file's decimal mark with --decimal point or --decimal comma."
        )
    return "."


def _words(column: pl.Series, gaps: np.ndarray, keep: bool) -> pl.Series:
    column = column.scatter(np.flatnonzero(gaps), None).str.normalize("NFC")
    lower = column.str.to_lowercase()
    if not keep and lower.drop_nulls().is_in(["true", "false"]).all():
        return lower == "true"
    return column

"""The order of levels and classes: as declared, or else sorted with numbers as numbers."""

from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from enum import Enum
from typing import Any

import numpy as np

from enet_path.records import label


def as_number(text: str) -> Decimal | None:
    """Return the finite number that a label spells, if it spells one."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and "_" not in text and text == text.strip() else None


def declared_order(values: Any) -> list[str]:
    """Return the labels that a native series declares in order, if it does."""
    dtype = getattr(values, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):  # pandas, around an Arrow array.
        values = getattr(values, "array", values).__arrow_array__()
    if getattr(getattr(values, "type", None), "ordered", False):  # An Arrow dictionary.
        whole = values.combine_chunks() if hasattr(values, "combine_chunks") else values
        return list(map(label, whole.dictionary.to_pylist()))
    if not hasattr(getattr(dtype, "categories", None), "to_list"):
        return []  # Which covers Polars' Categorical, whose order is an accident.
    labels = list(map(label, dtype.categories.to_list()))  # type: ignore[union-attr]
    # pandas sorts text itself when nobody declares an order, and so puts "10" before "2".
    return [] if not getattr(dtype, "ordered", True) and labels == sorted(labels) else labels


def in_order(values: Iterable[Any], declared: Sequence[str] = ()) -> list[Any]:
    """Sort distinct values: declared ones first, then numbers, then text."""
    places = {text: place for place, text in enumerate(declared)}

    def key(value: Any) -> tuple[int, int | Decimal, str]:
        text = label(value)
        if text in places:
            return 0, places[text], text
        if isinstance(value, Enum):
            return 0, list(type(value)).index(value), text
        number = as_number(text)
        return (2, 0, text) if number is None else (1, number, text)

    return sorted(values, key=key)


def distinct_in_order(labels: np.ndarray, native: Any, example: Any) -> np.ndarray:
    """Return the labels that occur, in any order that their series or their enum declares."""
    found, declared = np.unique(labels), declared_order(native)
    if isinstance(example, Enum):
        declared = list(map(label, np.array(list(type(example))).tolist()))
    if found.dtype.kind != "U" and not declared:
        return found
    return np.array(in_order(found.tolist(), declared), found.dtype)

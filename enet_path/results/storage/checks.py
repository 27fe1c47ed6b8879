"""Checks on what is read from a saved file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

Arrays = Mapping[str, np.ndarray]

_OPTIONAL = "lower", "upper", "fill_values", "feature_groups", "degrees_of_freedom", "at_floor"


def checked_array(
    arrays: Arrays, name: str, shape: tuple[int, ...], dtype: DTypeLike = float
) -> Any:
    """Return an array of the given shape and type, or None if it is optional and absent."""
    if name not in arrays and name.endswith(_OPTIONAL):
        return None
    array = arrays[name].astype(dtype, casting="same_kind", copy=False)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, not {shape}")
    return array


def checked_names(header: dict[str, Any], key: str) -> tuple[str, ...]:
    """Return a list of names from the header, which may lack it."""
    names = header.get(key, [])
    require_valid(isinstance(names, list) and all(isinstance(name, str) for name in names), key)
    return tuple(names)


def require_valid(sound: object, name: str) -> None:
    """Raise an error that names a damaged part."""
    if not sound:
        raise ValueError(f"invalid {name}")

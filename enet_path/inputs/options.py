"""Check the scalar and per-feature options."""

from collections import Counter
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from enet_path.inputs.arrays import as_numbers
from enet_path.names import Names
from enet_path.penalty import PenaltyOptions
from enet_path.records import Floats

MAX_ALPHAS = 100_000


def count(value: Any, argument: str, least: int = 1, most: float = 2**62) -> int:
    """Return a whole number within limits."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{argument} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        limit = f"at least {least}" if int(value) < least else f"at most {most:,}"
        raise ValueError(f"{argument} must be {limit}, not {value}")
    return int(value)


def number(value: Any, argument: str, most: float = np.inf, *, ends: bool = True) -> float:
    """Return a finite number from 0 to `most`, with or without those ends."""
    if not isinstance(value, Real):
        raise TypeError(f"{argument} must be a number, not {value!r}")
    real = float(value)
    if not (0 < real < most or (ends and real in (0, most) and real < np.inf)):
        limits = f"between 0 and {most:g}" if most < np.inf else "finite and not negative"
        raise ValueError(f"{argument} must be {'' if ends else 'strictly '}{limits}, not {value}")
    return real


def flag(value: Any, argument: str) -> bool:
    """Return a true or false, refusing text such as "False"."""
    if not isinstance(value, (int, np.bool_)) or value not in (0, 1):
        raise TypeError(f"{argument} must be True or False, not {value!r}")
    return bool(value)


def alphas(values: Any) -> Floats:
    """Return the user's alphas in decreasing order."""
    array = np.atleast_1d(as_numbers(values, "alphas")).astype(np.float64)
    if array.ndim != 1 or not 0 < len(array) <= MAX_ALPHAS:
        raise ValueError(f"alphas must be a list of 1 to {MAX_ALPHAS:,} numbers")
    array = np.sort(array)[::-1].copy()
    for extreme in array[0], array[-1]:
        number(extreme, "alphas")
    return array


def feature_names(values: Any, p: int) -> tuple[str, ...]:
    """Return p distinct names."""
    names = (values,) if isinstance(values, str) else tuple(map(str, values))
    if len(names) != p:
        raise ValueError(f"feature_names has {len(names):,} names, but X has {p:,} features")
    if len(set(names)) < p:
        twice = Counter(names).most_common(1)[0][0]
        raise ValueError(f"feature_names has {twice!r} more than once; make the names distinct")
    return names


def penalty(names: Names, factors: Any, lower: Any, upper: Any) -> PenaltyOptions:
    """Return the penalty factors and the bounds."""
    lows = _per_feature(names, lower, "lower", -np.inf)
    highs = _per_feature(names, upper, "upper", np.inf)
    bounded = (lower is not None or upper is not None) and bool(np.isfinite([lows, highs]).any())
    return PenaltyOptions(_per_feature(names, factors, "penalty_factor", 1.0), lows, highs, bounded)


def _per_feature(names: Names, given: Any, argument: str, default: float) -> Floats:
    """Expand a scalar, an array or a mapping by name. No value may oppose the default's sign."""
    values = np.full(names.p, default)
    if given is None:
        return values
    if isinstance(given, Mapping) or names.index_names_features(given):
        for name, value in given.items():
            values[names.find(name, argument)] = as_numbers(value, argument)
    else:
        array = as_numbers(given, argument)
        if array.shape not in ((), values.shape):
            raise ValueError(
                f"{argument} has shape {array.shape}, but X has {names.p:,} features; "
                "give one value for each, or a dict by name"
            )
        values[:] = array
    if not (valid := values * np.sign(default) >= 0).all():
        j, limit = int(valid.argmin()), "most" if default < 0 else "least"
        raise ValueError(f"{argument} must be at {limit} 0, not {values[j]} for {names.label(j)}")
    return values

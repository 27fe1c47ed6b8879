"""The strata of a survival model: in its fit, and in new rows."""

from typing import Any

import numpy as np

from enet_path.inputs.arrays import as_labels
from enet_path.inputs.columns import fold, listing
from enet_path.records import Indices, label


def read_strata(values: Any, n: int) -> tuple[Indices, tuple[str, ...]]:
    """Return each row's code, and the name that each code stands for."""
    if isinstance(values, str):
        raise TypeError(
            f"strata must be a label for each row, not {values!r}; if that names a column, pass "
            "the column itself, and drop it from X"
        )
    found, codes = np.unique(as_labels(values, "strata", n), return_inverse=True)
    names = tuple(map(label, found.tolist()))
    spellings: dict[str, str] = {}
    for name in names if found.dtype.kind == "U" else ():
        if (first := spellings.setdefault(fold(name), name)) != name:
            raise ValueError(f"strata seems to spell one value as {first!r} and {name!r}")
    return codes, names


def match_strata(values: Any, names: tuple[str, ...], n: int) -> Indices:
    """Return the codes of n new rows among a fit's strata, from one label or one for each."""
    if not names:
        if values is not None:
            raise ValueError("the fit had no strata, so give none for these rows")
        return np.zeros(n, np.intp)
    if values is None:
        raise ValueError(f"the fit had strata, so give these rows' too, from {listing(names)}")
    codes, given = read_strata([values] * n if np.isscalar(values) else values, n)
    known = {name: code for code, name in enumerate(names)}
    if unknown := [name for name in given if name not in known]:
        raise ValueError(
            f"the fit has no baseline hazard for {listing(unknown)}, only for {listing(names)}"
        )
    return np.array([known[name] for name in given], np.intp)[codes]

"""Choose the features to name, and read their trajectories."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np

from enet_path.names import Names
from enet_path.records import Description, Floats, Indices, PathRecord

Highlight = str | int | Iterable[str | int] | None


def unit_scales(description: Description, units: str) -> Floats:
    """Return what each coefficient is multiplied by to be in `units`."""
    if units not in ("sd", "original"):
        raise ValueError(f"units must be 'sd' or 'original', not {units!r}")
    return description.feature_sds if units == "sd" else np.ones(description.n_features)


def columns(path: PathRecord, scales: Floats, features: Indices) -> Floats:
    """Return a few features' trajectories, with shape (features, points)."""
    return (path.sparse_coefs[:, features].toarray() * scales[features]).T


def entry_points(path: PathRecord) -> Indices:
    """Return the first point at which each feature is active: past the last if it never is."""
    count, p = path.sparse_coefs.shape
    first = np.full(p, count)
    for point in reversed(range(count)):
        first[path.active(point)[0]] = point
    return first


def how_many(n_labels: int | None, default: int) -> int:
    """Return the number of features to name."""
    if n_labels is None:
        return default
    if not (isinstance(n_labels, Integral) and n_labels >= 0):
        raise ValueError(f"n_labels must be a whole number, 0 or more, not {n_labels!r}")
    return int(n_labels)


def find(description: Description, highlight: Highlight) -> Indices | None:
    """Return the positions of the features that the user asked for, in the user's order."""
    if highlight is None:
        return None
    wanted = [highlight] if isinstance(highlight, str) or not np.iterable(highlight) else highlight
    names = Names(description.n_features, description.given_names, description.columns)
    found = [j for item in wanted for j in _positions(names, item)]
    return np.array(list(dict.fromkeys(found)), dtype=np.intp)


def _positions(names: Names, item: object) -> list[int]:
    if isinstance(item, str):
        return names.find(item, "highlight")
    if isinstance(item, bool) or not isinstance(item, Integral):
        raise TypeError(f"highlight takes feature names or positions, not {item!r}")
    if not 0 <= int(item) < names.p:
        raise ValueError(f"highlight has position {item}, but they run from 0 to {names.p - 1}")
    return [int(item)]

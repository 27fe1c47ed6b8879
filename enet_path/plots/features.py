"""Read a path's sparse coefficients one point at a time, and choose the features to name."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral

import numpy as np

from enet_path.records import Description, Floats, Indices, PathRecord

Highlight = str | int | Iterable[str | int] | None


def unit_scales(description: Description, units: str) -> Floats:
    """Return what each coefficient is multiplied by to be in `units`."""
    if units not in ("sd", "original"):
        raise ValueError(f"units must be 'sd' or 'original', not {units!r}")
    return description.feature_sds if units == "sd" else np.ones(description.n_features)


def rows(
    path: PathRecord, scales: Floats, points: Iterable[int] | None = None
) -> Iterator[tuple[Indices, Floats]]:
    """Yield the active features at each point, and their scaled coefficients."""
    coefs = path.sparse_coefs
    for point in range(len(path.alphas)) if points is None else points:
        entries = slice(*coefs.indptr[point : point + 2])
        features = coefs.indices[entries].astype(np.intp, copy=False)
        yield features, coefs.data[entries] * scales[features]


def columns(path: PathRecord, scales: Floats, features: Indices) -> Floats:
    """Return a few features' trajectories, with shape (features, points)."""
    return (path.sparse_coefs[:, features].toarray() * scales[features]).T


def peaks(path: PathRecord, scales: Floats, points: Iterable[int] | None = None) -> Floats:
    """Return each feature's largest size over the points."""
    largest = np.zeros(len(scales))
    for features, values in rows(path, scales, points):
        np.maximum.at(largest, features, np.abs(values))
    return largest


def entry_points(path: PathRecord) -> Indices:
    """Return the first point at which each feature is active: past the last if it never is."""
    coefs = path.sparse_coefs
    first = np.full(coefs.shape[1], coefs.shape[0])
    for point in reversed(range(coefs.shape[0])):
        first[coefs.indices[slice(*coefs.indptr[point : point + 2])]] = point
    return first


def largest(sizes: Sequence[Floats], count: int) -> Indices:
    """Rank features by the first array of sizes, with later ones breaking ties. Omit all-zeros."""
    candidates = np.flatnonzero(np.any(sizes, axis=0))
    return candidates[np.lexsort([-size[candidates] for size in reversed(sizes)])][:count]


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
    single = isinstance(highlight, str) or not isinstance(highlight, Iterable)
    wanted = [highlight] if single else highlight
    found = [j for item in wanted for j in _positions(description, item)]  # type: ignore[union-attr]
    return np.array(list(dict.fromkeys(found)), dtype=np.intp)


def _positions(description: Description, item: object) -> list[int]:
    if isinstance(item, Integral) and not isinstance(item, bool):
        if not 0 <= int(item) < description.n_features:
            raise ValueError(
                f"highlight has position {item}, but they run from 0 to "
                f"{description.n_features - 1}"
            )
        return [int(item)]
    if not isinstance(item, str):
        raise TypeError(f"highlight takes feature names or positions, not {item!r}")
    names = description.feature_names
    # A categorical column's name stands for all of its levels.
    levels = [c.levels for c in description.columns or () if c.name == item]
    wanted = {item, *(f"{item}={level}" for group in levels for level in group)}
    if found := [j for j, name in enumerate(names) if name in wanted]:
        return found
    hint = "".join(f"; did you mean {c!r}?" for c in difflib.get_close_matches(item, names, 1))
    raise ValueError(f"highlight names {item!r}, which is not a feature{hint}")

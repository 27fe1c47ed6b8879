"""The sizes of a path's coefficients, read one point at a time so that none is ever densified."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from enet_path.records import Description, Floats, Indices, PathRecord


def rows(
    path: PathRecord, scales: Floats, points: Iterable[int] | None = None
) -> Iterator[tuple[Indices, Floats]]:
    """Yield the active features at each point, and their scaled coefficients."""
    for point in range(len(path.alphas)) if points is None else points:
        features, coefs = path.active(point)
        yield features, coefs * scales[features]


def peaks(path: PathRecord, scales: Floats, points: Iterable[int] | None = None) -> Floats:
    """Return each feature's largest size over the points."""
    sizes = np.zeros(len(scales))
    for features, values in rows(path, scales, points):
        np.maximum.at(sizes, features, np.abs(values))
    return sizes


def largest(sizes: Sequence[Floats], count: int) -> Indices:
    """Rank features by the first array of sizes, with later ones breaking ties. Omit all-zeros."""
    candidates = np.flatnonzero(np.any(sizes, axis=0))
    return candidates[np.lexsort([-size[candidates] for size in reversed(sizes)])][:count]


def penalty_sums(description: Description, path: PathRecord, power: int = 1) -> Floats:
    """Return Σ fⱼ |βⱼ|^power on the penalised scale at each point: by default, the L1 norm."""
    factors = np.nan_to_num(description.penalty_factor, posinf=0)
    sds = description.feature_sds
    scales = np.where(sds > 0, sds, 1.0) if description.standardize else np.ones(len(sds))
    return np.array([np.abs(values) ** power @ factors[j] for j, values in rows(path, scales)])

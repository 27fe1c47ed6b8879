"""Predictions for new rows."""

from typing import Any

import numpy as np
from scipy import sparse

from enet_path.design.standardized import require_finite
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.columns import listing
from enet_path.inputs.response import read_offset
from enet_path.inputs.rows import read_features
from enet_path.records import Description, Floats
from enet_path.records.coordinates import by_output
from enet_path.runtime import memory, parallel
from enet_path.solver.paths import linear_predictors


def predict(
    description: Description,
    coefs: sparse.csr_array,
    intercepts: Floats,
    X: Any,
    kind: str,
    offset: Any,
    unseen: str = "warn",
    n_jobs: int | None = None,
) -> np.ndarray:
    """Return means or linear predictors of shape (n, K) or (n, C, K), or (n, K) classes."""
    kinds = ("mean", "linear") if description.classes is None else ("mean", "linear", "class")
    if kind not in kinds:
        offered = f"one of {listing(kinds)} for family={description.family!r}"
        raise ValueError(f"kind must be {offered}, not {kind!r}")
    if description.has_offset and offset is None:
        raise ValueError("the fit had an offset, so give one for these rows too (0 for none)")
    require_aligned(X=X, offset=offset)
    coefs = by_output(coefs, description.n_outputs)
    needed = np.flatnonzero(np.bincount(coefs.indices))
    matrix, features = read_features(X, description, needed, unseen)
    if len(features) < coefs.shape[1]:
        coefs = coefs[:, features]
    n = matrix.shape[0]
    what = f"an array of {n:,} × {intercepts.size:,} predictions"
    memory.require(24 * n * intercepts.size, what, "predict fewer rows at a time")
    with parallel.limit(n_jobs), np.errstate(all="ignore"):
        linear = linear_predictors(matrix, np.arange(n), coefs, intercepts.ravel())
        if not np.isfinite(linear).all():  # Only the columns in use can be to blame.
            means = np.where(np.isin(features, needed), matrix.correlate(np.full((1, n), 1 / n)), 0)
            names = description.given_names and tuple(map(description.name, features))
            require_finite(matrix, means, names)
    family, linear = description.distribution, linear.reshape(*intercepts.shape, n)
    if offset is not None:
        linear += read_offset(offset, n, family, description.output_names).T
    if description.classes is not None and kind == "class":
        return description.classes[family.classify(linear).T]
    return (linear if kind == "linear" else family.mean(linear)).T

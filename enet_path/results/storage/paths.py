"""The part of a saved file that holds the paths and their held-out losses."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from enet_path.records import Curve, Description, PathRecord
from enet_path.results.storage.baseline import baseline_parts, read_baseline
from enet_path.results.storage.checks import Arrays, checked_array, require_valid

_PER_POINT: dict[str, DTypeLike] = {
    "alphas": float,
    "objectives": float,
    "deviance_ratios": float,
    "n_iter": np.intp,
    "kkt_residuals": float,
    "kkt_thresholds": float,
    "converged": bool,
    "at_floor": bool,
    "degrees_of_freedom": float,
}
_CSR = "data", "indices", "indptr"
_CURVE = "fold_losses", "mean_loss", "standard_error"


def path_parts(record: PathRecord, folder: str) -> dict[str, Any]:
    """Return the arrays of one path."""
    parts = {name: getattr(record, name) for name in ("alpha_max", "intercepts", *_PER_POINT)}
    parts = {f"{folder}/{name}": array for name, array in parts.items()}
    return (
        parts | sparse_parts(record.sparse_coefs, folder) | baseline_parts(record.baseline, folder)
    )


def sparse_parts(array: sparse.csr_array, folder: str) -> dict[str, Any]:
    """Return the three arrays of a CSR array."""
    return {f"{folder}/{name}": getattr(array, name) for name in _CSR}


def read_sparse(arrays: Arrays, folder: str, shape: tuple[int, int]) -> sparse.csr_array:
    """Read what `sparse_parts` gave."""
    parts = tuple(arrays[f"{folder}/{name}"] for name in _CSR)
    array = sparse.csr_array(parts, shape=shape, dtype=float)
    array.check_format(full_check=True)
    require_valid(array.has_canonical_format and np.isfinite(array.data).all(), "coefficients")
    array.eliminate_zeros()
    return array


def curve_parts(curve: Curve, folder: str) -> dict[str, Any]:
    """Return the arrays of one path's held-out losses."""
    parts = {f"{folder}/{name}": getattr(curve, name) for name in _CURVE}
    if curve.tie_break:
        parts |= curve_parts(curve.tie_break, f"{folder}/deviance")
    return parts


def read_path(arrays: Arrays, folder: str, l1_ratio: float, known: Description) -> PathRecord:
    """Read one path."""
    count = len(arrays[f"{folder}/alphas"])
    points = {k: checked_array(arrays, f"{folder}/{k}", (count,), t) for k, t in _PER_POINT.items()}
    coefs = read_sparse(arrays, folder, (count, known.n_outputs * known.n_features))
    intercepts = read_intercepts(arrays, folder, (count, *known.output_shape))
    alphas = points["alphas"]
    require_valid(
        np.isfinite(alphas).all() and alphas[-1] >= 0 and (np.diff(alphas) <= 0).all(), "alphas"
    )
    alpha_max = float(checked_array(arrays, f"{folder}/alpha_max", ()))
    points |= {"intercepts": intercepts, "baseline": read_baseline(arrays, folder, count, known)}
    return PathRecord(l1_ratio, alpha_max, sparse_coefs=coefs, **points)


def read_intercepts(arrays: Arrays, folder: str, shape: tuple[int, ...]) -> Any:
    """Read the intercepts of some points."""
    intercepts = checked_array(arrays, f"{folder}/intercepts", shape)
    require_valid(np.isfinite(intercepts).all(), "intercepts")
    return intercepts


def read_curve(arrays: Arrays, folder: str, path: PathRecord, metric: str, scheme: str) -> Curve:
    """Read the held-out losses of a path."""
    count, n_folds = len(path.alphas), len(arrays[f"{folder}/fold_losses"])
    shapes = (n_folds, count), (count,), (count,)
    losses, mean, error = (
        checked_array(arrays, f"{folder}/{k}", s) for k, s in zip(_CURVE, shapes, strict=True)
    )
    require_valid(np.isfinite(losses).all() and np.isfinite(mean).all(), "losses")
    require_valid(np.isfinite(error).all() or np.isnan(error).all(), "standard errors")
    if n_folds == 1:  # Version 1 wrote zeros.
        error = np.full(count, np.nan)
    tie_break = None
    if f"{folder}/deviance/mean_loss" in arrays:
        tie_break = read_curve(arrays, f"{folder}/deviance", path, "deviance", scheme)
    return Curve(
        metric, losses, mean, error, scheme or f"{n_folds}-fold cross-validation", tie_break
    )

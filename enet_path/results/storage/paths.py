"""The part of a saved file that holds the paths and their held-out losses."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from enet_path.records import Curve, PathRecord, Study
from enet_path.results.storage.checks import Arrays, checked_array, require_valid

_PER_POINT: dict[str, DTypeLike] = {
    "alphas": float,
    "intercepts": float,
    "objectives": float,
    "deviance_ratios": float,
    "n_iter": np.intp,
    "kkt_residuals": float,
    "kkt_thresholds": float,
    "converged": bool,
    "degrees_of_freedom": float,
}
_CSR = "data", "indices", "indptr"
_CURVE = "fold_losses", "mean_loss", "standard_error"


def path_parts(study: Study, number: int) -> dict[str, Any]:
    """Return the arrays of one path, and of its curve if it has one."""
    record = study.paths[number]
    parts = {name: getattr(record, name) for name in ("alpha_max", *_PER_POINT)}
    parts |= {name: getattr(record.sparse_coefs, name) for name in _CSR}
    parts |= {name: getattr(study.curves[number], name) for name in _CURVE if study.curves}
    return {f"{number}/{name}": array for name, array in parts.items()}


def read_path(arrays: Arrays, number: int, l1_ratio: float, p: int) -> PathRecord:
    """Read one path of p features."""
    count = len(arrays[f"{number}/alphas"])
    points = {k: checked_array(arrays, f"{number}/{k}", (count,), t) for k, t in _PER_POINT.items()}
    parts = tuple(arrays[f"{number}/{name}"] for name in _CSR)
    coefs = sparse.csr_array(parts, shape=(count, p), dtype=float)
    coefs.check_format(full_check=True)
    require_valid(coefs.has_canonical_format and np.isfinite(coefs.data).all(), "coefficients")
    alphas = points["alphas"]
    require_valid(
        np.isfinite(alphas).all() and alphas[-1] >= 0 and (np.diff(alphas) <= 0).all(), "alphas"
    )
    require_valid(np.isfinite(points["intercepts"]).all(), "intercepts")
    alpha_max = float(checked_array(arrays, f"{number}/alpha_max", ()))
    return PathRecord(l1_ratio, alpha_max, sparse_coefs=coefs, **points)


def read_curve(arrays: Arrays, number: int, metric: str, count: int) -> Curve:
    """Read the held-out losses of a path of `count` points."""
    shapes = (len(arrays[f"{number}/fold_losses"]), count), (count,), (count,)
    losses = [
        checked_array(arrays, f"{number}/{k}", s) for k, s in zip(_CURVE, shapes, strict=True)
    ]
    require_valid(all(np.isfinite(each).all() for each in losses), "losses")
    return Curve(metric, *losses)

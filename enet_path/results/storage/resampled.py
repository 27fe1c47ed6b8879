"""The part of a saved file that holds relaxed refits and selection counts."""

from typing import Any

import numpy as np

from enet_path.records import GAMMAS, Description, PathRecord, Relaxation, Stability, Unpenalised
from enet_path.results.storage.baseline import baseline_parts, read_baseline
from enet_path.results.storage.checks import Arrays, checked_array, require_valid
from enet_path.results.storage.paths import read_intercepts, read_sparse, sparse_parts

_REFITS = {"kkt_residuals": float, "converged": bool, "exists": bool}


def relaxation_parts(relaxation: Relaxation, folder: str) -> dict[str, Any]:
    """Return the arrays of one path's relaxation."""
    parts = {name: getattr(relaxation.refits, name) for name in ("intercepts", *_REFITS)}
    parts |= {"gammas": relaxation.gammas, "mean_losses": relaxation.mean_losses}
    parts = {f"{folder}/{name}": array for name, array in parts.items()}
    parts |= sparse_parts(relaxation.refits.sparse_coefs, folder)
    return parts | baseline_parts(relaxation.baseline, folder)


def read_relaxation(
    arrays: Arrays, folder: str, path: PathRecord, known: Description
) -> Relaxation | None:
    """Read a path's relaxation, if it has one."""
    if f"{folder}/gammas" not in arrays:
        return None
    shape = path.alphas.shape
    points = {k: checked_array(arrays, f"{folder}/{k}", shape, t) for k, t in _REFITS.items()}
    gammas = checked_array(arrays, f"{folder}/gammas", shape)
    require_valid(np.isin(gammas, GAMMAS).all(), "gammas")
    intercepts = read_intercepts(arrays, folder, path.intercepts.shape)
    losses = checked_array(arrays, f"{folder}/mean_losses", (len(GAMMAS), *shape))
    coefs = read_sparse(arrays, folder, path.sparse_coefs.shape)
    baseline = read_baseline(arrays, folder, len(gammas), known)
    return Relaxation(gammas, losses, Unpenalised(coefs, intercepts, **points), baseline)


def stability_parts(stability: Stability) -> dict[str, Any]:
    """Return the arrays of a stability selection."""
    return sparse_parts(stability.counts, "stability") | {
        "stability/n_subsamples": np.array(stability.n_subsamples),
        "stability/mean_seen": stability.mean_seen,
    }


def read_stability(arrays: Arrays, path: PathRecord) -> Stability:
    """Read the selection counts along a path."""
    total = int(checked_array(arrays, "stability/n_subsamples", (), np.intp))
    counts = read_sparse(arrays, "stability", (len(path.alphas), path.n_features))
    seen = checked_array(arrays, "stability/mean_seen", path.alphas.shape)
    require_valid(total > 0 and ((counts.data >= 0) & (counts.data <= total)).all(), "counts")
    require_valid((np.diff(seen, prepend=0) >= 0).all(), "mean_seen")
    return Stability(total, counts, seen)

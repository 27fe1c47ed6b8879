"""The models that a relaxed cross-validation scored, which are those that the page must show."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from enet_path.records import Curve, PathRecord, Study


def scored_paths(study: Study) -> list[PathRecord]:
    """Return the paths with each point relaxed by its best gamma, if that was tuned."""
    return list(map(_relaxed, study.paths, study.curves) if study.curves else study.paths)


def _relaxed(path: PathRecord, curve: Curve) -> PathRecord:
    if curve.relaxation is None:
        return path
    gammas, refits = curve.relaxation.gammas, curve.relaxation.refits
    coefs = sparse.csr_array(
        sparse.diags_array(gammas) @ path.sparse_coefs
        + sparse.diags_array(1 - gammas) @ refits.sparse_coefs
    )
    coefs.eliminate_zeros()
    coefs.sort_indices()
    return replace(
        path,
        sparse_coefs=coefs,
        intercepts=gammas * path.intercepts + (1 - gammas) * refits.intercepts,
        kkt_residuals=np.where(gammas < 1, refits.kkt_residuals, path.kkt_residuals),
        converged=np.where(gammas < 1, refits.converged, path.converged),
    )

"""Lay a study out as the JSON that static/study.js reads."""

import base64
import os
import shlex
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.explorer.abridge import Abridgement, Excerpt
from enet_path.records import Curve, Floats, Indices, PathRecord, Study


def payload(
    study: Study, abridgement: Abridgement, source: str | os.PathLike[str] | None
) -> dict[str, Any]:
    """Return everything that the page shows, ready for `json.dumps`."""
    about = study.description
    held = np.zeros(about.n_features, dtype=bool)
    for excerpt in abridgement.excerpts:
        held[excerpt.coefs.indices] = True
    return {
        "kind": study.kind,
        "family": about.family,
        "target": about.target,
        "positiveClass": about.class_names[1] if about.class_names else None,
        "nSamples": int(about.n_samples),
        "nFeatures": about.n_features,
        "hasIntercept": bool(about.fit_intercept),
        "names": about.given_names,
        "sds": {
            "features": _gaps(np.flatnonzero(held)),
            "values": _floats(about.feature_sds[held]),
        },
        "unpenalised": _gaps(np.flatnonzero(about.penalty_factor == 0)),
        "excluded": _gaps(np.flatnonzero(np.isinf(about.penalty_factor))),
        "named": abridgement.named.tolist(),
        "source": None if source is None else _shell_word(os.fspath(source)),
        "paths": list(map(_path, study.paths, abridgement.excerpts)),
        "curves": list(map(_curve, study.curves)),
        "minimum": study.minimum if study.curves else None,
        "oneStandardError": study.one_standard_error if study.curves else None,
    }


def _path(path: PathRecord, excerpt: Excerpt) -> dict[str, Any]:
    freedom = path.degrees_of_freedom
    return {
        "ratio": float(path.l1_ratio),
        "alphas": _floats(path.alphas),
        "intercepts": _floats(path.intercepts),
        "objectives": _floats(path.objectives),
        "devianceRatios": _floats(path.deviance_ratios),
        "residuals": _floats(path.kkt_residuals),
        "thresholds": _floats(path.kkt_thresholds),
        "freedom": None if freedom is None else _floats(freedom),
        "converged": path.converged.tolist(),
        "nActive": path.n_active.tolist(),
        "nListed": excerpt.n_listed.tolist(),
        "drawn": excerpt.drawn.tolist(),
        "envelope": list(map(_floats, excerpt.envelope)),
        "spells": _spells(path.sparse_coefs),
        "held": {
            "starts": excerpt.coefs.indptr.tolist(),
            "features": _gaps(excerpt.coefs.indices),
            "coefs": _floats(excerpt.coefs.data),
        },
    }


def _curve(curve: Curve) -> dict[str, Any]:
    return {
        "metric": curve.metric,
        "nFolds": len(curve.fold_losses),
        "losses": _floats(curve.mean_loss),
        "errors": _floats(curve.standard_error),
        "minimum": curve.minimum,
        "oneStandardError": curve.one_standard_error,
    }


def _spells(coefs: sparse.csr_array) -> dict[str, list[int]]:
    """Give every active set in full, as the runs of points [start, stop) of each feature."""
    shape = coefs.shape[0] + 1, coefs.shape[0]
    difference = sparse.diags_array([1, -1], offsets=[0, -1], shape=shape, dtype=np.int8)
    # Down a feature's column, the changes alternate between entering and leaving.
    changes = (difference.tocsr() @ (coefs != 0)).tocsc().tocoo()
    return {
        "features": _gaps(changes.col[::2]),
        "starts": changes.row[::2].tolist(),
        "stops": changes.row[1::2].tolist(),
    }


def _floats(values: Floats) -> str:
    """Encode doubles bit for bit. JSON's numbers are longer, and have no inf."""
    return base64.b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()


def _gaps(indices: Indices) -> list[int]:
    """Encode indices as their differences, which compress far better."""
    return np.diff(indices, prepend=0).tolist()


def _shell_word(file: str) -> str:
    # Quoting alone would leave a leading dash to be read as an option.
    return shlex.quote(f"./{file}" if file.startswith("-") else file)

"""Lay a study out as the JSON that static/study.js reads."""

import base64
import os
import shlex
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.explorer import words
from enet_path.explorer.abridge import Abridgement, Excerpt
from enet_path.explorer.choice import ratio_codes
from enet_path.records import Curve, Description, Floats, Indices, Level, PathRecord, Study
from enet_path.wording import Score


def payload(
    study: Study, abridgement: Abridgement, source: str | os.PathLike[str] | None
) -> dict[str, Any]:
    """Return everything that the page shows, ready for `json.dumps`."""
    about = study.description
    held = np.zeros(about.n_features, dtype=bool)
    for excerpt in abridgement.excerpts:
        held[excerpt.coefs.indices] = True
    parts = zip(abridgement.paths, ratio_codes(study), abridgement.excerpts, strict=True)
    has_errors = bool(study.curves) and study.curves[0].has_standard_error
    return {
        "kind": study.kind,
        "words": words.study_words(study),
        "outputs": [words.output_words(about)],
        "nFeatures": about.n_features,
        "hasIntercept": bool(about.fit_intercept),
        "names": about.given_names,
        "tags": words.feature_tags(about),
        "csv": _csv(about),
        "sds": {
            "features": _gaps(np.flatnonzero(held)),
            "values": _floats(about.feature_sds[held]),
        },
        "unpenalised": _gaps(np.flatnonzero(about.penalty_factor == 0)),
        "excluded": _gaps(np.flatnonzero(np.isinf(about.penalty_factor))),
        "named": abridgement.named.tolist(),
        "source": None if source is None else _source(os.fspath(source)),
        "paths": [_path(study, *part) for part in parts],
        "curves": list(map(_curve, study.paths, study.curves)),
        "minimum": study.minimum if study.curves else None,
        "oneStandardError": study.one_standard_error if has_errors else None,
    }


def _csv(about: Description) -> dict[str, Any]:
    """Give the headings of `Model.to_frame`, and its cells that are the same for every model."""
    headings = ["feature", "coefficient", "per_sd"]
    if ratio := about.distribution.ratio_name:
        headings.append(ratio.replace(" ", "_"))
    modelled = {"class": about.class_names[-1]} if about.class_names else {}
    encoded = about.columns.encoded.values() if about.columns else ()
    fields = []
    if any(column.counts for column in encoded):
        fields.append("n_rows")
    if any(column.has_reference for column in encoded):
        fields.append("reference")

    def cells(level: Level | None) -> list[Any]:
        return [*modelled.values(), *(level and getattr(level, field) for field in fields)]

    return {
        "headings": [*headings, *modelled, *fields],
        "usual": cells(None),
        "special": {j: cells(about.level(j)) for j in words.level_features(about).tolist()},
    }


def _path(study: Study, path: PathRecord, ratio: str, excerpt: Excerpt) -> dict[str, Any]:
    freedom = path.degrees_of_freedom
    return {
        "ratio": ratio,
        **words.ratio_words(study, path),
        "alphas": _floats(path.alphas),
        "objectives": _floats(path.objectives),
        "devianceRatios": _floats(path.deviance_ratios),
        "residuals": _floats(path.kkt_residuals),
        "thresholds": _floats(path.kkt_thresholds),
        "freedom": None if freedom is None else _floats(freedom),
        "converged": path.converged.tolist(),
        "outputs": [_output(path.intercepts, path.sparse_coefs, excerpt)],
    }


def _output(intercepts: Floats, coefs: sparse.csr_array, excerpt: Excerpt) -> dict[str, Any]:
    """Lay out one output's (K, p) coefficients along a path."""
    return {
        "intercepts": _floats(intercepts),
        "nActive": np.diff(coefs.indptr).tolist(),
        "nListed": excerpt.n_listed.tolist(),
        "drawn": excerpt.drawn.tolist(),
        "offScale": excerpt.off_scale.tolist(),
        "envelope": list(map(_floats, excerpt.envelope)),
        "spells": _spells(coefs),
        "held": {
            "starts": excerpt.coefs.indptr.tolist(),
            "features": _gaps(excerpt.coefs.indices),
            "coefs": _floats(excerpt.coefs.data),
        },
    }


def _curve(path: PathRecord, curve: Curve) -> dict[str, Any]:
    score, has_errors = Score.of(curve.metric), curve.has_standard_error
    return {
        "metric": score.name,
        "best": score.best,
        "caution": words.caution(path, curve),
        "scores": _floats(score.values(curve.mean_loss)),
        "errors": _floats(curve.standard_error) if has_errors else None,
        "ceiling": float(score.values(curve.ceiling)) if has_errors else None,
        "gammas": None if curve.relaxation is None else curve.relaxation.gammas.tolist(),
        "minimum": curve.minimum,
        "oneStandardError": curve.one_standard_error if has_errors else None,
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


def _source(file: str) -> dict[str, str]:
    """Quote a file's name for each language in which the page offers a line."""
    # Quoting alone would leave a leading dash to be read as an option.
    word = f"./{file}" if file.startswith("-") else file
    return {"python": repr(file), "shell": shlex.quote(word)}

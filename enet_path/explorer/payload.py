"""Lay a study out as the JSON that static/study.js and static/path.js read."""

import base64
import os
import shlex
from typing import Any

import numpy as np
from scipy import sparse

from enet_path import coefficients
from enet_path.explorer import words
from enet_path.explorer.abridge import Excerpt
from enet_path.explorer.choice import ratio_codes
from enet_path.explorer.views import Selection, View, group_sizes
from enet_path.records import Curve, Description, Floats, Indices, PathRecord, Study
from enet_path.wording import Score


def payload(
    study: Study,
    paths: list[PathRecord],
    views: list[View],
    selection: Selection | None,
    source: str | os.PathLike[str] | None,
) -> dict[str, Any]:
    """Return all that the page holds however small it must be, ready for `json.dumps`."""
    about = study.description
    has_errors = bool(study.curves) and study.curves[0].has_standard_error
    return {
        "kind": "stability" if study.stability else study.kind,
        "words": words.study_words(study),
        "nFeatures": about.n_features,
        "hasIntercept": bool(about.fit_intercept),
        "names": about.given_names,
        "tags": words.feature_tags(about, selection),
        "groups": _groups(about),
        "nSubsamples": study.stability and study.stability.n_subsamples,
        "selection": selection and _selection(selection),
        "csv": _csv(about),
        "source": None if source is None else _source(os.fspath(source)),
        "paths": [_path(study, *part) for part in zip(paths, ratio_codes(study), strict=True)],
        "curves": list(map(_curve, study.paths, study.curves)),
        "views": [_view(study, paths, view) for view in views],
        "minimum": study.minimum if study.curves else None,
        "oneStandardError": study.one_standard_error if has_errors else None,
    }


def with_excerpts(
    common: dict[str, Any], views: list[View], excerpts: list[list[Excerpt]]
) -> dict[str, Any]:
    """Add the values that there is room for, and the standard deviations that scale them."""
    sds = np.zeros(common["nFeatures"])
    for view, parts in zip(views, excerpts, strict=True):
        if view.kind in ("coefficients", "norms"):
            held = np.concatenate([excerpt.coefs.indices for excerpt in parts])
            sds[held] = view.curves[0].scales[held]
    return common | {
        "sds": {"features": _gaps(np.flatnonzero(sds)), "values": _floats(sds[sds > 0])},
        "excerpts": [list(map(_excerpt, parts)) for parts in excerpts],
    }


def _groups(about: Description) -> dict[str, Any] | None:
    if about.feature_groups is None:
        return None
    return {
        "names": about.group_names,
        "sizes": group_sizes(about).tolist(),
        "ofFeature": _gaps(about.feature_groups),
    }


def _selection(selection: Selection) -> dict[str, Any]:
    return {
        "reach": selection.reach,
        "threshold": selection.threshold,
        "verdict": words.verdict(selection),
    }


def _csv(about: Description) -> dict[str, Any]:
    """Give the headings of `Model.to_frame`, and its cells that are the same for every model."""
    every_feature = np.arange(about.n_features)
    return {
        "headings": coefficients.headings(about),
        "intercept": coefficients.INTERCEPT if about.distribution.has_intercept else None,
        "byOutput": list(coefficients.output_columns(about).values()),
        "byFeature": list(coefficients.feature_columns(about, every_feature).values()),
    }


def _path(study: Study, path: PathRecord, ratio: str) -> dict[str, Any]:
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
    }


def _view(study: Study, paths: list[PathRecord], view: View) -> dict[str, Any]:
    output = view.output
    return {
        "kind": view.kind,
        "output": None if output is None else study.description.output_names[output],
        "words": words.view_words(study, view),
        "colours": list(view.colours.items()),
        "unpenalised": _gaps(np.flatnonzero(view.unpenalised)),
        "excluded": _gaps(np.flatnonzero(view.excluded)),
        "paths": [
            _outline(view, path, curves.values)
            for path, curves in zip(paths, view.curves, strict=True)
        ],
    }


def _outline(view: View, path: PathRecord, values: sparse.csr_array) -> dict[str, Any]:
    """Say what is non-zero at each point of a path, and give its intercepts if they apply."""
    intercepts = path.intercepts if view.output is None else path.intercepts[:, view.output]
    # Outputs that are penalised jointly have the same features, which are then given only once.
    is_repeat = view.output is not None and values.nnz == path.by_feature.nnz
    return {
        "intercepts": _floats(intercepts) if view.kind == "coefficients" else None,
        "nActive": np.diff(values.indptr).tolist(),
        "spells": None if is_repeat else _spells(values),
    }


def _excerpt(excerpt: Excerpt) -> dict[str, Any]:
    return {
        "nListed": excerpt.n_listed.tolist(),
        "drawn": excerpt.drawn.tolist(),
        "offScale": excerpt.off_scale.tolist(),
        "envelope": list(map(_floats, excerpt.envelope)),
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

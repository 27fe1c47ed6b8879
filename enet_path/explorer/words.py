"""What the page says about a study. The terms are those of the figures."""

from collections import defaultdict
from typing import Any

import numpy as np

from enet_path import ratios, wording
from enet_path.effects import ends_at_minimum
from enet_path.records import Curve, Description, Indices, PathRecord, Study

_TITLES = {"path": "Regularization path", "sweep": "Regularization paths"}


def study_words(study: Study) -> dict[str, Any]:
    """Return the heading, and the names of what is the same for every output."""
    about = study.description
    facts = [
        about.family,
        wording.counted(about.n_samples, "row", "rows"),
        wording.counted(about.n_features, "feature", "features"),
    ]
    if any(curve.relaxation for curve in study.curves):
        facts.append("each model relaxed with its best γ")
    title = study.curves[0].scheme if study.curves else _TITLES[study.kind]
    return {
        "title": title + (f" for {about.target}" if about.target else ""),
        "facts": facts,
        "modelled": _modelled_class(about),
        "fit": f"Training {about.distribution.fit_name}",
        "ratio": (about.distribution.ratio_name or "").capitalize(),
        "alphaAxis": wording.ALPHA_AXIS,
        "sizeAxis": wording.N_ACTIVE,
        "freedomAxis": wording.FREEDOM,
    }


def output_words(about: Description) -> dict[str, Any]:
    """Say what one output's coefficients measure: in the table, and on an axis as room allows."""
    change = f"change in {about.predictor_name}"
    return {
        "quantity": f"Each coefficient is a {change}.",
        "axis": [f"{change} {wording.per_unit('sd')}", f"{change} per SD", "coefficient per SD"],
    }


def ratio_words(study: Study, path: PathRecord) -> dict[str, str]:
    """Return a mixing ratio as it is read, and what it amounts to."""
    return {
        "label": ratios.spell(path.l1_ratio),
        "meaning": ratios.meaning(path.l1_ratio, study.response_scale),
    }


def caution(path: PathRecord, curve: Curve) -> str:
    """Say what a reader must know before trusting a curve's choice."""
    score, remarks = wording.Score.of(curve.metric), []
    if ends_at_minimum(path, curve):
        remarks.append(f"A weaker penalty may do better: {score.at_grid_end}.")
    if not curve.has_standard_error:
        remarks.append("One validation split gives no standard error.")
    return " ".join(remarks)


def feature_tags(about: Description) -> dict[int, list[str]]:
    """Return what to say beside the few features' names that need it."""
    tags = defaultdict(list)
    for j in level_features(about).tolist():
        if (level := about.level(j)) and level.reference is not None:
            tags[j].append(f"against {level.reference}")
        if rarity := wording.rarity(about, j):
            tags[j].append(rarity)
    for j in np.flatnonzero(about.penalty_factor == 0).tolist():
        tags[j].append("unpenalised")
    return tags


def level_features(about: Description) -> Indices:
    """Return the features that stand for a level of a categorical column."""
    if about.columns is None:
        return np.arange(0)
    categorical = [j for j, column in about.columns.encoded.items() if column.levels]
    owners = np.repeat(np.arange(len(about.columns.names)), np.diff(about.columns.starts))
    return np.flatnonzero(np.isin(owners, categorical))


def _modelled_class(about: Description) -> str:
    if len(about.class_names) != 2:
        return ""
    other, modelled = about.class_names
    return f"Models the probability of “{modelled}” against “{other}”"

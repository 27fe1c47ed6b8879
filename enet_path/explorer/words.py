"""What the page says about a study. The terms are those of the figures."""

from collections import defaultdict
from typing import Any

import numpy as np

from enet_path import ratios, wording
from enet_path.effects import ends_at_minimum
from enet_path.explorer.views import Selection, View
from enet_path.records import Curve, Description, Indices, PathRecord, Study

_TITLES = {"path": "Regularization path", "sweep": "Regularization paths"}
_PLURALS = {"class": "classes", "response": "responses"}


def study_words(study: Study) -> dict[str, Any]:
    """Return the heading, and the names of what is the same in every view."""
    about = study.description
    title = study.curves[0].scheme if study.curves else _TITLES[study.kind]
    if study.stability:
        title = "Stability selection"
    return {
        "title": title + (f" for {about.target}" if about.target else ""),
        "facts": _facts(study),
        "modelled": _modelled_class(about),
        "fit": f"Training {about.distribution.fit_name}",
        "ratio": (about.distribution.ratio_name or "").capitalize(),
        "output": about.output_noun if about.output_names else "",
        "alphaAxis": wording.ALPHA_AXIS,
        "freedomAxis": wording.FREEDOM,
    }


def _facts(study: Study) -> list[str]:
    about, noun = study.description, study.description.output_noun
    counts = [
        (about.n_samples, "row", "rows"),
        (about.n_events, "event", "events"),
        (len(about.strata), "stratum", "strata"),
        (about.n_features, "feature", "features"),
        (len(about.group_names), "group", "groups"),
        (len(about.output_names), noun, _PLURALS[noun]),
    ]
    facts = [about.family.replace("_", " ")]
    facts += [wording.counted(count, one, several) for count, one, several in counts if count]
    if about.output_names and not about.joint:
        facts[-1] += ", each with its own features"
    if any(curve.relaxation for curve in study.curves):
        facts.append("each model relaxed with its best γ")
    return facts


def view_words(study: Study, view: View) -> dict[str, Any]:
    """Name a view, and say what it measures: in the table, and on an axis as room allows."""
    about, per_sd = study.description, wording.per_unit("sd")
    outputs = _PLURALS[about.output_noun]
    if view.kind == "frequencies":
        assert study.stability is not None
        halves = f"share of {study.stability.n_subsamples:,} halves"
        return {
            "label": "Selection frequencies",
            "quantity": f"The frequency is the {halves} of the rows that select the feature.",
            "axis": [f"{halves} that select the feature", "selection frequency", "frequency"],
            "sizeAxis": "features in the model on all rows",
        }
    if view.kind == "groups":
        over = f", over all {outputs}" if about.output_names else ""
        return {
            "label": "Groups",
            "quantity": f"Each norm is that of a group's coefficients per SD{over}.",
            "axis": ["norm of the group's coefficients per SD", "norm per SD"],
            "sizeAxis": "groups in the model",
        }
    if view.kind == "norms":
        return {
            "label": f"All {outputs}",
            "quantity": f"Each norm is that of a feature's {about.n_outputs:,} coefficients.",
            "axis": [f"norm over {outputs}, {per_sd}", f"norm over {outputs}", "norm"],
            "sizeAxis": "features in the model",
        }
    label, modelled = "Features", about.response_name
    if view.output is not None:
        name = about.output_names[view.output]
        label = f"{about.output_noun.capitalize()} {name}"
        modelled = f"{modelled} = {name}" if about.class_names else name
    change = f"change in {about.distribution.predictor_name(modelled)}"
    return {
        "label": label,
        "quantity": f"Each coefficient is a {change}.",
        "axis": [f"{change} {per_sd}", f"{change} per SD", "coefficient per SD"],
        "sizeAxis": wording.N_ACTIVE,
    }


def verdict(selection: Selection) -> str:
    """Say how many features are stable, and what that means on the chart of frequencies."""
    count = wording.counted(len(selection.stable), "stable feature", "stable features")
    return (
        f"{count}: those that reach {selection.threshold:g} in the shaded stretch, "
        f"with at most {selection.expected_false:g} false expected."
    )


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


def feature_tags(about: Description, selection: Selection | None) -> dict[int, list[str]]:
    """Return what to say beside the few features' names that need it."""
    tags = defaultdict(list)
    for j in _level_features(about).tolist():
        if (level := about.level(j)) and level.reference is not None:
            tags[j].append(f"against {level.reference}")
        if rarity := wording.rarity(about, j):
            tags[j].append(rarity)
    for j in np.flatnonzero(about.penalty_factor == 0).tolist():
        tags[j].append("unpenalised")
    for j in selection.stable.tolist() if selection else ():
        tags[j].append("stable")
    return tags


def _level_features(about: Description) -> Indices:
    """Return the features that stand for a level of a categorical column."""
    if about.columns is None:
        return np.arange(0)
    categorical = [j for j, column in about.columns.encoded.items() if column.levels]
    owners = np.repeat(np.arange(len(about.columns.names)), np.diff(about.columns.starts))
    return np.flatnonzero(np.isin(owners, categorical))


def _modelled_class(about: Description) -> str:
    if about.output_names or not about.class_names:
        return ""
    other, modelled = about.class_names
    return f"Models the probability of “{modelled}” against “{other}”"

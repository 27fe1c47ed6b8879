"""What the figures of one model have in common."""

import numpy as np

from enet_path import effects, wording
from enet_path.records import Floats, ModelRecord, PathRecord, Study


def model_at(study: Study, path: PathRecord, point: int) -> ModelRecord:
    """Return the model at a solved point."""
    return ModelRecord.at(path, point, study.description, study.response_scale)


def effects_of(model: ModelRecord, units: str) -> Floats:
    """Return all p coefficients in `units`."""
    coefs = np.zeros(model.description.n_features)
    coefs[model.active_set] = model.values
    return coefs * effects.unit_scales(model.description, units)


def title_of(model: ModelRecord) -> str:
    """Say how large a model is, and how it was fitted."""
    total = wording.counted(model.description.n_features, "feature", "features")
    size = f"{len(model.active_set):,} of {total} at α = {wording.number(model.alpha)}"
    if not model.converged:
        size += ", not converged"
    penalty = wording.ratio_name(model.l1_ratio, model.response_scale)
    method = "; ".join(filter(None, [penalty, model.remark]))
    return f"{size}\n{method}" if " " in method else f"{method}, {size}"

"""The part of a saved file that holds one chosen model."""

from typing import Any

import numpy as np

from enet_path.records import Description, ModelRecord
from enet_path.results.storage.baseline import baseline_parts, read_baseline
from enet_path.results.storage.checks import Arrays, checked_array, require_valid

_SCALARS: dict[str, Any] = {
    "alpha": float,
    "l1_ratio": float,
    "kkt_residual": float,
    "converged": bool,
}


def model_parts(model: ModelRecord) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header's entries and the arrays."""
    arrays = {
        name: getattr(model, name) for name in (*_SCALARS, "intercept", "active_set", "values")
    }
    header = {"kind": "model", "remark": model.remark}
    arrays = {f"model/{name}": array for name, array in arrays.items()}
    return header, arrays | baseline_parts(model.baseline, "model")


def read_model(
    header: dict[str, Any], arrays: Arrays, description: Description, scale: float | None
) -> ModelRecord:
    """Read what `model_parts` gave."""
    size, outputs = len(arrays["model/active_set"]), description.output_shape
    intercept = checked_array(arrays, "model/intercept", outputs)
    model = ModelRecord(
        **{k: kind(checked_array(arrays, f"model/{k}", (), kind)) for k, kind in _SCALARS.items()},
        intercept=intercept if outputs else float(intercept),
        active_set=checked_array(arrays, "model/active_set", (size,), np.intp),
        values=checked_array(arrays, "model/values", (*outputs, size)),
        description=description,
        remark=str(header["remark"]),
        response_scale=scale,
        baseline=read_baseline(arrays, "model", 1, description),
    )
    fenced = np.concatenate([[-1], model.active_set, [description.n_features]])
    require_valid((fenced[:-1] < fenced[1:]).all(), "active_set")
    require_valid(np.isfinite(np.append(intercept, model.values)).all(), "coefficients")
    require_valid(0 <= model.alpha < np.inf and 0 <= model.l1_ratio <= 1, "penalty")
    return model

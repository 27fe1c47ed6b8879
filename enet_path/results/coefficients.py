"""A model's coefficients as a table."""

from typing import Any

import numpy as np

from enet_path.records import Description, Floats, Indices


def coefficient_table(
    description: Description, intercept: float, features: Indices, coefs: Floats
) -> dict[str, list[Any]]:
    """Return the columns of a table with the intercept first. None marks an empty cell."""
    coefficients = np.append(intercept, coefs)
    table: dict[str, list[Any]] = {
        "feature": ["(intercept)", *map(description.name, features.tolist())],
        "coefficient": coefficients.tolist(),
        "per_sd": [None, *(coefs * description.feature_sds[features]).tolist()],
    }
    if ratio := description.distribution.ratio_name:
        with np.errstate(over="ignore"):
            table[ratio.replace(" ", "_")] = np.exp(coefficients).tolist()
    if description.class_names:
        table["class"] = [description.class_names[-1]] * len(coefficients)

    # Which columns there are depends on the fit, and not on the model chosen from it.
    encoded = description.columns.encoded.values() if description.columns else ()
    levels = [None, *map(description.level, features.tolist())] if encoded else []
    if any(column.counts for column in encoded):
        table["n_rows"] = [level and level.n_rows for level in levels]
    if any(column.has_reference for column in encoded):
        table["reference"] = [level and level.reference for level in levels]
    return table

"""Coefficients as tables, with a row for each."""

from typing import Any

import numpy as np

from enet_path.records import Description, Indices, ModelRecord, PathRecord


def model_table(model: ModelRecord, zeros: bool) -> dict[str, list[Any]]:
    """Return the columns of a model's table, one output after another. None marks an empty cell."""
    tables = [_output_table(model, c, zeros) for c in range(model.description.n_outputs)]
    return {name: [cell for table in tables for cell in table[name]] for name in tables[0]}


def _output_table(model: ModelRecord, output: int, zeros: bool) -> dict[str, list[Any]]:
    known = model.description
    family, coef = known.distribution, np.zeros(known.n_features)
    coef[model.active_set] = np.atleast_2d(model.values)[output]
    features = np.arange(known.n_features) if zeros else np.flatnonzero(coef)
    coefficients = np.append(np.ravel(model.intercept)[output], coef[features])
    table: dict[str, list[Any]] = {
        "feature": ["(intercept)", *map(known.name, features.tolist())],
        "coefficient": coefficients.tolist(),
        "per_sd": [None, *(coef * known.feature_sds)[features].tolist()],
    }
    if family.ratio_name:
        with np.errstate(over="ignore"):
            table[family.ratio_name.replace(" ", "_")] = np.exp(coefficients).tolist()
    if modelled := known.output_names or known.class_names[-1:]:
        table[known.output_noun] = [modelled[output]] * len(coefficients)
    if known.feature_groups is not None:
        table["group"] = [None, *(known.group_names[g] for g in known.feature_groups[features])]

    # Which columns there are depends on the fit, and not on the model chosen from it.
    encoded = known.columns.encoded.values() if known.columns else ()
    levels = [None, *map(known.level, features.tolist())] if encoded else []
    if any(column.counts for column in encoded):
        table["n_rows"] = [level and level.n_rows for level in levels]
    if any(column.has_reference for column in encoded):
        table["reference"] = [level and level.reference for level in levels]
    return table if family.has_intercept else {name: cells[1:] for name, cells in table.items()}


def path_table(known: Description, path: PathRecord) -> dict[str, np.ndarray]:
    """Return the columns of a table of the non-zero coefficients at every point."""
    coefs = path.sparse_coefs
    outputs, features = np.divmod(coefs.indices, known.n_features)
    table = {
        "l1_ratio": np.full(coefs.nnz, path.l1_ratio),
        "alpha": np.repeat(path.alphas, np.diff(coefs.indptr)),
        "feature": _names(known, features),
        "coef": coefs.data,
        "standardized_coef": coefs.data * known.feature_sds[features],
    }
    if known.output_names:
        table[known.output_noun] = np.array(known.output_names)[outputs]
    if known.feature_groups is not None:
        table["group"] = np.array(known.group_names)[known.feature_groups[features]]
    return table


def intercept_columns(known: Description, path: PathRecord) -> dict[str, np.ndarray]:
    """Return a column of intercepts for each output, if the family has any."""
    if not known.output_names:
        return {"intercept": path.intercepts} if known.distribution.has_intercept else {}
    columns = zip(known.output_names, path.intercepts.T, strict=True)
    return {f"intercept_{name}": column for name, column in columns}


def _names(known: Description, features: Indices) -> np.ndarray:
    used, places = np.unique(features, return_inverse=True)
    return np.array([known.name(j) for j in used], dtype=str)[places]

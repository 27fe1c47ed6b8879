"""Coefficients as tables, with a row for each."""

from typing import Any

import numpy as np

from enet_path.records import Description, Indices, ModelRecord, PathRecord

INTERCEPT = "(intercept)"


def model_table(model: ModelRecord, zeros: bool) -> dict[str, list[Any]]:
    """Return the columns of a model's table, one output after another. None marks an empty cell."""
    tables = [_output_table(model, c, zeros) for c in range(model.description.n_outputs)]
    return {name: [cell for table in tables for cell in table[name]] for name in tables[0]}


def _output_table(model: ModelRecord, output: int, zeros: bool) -> dict[str, list[Any]]:
    known = model.description
    coef = np.zeros(known.n_features)
    coef[model.active_set] = np.atleast_2d(model.values)[output]
    features = np.arange(known.n_features) if zeros else np.flatnonzero(coef)
    coefficients = np.append(np.ravel(model.intercept)[output], coef[features])
    columns: list[list[Any]] = [
        [INTERCEPT, *map(known.name, features.tolist())],
        coefficients.tolist(),
        [None, *(coef * known.feature_sds)[features].tolist()],
    ]
    if known.distribution.ratio_name:
        with np.errstate(over="ignore"):
            columns.append(np.exp(coefficients).tolist())
    columns += [[cells[output]] * len(coefficients) for cells in output_columns(known).values()]
    columns += [[None, *cells] for cells in feature_columns(known, features).values()]
    first_row = 0 if known.distribution.has_intercept else 1
    return {name: cells[first_row:] for name, cells in zip(headings(known), columns, strict=True)}


def headings(known: Description) -> list[str]:
    """Name the columns of a model's table. They depend on the fit, and not on the model chosen."""
    ratio = known.distribution.ratio_name
    return [
        "feature",
        "coefficient",
        "per_sd",
        *([ratio.replace(" ", "_")] if ratio else []),
        *output_columns(known),
        *feature_columns(known, np.arange(0)),
    ]


def output_columns(known: Description) -> dict[str, tuple[str, ...]]:
    """Return the column that names what is modelled, if there is one: a cell for each output."""
    modelled = known.output_names or known.class_names[-1:]
    return {known.output_noun: modelled} if modelled else {}


def feature_columns(known: Description, features: Indices) -> dict[str, list[Any]]:
    """Return the columns that say what some features are: their groups, and their levels."""
    table: dict[str, list[Any]] = {}
    if known.feature_groups is not None:
        table["group"] = [known.group_names[g] for g in known.feature_groups[features]]
    encoded = known.columns.encoded.values() if known.columns else ()
    levels = list(map(known.level, features.tolist())) if encoded else []
    if any(column.counts for column in encoded):
        table["n_rows"] = [level and level.n_rows for level in levels]
    if any(column.has_reference for column in encoded):
        table["reference"] = [level and level.reference for level in levels]
    return table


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

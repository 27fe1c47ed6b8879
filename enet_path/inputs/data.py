"""From the user's X, y and model options to validated data, and new rows for prediction."""

from typing import Any, NamedTuple

import numpy as np

from enet_path.design.matrix import Matrix
from enet_path.families import FAMILIES
from enet_path.inputs import options
from enet_path.inputs.arrays import (
    as_column,
    as_finite,
    as_labels,
    as_matrix,
    as_numbers,
    as_offset,
    as_weights,
)
from enet_path.inputs.columns import listing
from enet_path.inputs.tables import encode_table, is_table, match_table
from enet_path.names import Names
from enet_path.records import Columns, Description, Floats
from enet_path.solver.problem import Data, Problem


class Labels(NamedTuple):
    """What the data were called, which the solver never needs."""

    columns: Columns | None
    target: str | None
    classes: np.ndarray | None
    has_offset: bool


def read_data(
    X: Any,
    y: Any,
    *,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: Any = None,
    penalty_factor: Any = None,
    lower: Any = None,
    upper: Any = None,
    family: str = "gaussian",
    offset: Any = None,
    feature_names: Any = None,
) -> tuple[Data, Labels]:
    """Validate everything that defines the model. X is neither read nor copied yet."""
    if family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(map(repr, FAMILIES))}, not {family!r}")
    names = columns = None
    if is_table(X):
        X, names, columns = encode_table(X)
    matrix = as_matrix(X)
    n, p = matrix.shape
    if feature_names is not None:
        names = options.feature_names(feature_names, p)
    weights = as_weights(sample_weight, n)
    y, target = as_column(y, "y", n)
    classes = _classes(as_labels(y, "y", n)) if family == "binomial" else None
    y = read_response(y, family, classes, n)
    require_variation(y, weights, family, classes, "y")
    data = Data(
        matrix,
        y,
        weights,
        as_offset(offset, n),
        FAMILIES[family],
        options.penalty(Names(p, names, columns), penalty_factor, lower, upper),
        options.flag(standardize, "standardize"),
        options.flag(fit_intercept, "fit_intercept"),
        names,
    )
    return data, Labels(columns, target, classes, offset is not None)


def describe(problem: Problem, labels: Labels, tol: float) -> Description:
    """Return what a result remembers of its data."""
    data, penalty = problem.data, problem.data.penalty
    return Description(
        family=data.family.name,
        n_samples=len(problem.y),
        feature_sds=problem.design.sds,
        penalty_factor=penalty.factors,
        standardize=data.standardize,
        fit_intercept=data.fit_intercept,
        tol=tol,
        given_names=data.names,
        lower=penalty.lower if penalty.bounded else None,
        upper=penalty.upper if penalty.bounded else None,
        **labels._asdict(),
    )


def _classes(y: np.ndarray) -> np.ndarray:
    classes = np.unique(y)
    if len(classes) != 2:
        found = "only one class" if len(classes) == 1 else f"{len(classes):,} classes"
        raise ValueError(
            f"family='binomial' needs two classes, but y has {found}: "
            f"{listing([str(label) for label in classes[:100]])}"
        )
    return classes


def read_response(y: Any, family: str, classes: np.ndarray | None, n: int) -> Floats:
    """Return y as numbers, with the second of two `classes` coded 1."""
    if classes is not None:
        y = as_labels(y, "y", n)
        if not (known := (y == classes[0]) | (y == classes[1])).all():
            row = int(known.argmin())
            raise ValueError(f"y has {y[row].item()!r} at row {row}, not one of {classes.tolist()}")
        return (y == classes[1]).astype(np.float64)
    y = as_finite(y, "y", n)
    if family == "poisson" and y.min() < 0:
        raise ValueError(f"family='poisson' needs counts, but y is {y.min():g} at row {y.argmin()}")
    return y


def require_variation(
    y: Floats, weights: Floats, family: str, classes: np.ndarray | None, what: str
) -> None:
    """Raise an error if the intercept alone would have no finite best value."""
    if classes is not None and not (weights @ y and weights @ (1 - y)):
        absent = classes[int(weights @ y == 0)].item()
        raise ValueError(f"{what} has no row of class {absent!r} with a positive weight")
    if family == "poisson" and not weights @ y:
        raise ValueError(f"family='poisson' needs a positive count, but {what} has only zeros")


def read_rows(X: Any, description: Description) -> Matrix:
    """Return new rows, with a table's columns matched by name to those of the fit."""
    if is_table(X):
        columns = description.expected_columns
        X = encode_table(X)[0] if columns is None else match_table(X, columns)
    matrix = as_matrix(X)
    if (width := matrix.shape[1]) != (p := description.n_features):
        raise ValueError(f"X has {width:,} columns, but the fit had {p:,} features")
    return matrix


def read_start(start: Any, p: int) -> Floats:
    """Return finite coefficients to start from."""
    coef = as_numbers(start, "start").astype(np.float64)
    if coef.shape != (p,) or not np.isfinite(coef).all():
        raise ValueError(f"start must hold one finite coefficient for each of {p:,} features")
    return coef

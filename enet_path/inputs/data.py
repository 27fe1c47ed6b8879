"""From the user's X, y and model options to validated data, and new rows for prediction."""

from typing import Any, NamedTuple

import numpy as np

from enet_path.design.matrix import Matrix
from enet_path.families import Family, as_family
from enet_path.inputs import options
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.arrays import as_matrix, as_numbers, as_offset
from enet_path.inputs.response import read_response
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
    n_trials: int | None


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
    family: str | Family = "gaussian",
    offset: Any = None,
    feature_names: Any = None,
    impute: bool = False,
) -> tuple[Data, Labels]:
    """Validate everything that defines the model. X is neither read nor copied yet."""
    family = as_family(family)
    require_aligned(X=X, y=y, sample_weight=sample_weight, offset=offset)
    names = columns = None
    if is_table(X):
        X, names, columns = encode_table(X)
    matrix = as_matrix(X)
    n, p = matrix.shape
    if feature_names is not None:
        names = options.feature_names(feature_names, p)
    response, weights, target = read_response(family, y, sample_weight, n)
    family.require_variation(response.y, weights, response.classes, "y")
    data = Data(
        matrix,
        response.y,
        weights,
        as_offset(offset, n),
        response.family,
        options.penalty(Names(p, names, columns), penalty_factor, lower, upper),
        options.flag(standardize, "standardize"),
        options.flag(fit_intercept, "fit_intercept"),
        names,
        options.flag(impute, "impute"),
    )
    n_trials = None if response.trials is None else int(response.trials[weights > 0].sum())
    return data, Labels(columns, target, response.classes, offset is not None, n_trials)


def describe(problem: Problem, labels: Labels, tol: float) -> Description:
    """Return what a result remembers of its data."""
    data, penalty = problem.data, problem.data.penalty
    return Description(
        distribution=data.family,
        n_samples=len(problem.y),
        feature_sds=problem.design.sds,
        penalty_factor=penalty.factors,
        standardize=data.standardize,
        fit_intercept=data.fit_intercept,
        tol=tol,
        given_names=data.names,
        lower=penalty.lower if penalty.bounded else None,
        upper=penalty.upper if penalty.bounded else None,
        fill_values=problem.design.means if data.impute else None,
        **labels._asdict(),
    )


def require_variation(
    y: Floats, weights: Floats, family: str, classes: np.ndarray | None, what: str
) -> None:
    """Raise an error if the intercept alone would have no finite best value."""
    as_family(family).require_variation(y, weights, classes, what)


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

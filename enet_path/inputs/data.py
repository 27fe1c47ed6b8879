"""From the user's X, y and model options to validated data."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from enet_path.design.imputed import fill_gaps
from enet_path.families import Family, as_family
from enet_path.inputs import encoding, options
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.arrays import as_matrix, as_numbers
from enet_path.inputs.groups import Groups, read_groups, with_groups
from enet_path.inputs.response import read_offset, read_response
from enet_path.inputs.tables import Cells, is_table, read_cells
from enet_path.names import Names
from enet_path.penalty import PenaltyOptions
from enet_path.records import Columns, Description, Floats
from enet_path.solver.problem import Data, Problem


class Labels(NamedTuple):
    """What the data were called, which the solver never needs."""

    columns: Columns | None
    target: str | None
    classes: np.ndarray | None
    has_offset: bool
    n_trials: int | None
    fill_values: Floats | None
    output_names: tuple[str, ...]
    group_names: tuple[str, ...]
    strata: tuple[str, ...]


class _Features(NamedTuple):
    """What each column of the matrix is, and how it is penalised."""

    names: tuple[str, ...] | None
    columns: Columns | None
    penalty: PenaltyOptions
    groups: Groups | None


def read_data(
    X: Any,
    y: Any,
    *,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: Any = None,
    penalty_factor: Any = None,
    feature_groups: Any = None,
    joint: bool = True,
    lower: Any = None,
    upper: Any = None,
    family: str | Family = "gaussian",
    offset: Any = None,
    strata: Any = None,
    feature_names: Any = None,
    impute: bool = False,
    classes: np.ndarray | None = None,
    outputs: tuple[str, ...] = (),
) -> tuple[Data, Labels]:
    """Validate everything that defines the model, with any earlier fit's `classes` and `outputs`.

    An array X is never copied, and is read only to impute it.
    """
    family, impute = as_family(family), options.flag(impute, "impute")
    fit_intercept = options.flag(fit_intercept, "fit_intercept")
    require_aligned(X=X, y=y, sample_weight=sample_weight, offset=offset, strata=strata)
    given = read_cells(X, gaps=impute) if is_table(X) else as_matrix(X, gaps=impute)
    n = given.n_rows if isinstance(given, Cells) else given.shape[0]
    response, weights, target = read_response(family, y, sample_weight, n, classes, strata, outputs)
    family.require_variation(response.y, weights, response.classes, "y")

    asked = feature_groups, penalty_factor, lower, upper
    if isinstance(given, Cells):
        columns = encoding.find_columns(given, weights, fit_intercept or not family.has_intercept)
        features = _features(int(columns.starts[-1]), feature_names, columns, *asked)
        features = _with_references(features, columns, given, weights)
        matrix = as_matrix(encoding.assemble(given, features.columns or columns))
    else:
        matrix, features = given, _features(given.shape[1], feature_names, None, *asked)
    penalty = _penalty(features, options.flag(joint, "joint"), len(response.output_names))
    filled, fills = fill_gaps(matrix, weights) if impute else (matrix, None)

    data = Data(
        filled,
        response.y,
        weights,
        read_offset(offset, n, family, response.output_names),
        response.family,
        penalty,
        options.flag(standardize, "standardize"),
        fit_intercept and family.has_intercept,
        features.names,
        impute=filled is not matrix,
        n_trials=response.n_trials,
    )
    return data, Labels(
        columns=features.columns,
        target=target,
        classes=response.classes,
        has_offset=offset is not None,
        n_trials=response.n_trials,
        fill_values=fills,
        output_names=response.output_names,
        group_names=features.groups.names if features.groups and penalty.groups is not None else (),
        strata=response.strata,
    )


def _features(
    p: int, given_names: Any, columns: Columns | None, grouping: Any, *limits: Any
) -> _Features:
    names = encoding.feature_names(columns) if columns else None
    if given_names is not None:
        names = options.feature_names(given_names, p)
    known = Names(p, names, columns)
    groups = read_groups(grouping, known, columns)
    if groups is None:
        return _Features(names, columns, options.penalty(known, *limits), None)
    members = groups.members() if any(limit is not None for limit in limits) else {}
    penalty = options.penalty(Names(p, names, columns, members), *limits)
    # An excluded feature must not count towards its group's size.
    return _Features(names, columns, penalty, groups.apart(penalty.factors == np.inf, known))


def _penalty(features: _Features, joint: bool, n_outputs: int) -> PenaltyOptions:
    """Return the penalty with its groups, of features and of outputs."""
    penalty = features.penalty._replace(joint=joint)
    if penalty.bounded and joint and n_outputs > 1:
        raise ValueError(
            f"bounds cannot be set on a feature whose {n_outputs} coefficients are penalised "
            "together; use joint=False"
        )
    names = Names(len(penalty.factors), features.names, features.columns)
    return with_groups(penalty, features.groups, names)


def _with_references(
    features: _Features, columns: Columns, cells: Cells, weights: Floats
) -> _Features:
    """Return the features without the first level of each unpenalised categorical column."""
    names, penalty = features.names or (), features.penalty
    columns, kept = encoding.add_references(columns, cells, weights, penalty.factors)
    if kept.all():
        return features
    for bounds in penalty.lower, penalty.upper:
        for j in np.flatnonzero(~kept & np.isfinite(bounds)):
            if bounds[j] != bounds[j + 1]:  # So it was not set for the column as a whole.
                raise ValueError(
                    f"{names[j]!r} is the reference level of an unpenalised column, so it has no "
                    "coefficient to bound; bound the other levels, or declare another order"
                )
    factors, lower, upper = penalty.factors[kept], penalty.lower[kept], penalty.upper[kept]
    penalty = penalty._replace(factors=factors, lower=lower, upper=upper)
    groups = features.groups.among(kept) if features.groups else None
    return _Features(tuple(compress(names, kept)), columns, penalty, groups)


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
        feature_groups=penalty.groups,
        joint=penalty.joint,
        n_events=data.family.n_events(problem.y) or None,
        **labels._asdict(),
    )


def read_start(start: Any, data: Data) -> Floats:
    """Return finite coefficients to start from, one output after another."""
    coef, p, n_outputs = as_numbers(start, "start"), data.matrix.shape[1], data.n_outputs
    if coef.shape != ((p,) if n_outputs == 1 else (n_outputs, p)) or not np.isfinite(coef).all():
        rows = f", in a row for each of {n_outputs} outputs" if n_outputs > 1 else ""
        raise ValueError(f"start must hold one finite coefficient for each of {p:,} features{rows}")
    return coef.astype(np.float64).ravel()

"""Features along which an unpenalised fit improves for ever, so that no coefficient is right.

Such a direction changes only rows that are already fitted almost perfectly, and each of them only
for the better. The solver stops far out along it, and so its answer shows where to look.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import linalg, sparse

from enet_path.design.matrix import densify
from enet_path.inputs.columns import listing
from enet_path.records import Description, Floats, Indices, Mask, PathRecord
from enet_path.runtime.warn import warn
from enet_path.selection.curvature import Columns, hessian
from enet_path.solver.paths import linear_predictors
from enet_path.solver.problem import Data

PERFECT = 1e-2  # A row's residual. Generous, since a direction is checked before it is believed.
NEGLIGIBLE = 1e-6  # Relative to the largest change along a direction.
SINGULAR = 1e-12  # An eigenvalue of a Gram matrix whose columns have unit length.
FLAT = 1e-9  # A direction's curvature, relative to what it has at a linear predictor of zero.


class SeparationWarning(UserWarning):
    """Unpenalised features predict some rows perfectly, so their best coefficients are infinite."""


def warn_separated(data: Data, paths: Iterable[PathRecord], description: Description) -> None:
    """Give one warning that names the separating features among those without a penalty."""
    record = min(paths, key=lambda path: path.alphas[-1])
    is_free = data.penalty.factors == 0
    # With more features than rows, any outcome can be separated and none is to blame.
    if record.alphas[-1] == 0 and record.n_active[-1] < description.n_samples:
        found = separating(data, record, len(record.alphas) - 1)
    else:
        found = separating(data, record, 0, is_free) if is_free.any() else np.empty(0, np.intp)
    if len(found):
        remedy = "penalise or drop such features, or merge rare levels"
        warn(SeparationWarning(f"without a penalty, {explain(found, description)}; {remedy}"))


def explain(features: Indices, description: Description) -> str:
    """Say what is wrong with separating features."""
    names = listing(map(description.name, features.tolist()))
    subject = f"{names} separates" if len(features) == 1 else f"{names} separate"
    return f"{subject} rows that all share one outcome, so the best fit is infinite"


def separating(data: Data, record: PathRecord, point: int, is_free: Mask | None = None) -> Indices:
    """Return the features along which a solved point would improve for ever, the chief one first.

    Only those that are free of the penalty count: by default, all.
    """
    features, coefs = record.active_features(point)
    bounds = np.where(coefs > 0, data.penalty.upper[features], data.penalty.lower[features])
    is_unbounded = np.atleast_2d(np.isinf(bounds)).all(axis=0)
    features = features[is_unbounded & (True if is_free is None else is_free[features])]
    rows = np.flatnonzero(data.weights)
    if (ends := data.family.open_ends(data.y[rows])) is None or not len(features):
        return features[:0]
    solved = record.sparse_coefs[[point]], record.intercepts[[point]]
    linear = linear_predictors(data.matrix, rows, *solved)[0] + data.offset[rows].T
    if data.n_outputs > 1 or data.family.has_risk_sets:
        sizes = _flat_sizes(data, features, rows, np.atleast_2d(linear))
    else:
        sizes = _open_sizes(data, features, rows, linear, ends)
    order = np.argsort(-sizes, kind="stable")
    return features[order[sizes[order] > NEGLIGIBLE * sizes.max()]]


def _unit_columns(data: Data, features: Indices, rows: Indices) -> Any:
    """Return the features and then any intercept as the rows of an array, each of length one."""
    table = Columns.of(data, features, rows).table
    return sparse.diags_array((table * table).sum(axis=1) ** -0.5) @ table


def _flat_sizes(data: Data, features: Indices, rows: Indices, linear: Floats) -> Floats:
    """Return each feature's part in the directions along which the loss has lost its curvature.

    This serves a loss that compares classes or rows, so that no row has an open end of its own.
    """
    if np.ptp(linear) < -np.log(FLAT) / 2:  # No probability can be that small.
        return np.zeros(len(features))
    table, loss = (
        _unit_columns(data, features, rows),
        data.family.bind(data.y[rows], data.weights[rows]),
    )
    outputs, places = np.divmod(np.arange(len(linear) * table.shape[0]), table.shape[0])
    at_zero, at_fit = (hessian(loss, each, table, places, outputs) for each in (0 * linear, linear))
    values, vectors = linalg.eigh(at_zero)
    matters = values > SINGULAR * max(values[-1], 1 / len(rows))
    basis = vectors[:, matters] / np.sqrt(values[matters])
    values, vectors = np.linalg.eigh(basis.T @ at_fit @ basis)
    flat = basis @ vectors[:, values < FLAT]
    sizes = np.sqrt(np.bincount(places, np.square(flat).sum(axis=1)))
    return (sizes * (sizes > NEGLIGIBLE * sizes.max()))[: len(features)]


def _open_sizes(
    data: Data, features: Indices, rows: Indices, linear: Floats, ends: Floats
) -> Floats:
    """Return each feature's part in a direction that moves rows only toward their open ends."""
    residuals = data.family.derivatives(data.y[rows], data.weights[rows], linear[None]).gradient[0]
    may_move = (ends != 0) & (np.abs(residuals) < PERFECT)
    if not may_move.any():
        return np.zeros(len(features))
    direction = _open_direction(_unit_columns(data, features, rows), linear, ends, may_move)
    return np.abs(direction[: len(features)])


def _open_direction(table: Any, linear: Floats, ends: Floats, may_move: Mask) -> Floats:
    """Return a direction that moves some rows toward their open ends and no others, or zeros."""
    while may_move.any():
        values, vectors = linalg.eigh(_gram(table[:, ~may_move]))
        if not (basis := vectors[:, values < SINGULAR]).size:
            break
        # Of the directions that hold the other rows still, take the nearest to the fit's own.
        moving = table[:, may_move]
        inverse = linalg.pinvh(basis.T @ _gram(moving) @ basis, atol=SINGULAR)
        direction = basis @ (inverse @ (basis.T @ (moving @ linear[may_move])))
        changes = direction @ table
        noise = NEGLIGIBLE * max(np.abs(changes).max(), 1)
        if (np.abs(changes[~may_move]) > noise).any() or (ends * changes).max() <= noise:
            break
        if not (worse := ends * changes < -noise).any():
            return direction
        may_move = may_move & ~worse
    return np.zeros(table.shape[0])


def _gram(table: Any) -> Floats:
    return densify(table @ table.T)

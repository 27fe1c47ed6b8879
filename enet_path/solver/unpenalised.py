"""Fits without a penalty: of some coordinates only, and without columns that are not needed."""

import numpy as np
from scipy.linalg import lapack

from enet_path.kernels.penalty import Penalty
from enet_path.records import Floats, Indices, Mask
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.certificate import goal_for
from enet_path.solver.interface import Solver
from enet_path.solver.spectrum import smaller_square
from enet_path.solver.working_set import WorkingSet

RESTARTS = 3  # Each solve starts from fresh residuals.
MARGIN = 0.3  # Inside the rounding floor, which must hold for the entries at zero too.
DEPENDENT = 1e-12  # The share of a column's sum of squares that the others may leave unexplained.
MOST = 3000  # Active columns, beyond which the search would cost more than the fit.


def fit_only(
    solver: Solver, bound: BoundLoss, penalty: Penalty, coef: Floats, is_free: Mask, max_rounds: int
) -> Floats:
    """Return the unpenalised fit, from `coef`, in which all but the free entries are zero."""
    lower, upper = np.where(is_free, penalty.lower, 0.0), np.where(is_free, penalty.upper, 0.0)
    alone = np.arange(len(coef) + 1)  # Only lone coordinates can have bounds.
    held = penalty._replace(lower=lower, upper=upper, starts=alone, groups=alone[:-1])
    goal, coef = goal_for(bound, np.zeros(3), np.zeros(3), 1.0, MARGIN), coef * is_free
    solver.forget()
    for _ in range(RESTARTS):
        coefs = np.tile(coef, (3, 1))
        rounds, coef = solver.solve(held, goal, coefs, max_rounds), coefs[2]
        if not rounds[0]:
            break
    solver.forget()
    return coef


def redundant_entries(working: WorkingSet, coef: Floats) -> Indices:
    """Return the entries whose columns are combinations of others with larger effects.

    The last level of a category is one. Any value fits equally well, so a solver leaves it wherever
    it happens to be, but as the limit of a lasso path it should be zero.
    """
    data = working.problem.data
    entries = np.flatnonzero((coef != 0) & (working.places >= 0))
    is_plain = data.n_outputs == 1 and data.penalty.groups is None and not data.penalty.bounded
    if not (is_plain and 1 < len(entries) <= min(MOST, len(working.problem.y))):
        return entries[:0]
    norms = working.penalty.norms[entries]
    order = np.argsort(-np.abs(coef[entries]) * norms, kind="stable")
    entries, norms = entries[order], norms[order]
    correlations = smaller_square(working.block.take(working.places[entries]), norms**-2)
    # With this slight ridge a dependent column's pivot is a few times the ridge, and not negative.
    correlations[np.diag_indices_from(correlations)] += DEPENDENT
    root, failure = lapack.dpotrf(correlations)
    if failure:
        return entries[:0]
    combinations = lapack.dtrtri(root)[0]  # Column j holds what makes column j's residual.
    return entries[np.square(combinations).sum(axis=0) * DEPENDENT > 0.5]

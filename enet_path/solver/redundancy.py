"""Columns that an unpenalised fit does not need, such as the last level of a category.

Without a penalty any value of such a coefficient fits equally well, so a solver leaves it wherever
it happens to be. As the limit of a lasso path it should be zero.
"""

import numpy as np
from scipy.linalg import lapack

from enet_path.records import Floats, Indices
from enet_path.solver.spectrum import smaller_square
from enet_path.solver.working_set import WorkingSet

DEPENDENT = 1e-12  # The share of a column's sum of squares that the others may leave unexplained.
MOST = 3000  # Active columns, beyond which the search would cost more than the fit.


def redundant_entries(working: WorkingSet, coef: Floats) -> Indices:
    """Return the entries whose columns are combinations of others with larger effects."""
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

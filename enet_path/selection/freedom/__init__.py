"""Degrees of freedom: the trace of each point's hat matrix.

That is tr[H (H + P″)⁻¹] on the coefficients that are free to move, less the intercepts, where H is
the loss's Hessian and P″ the penalty's. For the lasso it is the rank of H.
"""

import numpy as np

from enet_path import costs
from enet_path.kernels.compiler.lanes import LANES
from enet_path.records import Description, Floats, PathRecord
from enet_path.runtime.progress import Progress
from enet_path.selection.freedom.base import HatMatrices
from enet_path.selection.freedom.coupled import Coupled
from enet_path.selection.freedom.weighted import WeightedRows
from enet_path.solver.problem import Problem

__all__ = ["HatMatrices", "degrees_of_freedom", "freedom_cost", "hat_matrices"]

HESSIAN_ENTRY = 5e-9  # Rough seconds for one row and output of a Hessian's product with a vector.
RISK_SET_ENTRY = 12e-9  # The same where rows are summed over risk sets.


def freedom_cost(record: PathRecord, known: Description) -> float:
    """Estimate the seconds that `degrees_of_freedom` would take."""
    sizes, n = np.diff(record.sparse_coefs.indptr).astype(float), known.n_samples * known.n_outputs
    sides = np.minimum(sizes, n)
    if known.distribution.is_quadratic:  # One Gram matrix serves every point.
        return float(sides**2 @ (sides + sizes) + n * sides.max() ** 2) * costs.PRODUCT
    entry = RISK_SET_ENTRY if known.distribution.has_risk_sets else HESSIAN_ENTRY
    hessians = n * (sides + LANES) @ (entry + record.n_active * costs.PRODUCT)
    return float(sides**2 @ (sides + sizes) * costs.PRODUCT + hessians)


def degrees_of_freedom(problem: Problem, record: PathRecord, progress: Progress) -> Floats:
    """Return the degrees of freedom at every point."""
    return hat_matrices(problem, record).traces(progress)


def hat_matrices(problem: Problem, record: PathRecord) -> HatMatrices:
    """Return the hat matrices of a path, in the form that suits its model."""
    data = problem.data
    is_coupled = data.n_outputs > 1 or data.penalty.groups is not None or data.family.has_risk_sets
    return (Coupled if is_coupled else WeightedRows)(problem, record)

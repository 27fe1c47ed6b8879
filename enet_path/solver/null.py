"""The top of every path: the model with only the intercepts and the unpenalised features.

All of it comes from the loss itself, so it holds for any link.
"""

from typing import NamedTuple

import numpy as np

from enet_path.records import Floats
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.interface import Solver
from enet_path.solver.unpenalised import fit_only
from enet_path.solver.working_set import WorkingSet

DUST = 1e-13  # What is left of a perfect fit is rounding, and must not set the grid.


class Null(NamedTuple):
    """The null model, on the working set that every walk starts with."""

    coef: Floats
    loss: float
    featureless_loss: float  # With the intercepts alone, from which deviance is measured.
    descents: Floats  # On the working set,
    products: Floats  # and with all of X, if that set leaves anything out.
    strength: float  # The L1 strength at which the first penalised group enters.


def fit_null(working: WorkingSet, solver: Solver, bound: BoundLoss, max_rounds: int) -> Null:
    """Fit the intercepts, and then the unpenalised groups, which are all in the working set."""
    problem, penalty, count = working.problem, working.penalty, working.n_intercepts
    coef = np.zeros(working.size)
    coef[:count] = bound.guess[:count]
    is_unpenalised, size = penalty.l1_factors == 0, bound.loss.response_size

    fit = solver.assess(coef[None])
    if (np.abs(fit.descents[0, :count]) > DUST / 20 * size).any():
        coef = fit_only(solver, bound, penalty, coef, working.places < 0, max_rounds)
        fit = solver.assess(coef[None])
    featureless_loss = float(fit.losses[0])
    if has_features := is_unpenalised[count:].any():
        coef = fit_only(solver, bound, penalty, coef, is_unpenalised, max_rounds)
        fit = solver.assess(coef[None])

    design = problem.design
    if working.is_complete or has_features or len(design.fragile) or not _is_plain(working):
        products = working.products(fit.residuals, 1)[0]
    else:
        products = problem.response_products  # The residual is the centred response.
    noise = DUST * (size + float(np.abs(coef[count:]) @ penalty.norms[count:]))
    strength = _first_entry(working, fit.descents[0], products, noise)
    return Null(coef, float(fit.losses[0]), featureless_loss, fit.descents[0], products, strength)


def _is_plain(working: WorkingSet) -> bool:
    data = working.problem.data
    return data.family.is_quadratic and data.fit_intercept and data.y.ndim == 1


def _first_entry(working: WorkingSet, descents: Floats, products: Floats, noise: float) -> float:
    """Return the L1 strength at which some group first leaves zero, for more than rounding."""
    penalty, firsts = working.penalty, working.penalty.starts[:-1]
    is_open = np.where(descents > 0, penalty.upper, penalty.lower) != 0
    pulls = working.norms_by_group(descents * is_open)
    matters = (penalty.l1_factors[firsts] > 0) & (pulls > noise * penalty.group_norms[firsts])
    strength = (pulls[matters] / penalty.l1_factors[firsts][matters]).max(initial=0)
    if len(products):
        strengths = working.entry_strengths(products)
        strength = strengths.max(where=strengths > noise * working.outside.noises, initial=strength)
    return float(strength)

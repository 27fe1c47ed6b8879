"""The top of every path: the model in which only the unpenalised features are fitted."""

from typing import NamedTuple

import numpy as np

from enet_path.records import Floats
from enet_path.solver.working_set import Points, WorkingSet


class Null(NamedTuple):
    """The null model, on the working set that every walk starts with."""

    point: Points
    correlations: Floats  # Of every penalised column.
    strength: float  # The L1 strength at which the first penalised feature enters.
    spread: float  # The size of a residual.


def fit_null(working: WorkingSet) -> Null:
    """Fit the unpenalised columns, which must all be in the working set."""
    problem, limits = working.problem, working.limits
    design, unpenalised = problem.design, limits.factors == 0
    point = Points(np.zeros(1), np.zeros((1, len(unpenalised))), np.array([working.intercept]))
    plain = design.fit_intercept and (problem.is_quadratic or not problem.offset.any())
    if plain and not unpenalised.any() and not len(design.fragile):
        # The residual is the centred response, whose products came with the moments.
        correlations, loss = problem.probed * design.reciprocals, working.null_loss
    else:
        if unpenalised.any():
            point = _fit_only(working, unpenalised, point)
        fit = working.assess(point)
        correlations, loss = np.zeros(len(design.scale)), fit.losses[0]
        if not working.is_complete:
            correlations = working.products(fit.residuals)[0] * design.reciprocals
        correlations[working.columns] = fit.correlations[0] * ~unpenalised

    everywhere, pulls = problem.limits, np.abs(correlations)
    # What is left of a perfect fit is rounding, and must not set the grid.
    pulls *= pulls > 1e-13 * (working.size + abs(point.coefs[0]) @ limits.norms) * everywhere.norms
    if problem.data.penalty.bounded:
        pulls *= np.where(correlations > 0, everywhere.upper, everywhere.lower) != 0
    strength = float((pulls / np.maximum(everywhere.factors, 1e-100)).max())
    return Null(point, correlations, strength, max(2 * float(loss), 0) ** 0.5)


def _fit_only(working: WorkingSet, free: np.ndarray, point: Points) -> Points:
    limits = working.limits
    lower, upper = np.where(free, limits.lower, 0.0), np.where(free, limits.upper, 0.0)
    working.limits = limits._replace(lower=lower, upper=upper)
    for _ in range(3):  # Each solve starts from fresh residuals.
        point = working.solve(np.zeros(1), 1.0, point.take([0, 0]))[0]
    working.limits = limits
    working.solver.forget()  # So that a walk is the same whether or not it came first.
    return point

"""The adaptive lasso's penalty factors: the larger a feature's ridge coefficient, the smaller."""

import numpy as np

from enet_path.records import Floats
from enet_path.resampling.refit import Refit

LEAST_SIZE = 1e-6  # Relative to a typical coefficient. It keeps every factor finite.


def adaptive_factors(ridge: Refit) -> Floats:
    """Return the given factors, each divided by the relative size of its ridge coefficient.

    The ridge strength is p / n for standardised columns. That is best if signal and noise are
    about equally large, needs no tuning, and vanishes as the rows grow, as the method requires.
    """
    problem, design = ridge.problem, ridge.problem.design
    factors = problem.data.penalty.factors.copy()
    penalised = design.usable & (factors > 0)
    if not penalised.any():
        return factors
    n = 1 / (design.weights @ design.weights)  # The number of rows, if their weights are equal.
    strength = np.sum(design.norms[penalised] ** 2 / factors[penalised]) / n
    coef = ridge.path(np.array([strength])).sparse_coefs.toarray()[0]
    sizes = np.abs(coef * design.scale)[penalised]
    if sizes.any():
        factors[penalised] /= np.maximum(sizes / np.sqrt(np.mean(sizes**2)), LEAST_SIZE)
    return factors

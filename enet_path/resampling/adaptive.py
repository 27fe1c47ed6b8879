"""The adaptive lasso's penalty factors: the larger a feature's ridge coefficient, the smaller."""

import numpy as np

from enet_path.design.matrix import Product
from enet_path.records import Floats
from enet_path.resampling.refit import Refit, trials_in
from enet_path.runtime import parallel
from enet_path.solver.bound_loss import bind_loss

LEAST_SIZE = 1e-6  # Relative to a typical coefficient. It keeps every factor finite.
LARGEST_COPY = 2**18  # Entries of X that the solver may gather for a ridge fit.
PIECES = 16  # A product copies the columns that it is given, so it gets only a part of them.
MEMORY = 5  # The steps that L-BFGS remembers, each of which takes two vectors.
MAX_STEPS = 300  # Stopping short only shrinks a little more.


def adaptive_factors(ridge: Refit) -> Floats:
    """Return the given factors, each divided by the relative size of its ridge coefficients.

    The ridge strength is p / n for standardised columns. That is best if the features together move
    the linear predictor by about one unit, or by as much as a Gaussian response's noise. It needs
    no tuning, and vanishes as the rows grow, as the method requires.
    """
    problem, design, penalty = ridge.problem, ridge.problem.design, ridge.problem.data.penalty
    factors = penalty.factors.copy()
    penalised = design.usable & (factors > 0)
    if not penalised.any():
        return factors
    # Without trials, n is the number of equal rows that the weighted ones are worth.
    n = trials_in(problem.data, ridge.sample) or 1 / (design.weights @ design.weights)
    strength = np.sum(design.norms[penalised] ** 2 / factors[penalised]) / n
    if problem.summary is not None or design.matrix.stored <= LARGEST_COPY:
        coefs = ridge.path(np.array([strength])).sparse_coefs.toarray()
        coefs = coefs.reshape(-1, len(factors)) * design.scale
    else:
        coefs = _ridge_by_passes(ridge, float(strength))

    squares = np.square(coefs).sum(axis=0)
    if (groups := penalty.groups) is not None:  # A group's features keep one factor among them.
        members = np.bincount(groups, penalised)[groups]
        squares = np.bincount(groups, squares)[groups] / np.maximum(members, 1)
    if typical := squares[penalised].mean():
        factors /= np.maximum(np.sqrt(squares / typical), LEAST_SIZE)
    return factors


def _ridge_by_passes(refit: Refit, strength: float) -> Floats:
    """Return the (outputs, p) ridge coefficients on the penalised scale, by L-BFGS.

    The solver would hold a copy of every column. This reads X where it lies, twice for each step.
    """
    from scipy import optimize

    problem, design, data = refit.problem, refit.problem.design, refit.problem.data
    centred, columns, n_outputs = bind_loss(problem), problem.usable, data.n_outputs
    rows, ridge = np.arange(len(data.y))[design.rows], strength * data.penalty.factors[columns]
    # The unknowns are each output's intercept and coefficients, all with about the same curvature.
    unit = (centred.loss.response_size or 1.0) if problem.is_quadratic else 1.0
    steps = unit / np.sqrt(np.append(1, design.norms[columns] ** 2 + ridge))
    pieces = parallel.split(len(columns), min(PIECES, len(columns) / PIECES))

    def objective(unknowns: Floats) -> tuple[float, Floats]:
        refit.progress.advance()
        both = unknowns.reshape(n_outputs, -1) * steps
        intercepts, coefs = centred.guess + both[:, 0], both[:, 1:]
        slopes = coefs / design.scale[columns]
        products = [Product(rows, columns[piece], slopes[:, piece]) for piece in pieces]
        linear = sum(design.matrix.multiply(products), centred.offset)
        linear += (intercepts - slopes @ design.center[columns])[:, None]
        loss, by_row, _ = centred.loss.at(linear[None])
        pulls = design.correlate(by_row[0] * design.roots)[:, columns] * design.reciprocals[columns]
        gradient = np.c_[by_row[0] @ design.weights * data.fit_intercept, pulls + ridge * coefs]
        value = loss[0] + np.sum(ridge * coefs**2) / 2
        return value / unit**2, (gradient * steps).ravel() / unit**2

    bounds = None
    if data.penalty.bounded:
        lower = np.append(-np.inf, (data.penalty.lower * design.scale)[columns]) / steps
        upper = np.append(np.inf, (data.penalty.upper * design.scale)[columns]) / steps
        bounds = optimize.Bounds(np.tile(lower, n_outputs), np.tile(upper, n_outputs))
    options = {"maxcor": MEMORY, "maxiter": MAX_STEPS, "ftol": 1e-14, "gtol": 0}
    start = np.zeros(n_outputs * len(steps))
    found = optimize.minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    coefs = np.zeros((n_outputs, len(design.scale)))
    coefs[:, columns] = (found.x.reshape(n_outputs, -1) * steps)[:, 1:]
    return coefs

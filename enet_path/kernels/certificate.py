"""The optimality certificate of a batch of points, and how near other groups are to entering."""

import math
from typing import NamedTuple

from enet_path.kernels.compiler.jit import entry, inlined, kernel
from enet_path.kernels.compiler.lanes import larger
from enet_path.kernels.compiler.signatures import Floats, Indices, Table, unsigned
from enet_path.kernels.linalg.vectors import clear
from enet_path.kernels.penalty import (
    TINY,
    Goal,
    Penalty,
    allowance,
    group_steepest,
    penalty_change,
    steepest,
    strength_at,
)


class Outside(NamedTuple):
    """How to read a pass over X, which gives every coordinate's product with the residual.

    By `rising` or `falling`, according to its sign, a product becomes a descent per unit of L1
    factor. Both are zero in the working set, and where a bound bars the way.
    """

    rising: Floats
    falling: Floats
    group_of: Indices  # Empty if each coordinate is a group by itself.
    factors: Floats  # Each group's penalty factor,
    noises: Floats  # and its columns' norm per unit of L1 factor.


class Verdict(NamedTuple):
    """What the certificate finds at each point. An excess is a violation over its allowance."""

    penalties: Floats
    residuals: Floats  # The largest violation,
    thresholds: Floats  # and the largest allowance.
    excess_inside: Floats
    excess_outside: Floats
    excess_over_tol: Floats  # Inside, if there were no rounding floor.


@inlined
def _pull(outside: Outside, j: int, product: float) -> float:
    return abs(max(product * outside.rising[j], -product * outside.falling[j]))


@kernel
def _entry_strengths(outside: Outside, products: Floats, out: Floats) -> float:
    """Set the L1 strength below which each group would enter, and return the largest."""
    largest = 0.0
    if not len(outside.group_of):
        for j in range(len(products)):
            out[j] = strength = _pull(outside, j, products[j])
            largest = larger(largest, strength)
        return largest
    clear(out)
    for j in range(len(products)):
        out[unsigned(outside.group_of[j])] += _pull(outside, j, products[j]) ** 2
    for group in range(len(out)):
        out[group] = math.sqrt(out[group])
        largest = larger(largest, out[group])
    return largest


@entry
def entry_strengths(outside: Outside, products: Floats, out: Floats) -> float:
    """Set the L1 strength below which each group would enter, and return the largest."""
    return _entry_strengths(outside, products, out)


@entry
def certify(
    goal: Goal,
    penalty: Penalty,
    scales: Floats,
    outside: Outside,
    coefs: Table,
    descents: Table,
    mean_curvatures: Floats,
    products: Table,
    room: Floats,
    verdict: Verdict,
) -> None:
    """Judge each point by its working set's `descents`, and by its `products` with all of X.

    A violation is reported in units of `scales`: one over the root of its group's features.
    `room` has a place for each group outside, and two for each coordinate inside.
    """
    size, n_groups = coefs.shape[1], len(penalty.starts) - 1
    zeros, way, entries = room[:size], room[size : 2 * size], room[2 * size :]
    clear(zeros)
    for point in range(len(coefs)):
        coef, own, alpha, tol = coefs[point], descents[point], goal.alphas[point], goal.tols[point]
        strength = strength_at(goal, penalty, alpha, tol, coef, mean_curvatures[point])
        if n_groups == size:  # This vectorises.
            for j in range(size):
                way[j] = abs(steepest(penalty, strength, j, coef[j], own[j]))
        else:
            for group in range(n_groups):
                violation = group_steepest(penalty, strength, group, coef, own, way)
                for j in range(penalty.starts[group], penalty.starts[group + 1]):
                    way[j] = violation

        residual = threshold = inside = over_tol = beyond = 0.0
        for j in range(size):
            allowed = allowance(penalty, strength, j) + TINY
            residual = larger(residual, way[j] * scales[j])
            threshold = larger(threshold, allowed * scales[j])
            inside = larger(inside, way[j] / allowed)
            over_tol = larger(over_tol, way[j] / penalty.tolerances[j])
        if products.shape[1] and _entry_strengths(outside, products[point], entries) > strength.l1:
            for group in range(len(entries)):
                shortfall, factor = max(entries[group] - strength.l1, 0.0), outside.factors[group]
                allowed = max(strength.threshold, strength.floor * outside.noises[group]) + TINY
                residual = larger(residual, shortfall * factor)
                threshold = larger(threshold, allowed * factor * (shortfall > 0))
                beyond = larger(beyond, shortfall / allowed)

        verdict.penalties[point] = penalty_change(penalty, strength, zeros, coef)
        verdict.residuals[point], verdict.thresholds[point] = residual, threshold
        # These make it NaN if any coefficient or the loss's curvature is.
        verdict.excess_inside[point] = inside + 0 * strength.floor + 0 * verdict.penalties[point]
        verdict.excess_outside[point] = beyond
        verdict.excess_over_tol[point] = over_tol / (strength.threshold + TINY)

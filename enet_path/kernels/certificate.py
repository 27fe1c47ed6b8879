"""The optimality certificate of a batch of points, and the screening of columns for the next."""

from typing import NamedTuple

from enet_path.kernels.compiler.jit import entry, inlined
from enet_path.kernels.compiler.lanes import larger
from enet_path.kernels.compiler.signatures import Floats, Table
from enet_path.kernels.coordinate import Goal, Limits, allowance, strength_at, violation


class Outside(NamedTuple):
    """How to read a pass over X. Each array is zero for the columns in the working set.

    A product with X becomes a correlation by `scales`. By `rising` or `falling`, according to its
    sign, it becomes the L1 strength below which that column would enter.
    """

    scales: Floats
    rising: Floats
    falling: Floats


@inlined
def _entry_strength(outside: Outside, j: int, product: float) -> float:
    return abs(max(product * outside.rising[j], -product * outside.falling[j]))


@entry
def certify(
    goal: Goal,
    inside: Limits,
    everywhere: Limits,
    outside: Outside,
    widest: float,
    coefs: Table,
    correlations: Table,
    products: Table,
    verdict: Table,
) -> None:
    """Judge each point by its working set's `correlations`, and by its `products` with all of X.

    Its row of `verdict` receives the residual, its threshold for a column of the `widest` norm, and
    the worst ratio of violation to allowance within the working set and beyond it.
    """
    for point in range(len(coefs)):
        coef, own, others = coefs[point], correlations[point], products[point]
        strength = strength_at(goal.aims[point], goal.l1_ratio, inside, coef)
        residual = within = beyond = nearest = 0.0
        for j in range(len(coef)):
            error = violation(inside, strength, j, coef[j], own[j])
            residual = larger(residual, error)
            within = larger(within, error / allowance(inside, strength, j))
        for j in range(len(others)):
            nearest = larger(nearest, _entry_strength(outside, j, others[j]))
        for j in range(0 if nearest <= strength.l1 else len(others)):
            error = violation(everywhere, strength, j, 0.0, others[j] * outside.scales[j])
            residual = larger(residual, error)
            # At alpha = 0, a constant column has no error and no allowance either.
            beyond = larger(beyond, error / (allowance(everywhere, strength, j) + 1e-300))
        verdict[point, 0] = residual
        verdict[point, 1] = max(strength.threshold, strength.rounding * widest)
        verdict[point, 2] = within + 0 * strength.rounding  # NaN if any coefficient is.
        verdict[point, 3] = beyond


@entry
def score(
    outside: Outside,
    now: Floats,
    before: Floats,
    steps: float,
    l1: float,
    later: float,
    out: Floats,
) -> None:
    """Set how near each column comes to entering, where 1 is the threshold.

    That is the greater of its nearness `now`, at strength `l1`, and at the `later` strength, if its
    product goes on for `steps` more of its change since `before`.
    """
    for j in range(len(out)):
        expected = now[j] + steps * (now[j] - before[j])
        out[j] = max(
            _entry_strength(outside, j, now[j]) * (1 / l1),
            _entry_strength(outside, j, expected) * (1 / later),
        )

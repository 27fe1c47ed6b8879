"""The optimality certificate of a batch of points."""

from .coordinate import Goal, Limits, allowance, strength_at, violation
from .jit import Floats, Table, entry
from .lanes import larger


@entry
def certify(
    goal: Goal,
    inside: Limits,
    everywhere: Limits,
    coefs: Table,
    within: Table,
    beyond: Table,
    scales: Floats,
    verdict: Table,
) -> None:
    """Judge each point by its correlations `within` the working set, and `beyond` it.

    The latter are of all columns, and are first multiplied in place by `scales`, which is zero for
    those in the working set. The rows of `verdict` receive the residual, its threshold, and the
    worst ratio of violation to allowance within and beyond.
    """
    widest = 0.0
    for j in range(len(everywhere.norms)):
        widest = larger(widest, everywhere.norms[j])
    for point in range(len(coefs)):
        coef, own, others = coefs[point], within[point], beyond[point]
        strength = strength_at(goal.aims[point], goal.l1_ratio, inside, coef)
        residual = excess = outside = 0.0
        for j in range(len(coef)):
            error = violation(inside, strength, j, coef[j], own[j])
            residual = larger(residual, error)
            excess = larger(excess, error / allowance(inside, strength, j))
        for j in range(len(others)):
            others[j] *= scales[j]
            outside = larger(outside, violation(everywhere, strength, j, 0.0, others[j]))
        verdict[0, point] = larger(residual, outside)
        verdict[1, point] = max(strength.threshold, strength.rounding * widest)
        verdict[2, point] = excess + 0 * strength.rounding  # NaN if any coefficient is.
        verdict[3, point] = 0.0
        for j in range(len(others) if outside else 0):
            error = violation(everywhere, strength, j, 0.0, others[j])
            verdict[3, point] = max(verdict[3, point], error / allowance(everywhere, strength, j))

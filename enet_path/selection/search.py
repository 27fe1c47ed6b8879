"""Find the model of a given size or L1 norm between the points of a grid."""

from functools import cache

import numpy as np

from ..records import Description, PathRecord
from ..solver.paths import solve_at
from ..solver.walk import Walk
from .criteria import l1_norms


def with_size(walk: Walk, record: PathRecord, size: int) -> PathRecord:
    """Bisect the first step of the grid that jumps over `size` non-zero coefficients."""
    point = int(np.argmax(record.n_active > size))
    strong, weak = record.alphas[point - 1] if point else record.alpha_max, record.alphas[point]
    alpha, sizes = strong, {True: record.n_active[point]}
    while np.inf > strong > weak * (1 + 1e-7) and strong > 1e-12 * record.alphas[0]:
        found = solve_at(walk, record, alpha)
        if found.n_active[0] == size:
            return found
        sizes[bool(found.n_active[0] > size)] = found.n_active[0]
        strong, weak = (strong, alpha) if found.n_active[0] > size else (alpha, weak)
        alpha = (strong + weak) / 2
    reason = f"jumps from {sizes[False]} to" if False in sizes else "starts with"
    raise ValueError(f"no model has exactly {size} features: the path {reason} {sizes[True]}")


def with_norm(
    walk: Walk, record: PathRecord, description: Description, budget: float
) -> PathRecord:
    """Find the model whose L1 norm is `budget`, or the unpenalised one if that spends less."""
    from scipy.optimize import brentq

    solved = cache(lambda alpha: solve_at(walk, record, alpha))

    def overspend(alpha: float) -> float:
        return float(l1_norms(description, solved(alpha))[0]) - budget

    within = np.count_nonzero(l1_norms(description, record) <= budget)
    strong = record.alphas[max(within - 1, 0)]
    weak = record.alphas[min(within, len(record.alphas) - 1)]
    if budget == 0 and record.l1_ratio == 0:
        raise ValueError("no ridge model has an L1 norm of 0; give a positive l1_norm")
    if budget == 0:
        return solved(record.alpha_max)
    while overspend(strong) > 0:
        weak, strong = strong, 10 * strong or walk.null.strength
    while overspend(weak) < 0:
        if weak == 0:
            return solved(0.0)
        strong, weak = weak, weak / 10 if weak > 1e-9 * walk.null.strength else 0.0
    return solved(brentq(overspend, weak, strong, xtol=1e-300, rtol=1e-10))

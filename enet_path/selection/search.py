"""Find the model of a given size or L1 norm, between the points of a grid or beyond its end."""

from functools import cache

import numpy as np

from enet_path.effects import penalty_sums
from enet_path.records import Description, PathRecord
from enet_path.solver.paths import solve_at, start_from
from enet_path.solver.walk import Walk

RESOLUTION = 1e-6  # Features whose alphas of entry are relatively closer than this enter together.
STRICT = 1e-9  # A tolerance at which twins cannot seem to enter apart.
NEGLIGIBLE = 1e-9  # An alpha this far below the first entry's is as good as zero.


def point_with_size(record: PathRecord, size: int) -> int | None:
    """Return the last point of the grid's first stretch with `size` features, if there is one."""
    matches = record.n_active == size
    if not matches.any():
        return None
    first = int(matches.argmax())
    return first + int(np.append(matches[first:], False).argmin()) - 1


def with_size(walk: Walk, record: PathRecord, size: int) -> PathRecord:
    """Bisect the first step of the path that jumps over `size` features."""
    record, most = _extended(walk, record, size)
    if most < size:
        raise ValueError(f"no model has {size:,} features: at most {most:,} on this path")
    if (point := point_with_size(record, size)) is not None:
        return solve_at(walk, record, record.alphas[point])
    point = int(np.argmax(record.n_active > size))
    strong, weak = record.alphas[point - 1] if point else record.alpha_max, record.alphas[point]
    settings = walk.settings._replace(tol=min(walk.settings.tol, STRICT))
    walk = Walk(walk.problem, walk.l1_ratio, settings, walk.progress)
    alpha, fewer, more = strong, None, record.n_active[point]
    while np.inf > strong > max(weak * (1 + RESOLUTION), NEGLIGIBLE * walk.null.strength):
        found = solve_at(walk, record, alpha)
        if (count := found.n_active[0]) == size:
            return found
        if count > size:
            weak, more = alpha, count
        else:
            strong, fewer = alpha, count
        alpha = (strong + weak) / 2
    reason = "starts with" if fewer is None else f"jumps from {fewer:,} to"
    raise ValueError(f"no model has exactly {size:,} features: the path {reason} {more:,}")


def _extended(walk: Walk, record: PathRecord, size: int) -> tuple[PathRecord, int]:
    """Follow the path past its end until it reaches `size`, or can grow no more.

    Return the last stretch that was solved, and the most features that were seen.
    """
    most, strength = int(record.n_active.max()), walk.null.strength
    limit, twins = len(walk.problem.usable), walk.problem.twins
    if record.l1_ratio == 1 and walk.problem.data.penalty.groups is None:
        limit = min(limit, len(walk.problem.y) * record.n_outputs)
    elif twins:  # Each copy of a column then takes its share.
        limit += len(twins.copies)
    if size > limit:
        return record, max(limit, most)
    while most < size and record.alphas[-1] > NEGLIGIBLE * strength > 0:
        last = min(record.alphas[-1], record.alpha_max)
        record = walk.run(last * 0.8 ** np.arange(4), start_from(record, -1))
        most = max(most, int(record.n_active.max()))
    return record, most


def with_norm(
    walk: Walk, record: PathRecord, description: Description, budget: float
) -> PathRecord:
    """Find the model whose L1 norm is `budget`, or the unpenalised one if that spends less."""
    from scipy.optimize import brentq

    solved = cache(lambda alpha: solve_at(walk, record, alpha))

    def overspend(alpha: float) -> float:
        return float(penalty_sums(description, solved(alpha))[0]) - budget

    if budget == 0 and record.l1_ratio == 0:
        raise ValueError("no ridge model has an L1 norm of 0; give a positive l1_norm")
    if budget == 0:
        return solved(record.alpha_max)
    within = int(np.count_nonzero(penalty_sums(description, record) <= budget))
    strong, weak = record.alphas.take([within - 1, within], mode="clip")
    while overspend(strong) > 0:
        weak, strong = strong, 10 * strong or walk.null.strength
    while overspend(weak) < 0:
        if weak == 0:
            return solved(0.0)
        strong, weak = weak, weak / 10 if weak > NEGLIGIBLE * walk.null.strength > 0 else 0.0
    return solved(brentq(overspend, weak, strong, xtol=1e-300, rtol=1e-10))

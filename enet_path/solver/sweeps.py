"""Solve points without a factor: eight at a time in lanes, and two such groups on two threads."""

import numpy as np

from enet_path.kernels.columns import Columns
from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.conjugate import conjugate_gradients
from enet_path.kernels.coordinate import ALPHA, Goal, Limits
from enet_path.kernels.mixing import CYCLE, KEPT, ROOM
from enet_path.kernels.sweeps import sweep_together
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress


def width() -> int:
    """Return how many points are solved at once. More would start too far from their answers."""
    return LANES if parallel.is_worker() else 2 * LANES


def reach(known: Floats, alphas: Floats) -> Floats:
    """Return how far alphas lie past two `known` ones, in steps the size of that between them."""
    older, newer = known
    if not (np.inf > older > newer > 0 and alphas[-1] > 0):
        return np.zeros(len(alphas))
    return np.minimum(np.log(newer / alphas) / np.log(older / newer), 20)


def solve(
    columns: Columns,
    limits: Limits,
    goal: Goal,
    coefs: Floats,
    known: Floats,
    max_rounds: int,
    effort: int,
    progress: Progress,
) -> Indices:
    """Solve the points in place, given the `known` states. Return the sweeps of those reached."""
    chained, m = len(known) < len(coefs), coefs.shape[1]
    rounds = np.zeros(len(coefs), np.intp)
    effort = max(effort // CYCLE, 2) * CYCLE
    smooth = goal.l1_ratio == 0 and np.isinf(limits.lower).all() and np.isinf(limits.upper).all()
    top, state = 2 * chained, known[-1]

    def solve_group(points: Indices) -> Floats:
        padded = points[np.minimum(np.arange(LANES), len(points) - 1)]
        by_column, by_row = aligned(2 + 2 * KEPT, m, LANES), aligned(2, len(state), LANES)
        if chained:
            by_column[0], by_row[0] = coefs[top - 1, :, None], state[:, None]
            steps = reach(goal.aims[top - 2 : top, ALPHA], goal.aims[padded, ALPHA])
            by_column[1] = (coefs[top - 1] - coefs[top - 2])[:, None] * steps
        else:
            by_column[0], by_column[1], by_row[0] = coefs[padded].T, 0.0, known[padded].T
        own = Goal(goal.aims[padded].T.copy(), goal.l1_ratio)
        room, lists, spent, taken = aligned(ROOM, LANES), np.zeros(2 * m + 1, np.intp), 0, 0
        while not taken and spent < max_rounds:
            progress.advance()
            allowed = min(effort, max_rounds - spent)
            turns = 1 if smooth else allowed
            taken = sweep_together(columns, limits, own, lists, by_column, by_row, room, turns)
            spent += taken or turns
            if smooth and not taken:
                spent += conjugate_gradients(columns, limits, own, by_column, by_row, allowed)
        coefs[points], rounds[points] = by_column[0].T[: len(points)], spent
        return by_row[0, :, -1]

    while top < len(coefs) and rounds.max() < max_rounds:
        points = np.arange(top, min(top + width(), len(coefs)))
        groups = np.split(points, range(LANES, len(points), LANES))
        state = parallel.run(solve_group, groups, on_failure=progress.cancel)[-1]
        top += len(points)
    return rounds[2 * chained : top]

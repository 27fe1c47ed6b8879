"""Solve least squares without a factor: eight points to a thread, by coordinate descent alone."""

import numpy as np

from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.descent.anderson import CYCLE, KEPT, ROOM
from enet_path.kernels.descent.columns import Columns
from enet_path.kernels.descent.sweeps import sweep_together
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.solver.interface import WIDTH, Budget

REACH = 20  # Extrapolate at most this many times the last step of the path.


def width() -> int:
    """Return how many points are solved at once."""
    return LANES if parallel.is_worker() else WIDTH


def solve_by_sweeps(
    columns: Columns,
    penalty: Penalty,
    goal: Goal,
    coefs: Floats,
    state: Floats,
    budget: Budget,
    progress: Progress,
) -> Indices:
    """Solve in place, from the second point's state. Return the sweeps of those reached."""
    rounds, top, m = np.zeros(len(coefs), np.intp), 2, coefs.shape[1]
    effort = max(budget.effort // CYCLE, 2) * CYCLE

    def solve_eight(points: Indices) -> Floats:
        padded = points[np.minimum(np.arange(LANES), len(points) - 1)]
        own = goal._replace(alphas=goal.alphas[padded], tols=goal.tols[padded])
        by_column, by_row = aligned(2 + 2 * KEPT, m, LANES), aligned(2, len(state), LANES)
        by_column[0], by_row[0] = coefs[top - 1, :, None], state[:, None]
        steps = _steps_past(goal.alphas[top - 2], goal.alphas[top - 1], own.alphas)
        by_column[1] = (coefs[top - 1] - coefs[top - 2])[:, None] * steps
        room, lists, spent, taken = aligned(ROOM, LANES), np.zeros(2 * m + 1, np.intp), 0, 0
        while not taken and spent < budget.max_rounds:
            progress.advance()
            turns = min(effort, budget.max_rounds - spent)
            taken = sweep_together(columns, penalty, own, lists, by_column, by_row, room, turns)
            spent += taken or turns
        coefs[points], rounds[points] = by_column[0].T[: len(points)], spent
        return by_row[0, :, -1]

    while top < len(coefs) and rounds.max() < budget.max_rounds:
        points = np.arange(top, min(top + width(), len(coefs)))
        eights = np.split(points, range(LANES, len(points), LANES))
        state = parallel.run(solve_eight, eights, on_failure=progress.cancel)[-1]
        top += len(points)
    return rounds[2:top]


def _steps_past(older: float, newer: float, alphas: Floats) -> Floats:
    """Return how far alphas lie past two others, in steps the size of that between those."""
    if not np.inf > older > newer > 0:
        return np.zeros(len(alphas))
    return np.minimum((newer - alphas) / (older - newer), REACH)

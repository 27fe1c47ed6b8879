"""Solve points in turn: coordinate descent finds the support, and a Newton step finishes."""

from enet_path.kernels.columns import GRAM, Columns, combine, products
from enet_path.kernels.compiler.jit import entry, kernel
from enet_path.kernels.compiler.signatures import Floats, Indices, Table
from enet_path.kernels.coordinate import (
    Goal,
    Limits,
    Strength,
    allowance,
    is_free,
    penalty_slope,
    strength_at,
    sweep,
    violation,
)
from enet_path.kernels.dual import dual_step, update_outer
from enet_path.kernels.primal import follow_support, primal_step, wake
from enet_path.kernels.search import search
from enet_path.kernels.vectors import axpy, copy, sort
from enet_path.kernels.workspace import MEMBERS, Factor, Scratch


@kernel
def _survey(
    columns: Columns, limits: Limits, strength: Strength, coef: Floats, state: Floats, work: Scratch
) -> bool:
    """Tell whether the point is optimal. Leave correlations in `pulls` and violations in `keys`."""
    if columns.form == GRAM:
        copy(state, work.pulls)
    else:
        for j in range(len(coef)):
            work.order[j] = j
        products(columns, work.order[: len(coef)], state, work.pulls)
    unsettled = 0
    for j in range(len(coef)):
        error = violation(limits, strength, j, coef[j], work.pulls[j])
        work.keys[j] = error * (error > allowance(limits, strength, j)) * (1 - work.asleep[j])
        unsettled += work.keys[j] > 0
    return unsettled == 0


@kernel
def _admit(
    columns: Columns, limits: Limits, strength: Strength, coef: Floats, state: Floats, work: Scratch
) -> int:
    """Sweep the fixed columns that should move, worst first. Return how many did."""
    count = waiting = 0
    for j in range(len(coef)):
        work.keys[j] *= not is_free(limits, j, coef[j])
        waiting += work.keys[j] > 0
    for j in range(len(coef) if waiting else 0):
        if work.keys[j] > 0:
            work.order[count] = j
            count += 1
    sort(work.order[:count], work.keys)
    return sweep(columns, limits, strength, work.order[:count], coef, state, 1.0)


@kernel
def _newton_step(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    factor: Factor,
    entered: int,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> bool:
    """Set the direction and its image. Return False if the factor needs more work first."""
    if columns.form == GRAM:
        if not follow_support(factor, columns.table, limits, strength.l2, coef, work):
            return False
        copy(state, work.pulls)
    else:
        if not update_outer(factor, columns, limits, strength.l2, coef, work):
            return False
        if entered:
            products(columns, factor.members[: factor.counts[MEMBERS]], state, work.pulls)
    for j in range(len(coef)):
        work.pulls[j] -= penalty_slope(limits, strength, j, coef[j])
    if columns.form == GRAM:
        primal_step(factor, columns, limits, strength, entered, coef, state, work)
    else:
        dual_step(factor, columns, strength.l2, work)
    return True


@kernel
def _follow_on(coefs: Table, states: Table, point: int, work: Scratch) -> None:
    """Start a point at the one before it, heading the way that the path was going."""
    for j in range(coefs.shape[1]):
        coefs[point, j] = coefs[point - 1, j]
        work.direction[j] = coefs[point - 1, j] - coefs[point - 2, j]
    for i in range(states.shape[1]):
        states[point, i] = states[point - 1, i]
        work.image[i] = states[point - 2, i] - states[point - 1, i]


@kernel
def _take_over(columns: Columns, coefs: Table, state: Floats, point: int, work: Scratch) -> None:
    """Move a point, which has a state of its own, to the coefficients of the one before it."""
    count = 0
    for j in range(coefs.shape[1]):
        work.direction[j], work.order[count] = coefs[point - 1, j] - coefs[point, j], j
        coefs[point, j] = coefs[point - 1, j]
        count += work.direction[j] != 0
    combine(columns, work.order[:count], work.direction, work.image)
    axpy(-1.0, work.image, state)


@entry
def descend(
    columns: Columns,
    limits: Limits,
    factor: Factor,
    goal: Goal,
    coefs: Table,
    states: Table,
    rounds: Indices,
    point: int,
    chained: bool,
    max_rounds: int,
    effort: int,
    work: Scratch,
) -> int:
    """Solve the points from `point` on, in place. Return the first that is not yet solved.

    If `chained`, a point follows on from the two before it. The call returns early when a point
    has taken `max_rounds`, after `effort` rounds in all, or if the factor needs more time or room.
    It can then be repeated.
    """
    while point < len(coefs):
        coef, state, longest = coefs[point], states[point], 0.0
        if chained and rounds[point] == 0:
            _follow_on(coefs, states, point, work)
            longest = 1.2  # Longer steps would magnify the states' rounding errors.
        elif point and not rounds[point] and rounds[point - 1] > 2:
            _take_over(columns, coefs, state, point, work)  # The guesses are poor.
        while True:
            strength = strength_at(goal.aims[point], goal.l1_ratio, limits, coef)
            blocked = longest > 0 and search(columns, limits, strength, longest, coef, state, work)
            if _survey(columns, limits, strength, coef, state, work):
                if not wake(columns, coef, state, work):
                    break
                longest = 0.0
                continue
            if rounds[point] >= max_rounds:
                return point
            rounds[point] += 1
            # A blocked Newton step is finished first, or the same columns could come and go.
            entered = 0
            if not (blocked and longest == 1):
                entered = _admit(columns, limits, strength, coef, state, work)
            ready = _newton_step(columns, limits, strength, factor, entered, coef, state, work)
            longest, effort = 1.0, effort - 1
            if effort < 0 or not ready:
                return point
        point += 1
    return point

"""Solve points in turn: coordinate descent finds the support, and a Newton step finishes."""

from enet_path.kernels.compiler.jit import entry, inlined, kernel
from enet_path.kernels.compiler.signatures import Floats, Indices, Table
from enet_path.kernels.descent.columns import GRAM, Columns, products
from enet_path.kernels.descent.coordinate import sweep
from enet_path.kernels.descent.dual import dual_step, update_outer
from enet_path.kernels.descent.line_search import line_search
from enet_path.kernels.descent.primal import follow_support, primal_step, wake
from enet_path.kernels.descent.workspace import MEMBERS, Factor, Scratch
from enet_path.kernels.linalg.vectors import copy, dot, sort
from enet_path.kernels.penalty import (
    Goal,
    Penalty,
    Strength,
    allowance,
    is_free,
    penalty_slope,
    steepest,
    strength_at,
)

REACH = 1.2  # Of the warm start, in steps of the path. More would magnify rounding in the states.
SOLVED, HAS_DIRECTION, NO_DIRECTION = range(3)  # How a round can end.


@inlined
def _survey(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> bool:
    """Tell whether the point is optimal. Set the `descents`, and leave violations in `keys`."""
    if columns.form == GRAM:
        copy(state, work.descents)
    else:
        for j in range(len(coef)):
            work.order[j] = j
        products(columns, work.order[: len(coef)], state, work.descents)
    unsettled = 0
    for j in range(len(coef)):
        error = abs(steepest(penalty, strength, j, coef[j], work.descents[j]))
        work.keys[j] = error * (error > allowance(penalty, strength, j)) * (1 - work.asleep[j])
        unsettled += work.keys[j] > 0
    return unsettled == 0


@kernel
def _admit(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> int:
    """Sweep the fixed columns that should move, worst first. Return how many did."""
    count = waiting = 0
    for j in range(len(coef)):
        work.keys[j] *= not is_free(penalty, j, coef[j])
        waiting += work.keys[j] > 0
    for j in range(len(coef) if waiting else 0):
        if work.keys[j] > 0:
            work.order[count] = j
            count += 1
    sort(work.order[:count], work.keys)
    return sweep(columns, penalty, strength, work.order[:count], coef, state, 1.0)


@kernel
def _newton_step(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    factor: Factor,
    entered: int,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> bool:
    """Set the direction and its image. Return False if the factor needs more work first."""
    if columns.form == GRAM:
        if not follow_support(factor, columns.table, penalty, strength.l2, coef, work):
            return False
        copy(state, work.descents)
    else:
        if not update_outer(factor, columns, penalty, strength.l2, coef, work):
            return False
        if entered:
            products(columns, factor.members[: factor.counts[MEMBERS]], state, work.descents)
    for j in range(len(coef)):
        work.descents[j] -= penalty_slope(penalty, strength, j, coef[j])
    if columns.form == GRAM:
        primal_step(factor, columns, penalty, strength, entered, coef, state, work)
    else:
        dual_step(factor, columns, strength.l2, work)
    return True


@inlined
def _follow_on(coefs: Table, states: Table, point: int, work: Scratch) -> None:
    """Start a point at the one before it, heading the way that the path was going."""
    for j in range(coefs.shape[1]):
        coefs[point, j] = coefs[point - 1, j]
        work.direction[j] = coefs[point - 1, j] - coefs[point - 2, j]
    for i in range(states.shape[1]):
        states[point, i] = states[point - 1, i]
        work.image[i] = states[point - 2, i] - states[point - 1, i]


@inlined
def take_round(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    factor: Factor,
    longest: float,
    may_step: bool,
    coef: Floats,
    state: Floats,
    work: Scratch,
) -> int:
    """Move along the direction, at most `longest` times its length, and then find the next."""
    blocked = longest > 0 and line_search(columns, penalty, strength, longest, coef, state, work)
    while _survey(columns, penalty, strength, coef, state, work):
        if not (dot(work.asleep, work.asleep) and wake(columns, coef, state, work)):
            return SOLVED
        blocked = False
    if not may_step:
        return NO_DIRECTION
    # A blocked Newton step is finished first, or the same columns could come and go.
    entered = 0
    if not (blocked and longest == 1):
        entered = _admit(columns, penalty, strength, coef, state, work)
    is_ready = _newton_step(columns, penalty, strength, factor, entered, coef, state, work)
    return HAS_DIRECTION if is_ready else NO_DIRECTION


@entry
def descend(
    columns: Columns,
    penalty: Penalty,
    factor: Factor,
    goal: Goal,
    coefs: Table,
    states: Table,
    rounds: Indices,
    point: int,
    max_rounds: int,
    effort: int,
    work: Scratch,
) -> int:
    """Solve the points from `point` on, in place. Return the first that is not yet solved.

    A point follows on from the two before it. The call returns early when a point has taken
    `max_rounds`, after `effort` rounds in all, or if the factor needs more time or room. It can
    then be repeated.
    """
    while point < len(coefs):
        coef, state, longest = coefs[point], states[point], 0.0
        if rounds[point] == 0:
            _follow_on(coefs, states, point, work)
            longest = REACH
        while True:
            strength = strength_at(goal, penalty, goal.alphas[point], goal.tols[point], coef, 1.0)
            may_step = rounds[point] < max_rounds
            outcome = take_round(
                columns, penalty, strength, factor, longest, may_step, coef, state, work
            )
            if outcome == SOLVED:
                break
            rounds[point] += may_step
            longest, effort = 1.0, effort - 1
            if effort < 0 or outcome == NO_DIRECTION:
                return point
        point += 1
    return point

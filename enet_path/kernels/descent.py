"""The penalised least-squares solver: coordinate descent finds the support, and Newton finishes.

A round sweeps the columns that should enter, and takes a Newton step on the free ones. Without a
factor it sweeps them all a few times, and extrapolates. Either step goes through the line search.
"""

from .anderson import extrapolate
from .certificate import Goal, strength_at
from .columns import GRAM, Columns, combine, products
from .coordinate import Limits, Strength, allowance, is_free, penalty_slope, sweep, violation
from .dual import dual_step, update_outer
from .jit import Floats, Indices, Table, entry, kernel
from .primal import follow_support, primal_step
from .search import search
from .vectors import axpy, copy
from .workspace import DEPTH, MEMBERS, Factor, Scratch

# Stop a little inside the tolerance, since the certificate recomputes everything.
MARGIN = 0.9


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
        work.keys[j] = error * (error > allowance(limits, strength, j))
        unsettled += work.keys[j] > 0
    return unsettled == 0


@kernel
def _sort(order: Indices, keys: Floats) -> None:
    """Sort by decreasing key, by Shell's method: `argsort` takes over a second to compile."""
    gap = len(order)
    while gap > 1:
        gap = (gap + 1) // 3
        for i in range(gap, len(order)):
            j = order[i]
            while i >= gap and keys[order[i - gap]] < keys[j]:
                order[i] = order[i - gap]
                i -= gap
            order[i] = j


@kernel
def _admit(
    columns: Columns, limits: Limits, strength: Strength, coef: Floats, state: Floats, work: Scratch
) -> int:
    """Sweep the fixed columns that should move, worst first. Return how many did."""
    count = 0
    for j in range(len(coef)):
        if work.keys[j] * (not is_free(limits, j, coef[j])) > 0:
            work.order[count] = j
            count += 1
    _sort(work.order[:count], work.keys)
    return sweep(columns, limits, strength, work.order[:count], coef, state)


@kernel
def _sweep_on(
    columns: Columns, limits: Limits, strength: Strength, coef: Floats, state: Floats, work: Scratch
) -> int:
    """Sweep the columns in play until they settle, at most DEPTH times. Return how many times."""
    count = 0
    for j in range(len(coef)):
        work.order[count] = j
        count += (coef[j] != 0) | (work.keys[j] > 0)
    copy(coef, work.history[0])
    for turn in range(1, DEPTH + 1):
        if not sweep(columns, limits, strength, work.order[:count], coef, state):
            return -turn
        copy(coef, work.history[turn])
    return count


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
    patience: int,
    effort: int,
    work: Scratch,
) -> int:
    """Solve the points from `point` on, in place. Return the first that is not yet solved.

    If `chained`, a point starts by extrapolating the two before it. The call returns early when a
    point has taken `patience` rounds, or after `effort` rounds in all, and can then be repeated.
    """
    direction, image = work.direction, work.image
    while point < len(coefs):
        coef, state = coefs[point], states[point]
        longest = 0.0
        if chained and rounds[point] == 0:
            copy(coefs[point - 1], coef)
            copy(states[point - 1], state)
            copy(coef, direction)
            axpy(-1.0, coefs[point - 2], direction)
            copy(states[point - 2], image)
            axpy(-1.0, state, image)
            longest = 1.2  # Longer steps would magnify the states' rounding errors.
        while True:
            strength = strength_at(goal, point, limits, coef, MARGIN)
            if longest:
                search(columns, limits, strength, direction, image, longest, coef, state, work.keys)
            if _survey(columns, limits, strength, coef, state, work):
                break
            if rounds[point] >= patience or effort <= 0:
                return point
            longest, taken = 1e3, 1
            if not len(factor.matrix):
                count = _sweep_on(columns, limits, strength, coef, state, work)
                if count < 0:
                    longest, taken = 0.0, -count
                else:
                    taken = DEPTH
                    extrapolate(work.history, work.system, direction)
                    combine(columns, work.order[:count], direction, image)
            else:
                entered = _admit(columns, limits, strength, coef, state, work)
                primal = columns.form == GRAM
                while not (
                    follow_support(factor, columns.table, limits, strength.l2, coef, work)
                    if primal
                    else update_outer(factor, columns, limits, strength.l2, coef)
                ):
                    effort -= 1
                    if effort <= 0:
                        rounds[point] = max(rounds[point], 1)
                        return point
                if primal:
                    copy(state, work.pulls)
                elif entered:
                    products(columns, factor.members[: factor.counts[MEMBERS]], state, work.pulls)
                for j in range(len(coef)):
                    work.pulls[j] -= penalty_slope(limits, strength, j, coef[j])
                if primal:
                    primal_step(factor, columns, limits, strength, entered, work)
                else:
                    dual_step(factor, columns, strength.l2, work)
            rounds[point] += taken
            effort -= taken
        point += 1
    return point

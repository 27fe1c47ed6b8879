"""The penalised least-squares solver: coordinate descent finds the support, and Newton finishes.

A round is one sweep and then, if there is a factor, one Newton step. Without a factor, every few
sweeps are followed by an extrapolation instead. Either step goes through the same line search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .anderson import DEPTH, extrapolate
from .certificate import Goal, strength_at
from .cholesky import BLOCK, Factor, append_free, forget, primal_step, remove_fixed
from .columns import GRAM, Columns, Floats, axpy, combine, copy, inner, read
from .coordinate import Limits, Strength, allowance, is_free, penalty_slope, sweep, violation
from .dual import dual_step, factorise, update_outer
from .jit import entry, inlined, kernel
from .search import search

# Stop a little inside the tolerance, since the certificate recomputes everything.
MARGIN = 0.9


class Scratch(NamedTuple):
    """Buffers for one run of the solver."""

    directions: Floats  # This round's and the last.
    images: Floats
    pulls: Floats
    excess: Floats
    history: Floats
    products: Floats
    order: NDArray[np.intp]
    status: NDArray[np.int32]

    @classmethod
    def sized(cls, n_columns: int, state_length: int) -> "Scratch":
        """Allocate the buffers."""
        by_column = np.zeros((DEPTH + 5, n_columns))
        return cls(
            by_column[:2],
            np.zeros((2, state_length)),
            by_column[2],
            by_column[3],
            by_column[4:],
            np.empty((DEPTH, DEPTH + 1)),
            np.empty(n_columns + BLOCK + 1, np.intp),
            np.zeros(1, np.int32),
        )


@kernel
def _survey(
    columns: Columns, limits: Limits, strength: Strength, coef: Floats, state: Floats, work: Scratch
) -> int:
    """List in `order` the fixed columns that should move, worst first.

    Returns their number, or −1 if the point is optimal. Leaves the negative gradient in `pulls`.
    """
    pulls, excess, order = work.pulls, work.excess, work.order
    for j in range(len(coef)):
        pulls[j] = read(columns, j, state)
    unsettled = 0
    for j in range(len(coef)):
        error = violation(limits, strength, j, coef[j], pulls[j]) / allowance(limits, strength, j)
        unsettled += error > MARGIN
        excess[j] = 0.0 if is_free(limits, j, coef[j]) else error
        pulls[j] -= penalty_slope(limits, strength, j, coef[j])
    count = 0
    for j in range(len(coef)):
        if excess[j] > MARGIN:
            order[count] = j
            count += 1
    gap = count
    while gap > 1:  # Shell sort: Numba's argsort takes over a second to compile.
        gap = (gap + 1) // 3
        for i in range(gap, count):
            j = order[i]
            while i >= gap and excess[order[i - gap]] < excess[j]:
                order[i] = order[i - gap]
                i -= gap
            order[i] = j
    return count if unsettled else -1


@inlined
def _conjugate(columns: Columns, limits: Limits, l2: float, work: Scratch) -> None:
    """Make this round's direction conjugate to the last, which makes up for a stale factor."""
    direction, last, last_image = work.directions[0], work.directions[1], work.images[1]
    across = inner(columns, last, last_image, work.images[0])
    along = inner(columns, last, last_image, last_image)
    for j in range(len(last)):
        across += l2 * limits.factors[j] * last[j] * direction[j]
        along += l2 * limits.factors[j] * last[j] * last[j]
    if along > 0:
        axpy(-across / along, last, direction)
        axpy(-across / along, last_image, work.images[0])


@entry
def descend(
    columns: Columns,
    limits: Limits,
    factor: Factor,
    goal: Goal,
    coefs: Floats,
    states: Floats,
    rounds: NDArray[np.intp],
    point: int,
    chained: bool,
    patience: int,
    effort: int,
    work: Scratch,
) -> int:
    """Solve the points from `point` on, in place. Return the first that is not yet solved.

    If `chained`, a point starts by extrapolating the two before it. The call returns early when a
    point has taken `patience` rounds, or after `effort` steps in all, and can then be repeated.
    """
    direction, image, order = work.directions[0], work.images[0], work.order
    factored, primal = len(factor.matrix) > 0, columns.form == GRAM
    while point < len(coefs):
        coef, state = coefs[point], states[point]
        predicting = chained and rounds[point] == 0
        if predicting:
            copy(coefs[point - 1], coef)
            copy(states[point - 1], state)
        steady, ridge, swept, unsettled = False, 0.0, 0, 1
        strength = strength_at(goal, point, limits, coef)
        while True:
            longest = 1e3
            if predicting:
                for j in range(len(coef)):
                    direction[j] = coef[j] - coefs[point - 2, j]
                for i in range(len(state)):
                    image[i] = states[point - 2, i] - state[i]
                longest = 1.2  # Longer steps would magnify the states' rounding errors.
            else:
                count = len(coef)
                if factored or not unsettled:
                    count = _survey(columns, limits, strength, coef, state, work)
                    if count < 0:
                        break
                if rounds[point] >= patience or effort <= 0:
                    return point
                rounds[point] += 1
                effort -= 1
                if not factored:
                    count = len(coef)
                    for j in range(count):
                        order[j] = j
                    copy(coef, work.history[swept])
                inside = Strength(
                    strength.l1,
                    strength.l2,
                    MARGIN * strength.threshold,
                    MARGIN * strength.rounding,
                )
                unsettled = sweep(columns, limits, inside, order[:count], coef, state)
                if not factored:
                    swept += 1
                    if swept < DEPTH:
                        continue
                    swept = 0
                    copy(coef, work.history[DEPTH])
                    extrapolate(work.history, work.products, direction)
                    combine(columns, direction, image)
                else:
                    steady = steady and not unsettled
                    if unsettled:
                        for j in range(len(coef)):
                            slope = penalty_slope(limits, strength, j, coef[j])
                            work.pulls[j] = read(columns, j, state) - slope
                    if primal:
                        factor.size[1] += steady
                        if factor.size[1] > 2 + factor.size[0] // 20:
                            forget(factor)
                            steady = False
                        while remove_fixed(factor, limits, coef, order) == BLOCK:
                            pass
                        while (
                            append_free(factor, columns.table, limits, strength.l2, coef) == BLOCK
                        ):
                            effort -= 4
                            if effort < -40:
                                return point
                        primal_step(factor, columns, work.pulls, direction, image)
                    else:
                        while update_outer(factor, columns, limits, strength.l2, coef):
                            pass
                        if not steady:
                            ridge = factorise(factor, strength.l2, work.status)
                        dual_step(factor, columns, ridge, work.pulls, direction, image)
                    if steady:
                        _conjugate(columns, limits, strength.l2, work)
                    copy(direction, work.directions[1])
                    copy(image, work.images[1])
            stopped = search(
                columns, limits, strength, direction, image, longest, coef, state, work.excess
            )
            steady = not (stopped or predicting)
            predicting = False
            strength = strength_at(goal, point, limits, coef)
        point += 1
    return point

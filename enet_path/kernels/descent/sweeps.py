"""Solve eight points at once by sweeps alone, with Anderson extrapolation between them."""

from enet_path.kernels.compiler.jit import entry, inlined
from enet_path.kernels.compiler.lanes import Vector, anywhere, as_lanes, spread, where
from enet_path.kernels.compiler.signatures import Indices, Stack, Table, unsigned
from enet_path.kernels.descent.anderson import CYCLE, extrapolate, forget, remember
from enet_path.kernels.descent.columns import SPARSE_GRAM, Columns, add, inner, read
from enet_path.kernels.descent.coordinate import sweep
from enet_path.kernels.linalg.vectors import axpy, clear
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

DAMPING = 1.2  # Full steps overshoot in turn on correlated columns, which mixing undoes slowly.


@inlined
def _leap(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    order: Indices,
    direction: Vector,
    image: Vector,
    coef: Vector,
    state: Vector,
) -> None:
    """Move the columns in `order` along `direction` while the objective falls, up to its end.

    The direction is first cut to cross no kink, which makes the objective along it quadratic.
    """
    clear(image)
    fall = curvature = 0.0
    for place in range(len(order)):
        j = unsigned(order[place])
        old = coef[j]
        new = min(max(old + direction[j], penalty.lower[j]), penalty.upper[j])
        new = where((new * old < 0) & (strength.l1 * penalty.l1_factors[j] > 0), 0.0, new)
        step = direction[j] = (new - old) * is_free(penalty, j, old)
        if anywhere(step):
            add(columns, j, step, image)
            fall -= step * penalty_slope(penalty, strength, j, old)
            curvature += strength.l2 * penalty.l2_factors[j] * step * step
    if columns.form == SPARSE_GRAM:
        for j in order:
            fall += direction[j] * read(columns, j, state)
            curvature += direction[j] * read(columns, j, image)
    else:
        fall += inner(columns, direction, image, state)
        curvature += inner(columns, direction, image, image)
    length = where(fall > 0, where(fall < curvature, fall / curvature, 1.0), 0.0)
    for place in range(len(order)):
        coef[unsigned(order[place])] += length * direction[unsigned(order[place])]
    axpy(-length, image, state)


@inlined
def _survey(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    thorough: bool,
    order: Indices,
    listed: Indices,
    count: int,
    coef: Vector,
    state: Vector,
) -> tuple[int, bool]:
    """Add to the first `count` in `order` the other columns that are or should be non-zero.

    Returns their number, and whether the points are optimal, which only a `thorough` survey tells.
    """
    optimal, afresh = thorough, count == 0
    for j in range(len(coef)):
        known = listed[j] > 0 and not afresh
        playing = known or anywhere(coef[j])
        if optimal or not playing:
            error = abs(steepest(penalty, strength, j, coef[j], read(columns, j, state)))
            if anywhere(error > allowance(penalty, strength, j)):
                playing, optimal = True, False
        order[count], listed[j] = j, playing
        count += playing and not known
    return count, optimal


@entry
def sweep_together(
    columns: Columns,
    penalty: Penalty,
    goal: Goal,
    lists: Indices,
    by_column: Stack,
    by_row: Stack,
    room: Table,
    effort: int,
) -> int:
    """Solve LANES points in place. Return the sweeps taken, or 0 if `effort` was not enough.

    `by_column` holds the coefficients, a direction to try first, and room for a history; `by_row`
    the states, and room for an image; `lists` room for 2m + 1 numbers. After a 0 the call can be
    repeated.
    """
    coef, direction, history = as_lanes(by_column[0]), as_lanes(by_column[1]), by_column[2:]
    state, image = as_lanes(by_row[0]), as_lanes(by_row[1])
    alphas, tols = as_lanes(goal.alphas)[0], as_lanes(goal.tols)[0]
    listed, order = lists[: len(coef)], lists[len(coef) :]
    strength = strength_at(goal, penalty, alphas, tols, coef, spread(1.0))
    count, settled = 0, True
    for j in range(len(coef)):
        order[count], listed[j] = j, anywhere(coef[j])
        count += listed[j]
    for taken in range(effort):
        cycle, turn = divmod(taken, CYCLE)
        if turn == 0:
            _leap(columns, penalty, strength, order[:count], direction, image, coef, state)
        # Few columns join late, so surveys grow rarer.
        if settled or taken < 3 or (turn == 0 and cycle % (1 + int(cycle**0.5) // 2) == 0):
            strength = strength_at(goal, penalty, alphas, tols, coef, spread(1.0))
            # The first cycle lists many columns in passing, so the second starts afresh.
            old = count if taken and taken != CYCLE else 0
            point = coef, state
            count, optimal = _survey(
                columns, penalty, strength, settled, order, listed, old, *point
            )
            if optimal:
                return taken + 1
            forget(history, old, count if old else 0)
        playing, age, damping = order[:count], max(cycle - 1, 0), DAMPING if cycle else 1.0
        remember(playing, coef, history, age, turn, 0)
        settled = not sweep(columns, penalty, strength, playing, coef, state, damping)
        remember(playing, coef, history, age, turn, 1)
        if turn == CYCLE - 1:
            extrapolate(playing, coef, history, age, as_lanes(room), direction)
    return 0

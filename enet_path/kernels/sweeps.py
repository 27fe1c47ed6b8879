"""Solve eight points at once by sweeps alone, with Anderson extrapolation between them."""

from .columns import Columns, add, inner, read
from .coordinate import (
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
from .jit import Indices, Stack, Table, entry, inlined
from .lanes import Vector, anywhere, as_lanes, where
from .vectors import axpy, clear, copy, dot

DEPTH = 10  # Sweeps between extrapolations.


@inlined
def _extrapolate(history: Stack, system: Vector, direction: Vector) -> None:
    """Set `direction` from the DEPTH + 1 iterates in `history`, which it overwrites.

    It leads to the mixture of the iterates, with weights summing to one, whose steps cancel best.
    """
    width = DEPTH + 1
    for i in range(DEPTH):
        step = as_lanes(history[i])
        axpy(-1.0, as_lanes(history[i + 1]), step)
        for k in range(i + 1):
            system[i * width + k] = system[k * width + i] = dot(step, as_lanes(history[k]))
        system[i * width + i] = system[i * width + i] * (1 + 1e-10) + 1e-200
        system[i * width + DEPTH] = 1.0
    for i in range(DEPTH):  # Gauss–Jordan elimination.
        for k in range(DEPTH):
            ratio = system[k * width + i] / system[i * width + i] * (k != i)
            for column in range(width):
                system[k * width + column] -= ratio * system[i * width + column]
    total = share = 0.0
    for i in range(DEPTH):
        total += system[i * width + DEPTH] / system[i * width + i]
    clear(direction)
    for i in range(DEPTH):
        axpy(where(abs(share) < 1e8, share, 0.0), as_lanes(history[i]), direction)
        share += system[i * width + DEPTH] / system[i * width + i] / total


@inlined
def _leap(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    direction: Vector,
    image: Vector,
    coef: Vector,
    state: Vector,
) -> None:
    """Go as far along `direction` as lowers the objective, at most all the way.

    The direction is first cut to cross no kink, which makes the objective along it quadratic.
    """
    clear(image)
    fall = curvature = 0.0
    for j in range(len(coef)):
        old = coef[j]
        new = min(max(old + direction[j], limits.lower[j]), limits.upper[j])
        new = where((new * old < 0) & (strength.l1 * limits.factors[j] > 0), 0.0, new)
        step = direction[j] = (new - old) * is_free(limits, j, old)
        if anywhere(step):
            add(columns, j, step, image)
            fall -= step * penalty_slope(limits, strength, j, old)
            curvature += strength.l2 * limits.ridges[j] * step * step
    fall += inner(columns, direction, image, state)
    curvature += inner(columns, direction, image, image)
    length = where(fall > 0, where(fall < curvature, fall / curvature, 1.0), 0.0)
    axpy(length, direction, coef)
    axpy(-length, image, state)


@inlined
def _survey(
    columns: Columns,
    limits: Limits,
    strength: Strength,
    thorough: bool,
    order: Indices,
    coef: Vector,
    state: Vector,
) -> tuple[int, bool]:
    """List in `order` the columns that are or should be non-zero.

    Returns their number, and whether the points are optimal, which only a `thorough` survey tells.
    """
    count, optimal = 0, thorough
    for j in range(len(coef)):
        playing = anywhere(coef[j])
        if optimal or not playing:
            error = violation(limits, strength, j, coef[j], read(columns, j, state))
            if anywhere(error > allowance(limits, strength, j)):
                playing, optimal = True, False
        order[count] = j
        count += playing
    return count, optimal


@entry
def sweep_together(
    columns: Columns,
    limits: Limits,
    goal: Goal,
    order: Indices,
    by_column: Stack,
    by_row: Stack,
    system: Table,
    effort: int,
) -> int:
    """Solve LANES points in place. Return the sweeps taken, or 0 if `effort` was not enough.

    The goal's `aims` are transposed, so that each is one row of lanes.
    `by_column` holds the coefficients, a direction to try first, and room for DEPTH + 1 iterates.
    `by_row` holds the states, and room for an image. After a 0 the call can be repeated.
    """
    coef, direction, history = as_lanes(by_column[0]), as_lanes(by_column[1]), by_column[2:]
    state, image = as_lanes(by_row[0]), as_lanes(by_row[1])
    strength = strength_at(as_lanes(goal.aims), goal.l1_ratio, limits, coef)
    count, settled = 0, True
    for taken in range(effort):
        turn = taken % DEPTH
        if turn == 0:
            strength = strength_at(as_lanes(goal.aims), goal.l1_ratio, limits, coef)
            _leap(columns, limits, strength, direction, image, coef, state)
        copy(coef, as_lanes(history[turn]))
        if settled or turn == 0 or taken < 3:
            count, optimal = _survey(columns, limits, strength, settled, order, coef, state)
            if optimal:
                return taken + 1
        settled = not sweep(columns, limits, strength, order[:count], coef, state)
        if turn == DEPTH - 1:
            copy(coef, as_lanes(history[DEPTH]))
            _extrapolate(history, as_lanes(system), direction)
    return 0

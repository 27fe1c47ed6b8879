"""The working set's columns, behind two operations: `read` and `add`.

The solver keeps a *state* vector, from which `read` gives a column's correlation with the
residual, and to which `add` applies a change in that column's coefficient.

===========  ===========================  ==================================================
form         holds                        the state is
===========  ===========================  ==================================================
GRAM         the columns' inner products  the correlations themselves
DENSE        the centred columns          the residual
SPARSE       the columns, not centred     the residual, not centred, then its part on `unit`
SPARSE_GRAM  their inner products         their correlations with that, then the same part
===========  ===========================  ==================================================
"""

from typing import NamedTuple

import numpy as np

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Number, Vector
from enet_path.kernels.compiler.signatures import Floats, Indices, Table, Uint32s, Uint64s, unsigned
from enet_path.kernels.linalg.vectors import axpy, axpy4, clear, dot, dot4

GRAM, DENSE, SPARSE, SPARSE_GRAM = range(4)

# Sparse columns are padded with zeros to a multiple of this, so that their loops have no remainder.
PACKET = 4
_1, _2, _3, _4 = np.arange(1, 5, dtype=unsigned)


class Columns(NamedTuple):
    """Columns in one of the forms. The fields that a form does not use are empty."""

    form: int
    curvatures: Floats  # Each centred column's squared norm.
    table: Table = np.empty((0, 0))  # A row per column; it may be larger than needed.
    values: Floats = np.empty(0)
    rows: Uint32s = np.empty(0, np.uint32)
    starts: Uint64s = np.empty(0, np.uint64)  # Where each column's entries begin.
    means: Floats = np.empty(0)  # The centred column j is column j − means[j] · unit.
    unit: Floats = np.empty(0)


@inlined
def read(columns: Columns, j: int, state: Vector) -> Number:
    """Return column j's correlation with the residual that `state` stands for."""
    if columns.form == GRAM:
        return state[j]
    if columns.form == SPARSE_GRAM:
        return state[j] - columns.means[j] * state[-1]
    a = b = c = d = 0.0  # With one sum, each addition would wait for the last.
    if columns.form == DENSE:
        column, whole = columns.table[j], len(state) // 4
        for k in range(whole):
            a += column[4 * k] * state[4 * k]
            b += column[4 * k + 1] * state[4 * k + 1]
            c += column[4 * k + 2] * state[4 * k + 2]
            d += column[4 * k + 3] * state[4 * k + 3]
        return a + b + c + d + dot(state[4 * whole :], column[4 * whole :])
    values, rows = columns.values, columns.rows
    i, end = columns.starts[j], columns.starts[unsigned(j) + _1]
    while i < end:
        a += values[i] * state[rows[i]]
        b += values[i + _1] * state[rows[i + _1]]
        c += values[i + _2] * state[rows[i + _2]]
        d += values[i + _3] * state[rows[i + _3]]
        i += _4
    return a + b + c + d - columns.means[j] * state[-1]


@inlined
def add(columns: Columns, j: int, step: Number, state: Vector) -> None:
    """Add `step` times column j to the residual that `state` stands for."""
    if columns.form in (GRAM, DENSE):
        axpy(step, columns.table[j], state)
        return
    values, rows = columns.values, columns.rows
    i, end = columns.starts[j], columns.starts[unsigned(j) + _1]
    while i < end:
        state[rows[i]] += step * values[i]
        state[rows[i + _1]] += step * values[i + _1]
        state[rows[i + _2]] += step * values[i + _2]
        state[rows[i + _3]] += step * values[i + _3]
        i += _4
    state[-1] += step * columns.means[j]


@kernel
def products(columns: Columns, chosen: Indices, vector: Floats, out: Floats) -> None:
    """Set `out[j]` to the product of `vector` with each chosen column, or Gram row, j."""
    table, done = columns.table, 0
    while columns.form != SPARSE and done + 4 <= len(chosen):
        a, b, c, d = chosen[done], chosen[done + 1], chosen[done + 2], chosen[done + 3]
        out[a], out[b], out[c], out[d] = dot4(vector, table[a], table[b], table[c], table[d])
        done += 4
    for j in chosen[done:]:
        out[j] = dot(vector, table[j]) if columns.form == GRAM else read(columns, j, vector)


@kernel
def combine(columns: Columns, chosen: Indices, direction: Floats, image: Floats) -> None:
    """Set `image` to the state of the chosen columns' combination with weights `direction`."""
    table, done = columns.table, 0
    clear(image)
    while columns.form != SPARSE and done + 4 <= len(chosen):
        a, b, c, d = chosen[done], chosen[done + 1], chosen[done + 2], chosen[done + 3]
        steps = direction[a], direction[b], direction[c], direction[d]
        axpy4(steps, table[a], table[b], table[c], table[d], image)
        done += 4
    for j in chosen[done:]:
        add(columns, j, direction[j], image)


@inlined
def inner(columns: Columns, direction: Vector, image: Vector, state: Vector) -> Number:
    """Return the correlation of a whole combination, given with its image, with a state."""
    total = dot(direction if columns.form == GRAM else image, state)
    return total - 2 * image[-1] * state[-1] if columns.form == SPARSE else total


@inlined
def centre(columns: Columns, state: Floats) -> None:
    """Carry out the centring that a sparse state only keeps count of."""
    if columns.form == SPARSE:
        axpy(-state[-1], columns.unit, state[:-1])
        state[-1] = 0.0

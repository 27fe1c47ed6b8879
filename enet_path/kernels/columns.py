"""The working set's columns, behind two operations: `read` and `add`.

The solver keeps a *state* vector, from which `read` gives a column's correlation with the
residual, and to which `add` applies a change in that column's coefficient.

======  ===========================  ==================================================
form    holds                        the state is
======  ===========================  ==================================================
GRAM    the columns' inner products  the correlations themselves
DENSE   the centred columns          the residual
SPARSE  the columns, not centred     the residual, not centred, then its part on `unit`
======  ===========================  ==================================================
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .jit import inlined, kernel

Floats = NDArray[np.float64]

GRAM, DENSE, SPARSE = range(3)

# Sparse columns are stored in packets, padded with zeros, so that their loops have no remainder.
PACKET = 4


class Columns(NamedTuple):
    """Columns in one of the three forms. The fields that a form does not use are empty."""

    form: int
    curvatures: Floats  # Each centred column's squared norm.
    table: Floats = np.empty((0, 0))  # A row per column; it may be larger than needed.
    values: Floats = np.empty((0, PACKET))
    rows: NDArray[np.uint32] = np.empty((0, PACKET), np.uint32)
    starts: NDArray[np.uint64] = np.empty(0, np.uint64)  # Each column's first packet.
    means: Floats = np.empty(0)  # The centred column j is column j − means[j] · unit.
    unit: Floats = np.empty(0)


@inlined
def dot(left: Floats, right: Floats) -> float:
    """Return the inner product over the length of `left`."""
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inlined
def axpy(step: float, source: Floats, target: Floats) -> None:
    """Add `step` times `source` to `target`, over the length of `target`."""
    for i in range(len(target)):
        target[i] += step * source[i]


@inlined
def copy(source: Floats, target: Floats) -> None:
    """Copy over the length of `target`. Slice assignment takes seconds to compile."""
    for i in range(len(target)):
        target[i] = source[i]


@inlined
def clear(target: Floats) -> None:
    """Set a vector to zero."""
    for i in range(len(target)):
        target[i] = 0.0


@inlined
def read(columns: Columns, j: int, state: Floats) -> float:
    """Return column j's correlation with the residual that `state` stands for."""
    if columns.form == GRAM:
        return state[j]
    if columns.form == DENSE:
        return dot(state, columns.table[j])
    values, rows = columns.values, columns.rows
    total = 0.0
    for packet in range(columns.starts[j], columns.starts[j + 1]):
        part = 0.0
        for i in range(PACKET):
            part += values[packet, i] * state[rows[packet, i]]
        total += part
    return total - columns.means[j] * state[-1]


@inlined
def add(columns: Columns, j: int, step: float, state: Floats) -> None:
    """Add `step` times column j to the residual that `state` stands for."""
    if columns.form != SPARSE:
        axpy(step, columns.table[j], state)
        return
    values, rows = columns.values, columns.rows
    for packet in range(columns.starts[j], columns.starts[j + 1]):
        for i in range(PACKET):
            state[rows[packet, i]] += step * values[packet, i]
    state[-1] += step * columns.means[j]


@kernel
def combine(columns: Columns, direction: Floats, image: Floats) -> None:
    """Set `image` to the state of the columns' combination with weights `direction`."""
    clear(image)
    for j in range(len(direction)):
        if direction[j] != 0:
            add(columns, j, direction[j], image)


@kernel
def inner(columns: Columns, direction: Floats, image: Floats, state: Floats) -> float:
    """Return the correlation of a whole combination, given with its image, with a state."""
    if columns.form == GRAM:
        return dot(direction, state)
    if columns.form == DENSE:
        return dot(image, state)
    return dot(image[:-1], state) - image[-1] * state[-1]


@inlined
def centre(columns: Columns, state: Floats) -> None:
    """Carry out the centring that a sparse state only keeps count of."""
    if columns.form == SPARSE:
        axpy(-state[-1], columns.unit, state[:-1])
        state[-1] = 0.0

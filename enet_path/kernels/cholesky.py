"""A Cholesky factor of the free columns' Hessian, kept up to date along the path.

The factor is an upper triangle R with RᵀR = G + diag(shifts), for the Gram block G of its members.
A member's shift is the ridge term when it joined, raised if the member depended on earlier ones.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .blas import LEFT, LOWER, PLAIN, TRANSPOSED, trsm, trsv
from .columns import Columns, Floats, add, clear, dot
from .coordinate import Limits, is_free
from .jit import inlined, kernel

BLOCK = 48  # Members join and leave this many at a time.
SMALLEST_PIVOT = 1e-12  # Relative to the column's squared norm.


class Factor(NamedTuple):
    """A factor and its buffers. `dual.py` uses the same fields for the n × n form."""

    matrix: Floats
    spare: Floats  # BLOCK rows as long as those of `matrix`, and one longer.
    outer: Floats  # Only in the n × n form.
    members: NDArray[np.intp]  # In the factor's order.
    shifts: Floats  # By column; −1 for a column that is no member.
    size: NDArray[np.intp]  # The number of members, and rounds wasted since the last fresh start.


@inlined
def substitute(matrix: Floats, size: int, vector: Floats) -> None:
    """Solve RᵀR x = vector in place."""
    trsv((LOWER, PLAIN, PLAIN, size, matrix, matrix.shape[1], vector, 1))
    trsv((LOWER, TRANSPOSED, PLAIN, size, matrix, matrix.shape[1], vector, 1))


@inlined
def forget(factor: Factor) -> None:
    """Empty the factor."""
    for i in range(factor.size[0]):
        factor.shifts[factor.members[i]] = -1.0
    factor.size[0] = factor.size[1] = 0


@inlined
def _close_gaps(row: Floats, start: int, gaps: NDArray[np.intp], count: int, out: Floats) -> None:
    """Copy row[start:gaps[count]] to `out` without the `count` positions in `gaps`."""
    for gap in range(count + 1):
        if gaps[gap] >= start:
            piece, target = row[start : gaps[gap]], out[start - gap :]
            for i in range(len(piece)):
                target[i] = piece[i]
            start = gaps[gap] + 1


@kernel
def remove_fixed(factor: Factor, limits: Limits, coef: Floats, gaps: NDArray[np.intp]) -> int:
    """Remove up to BLOCK members that are no longer free, in one pass. Return their number."""
    size, members, spare = factor.size[0], factor.members, factor.spare
    count = 0
    for i in range(size):
        j = members[i]
        if count < BLOCK and not is_free(limits, j, coef[j]):
            gaps[count] = i
            factor.shifts[j] = -1.0
            count += 1
        else:
            members[i - count] = j
    gaps[count] = size
    left = factor.size[0] = size - count

    # The rows that go are set aside, and rotated into each later row that stays.
    gone = 0
    for i in range(size if count else 0):
        if i == gaps[gone]:
            _close_gaps(factor.matrix[i], i, gaps, count, spare[gone])
            gone += 1
            continue
        # By way of a buffer, since a copy that overlaps itself does not vectorise.
        start = i if gone else gaps[0]
        _close_gaps(factor.matrix[i], start, gaps, count, spare[BLOCK])
        start -= gone
        row = spare[BLOCK][start:left]
        for aside in range(gone):
            other = spare[aside][start:left]
            radius = math.sqrt(row[0] * row[0] + other[0] * other[0])
            cosine, sine = row[0] / radius, other[0] / radius
            for k in range(len(row)):
                kept = row[k]
                row[k] = cosine * kept + sine * other[k]
                other[k] = cosine * other[k] - sine * kept
        target = factor.matrix[i - gone][start:left]
        for k in range(len(row)):
            target[k] = row[k]
    return count


@kernel
def append_free(factor: Factor, gram: Floats, limits: Limits, l2: float, coef: Floats) -> int:
    """Append up to BLOCK free columns that are not yet members. Return their number."""
    size, members, spare, matrix = factor.size[0], factor.members, factor.spare, factor.matrix
    count = 0
    for j in range(len(coef)):
        if factor.shifts[j] < 0 and count < BLOCK and is_free(limits, j, coef[j]):
            members[size + count] = j
            for i in range(size + count):
                spare[count, i] = gram[j, members[i]]
            count += 1
    if size and count:
        strides = matrix.shape[1], spare.shape[1]
        trsm((LEFT, LOWER, PLAIN, PLAIN, size, count, 1.0, matrix, strides[0], spare, strides[1]))
    for new in range(count):
        j, row = members[size + new], spare[new]
        for earlier in range(new):
            end, other = size + earlier, spare[earlier]
            row[end] = (row[end] - dot(row[:end], other)) / other[end]
        unexplained = gram[j, j] - dot(row[: size + new], row)
        factor.shifts[j] = max(l2 * limits.factors[j], SMALLEST_PIVOT * gram[j, j] - unexplained)
        row[size + new] = math.sqrt(unexplained + factor.shifts[j])
    for i in range(size + count if count else 0):
        for new in range(count):
            matrix[i, size + new] = spare[new, i]
    factor.size[0] = size + count
    return count


@kernel
def primal_step(
    factor: Factor, columns: Columns, pulls: Floats, direction: Floats, image: Floats
) -> None:
    """Set `direction` to the Newton step for the negative gradient `pulls`, with its image."""
    size, members, packed = factor.size[0], factor.members, factor.spare[0]
    for i in range(size):
        packed[i] = pulls[members[i]]
    substitute(factor.matrix, size, packed)
    clear(direction)
    for i in range(size):
        direction[members[i]] = packed[i]

    # The system just solved gives the members' part of the image, so read the fewer Gram rows.
    if 2 * size < len(direction):
        clear(image)
        for i in range(size):
            add(columns, members[i], packed[i], image)
        return
    for j in range(len(direction)):
        if factor.shifts[j] < 0:
            image[j] = dot(direction, columns.table[j])
        else:
            image[j] = pulls[j] - factor.shifts[j] * direction[j]

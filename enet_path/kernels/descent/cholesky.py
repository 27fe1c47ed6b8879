"""A Cholesky factor of the free columns' Hessian, kept up to date along the path.

The factor is an upper triangle R with RᵀR = G + diag(shifts), for the Gram block G of its members.
A member's shift is its ridge term at the time when it was factored.
"""

import math

from enet_path.kernels.compiler.blas import LEFT, LOWER, PLAIN, potrf, trsm
from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.signatures import Floats, Indices, Table, unsigned
from enet_path.kernels.descent.workspace import BLOCK, FACTORED, MEMBERS, Factor
from enet_path.kernels.linalg.triangle import forward
from enet_path.kernels.linalg.vectors import copy, dot
from enet_path.kernels.penalty import Penalty, is_free

# Every member gets at least this ridge, relative to its squared norm. That keeps the factor sound
# however dependent the members are, and only shortens steps along which the loss is flat.
LEAST_SHIFT = 1e-11
LARGEST_AT_ONCE = 2500  # LAPACK cannot be interrupted.


@inlined
def shift(gram: Table, penalty: Penalty, l2: float, j: int) -> float:
    """Return what column j adds to its diagonal entry."""
    return max(l2 * penalty.l2_factors[j], LEAST_SHIFT * abs(gram[j, j]) + 1e-300)


@inlined
def _close_gaps(row: Floats, start: int, gaps: Indices, out: Floats) -> None:
    """Copy `row` from `start` to `out`, without the places in `gaps`, of which the last ends it."""
    for gap in range(len(gaps)):
        if gaps[gap] >= start:
            copy(row[start:], out[start - gap : gaps[gap] - gap])
            start = gaps[gap] + 1


@kernel
def remove_fixed(factor: Factor, penalty: Penalty, coef: Floats, gaps: Indices) -> int:
    """Remove up to BLOCK members that are no longer free, in one pass. Return their number."""
    members, spare, size = factor.members, factor.spare, factor.counts[FACTORED]
    removed = count = 0
    for i in range(factor.counts[MEMBERS]):
        j = members[i]
        if removed < BLOCK and not is_free(penalty, j, coef[j]):
            factor.shifts[j] = 0.0
            gaps[count] = i
            removed += 1
            count += i < size
        else:
            members[i - removed] = j
    gaps[count] = size
    factor.counts[MEMBERS] -= removed
    left = factor.counts[FACTORED] = size - count

    # The rows that go are set aside, and rotated into each later row that stays. Every row moves
    # by way of a buffer, since a copy that overlaps itself does not vectorise.
    gone = 0
    for i in range(size if count else 0):
        going, start = i == gaps[gone], max(i, gaps[0])
        _close_gaps(factor.matrix[i], start, gaps[: count + 1], spare[gone if going else BLOCK])
        if going:
            gone += 1
            continue
        row = spare[BLOCK][start - gone : left]
        for aside in range(gone):
            other = spare[aside][start - gone : left]
            radius = math.sqrt(row[0] * row[0] + other[0] * other[0])
            cosine, sine = row[0] / radius, other[0] / radius
            for k in range(len(row)):
                kept = row[k]
                row[k] = cosine * kept + sine * other[k]
                other[k] = cosine * other[k] - sine * kept
        copy(row, factor.matrix[i - gone][start - gone : left])
    return removed


@kernel
def factor_afresh(factor: Factor, gram: Table, penalty: Penalty, l2: float) -> None:
    """Factor the members from scratch. If that fails, they are left to `factor_more`."""
    members, matrix = factor.members, factor.matrix
    size = min(factor.counts[MEMBERS], LARGEST_AT_ONCE)
    for i in range(size):
        j = members[i]
        row, source, later = matrix[i][i:size], gram[j], members[i:size]
        for k in range(len(row)):
            row[k] = source[unsigned(later[k])]
        factor.shifts[j] = shift(gram, penalty, l2, j)
        row[0] += factor.shifts[j]
    potrf((LOWER, size, matrix, matrix.shape[1], factor.status))
    factor.counts[FACTORED] = 0 if factor.status[0] else size


@kernel
def factor_more(factor: Factor, gram: Table, penalty: Penalty, l2: float) -> None:
    """Extend the factor by up to BLOCK of the members that wait."""
    members, spare, matrix = factor.members, factor.spare, factor.matrix
    size = factor.counts[FACTORED]
    count = min(factor.counts[MEMBERS] - size, BLOCK)
    for new in range(count):
        row, source = spare[new], gram[members[size + new]]
        for i in range(size):
            row[i] = source[unsigned(members[i])]
    if count < 12 or size < 300:
        forward(matrix, size, spare[:count])
    else:
        strides = matrix.shape[1], spare.shape[1]
        trsm((LEFT, LOWER, PLAIN, PLAIN, size, count, 1.0, matrix, strides[0], spare, strides[1]))
    for new in range(count):
        j, row = members[size + new], spare[new]
        for earlier in range(new):
            end, other = size + earlier, spare[earlier]
            row[end] = (gram[j, members[end]] - dot(row[:end], other)) / other[end]
        unexplained = gram[j, j] - dot(row[: size + new], row)
        # Only rounding in the Gram matrix can make `unexplained` negative.
        factor.shifts[j] = max(shift(gram, penalty, l2, j), -4 * unexplained)
        row[size + new] = math.sqrt(unexplained + factor.shifts[j])
    for i in range(size + count):
        ends = matrix[i][size:]
        for new in range(count):
            ends[new] = spare[new, i]
    factor.counts[FACTORED] = size + count

"""The Newton step in its n × n form, for when far more than n columns are free.

With Z the free columns and W the inverse of their penalty factors, Woodbury's identity gives
(ZᵀZ + λ/W)⁻¹ = (W − W Zᵀ (λ + Z W Zᵀ)⁻¹ Z W) / λ. The factor's `outer` holds Z W Zᵀ, and its
`shifts` hold W.
"""

import math

from enet_path.kernels.compiler.blas import LOWER, PLAIN, potrf, syrk
from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import where
from enet_path.kernels.compiler.signatures import Floats
from enet_path.kernels.descent.columns import Columns, add, centre, combine, products
from enet_path.kernels.descent.workspace import BLOCK, MEMBERS, Factor, Scratch
from enet_path.kernels.linalg.triangle import backward, forward
from enet_path.kernels.linalg.vectors import clear, copy
from enet_path.kernels.penalty import Penalty, is_free

STEADY = 1e5  # Up to this condition number, rounding in a solve is far below any tolerance.


@kernel
def update_outer(
    factor: Factor, columns: Columns, penalty: Penalty, l2: float, coef: Floats, work: Scratch
) -> bool:
    """Bring `outer` nearer to the free columns. Return whether it has reached them."""
    outer, spare, n = factor.outer, factor.spare, len(factor.outer)
    wanted, size, changes = work.keys, 0, 0
    for j in range(len(coef)):
        # An unpenalised column gets a ridge too slight to slow convergence.
        slightest = 1e-7 * min(penalty.tolerances[j], columns.curvatures[j] / l2)
        ridge = where(penalty.l2_factors[j] > 0, penalty.l2_factors[j], slightest)
        wanted[j] = is_free(penalty, j, coef[j]) / ridge
    for j in range(len(coef)):
        factor.members[size], work.order[changes] = j, j
        size += wanted[j] > 0
        changes += wanted[j] != factor.shifts[j]
    factor.counts[MEMBERS] = size
    for first in range(0, min(changes, 8 * BLOCK), BLOCK):
        for sign in (1.0, -1.0):
            count = 0
            for j in work.order[first : min(first + BLOCK, changes)]:
                if sign * (wanted[j] - factor.shifts[j]) > 0:
                    column = spare[count][: len(work.image)]
                    clear(column)
                    add(columns, j, math.sqrt(abs(wanted[j] - factor.shifts[j])), column)
                    centre(columns, column)
                    factor.shifts[j] = wanted[j]
                    count += 1
            syrk((LOWER, PLAIN, n, count, sign, spare, spare.shape[1], 1.0, outer, n))
    return changes <= 8 * BLOCK


@inlined
def _factorise(factor: Factor, l2: float) -> float:
    """Factor λ + Z W Zᵀ. Return λ, which exceeds `l2` if rounding would swallow that."""
    n = len(factor.outer)
    while True:
        for i in range(n):
            copy(factor.outer[i][i:], factor.matrix[i][i:n])
            factor.matrix[i, i] += l2
        potrf((LOWER, n, factor.matrix, len(factor.matrix), factor.status))
        if factor.status[0] == 0 or not math.isfinite(l2):
            return l2
        l2 *= 100


@kernel
def dual_step(factor: Factor, columns: Columns, l2: float, work: Scratch) -> None:
    """Set the Newton step and its image."""
    weights, members = factor.shifts, factor.members[: factor.counts[MEMBERS]]
    direction, solved, n = work.direction, factor.spare[0][: len(work.image)], len(factor.outer)
    l2 = _factorise(factor, l2)
    for j in range(len(direction)):
        direction[j] = weights[j] * work.descents[j]
    combine(columns, members, direction, solved)
    centre(columns, solved)
    forward(factor.matrix, n, factor.spare[:1])
    backward(factor.matrix, n, factor.spare[0])
    clear(solved[n:])
    products(columns, members, solved, work.keys)
    for j in members:
        direction[j] = weights[j] * (work.descents[j] - work.keys[j]) / l2
    trace = 0.0
    for i in range(n):
        trace += factor.outer[i, i]
    if trace < STEADY * l2:  # The step's image is the solve itself, but for rounding.
        copy(solved, work.image)
    else:
        combine(columns, members, direction, work.image)

"""The Newton step in its n × n form, for when far more than n columns are free.

With Z the free columns and W the inverse of their penalty factors, Woodbury's identity gives
(ZᵀZ + λ/W)⁻¹ = (W − W Zᵀ (λ + Z W Zᵀ)⁻¹ Z W) / λ. The factor's `outer` holds Z W Zᵀ, and its
`shifts` hold W.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .blas import LOWER, PLAIN, potrf, syrk
from .cholesky import BLOCK, Factor, substitute
from .columns import Columns, Floats, add, centre, clear, combine, copy, read
from .coordinate import Limits, is_free
from .jit import kernel


@kernel
def update_outer(factor: Factor, columns: Columns, limits: Limits, l2: float, coef: Floats) -> int:
    """Add or take out up to BLOCK columns each way. Return how many changed."""
    outer, spare, n = factor.outer, factor.spare, len(factor.outer)
    changed = 0
    for sign in (1.0, -1.0):
        count = 0
        for j in range(len(coef)):
            weight = 0.0
            if is_free(limits, j, coef[j]):
                # An unpenalised column gets a ridge too slight to slow convergence.
                slightest = 1e-7 * min(1.0, columns.curvatures[j] / l2)
                weight = 1 / (limits.factors[j] if limits.factors[j] > 0 else slightest)
            change = sign * (weight - factor.shifts[j])
            if change > 0 and count < BLOCK:
                row = spare[count]
                clear(row)
                add(columns, j, math.sqrt(change), row)
                centre(columns, row)
                factor.shifts[j] = weight
                count += 1
        syrk((LOWER, PLAIN, n, count, sign, spare, spare.shape[1], 1.0, outer, n))
        changed += count
    return changed


@kernel
def factorise(factor: Factor, l2: float, status: NDArray[np.int32]) -> float:
    """Factor λ + Z W Zᵀ. Return λ, which exceeds `l2` if rounding would swallow that."""
    n = len(factor.outer)
    while True:
        for i in range(n):
            copy(factor.outer[i][i:], factor.matrix[i][i:])
            factor.matrix[i, i] += l2
        potrf((LOWER, n, factor.matrix, n, status))
        if status[0] == 0 or not math.isfinite(l2):
            return l2
        l2 *= 100


@kernel
def dual_step(
    factor: Factor, columns: Columns, l2: float, pulls: Floats, direction: Floats, image: Floats
) -> None:
    """Set `direction` to the Newton step for the negative gradient `pulls`, with its image."""
    weights, solved = factor.shifts, factor.spare[0]
    for j in range(len(direction)):
        direction[j] = weights[j] * pulls[j]
    combine(columns, direction, solved)
    centre(columns, solved)
    substitute(factor.matrix, len(factor.outer), solved)
    clear(image)
    for j in range(len(direction)):
        if weights[j] > 0:
            direction[j] = weights[j] * (pulls[j] - read(columns, j, solved)) / l2
            add(columns, j, direction[j], image)

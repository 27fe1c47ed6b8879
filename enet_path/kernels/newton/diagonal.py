"""The direction where a Hessian would cost too much: steepest descent over the diagonal.

Two directions are far stiffer than a diagonal can say. One is the intercept's, which is taken out
by centring the columns under the curvature. The other, if the columns share a common factor, shows
itself in the first steps and is taken out by the Sherman–Morrison formula.
"""

import math
from typing import NamedTuple

from enet_path.kernels.compiler.jit import inlined, kernel
from enet_path.kernels.compiler.lanes import Lanes, anywhere, spread, where
from enet_path.kernels.compiler.signatures import Floats, Indices, unsigned
from enet_path.kernels.newton.state import Status, Vectors
from enet_path.kernels.newton.steps import steepest_descent
from enet_path.kernels.penalty import TINY, Penalty, Strengths, group_dot, group_norm, span

STIFF = 12.0  # A direction counts as stiff if it curves this many times more than expected.


class Diagonal(NamedTuple):
    """The Hessian's diagonal, for columns centred on their `means`."""

    means: Floats
    variances: Floats
    scale: Lanes
    intercepts: Indices  # Each coordinate's, or empty if there are none.


@inlined
def _inverse(diagonal: Diagonal, penalty: Penalty, strengths: Strengths, j: int) -> Lanes:
    return 1 / (diagonal.scale * diagonal.variances[j] + strengths.l2 * penalty.l2_factors[j])


@kernel
def learn_stiffest(
    diagonal: Diagonal, penalty: Penalty, strengths: Strengths, at: Vectors, status: Status
) -> Lanes:
    """Keep the last change in gradient if it shows a stiffer direction. Return the steps' lengths.

    For any step s, w = Hs / √(sᵀHs) leaves H − wwᵀ positive, so it can never mislead by much.
    """
    found = known = spread(0.0)
    for group in penalty.groups:
        first, end = span(penalty, group)
        is_active = group_norm(at.base.coef, first, end) > 0
        # A small group's own norm is very stiff, and must not be taken for the loss.
        counts = is_active & ((strengths.l1 == 0) | (end - first == 1))
        for j in range(first, end):
            inverse = where(counts, _inverse(diagonal, penalty, strengths, j), 0.0)
            found += at.change[j] * at.change[j] * inverse
            known += at.stiffest[j] * at.stiffest[j] * inverse
    is_new = (status.last_curvature > 0) & (found > status.last_curvature * max(known, STIFF))
    if anywhere(is_new):
        root = 1 / math.sqrt(status.last_curvature)
        for group in penalty.groups:
            for j in range(*span(penalty, group)):
                at.stiffest[j] = where(is_new, at.change[j] * root, at.stiffest[j])
    # The steps had been cut short for its sake.
    return where(is_new & (found > 2 * status.last_curvature * known), 0.5, status.length)


@kernel
def diagonal_direction(
    diagonal: Diagonal, penalty: Penalty, strengths: Strengths, at: Vectors
) -> None:
    """Set the direction from the base."""
    means, intercepts, coef, out = diagonal.means, diagonal.intercepts, at.base.coef, at.direction
    descents = at.spare if len(intercepts) else at.base.descents
    for group in penalty.groups[: len(intercepts)]:
        for j in range(*span(penalty, group)):
            descents[j] = at.base.descents[j] - means[j] * at.base.descents[unsigned(intercepts[j])]
    steepest_descent(penalty, strengths, coef, descents, out)

    along_stiffest, stiffness, softened = spread(0.0), spread(1.0), at.spare
    for group in penalty.groups:
        first, end = span(penalty, group)
        if end - first == 1:
            inverse = _inverse(diagonal, penalty, strengths, first)
            out[first] *= inverse
            softened[first] = where(out[first], at.stiffest[first] * inverse, 0.0)
            along_stiffest += at.stiffest[first] * out[first]
            stiffness += at.stiffest[first] * softened[first]
            continue
        variance = 0.0
        for j in range(first, end):
            variance += diagonal.variances[j]
        # A group's norm curves across its coefficients, and not along them.
        size, ridge = group_norm(coef, first, end), strengths.l2 * penalty.l2_factors[first]
        along = diagonal.scale * (variance / (end - first)) + ridge
        inverse = 1 / (along + where(size, strengths.l1 * penalty.l1_factors[first] / size, 0.0))
        radial = group_dot(coef, out, first, end) / (size * size + TINY) * (1 / along - inverse)
        for j in range(first, end):
            out[j] = out[j] * inverse + radial * coef[j]
            softened[j] = where(size, at.stiffest[j] * inverse, 0.0)
            along_stiffest += at.stiffest[j] * out[j] * (size > 0)
            stiffness += at.stiffest[j] * softened[j]

    share = along_stiffest / stiffness
    for group in penalty.groups[: len(penalty.groups) * (anywhere(share) or len(intercepts) > 0)]:
        for j in range(*span(penalty, group)):
            step = out[j] - share * softened[j]
            out[j] = step = where((coef[j] == 0) & (step * out[j] < 0), 0.0, step)
            if len(intercepts):
                out[unsigned(intercepts[j])] -= means[j] * step

"""Coordinate descent: the soft-threshold update, and a sweep of it over some columns."""

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Number, where
from enet_path.kernels.compiler.signatures import Floats, Indices, unsigned
from enet_path.kernels.descent.columns import Columns, add, read
from enet_path.kernels.penalty import Penalty, Strength, allowance, clip, soft_threshold


@inlined
def update(
    penalty: Penalty, strength: Strength, j: int, old: Number, descent: Number, curvature: float
) -> Number:
    """Return the coefficient that minimises the objective along coordinate j."""
    stiffness = curvature + strength.l2 * penalty.l2_factors[j]
    shrunk = soft_threshold(descent + curvature * old, strength.l1 * penalty.l1_factors[j])
    best = shrunk / stiffness
    # A zero within tolerance stays zero: this keeps rounding dust out of the active set.
    matters = abs(best - old) * stiffness > allowance(penalty, strength, j)
    return where(matters | (old != 0), clip(penalty, j, best), old)


@inlined
def sweep(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    order: Indices,
    coef: Floats,
    state: Floats,
) -> int:
    """Minimise along each coordinate in `order`. Return how many moved."""
    moved = 0
    for place in range(len(order)):
        j = unsigned(order[place])
        old = coef[j]
        coef[j] = update(penalty, strength, j, old, read(columns, j, state), columns.curvatures[j])
        if coef[j] != old:
            add(columns, j, old - coef[j], state)
            moved += 1
    return moved

"""Coordinate descent: the soft-threshold update, and a sweep of it over some columns."""

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Number, Vector, anywhere, where
from enet_path.kernels.compiler.signatures import Indices, unsigned
from enet_path.kernels.descent.columns import Columns, add, read
from enet_path.kernels.penalty import Penalty, Strength, allowance, clip, soft_threshold


@inlined
def update(
    penalty: Penalty, strength: Strength, j: int, old: Number, descent: Number, curvature: float
) -> tuple[Number, Number]:
    """Return the best coefficient along coordinate j, and whether the old was out of tolerance."""
    stiffness = curvature + strength.l2 * penalty.l2_factors[j]
    shrunk = soft_threshold(descent + curvature * old, strength.l1 * penalty.l1_factors[j])
    best = shrunk * (1 / stiffness)
    # A zero within tolerance stays zero: this keeps rounding dust out of the active set.
    matters = abs(best - old) * stiffness > allowance(penalty, strength, j)
    return where(matters | (old != 0), clip(penalty, j, best), old), matters


@inlined
def sweep(
    columns: Columns,
    penalty: Penalty,
    strength: Strength,
    order: Indices,
    coef: Vector,
    state: Vector,
    damping: float,
) -> int:
    """Minimise along each coordinate in `order`. Return how many had been out of tolerance.

    A `damping` above 1 shortens the steps, and leaves the optimum where it is.
    """
    unsettled = 0
    for place in range(len(order)):
        j = unsigned(order[place])
        old, curvature = coef[j], damping * columns.curvatures[j]
        coef[j], matters = update(penalty, strength, j, old, read(columns, j, state), curvature)
        if anywhere(coef[j] != old):
            add(columns, j, old - coef[j], state)
            unsettled += anywhere(matters & (coef[j] != old))
    return unsettled

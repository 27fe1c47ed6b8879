"""The Newton step for eight points at once, by conjugate gradients.

Where a ridge term keeps far more than n columns free, sweeps crawl: each one disturbs the many
directions that only the ridge term holds in place. Gradient steps leave those alone.
"""

from enet_path.kernels.columns import Columns, add, inner, read
from enet_path.kernels.compiler.jit import entry
from enet_path.kernels.compiler.lanes import anywhere, as_lanes, where
from enet_path.kernels.compiler.signatures import Stack
from enet_path.kernels.coordinate import (
    Goal,
    Limits,
    allowance,
    is_free,
    penalty_slope,
    strength_at,
)
from enet_path.kernels.vectors import clear


@entry
def conjugate_gradients(
    columns: Columns, limits: Limits, goal: Goal, by_column: Stack, by_row: Stack, effort: int
) -> int:
    """Set the direction that `sweep_together` tries first. Return the iterations taken."""
    coef, direction = as_lanes(by_column[0]), as_lanes(by_column[1])
    residual, step, ease = as_lanes(by_column[2]), as_lanes(by_column[3]), as_lanes(by_column[4])
    state, image = as_lanes(by_row[0]), as_lanes(by_row[1])
    strength = strength_at(as_lanes(goal.aims), goal.l1_ratio, limits, coef)
    gain = 0.0
    for j in range(len(coef)):
        curvature_share = columns.curvatures[j] * (limits.shares[j] or 1.0)
        ease[j] = is_free(limits, j, coef[j]) / (curvature_share + strength.l2 * limits.ridges[j])
        residual[j] = read(columns, j, state) - penalty_slope(limits, strength, j, coef[j])
        direction[j], step[j] = 0.0, ease[j] * residual[j]
        gain += step[j] * residual[j]
    for turn in range(effort):
        clear(image)
        curvature = 0.0
        for j in range(len(coef)):
            add(columns, j, step[j], image)
            curvature += strength.l2 * limits.ridges[j] * step[j] * step[j]
        curvature += inner(columns, step, image, image)
        # A lane stops at a direction too flat to trust, as dependent columns give.
        length = where(curvature > 1e-9 * gain + 1e-300, gain / curvature, 0.0)
        before, gain, unsettled = gain, 0.0, 0
        for j in range(len(coef)):
            direction[j] += length * step[j]
            bent = read(columns, j, image) + strength.l2 * limits.ridges[j] * step[j]
            residual[j] = (residual[j] - length * bent) * (length * ease[j] > 0)
            gain += ease[j] * residual[j] * residual[j]
            unsettled += anywhere(2 * abs(residual[j]) > allowance(limits, strength, j))
        if not unsettled:
            return turn + 1
        for j in range(len(coef)):
            step[j] = ease[j] * residual[j] + gain / (before + 1e-300) * step[j]
    return effort

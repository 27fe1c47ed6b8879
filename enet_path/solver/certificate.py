"""What a point must achieve, and the check that it has, on all of X."""

from typing import NamedTuple

import numpy as np

from enet_path import costs
from enet_path.kernels import certificate
from enet_path.kernels.certificate import Verdict
from enet_path.kernels.penalty import Goal
from enet_path.records import Floats, Mask
from enet_path.runtime import parallel
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.interface import Fit
from enet_path.solver.working_set import WorkingSet

ROUNDING = 2e-14  # The relative error to expect in a gradient summed in double precision.


class Certificate(NamedTuple):
    """What is known of some points once they have been checked on all columns."""

    losses: Floats
    penalties: Floats
    residuals: Floats
    thresholds: Floats
    converged: Mask
    at_floor: Mask  # Whether only the rounding floor let it pass.
    lacks_a_group: Mask


def goal_for(
    bound: BoundLoss, alphas: Floats, tols: Floats, l1_ratio: float, margin: float = 1.0
) -> Goal:
    """Return the goal of solving some points to `margin` times their allowance."""
    rounding = margin * ROUNDING
    noise = rounding * bound.loss.response_size + 1e-300
    return Goal(alphas, margin * tols, l1_ratio, noise, bound.offset_size, rounding)


def certify(
    working: WorkingSet, goal: Goal, coefs: Floats, fit: Fit, products: Floats, ceiling: float
) -> Certificate:
    """Check points by a fresh fit on the working set, and by their products with the rest of X.

    `ceiling` is the loss of a model without features.
    """
    table = np.empty((len(Verdict._fields), len(coefs)))
    fixed = working.penalty, working.scales, working.outside

    def judge(rows: slice) -> None:
        own = Goal(goal.alphas[rows], goal.tols[rows], *goal[2:])
        points = coefs[rows], fit.descents[rows], fit.mean_curvatures[rows], products[rows]
        room = np.empty(2 * working.size + len(working.is_outside))
        certificate.certify(own, *fixed, *points, room, Verdict(*table[:, rows]))

    seconds = (4 * coefs.size + 1.6 * products.size) * costs.PASS
    parallel.run(judge, parallel.shares(len(coefs), seconds))
    verdict = Verdict(*table)
    excess = np.maximum(verdict.excess_inside, verdict.excess_outside)
    converged = excess <= 1
    # Absurd coefficients would raise the rounding floor, and so excuse themselves.
    converged &= verdict.penalties <= 2 * ceiling + goal.response_noise * (1 + ceiling**0.5)
    at_floor = converged & (verdict.excess_over_tol > 1)
    # The groups' allowances differ, so a point that fails reports one that its residual exceeds.
    failed = np.minimum(verdict.thresholds, verdict.residuals / np.maximum(excess, 1))
    found = verdict.penalties, verdict.residuals, np.where(excess > 1, failed, verdict.thresholds)
    return Certificate(fit.losses, *found, converged, at_floor, verdict.excess_outside > 1)

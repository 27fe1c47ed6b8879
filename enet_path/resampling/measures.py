"""The measures of how well some predictions did."""

import numpy as np

from enet_path.families import Family
from enet_path.records import Floats
from enet_path.resampling.metrics import METRICS
from enet_path.wording import Score

NEWTON_STEPS = 200  # At most, toward the best constant under an offset.
LARGEST_CONSTANT = 1e150  # Stands for the infinite one of a single class, or of all zeros.


def measures(
    family: Family, y: Floats, weights: Floats, offset: Floats, linear: Floats
) -> dict[str, tuple[str, float]]:
    """Return the words for each measure that suits the family, and its value.

    `linear` is of shape (n,) or (outputs, n), and `y` and `offset` have a line for each row.
    """
    share = explained(family, y, weights, offset, linear)
    found = {"r2" if family.is_quadratic else "deviance_explained": (family.fit_name, share)}
    for name in family.metrics:
        if name == "deviance" and family.is_quadratic:  # It is the mean squared error.
            continue
        metric, loss = METRICS[name], np.nan
        if metric.can_score(family, y, weights):
            loss = metric.losses(family, y, weights, linear[None])[0]
        score = Score.of(metric.label)
        key = score.name.lower() if score.complement else name
        found[key] = score.name, float(score.values(loss))
    return found


def explained(family: Family, y: Floats, weights: Floats, offset: Floats, linear: Floats) -> float:
    """Return the share of deviance explained, against the best constant added to the offset."""
    baseline = (offset + _best_constant(family, y, weights, offset)).T
    loss, null_loss = family.derivatives(y, weights, np.array([linear, baseline])).loss
    return float(1 - loss / null_loss) if null_loss > 0 else float(loss == 0)


def _best_constant(family: Family, y: Floats, weights: Floats, offset: Floats) -> Floats:
    """Return the intercept, or that of each output, in the model without features."""
    if not family.has_intercept:
        return np.zeros(1)
    with np.errstate(divide="ignore"):
        constant = np.clip(family.guess(y, weights, offset), -LARGEST_CONSTANT, LARGEST_CONSTANT)
    if not np.ptp(offset):  # Under an even offset the guess is exact.
        return constant
    damping = 0.5 if family.is_symmetric else 1.0  # Classes that all move at once overshoot.
    for _ in range(NEWTON_STEPS):
        _, gradient, curvature = family.derivatives(y, weights, (offset + constant).T[None])
        step = np.clip(gradient[0] @ weights / (curvature[0] @ weights + 1e-300), -1, 1)
        constant = constant - damping * step
        if np.abs(step).max() < 1e-10:
            break
    return constant

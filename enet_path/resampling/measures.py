"""The measures of how well some predictions did."""

from contextlib import suppress

import numpy as np

from enet_path.families import Family
from enet_path.records import Floats
from enet_path.resampling.metrics import METRICS
from enet_path.wording import Score


def measures(
    family: Family, y: Floats, weights: Floats, offset: Floats, linear: Floats
) -> dict[str, tuple[str, float]]:
    """Return the words for each measure that suits the family, and its value."""
    share = explained(family, y, weights, offset, linear)
    found = {"r2" if family.is_quadratic else "deviance_explained": (family.fit_name, share)}
    for name in family.metrics:
        if name == "deviance" and family.is_quadratic:  # It is the mean squared error.
            continue
        metric, loss = METRICS[name], np.nan
        with suppress(ValueError):  # A ranking is undefined on rows of one class.
            loss = metric.losses(family, y, weights, linear[None])[0]
        score = Score.of(metric.label)
        key = score.name.lower() if score.complement else name
        found[key] = score.name, float(score.values(loss))
    return found


def explained(family: Family, y: Floats, weights: Floats, offset: Floats, linear: Floats) -> float:
    """Return the share of deviance explained, against the best constant added to the offset."""
    baseline = offset + _best_constant(family, y, weights, offset)
    loss, null_loss = family.derivatives(y, weights, np.array([linear, baseline])).loss
    return float(1 - loss / null_loss) if null_loss > 0 else float(loss == 0)


def _best_constant(family: Family, y: Floats, weights: Floats, offset: Floats) -> float:
    """Return the intercept of the model without features."""
    with np.errstate(divide="ignore"):  # It is infinite for a single class, or for all zeros.
        constant = float(np.clip(family.guess(y, weights, offset), -1e150, 1e150))
    for _ in range(50 if np.ptp(offset) else 0):  # Under an even offset the guess is exact.
        _, gradient, curvature = family.derivatives(y, weights, offset[None] + constant)
        constant -= np.clip(gradient[0] @ weights / (curvature[0] @ weights + 1e-300), -1, 1)
    return constant

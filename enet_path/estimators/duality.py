"""The duality gap of least squares, which scikit-learn reports as `dual_gap_`."""

from typing import Any

import numpy as np
from scipy import sparse

from enet_path.inputs.arrays import as_weights
from enet_path.inputs.rows import read_rows
from enet_path.records import Description, Floats
from enet_path.runtime import parallel
from enet_path.solver.paths import linear_predictors

BATCH = 16  # Points that share a pass over X.


def duality_gaps(
    about: Description,
    X: Any,
    y: Floats,
    sample_weight: Any,
    *,
    coefs: Floats,
    intercepts: Floats,
    alphas: Floats,
    l1_ratio: float,
) -> Floats:
    """Bound how far each point's objective is above its minimum, from its residual."""
    matrix, weights = read_rows(X, about), as_weights(sample_weight, len(y))
    scales = about.feature_sds if about.standardize else np.ones(about.n_features)
    # Unpenalised features have no slope at the solution, and excluded ones no freedom.
    factors = np.where(np.isfinite(about.penalty_factor), about.penalty_factor, 0)
    gaps = []
    for batch in parallel.split(len(alphas), len(alphas) / BATCH):
        points = sparse.csr_array(coefs[batch]), intercepts[batch]
        residuals = y - linear_predictors(matrix, np.arange(len(y)), *points)
        slopes, losses = matrix.correlate(weights * residuals), residuals**2 @ weights / 2
        for alpha, coef, slope, loss in zip(
            alphas[batch], coefs[batch], slopes, losses, strict=True
        ):
            used = (alpha * factors > 0) & (scales > 0)
            scaled = (coef * scales)[used], slope[used] / scales[used], alpha * factors[used]
            gaps.append(_gap(*scaled, loss, l1_ratio, is_positive=about.lower is not None))
    return np.array(gaps)


def _gap(
    coef: Floats, slope: Floats, strengths: Floats, loss: float, l1_ratio: float, is_positive: bool
) -> float:
    l1, l2 = strengths * l1_ratio, strengths * (1 - l1_ratio)
    pull = slope if is_positive else np.abs(slope)
    if l1_ratio < 1:
        shrink, conjugate = 1.0, np.sum(np.maximum(pull - l1, 0) ** 2 / (2 * l2))
    else:
        shrink, conjugate = 1 / np.max(pull / l1, initial=1), 0.0
    penalty = l1 @ np.abs(coef) + l2 @ coef**2 / 2
    return max(float((1 - shrink) ** 2 * loss + penalty + conjugate - shrink * slope @ coef), 0.0)

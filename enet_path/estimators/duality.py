"""The duality gap of least squares, which scikit-learn reports as `dual_gap_`."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from enet_path.inputs.arrays import as_weights
from enet_path.inputs.rows import read_rows
from enet_path.records import Description, Floats, Indices, Mask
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
    """Bound how far each point's objective is above its minimum, from its residual.

    `coefs` has shape (K, p), or (K, responses, p) if the responses share their features.
    """
    n, p, n_outputs = len(y), about.n_features, about.n_outputs
    matrix, weights = read_rows(X, about), as_weights(sample_weight, n)
    scales = about.feature_sds if about.standardize else np.ones(p)
    # Unpenalised features have no slope at the solution, and excluded ones no freedom.
    used = (about.penalty_factor > 0) & (about.penalty_factor < np.inf) & (scales > 0)
    groups = _Groups.of(about, used)
    gaps = []
    for batch in parallel.split(len(alphas), len(alphas) / BATCH):
        flat = coefs[batch].reshape(-1, n_outputs * p)
        constants = intercepts[batch].reshape(-1, n_outputs)
        fitted = linear_predictors(matrix, np.arange(n), sparse.csr_array(flat), constants)
        residuals = y.reshape(n, n_outputs).T - fitted
        slopes = matrix.correlate((weights * residuals).reshape(-1, n)).reshape(flat.shape)
        losses = (residuals**2 @ weights).sum(axis=1) / 2
        for alpha, coef, slope, loss in zip(alphas[batch], flat, slopes, losses, strict=True):
            coef = coef.reshape(n_outputs, p)[:, used] * scales[used]
            slope = slope.reshape(n_outputs, p)[:, used] / scales[used]
            pull = slope if about.lower is None else np.maximum(slope, 0)
            l1, l2 = groups.strengths(alpha, l1_ratio)
            sizes, pulls, work = groups.norms(coef), groups.norms(pull), np.sum(slope * coef)
            gaps.append(_gap(sizes, pulls, work, loss, l1, l2) if alpha else 0.0)
    return np.array(gaps)


class _Groups(NamedTuple):
    """The penalised groups. A feature that is in no group is one by itself."""

    codes: Indices  # Of each penalised feature.
    factors: Floats
    counts: Indices  # Of features.

    @classmethod
    def of(cls, about: Description, used: Mask) -> "_Groups":
        every = np.arange(len(used)) if about.feature_groups is None else about.feature_groups
        present, firsts, codes = np.unique(every[used], return_index=True, return_inverse=True)
        return cls(codes, about.penalty_factor[used][firsts], np.bincount(every)[present])

    def norms(self, values: Floats) -> Floats:
        """Return each group's norm over its features and all the outputs."""
        return np.sqrt(np.bincount(self.codes, (values**2).sum(axis=0)))

    def strengths(self, alpha: float, l1_ratio: float) -> tuple[Floats, Floats]:
        """Return what multiplies each group's norm, and half its square."""
        strengths = alpha * self.factors
        return strengths * l1_ratio * np.sqrt(self.counts), strengths * (1 - l1_ratio)


def _gap(sizes: Floats, pulls: Floats, work: float, loss: float, l1: Floats, l2: Floats) -> float:
    """Return the gap, from the norms of the coefficients and slopes, and their inner product."""
    if l2.any():
        shrink, conjugate = 1.0, np.sum(np.maximum(pulls - l1, 0) ** 2 / (2 * l2))
    else:
        shrink, conjugate = 1 / np.max(pulls / l1, initial=1), 0.0
    penalty = l1 @ sizes + l2 @ sizes**2 / 2
    return max(float((1 - shrink) ** 2 * loss + penalty + conjugate - shrink * work), 0.0)

"""Convert penalties between R's glmnet and this package.

glmnet divides the ridge term of a single Gaussian response by its standard deviation, and rescales
``penalty.factor`` to sum to the number of features. This package does neither.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enet_path.families import Family, as_family

__all__ = ["GlmnetPenalty", "Penalty", "from_glmnet", "to_glmnet"]


class Penalty(NamedTuple):
    """A strength, or strengths, and a mixing ratio, as `fit_path` takes them."""

    alpha: float | np.ndarray
    l1_ratio: float


class GlmnetPenalty(NamedTuple):
    """glmnet's ``lambda``, which is the strength, and ``alpha``, which is the mixing ratio."""

    lambda_: float | np.ndarray
    alpha: float


def from_glmnet(
    lambda_: ArrayLike,
    alpha: float,
    y: ArrayLike,
    *,
    family: str | Family = "gaussian",
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    fit_intercept: bool = True,
    penalty_factor: ArrayLike | None = None,
) -> Penalty:
    """Return the penalty at which this package solves the same problem as glmnet.

    Parameters
    ----------
    lambda_ : float or array
        glmnet's ``lambda``: one strength or a whole grid.
    alpha : float
        glmnet's ``alpha``, the mixing ratio.
    y : array of shape (n,) or (n, C)
        The response. It matters only if it is one Gaussian column.
    family, sample_weight, offset, fit_intercept, penalty_factor
        As given to both fits. The factors must be an array.

    Returns
    -------
    Penalty
        ``alpha``, shaped like `lambda_`, and ``l1_ratio``.
    """
    ridge = 1 / _response_scale(y, family, sample_weight, offset, fit_intercept)
    return Penalty(*_rescale(lambda_, alpha, ridge, _factor_scale(penalty_factor)))


def to_glmnet(
    alpha: ArrayLike,
    l1_ratio: float,
    y: ArrayLike,
    *,
    family: str | Family = "gaussian",
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    fit_intercept: bool = True,
    penalty_factor: ArrayLike | None = None,
) -> GlmnetPenalty:
    """Return the penalty at which glmnet solves the same problem as this package.

    This is the inverse of `from_glmnet`, and its other parameters are the same.

    Parameters
    ----------
    alpha : float or array
        One strength or a whole grid, such as ``path.alphas``.
    l1_ratio : float
        The mixing ratio.

    Returns
    -------
    GlmnetPenalty
        ``lambda_``, shaped like `alpha`, and glmnet's ``alpha``.
    """
    ridge = _response_scale(y, family, sample_weight, offset, fit_intercept)
    return GlmnetPenalty(*_rescale(alpha, l1_ratio, ridge, 1 / _factor_scale(penalty_factor)))


def _rescale(
    strength: ArrayLike, ratio: float, ridge: float, both: float
) -> tuple[float | np.ndarray, float]:
    """Multiply the ridge term by `ridge` and both terms by `both`; return strength and ratio."""
    strengths = np.asarray(strength, dtype=float)
    if not 0 <= ratio <= 1:
        raise ValueError(f"the mixing ratio must be between 0 and 1, not {ratio}")
    if not np.all(strengths >= 0):
        raise ValueError("the penalty strength must be 0 or more")
    total = ratio + (1 - ratio) * ridge
    scaled = strengths * total * both
    return scaled if scaled.ndim else float(scaled), float(ratio / total)


def _response_scale(
    y: ArrayLike,
    family: str | Family,
    sample_weight: ArrayLike | None,
    offset: ArrayLike | None,
    fit_intercept: bool,
) -> float:
    has_several_columns = np.ndim(y) == 2 and np.shape(y)[1] > 1
    if not as_family(family).is_quadratic or has_several_columns:
        return 1.0
    response = np.ravel(y).astype(float) - (0 if offset is None else np.ravel(offset))
    weights = None if sample_weight is None else np.ravel(sample_weight)
    centre = np.average(response, weights=weights) if fit_intercept else 0
    scale = float(np.sqrt(np.average((response - centre) ** 2, weights=weights)))
    if not 0 < scale < np.inf:
        raise ValueError("y must be finite and must vary, since glmnet divides by its spread")
    return scale


def _factor_scale(penalty_factor: ArrayLike | None) -> float:
    if penalty_factor is None:
        return 1.0
    factors = np.asarray(penalty_factor, dtype=float)
    if not (np.all(factors >= 0) and factors.any()):
        raise ValueError("penalty_factor must be 0 or more, and not all 0")
    # glmnet counts an excluded feature's factor as 1.
    return float(1 / np.where(np.isinf(factors), 1, factors).mean())

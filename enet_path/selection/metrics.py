"""Held-out losses. Lower is always better."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from enet_path.families import Family
from enet_path.records import Floats

SQUARED = "mean squared error"


class Metric(NamedTuple):
    """A label, and a function from (y, weights, K linear predictors) to K losses."""

    label: str
    losses: Callable[[Floats, Floats, Floats], Floats]


def _squared(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    errors = family.mean(linear) - y
    return np.square(errors, out=errors) @ weights


def _absolute(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return np.abs(family.mean(linear) - y) @ weights


def _deviance(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return 2 * family.derivatives(y, weights, linear).loss


def _error_rate(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return ((linear > 0) != y) @ weights


def _misranking(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    """Return the chance that a negative row outscores a positive one, with ties counting half."""
    positive = y == 1
    if positive.all() or not positive.any():
        raise ValueError("metric='auc' needs both classes in every test fold; use fewer folds")
    wins = np.empty(len(linear))
    for point, scores in enumerate(linear):
        order = np.argsort(scores[~positive])
        below = np.append(0, np.cumsum(weights[~positive][order]))
        ranked = scores[~positive][order]
        beaten = below[ranked.searchsorted(scores[positive], "left")]
        beaten += below[ranked.searchsorted(scores[positive], "right")]
        wins[point] = beaten @ weights[positive] / (2 * below[-1] * weights[positive].sum())
    return 1 - wins


def _custom(
    function: Callable[..., float], family: Family, y: Floats, weights: Floats, linear: Floats
) -> Floats:
    losses = np.array([float(function(y, mean, weights)) for mean in family.mean(linear)])
    if not np.isfinite(losses).all():
        raise ValueError("metric returned NaN or inf; it must give a finite loss")
    return losses


_NAMED = {
    "mse": (SQUARED, _squared),
    "mae": ("mean absolute error", _absolute),
    "deviance": ("deviance", _deviance),
    "error": ("error rate", _error_rate),
    "auc": ("1 − AUC", _misranking),
}


def read_metric(metric: Any, family: Family) -> Metric:
    """Return the metric with the given name or function, or the family's default."""
    if callable(metric):
        name = getattr(metric, "__name__", "<lambda>")
        return Metric("loss" if name == "<lambda>" else name, partial(_custom, metric, family))
    if metric is None:
        metric = "mse" if family.name == "gaussian" else "deviance"
    names = list(_NAMED)[: None if family.name == "binomial" else 3]
    if metric not in names:
        raise ValueError(
            f"metric must be a function or, for family={family.name!r}, "
            f"one of {', '.join(map(repr, names))}; not {metric!r}"
        )
    label, function = _NAMED[metric]
    return Metric(label, partial(function, family))

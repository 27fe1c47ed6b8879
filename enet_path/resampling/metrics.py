"""Held-out losses. Lower is always better."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from enet_path.families import Family
from enet_path.records import Floats

# From a family, y, weights that sum to one, and K linear predictors, to K losses.
Losses = Callable[[Family, Floats, Floats, Floats], Floats]


class Metric(NamedTuple):
    """A loss, and the words for it."""

    label: str
    function: Losses
    can_tie: bool = False  # Whether it only ranks or counts, so that unlike models score alike.

    def losses(self, family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
        """Return the loss of each linear predictor on some rows."""
        weights = weights / weights.sum()
        if family.n_classes and (y % 1).any():  # Each row stands for successes and for failures.
            weights = np.concatenate([weights * (1 - y), weights * y])
            y, linear = np.repeat([0.0, 1.0], len(y)), np.tile(linear, 2)
            y, weights, linear = y[weights > 0], weights[weights > 0], linear[..., weights > 0]
        with np.errstate(over="ignore"):
            return self.function(family, y, weights, linear)


def _squared(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    errors = family.mean(linear) - y
    return np.square(errors, out=errors) @ weights


def _absolute(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    errors = family.mean(linear) - y
    return np.abs(errors, out=errors) @ weights


def _deviance(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return 2 * family.derivatives(y, weights, linear.copy()).loss


def _error_rate(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return (family.classify(linear) != y) @ weights


def _misranking(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    """Return the chance that a negative row outscores a positive one, with ties counting half."""
    positive = y == 1
    if positive.all() or not positive.any():
        raise ValueError(
            "metric='auc' needs both classes in every test fold; use no more folds than the "
            "rarer class has rows, or metric='deviance'"
        )
    wins = np.empty(len(linear))
    for point, scores in enumerate(linear):
        order = np.argsort(scores[~positive])
        below = np.append(0, np.cumsum(weights[~positive][order]))
        ranked = scores[~positive][order]
        beaten = below[ranked.searchsorted(scores[positive], "left")]
        beaten += below[ranked.searchsorted(scores[positive], "right")]
        wins[point] = beaten @ weights[positive] / (2 * below[-1] * weights[positive].sum())
    return np.maximum(1 - wins, 0)


def _custom(
    function: Callable[..., float], family: Family, y: Floats, weights: Floats, linear: Floats
) -> Floats:
    losses = np.array([float(function(y, mean, weights)) for mean in family.mean(linear)])
    if not np.isfinite(losses).all():
        raise ValueError("metric returned NaN or inf; it must give a finite loss")
    return losses


METRICS = {
    "mse": Metric("mean squared error", _squared),
    "mae": Metric("mean absolute error", _absolute),
    "deviance": Metric("deviance", _deviance),
    "error": Metric("error rate", _error_rate, can_tie=True),
    "auc": Metric("1 − AUC", _misranking, can_tie=True),
}
# A part of the name of scikit-learn's function or scorer, and the metric to use in its place.
_FROM_SKLEARN = {
    "squared_error": "mse",
    "r2": "mse",
    "brier": "mse",
    "absolute_error": "mae",
    "log_loss": "deviance",
    "deviance": "deviance",
    "accuracy": "error",
    "zero_one": "error",
    "roc_auc": "auc",
}


def read_metric(metric: Any, family: Family) -> Metric:
    """Return the metric with the given name or function, or the family's default."""
    metric = family.default_metric if metric is None else metric
    if isinstance(metric, str) and metric in family.metrics:
        return METRICS[metric]
    name = getattr(metric, "__name__", None)
    if _is_loss_function(metric):
        label = "loss" if name in (None, "<lambda>") else str(name)
        return Metric(label, partial(_custom, metric), can_tie=bool(family.n_classes))
    given = name or repr(metric)
    ours = [own for part, own in _FROM_SKLEARN.items() if part in given and own in family.metrics]
    raise (ValueError if isinstance(metric, str) else TypeError)(
        f"metric must be one of {', '.join(map(repr, family.metrics))} for "
        f"family={family.name!r}, or a function (y, predicted_mean, weights) that returns a loss, "
        f"lower being better; not {given}" + (f". Use metric={ours[0]!r}" if ours else "")
    )


def _is_loss_function(metric: Any) -> bool:
    """Tell our kind of function from scikit-learn's metrics and scorers, which may be gains."""
    try:
        arguments = signature(metric).bind("y", "predicted_mean", "weights").arguments
    except (TypeError, ValueError):
        return False
    return not {"estimator", "model"} & arguments.keys()

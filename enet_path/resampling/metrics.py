"""Held-out losses. Lower is always better."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from enet_path.families import Family
from enet_path.records import Floats, Mask
from enet_path.resampling.concordance import concordance

# From a family, y, weights that sum to one, and K linear predictors, to K losses. The predictors
# are of shape (K, n) or (K, outputs, n).
Losses = Callable[[Family, Floats, Floats, Floats], Floats]


class Metric(NamedTuple):
    """A loss, and the words for it."""

    label: str
    function: Losses
    can_tie: bool = False  # Whether it only ranks or counts, so that unlike models score alike.
    needs: str = ""  # What rows must hold to be scored at all, if it compares pairs of them.

    def losses(self, family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
        """Return the loss of each linear predictor on some rows."""
        weights = weights / weights.sum()
        if family.has_classes and (y % 1).any():
            y, weights, linear = _row_for_each_class(family, y, weights, linear)
        with np.errstate(over="ignore"):
            return self.function(family, y, weights, linear)

    def can_score(self, family: Family, y: Floats, weights: Floats) -> bool:
        """Tell whether some rows hold what the metric needs."""
        if self.needs:
            outputs = family.n_outputs(y)
            shape = (1, len(y)) if outputs == 1 else (1, outputs, len(y))
            try:
                self.losses(family, y, weights, np.zeros(shape))
            except ValueError:
                return False
        return True


def _row_for_each_class(
    family: Family, y: Floats, weights: Floats, linear: Floats
) -> tuple[Floats, Floats, Floats]:
    """Split each row that counts trials into a row for each class that it holds."""
    shares = family.class_shares(y)
    codes, rows = shares.T.nonzero()
    pure = codes.astype(float) if y.ndim == 1 else np.eye(family.n_classes)[codes]
    return pure, weights[rows] * shares[rows, codes], linear[..., rows]


def _squared(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    errors = family.mean(linear) - y.T
    return _over_outputs(family, np.square(errors, out=errors) @ weights)


def _absolute(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    errors = family.mean(linear) - y.T
    return _over_outputs(family, np.abs(errors, out=errors) @ weights)


def _over_outputs(family: Family, losses: Floats) -> Floats:
    """Sum over classes, as the Brier score does, but average over responses."""
    losses = losses.reshape(len(losses), -1)
    return losses.sum(axis=1) if family.has_classes else losses.mean(axis=1)


def _deviance(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return 2 * family.derivatives(y, weights, linear).loss


def _error_rate(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return (family.classify(linear) != family.class_shares(y).argmax(axis=1)) @ weights


def _misranking(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    """Return 1 − AUC: with several classes, the mean for each one present against the rest."""
    is_member = family.class_shares(y).T == 1
    present = np.flatnonzero(is_member.any(axis=1))
    if len(present) < 2:
        raise ValueError("rows of one class cannot be ranked")
    if y.ndim == 1:
        areas = [_area(is_member[1], weights, scores) for scores in linear]
    else:
        areas = [
            sum(_area(is_member[code], weights, means[code]) for code in present) / len(present)
            for means in family.mean(linear)
        ]
    return np.maximum(1 - np.array(areas), 0)


def _area(positive: Mask, weights: Floats, scores: Floats) -> float:
    """Return the chance that a positive row outscores a negative one, with ties counting half."""
    order = np.argsort(scores[~positive])
    below = np.append(0, np.cumsum(weights[~positive][order]))
    ranked = scores[~positive][order]
    beaten = below[ranked.searchsorted(scores[positive], "left")]
    beaten += below[ranked.searchsorted(scores[positive], "right")]
    return beaten @ weights[positive] / (2 * below[-1] * weights[positive].sum())


def _discordance(family: Family, y: Floats, weights: Floats, linear: Floats) -> Floats:
    return 1 - concordance(y, weights, linear)


def _custom(
    function: Callable[..., float], family: Family, y: Floats, weights: Floats, linear: Floats
) -> Floats:
    losses = np.array([float(function(y, each.T, weights)) for each in family.assessed(linear)])
    if not np.isfinite(losses).all():
        raise ValueError("metric returned NaN or inf; it must give a finite loss")
    return losses


METRICS = {
    "mse": Metric("mean squared error", _squared),
    "mae": Metric("mean absolute error", _absolute),
    "deviance": Metric("deviance", _deviance),
    "error": Metric("error rate", _error_rate, can_tie=True),
    "auc": Metric("1 − AUC", _misranking, can_tie=True, needs="two classes"),
    "concordance": Metric(
        "1 − concordance", _discordance, can_tie=True, needs="an event and a row that outlasts it"
    ),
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
    "concordance": "concordance",
}


def read_metric(metric: Any, family: Family) -> Metric:
    """Return the metric with the given name or function, or the family's default."""
    metric = family.default_metric if metric is None else metric
    if isinstance(metric, str) and metric in family.metrics:
        return METRICS[metric]
    name = getattr(metric, "__name__", None)
    if _is_loss_function(metric):
        label = "loss" if name in (None, "<lambda>") else str(name)
        return Metric(
            label, partial(_custom, metric), can_tie=family.has_classes or family.has_risk_sets
        )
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

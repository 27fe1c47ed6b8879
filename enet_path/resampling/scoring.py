"""From a fold's models to its losses, and from all the folds' losses to a curve."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from enet_path.records import Curve, Floats, Indices
from enet_path.resampling.folds import Fold, Folds
from enet_path.resampling.metrics import METRICS, Metric
from enet_path.resampling.refit import Refit
from enet_path.runtime import parallel
from enet_path.solver.problem import Data

BLOCK = 2**21  # Predictions held at once.
BLOCK_PER_PASS = 2**24  # The same where each block costs a pass over a file.
LARGEST_LOSS = 1e150  # Its square is still finite.

# From K linear predictors to K losses, by the metric's place in a list.
Scorers = dict[int, Callable[[Floats], Floats]]


def scorable(folds: Folds, metric: Metric) -> Folds:
    """Return the folds whose test rows hold what the metric needs."""
    if not metric.needs:
        return folds
    data = folds.dealer.data
    kept = [
        fold
        for fold in folds.each
        if metric.can_score(data.family, data.y[fold.test], data.weights[fold.test])
    ]
    if not kept:
        raise ValueError(
            f"{metric.label} needs {metric.needs} among a fold's test rows, and no fold has that; "
            "use fewer folds, or metric='deviance'"
        )
    return folds._replace(each=kept)


def fold_losses(
    refit: Refit, fold: Fold, coefs: sparse.csr_array, intercepts: Floats, metrics: list[Metric]
) -> Floats:
    """Return the (metrics, models) losses on a fold's test rows."""
    data, scatter = refit.problem.data, refit.problem.held_out
    if scatter and fold.trains_on_the_rest and metrics == [METRICS["mse"]]:
        return scatter.mean_squared_errors(coefs.toarray(), intercepts)[None]

    losses, count = np.empty((len(metrics), len(intercepts))), len(intercepts)
    for rows, scorers in _scorers(data, fold, metrics):
        predictions = count * len(rows) * data.n_outputs
        blocks = predictions / (BLOCK if data.matrix.in_memory else BLOCK_PER_PASS)
        for block in parallel.split(count, blocks):
            linear = refit.linear(rows, coefs[block] if blocks > 1 else coefs, intercepts[block])
            for place, score in scorers.items():
                losses[place, block] = score(linear)
            refit.progress.advance()
    return np.minimum(losses, LARGEST_LOSS)


def _scorers(data: Data, fold: Fold, metrics: list[Metric]) -> list[tuple[Indices, Scorers]]:
    """Return the rows to predict, each with the metrics that are computed from them."""
    y, weights = data.y[fold.test], data.weights[fold.test]
    on_test: Scorers = {
        place: partial(metric.losses, data.family, y, weights)
        for place, metric in enumerate(metrics)
    }
    if not (data.family.has_risk_sets and METRICS["deviance"] in metrics):
        return [(fold.test, on_test)]
    del on_test[place := metrics.index(METRICS["deviance"])]
    on_all: Scorers = {place: partial(_added_deviance, data, fold)}
    return [(np.arange(len(data.y)), on_all), *[(fold.test, on_test)] * bool(on_test)]


def _added_deviance(data: Data, fold: Fold, linear: Floats) -> Floats:
    """Return what the test rows add to the training rows' deviance, per unit of their weight.

    This is Verweij and van Houwelingen's measure. A fold's own risk sets would be too small.
    """
    training = fold.train.counts(len(data.y)) * data.weights
    both = training.copy()
    np.add.at(both, fold.test, data.weights[fold.test])
    with_test, without = (data.family.derivatives(data.y, w, linear).loss for w in (both, training))
    return 2 * (with_test - without) / data.weights[fold.test].sum()


class Averager:
    """Averages the folds' losses in proportion to their weight."""

    def __init__(self, folds: Folds, words: str) -> None:
        weights = folds.dealer.data.weights
        sizes = np.array([weights[fold.test].sum() for fold in folds.each])
        self._shares, self._words = sizes / sizes.sum(), words
        # Testing the same rows again brings no new evidence about other rows.
        self._freedom = len(sizes) / folds.coverage - 1

    def mean(self, losses: Floats) -> Floats:
        """Average over the first axis, which is that of the folds."""
        return np.tensordot(self._shares, losses, 1)

    def curve(self, metric: Metric, losses: Floats) -> Curve:
        """Return the curve of (folds, K) losses."""
        mean = self.mean(losses)
        error = np.full(len(mean), np.nan)
        if self._freedom > 0:
            error = np.sqrt(self.mean((losses - mean) ** 2) / self._freedom)
        return Curve(metric.label, losses, mean, error, self._words)

"""From a fold's models to its losses, and from all the folds' losses to a curve."""

import numpy as np
from scipy import sparse

from enet_path.records import Curve, Floats
from enet_path.resampling.folds import Fold, Folds
from enet_path.resampling.metrics import METRICS, Metric
from enet_path.resampling.refit import Refit
from enet_path.runtime import parallel

BLOCK = 2**21  # Predictions held at once.
BLOCK_PER_PASS = 2**24  # The same where each block costs a pass over a file.
LARGEST_LOSS = 1e150  # Its square is still finite.


def fold_losses(
    refit: Refit, fold: Fold, coefs: sparse.csr_array, intercepts: Floats, metrics: list[Metric]
) -> Floats:
    """Return the (metrics, models) losses on a fold's test rows."""
    data, rows = refit.problem.data, fold.test
    scatter = refit.problem.held_out
    if scatter and fold.trains_on_the_rest and metrics == [METRICS["mse"]]:
        return scatter.mean_squared_errors(coefs.toarray(), intercepts)[None]

    y, weights, count = data.y[rows], data.weights[rows], len(intercepts)
    losses = np.empty((len(metrics), count))
    blocks = count * len(rows) / (BLOCK if data.matrix.in_memory else BLOCK_PER_PASS)
    for block in parallel.split(count, blocks):
        linear = refit.linear(rows, coefs[block] if blocks > 1 else coefs, intercepts[block])
        losses[:, block] = [metric.losses(data.family, y, weights, linear) for metric in metrics]
        refit.progress.advance()
    return np.minimum(losses, LARGEST_LOSS)


class Averager:
    """Averages the folds' losses in proportion to their weight."""

    def __init__(self, folds: Folds) -> None:
        weights = folds.dealer.data.weights
        sizes = np.array([weights[fold.test].sum() for fold in folds.each])
        self._shares, self._words = sizes / sizes.sum(), folds.words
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

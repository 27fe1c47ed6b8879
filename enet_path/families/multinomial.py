"""Any number of classes, each with a linear predictor of its own."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Family, Observed, Response
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.lanes import Lanes, LaneVector, where
from enet_path.kernels.elementary import exp, log, log1p
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats, Indices, label
from enet_path.runtime import memory

MAX_CLASSES = 1_000  # Time and memory grow with their number, and more are seldom meant.
FEW_CLASSES = 20  # Above it, labels that hardly repeat are taken for a mistake.


@dataclass(frozen=True)
class Multinomial(Family):
    """The cross-entropy of the softmax, with no class as a reference.

    y holds labels, or a column for each class with its counts or proportions.

    Attributes
    ----------
    n_classes : int
        Set by reading y.
    """

    n_classes: int = 0

    name = "multinomial"
    metrics = ("deviance", "error", "auc", "mse", "mae")
    has_classes = True
    is_symmetric = True

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        if observed.n_columns > 1:
            return _read_counts(observed, classes)
        labels = observed.labels()
        if classes is None:
            classes = _plausible(observed.classes(), len(labels))
        what = f"a response of {len(labels):,} rows and {len(classes):,} classes"
        memory.require(9 * len(labels) * len(classes), what, "merge the rarer classes")
        is_member = _places(labels, classes)[:, None] == np.arange(len(classes))
        return _response(is_member.astype(np.float64), classes)

    def require_variation(
        self, y: Floats, weights: Floats, classes: np.ndarray | None, what: str
    ) -> None:
        if not (shares := weights @ y).all():
            place = int(shares.argmin())
            absent = place if classes is None else classes[place].item()
            raise ValueError(f"{what} has no row of class {absent!r} with a positive weight")

    def n_outputs(self, y: Floats) -> int:
        return y.shape[1]

    def class_shares(self, y: Floats) -> Floats:
        return y

    def fold_strata(self, y: Floats) -> Indices:
        return y.argmax(axis=1)

    def n_mixed_rows(self, y: Floats) -> int:
        return int(np.count_nonzero(y) - np.count_nonzero(y.any(axis=1)))

    def open_ends(self, y: Floats) -> Floats:
        return np.select([y == 1, y == 0], [1.0, -1.0], 0.0)

    def predictor_name(self, response: str) -> str:
        return f"relative log-odds of {response}"

    def classify(self, linear: Floats) -> Indices:
        return linear.argmax(axis=-2)

    def mean(self, linear: Floats) -> Floats:
        odds = np.exp(linear - linear.max(axis=-2, keepdims=True))
        return odds / odds.sum(axis=-2, keepdims=True)

    def bind(self, y: Floats, weights: Floats) -> Loss:
        size = root_mean_square(y, weights)
        return Loss(rows_of(y, weights), _derivatives, size, _hessian_product)

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> Floats:
        # Some rows, such as those of a test set, may lack a class.
        intercepts = np.log(np.maximum(weights @ y, 1e-300)) - weights @ offset
        return intercepts - intercepts.mean()


def _response(shares: Floats, classes: np.ndarray) -> Response:
    names = tuple(map(label, classes.tolist()))
    return Response(Multinomial(len(classes)), shares, classes, output_names=names)


def _places(labels: np.ndarray, classes: np.ndarray) -> Indices:
    """Find each label among the classes, by its value or else its spelling, as in a heading."""
    known = {key: c for c, each in enumerate(classes.tolist()) for key in (each, label(each))}
    found, codes = np.unique(labels, return_inverse=True)
    places = np.array([known.get(each, known.get(label(each), -1)) for each in found.tolist()])
    if (unknown := places[codes] < 0).any():
        row = int(unknown.argmax())
        raise ValueError(
            f"y has {labels[row].item()!r} at row {row}, not one of {classes.tolist()}"
        )
    return places[codes]


def _plausible(classes: np.ndarray, n: int) -> np.ndarray:
    if len(classes) == 1:
        raise ValueError(
            f"family='multinomial' needs two classes or more, but y has only {classes[0].item()!r}"
        )
    if len(classes) > min(MAX_CLASSES, max(FEW_CLASSES, n / 2)):
        raise ValueError(
            f"y has {len(classes):,} different values in {n:,} rows, so it looks like a "
            f"measurement or an identifier; family='multinomial' takes at most {MAX_CLASSES:,} "
            "classes, with two rows or more on average"
        )
    return classes


def _read_counts(observed: Observed, classes: np.ndarray | None) -> Response:
    counts = observed.table()
    if (negative := (counts < 0).any(axis=1)).any():
        raise ValueError(
            "a multinomial y of several columns counts each class, but row "
            f"{negative.argmax()} holds {counts[negative.argmax()].min():g}"
        )
    if classes is None:
        classes = np.array(observed.headings or range(observed.n_columns))
    if observed.n_columns != len(classes):
        raise ValueError(f"y has {observed.n_columns} columns, but the fit had {len(classes)}")
    trials = counts.sum(axis=1)
    counted = trials if observed.weights is None else trials[observed.weights > 0]
    n_trials = None if (counts % 1).any() else int(counted.sum())
    shares = counts / (trials + (trials == 0))[:, None]
    return _response(shares, classes)._replace(trials=trials, n_trials=n_trials)


def _derivatives(rows: Rows, band: Band) -> Lanes:
    total, (n, n_classes), probabilities = 0.0, rows.response.shape, band.memo
    for i in range(n):
        peak = band.linear[i]
        for c in range(1, n_classes):
            peak = max(peak, band.linear[c * n + i])
        # The odds against the likeliest class are summed apart, or its own 1 would swamp them.
        against, n_peaks, loss = 0.0, 0.0, 0.0
        for c in range(n_classes):
            gap = band.linear[c * n + i] - peak
            odds = probabilities[c * n + i] = exp(gap)
            against += where(gap < 0, odds, 0.0)
            n_peaks += gap == 0
            loss -= rows.response[i, c] * gap
        against += n_peaks - 1
        likeliest = 1 / (1 + against)
        for c in range(n_classes):
            place, y = c * n + i, rows.response[i, c]
            is_peak, p = band.linear[place] == peak, probabilities[place] * likeliest
            rest = where(is_peak, against * likeliest, 1 - p)
            band.gradient[place] = where(is_peak, (1 - y) - rest, p - y)
            band.curvature[place], probabilities[place] = p * rest, p
        total += rows.weights[i] * (loss + where(against < 1, log1p(against), log(1 + against)))
    return total


def _hessian_product(rows: Rows, band: Band, vectors: LaneVector) -> None:
    (n, n_classes), probabilities = rows.response.shape, band.memo
    for i in range(n):
        # Measured from a class that is nearly certain, or rounding would swamp the curvature.
        anchor = mean = 0.0
        for c in range(n_classes):
            anchor += where(probabilities[c * n + i] > 0.5, vectors[c * n + i], 0.0)
        for c in range(n_classes):
            vectors[c * n + i] -= anchor
            mean += probabilities[c * n + i] * vectors[c * n + i]
        for c in range(n_classes):
            vectors[c * n + i] = probabilities[c * n + i] * (vectors[c * n + i] - mean)

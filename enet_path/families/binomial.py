"""Two classes, fitted by logistic regression."""

from dataclasses import dataclass

import numpy as np

from enet_path.families.base import Family, Observed, Response
from enet_path.families.loss import Loss, root_mean_square, rows_of
from enet_path.kernels.compiler.lanes import Lanes
from enet_path.kernels.elementary import logistic
from enet_path.kernels.newton.loss import Band, Rows
from enet_path.records import Floats, Indices, label


@dataclass(frozen=True)
class Binomial(Family):
    """Logistic loss.

    y holds two labels; or two columns that count failures and successes; or proportions, with
    the trials as `sample_weight`.

    Parameters
    ----------
    positive : label, optional
        The class whose probability is modelled. By default it is the last, in the order that a
        categorical y declares, or else in sorted order.
    """

    positive: str | float | None = None

    name = "binomial"
    metrics = ("deviance", "mse", "mae", "error", "auc")
    ratio_name = "odds ratio"
    has_classes = True

    def __post_init__(self) -> None:
        if isinstance(self.positive, np.generic):  # Which JSON could not hold.
            object.__setattr__(self, "positive", self.positive.item())
        if not isinstance(self.positive, str | int | float | None):
            object.__setattr__(self, "positive", str(self.positive))

    @property
    def n_classes(self) -> int:
        return 2

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        if observed.n_columns == 2:
            return self._read_counts(observed, classes)
        labels = observed.labels()
        if observed.weights is not None and _are_proportions(labels, classes):
            return self._read_proportions(observed.numbers(), observed.weights, classes)
        if classes is None:
            classes = self._ordered(_two_classes(observed.classes()))
        if not (known := (labels == classes[0]) | (labels == classes[1])).all():
            row = int(known.argmin())
            raise ValueError(
                f"y has {labels[row].item()!r} at row {row}, not one of {classes.tolist()}"
            )
        return Response(self, (labels == classes[1]).astype(np.float64), classes)

    def _read_proportions(
        self, shares: Floats, trials: Floats, classes: np.ndarray | None
    ) -> Response:
        classes = self._ordered(np.arange(2)) if classes is None else classes
        y = 1 - shares if classes[1] == 0 else shares
        n_trials = None if (trials % 1).any() else int(trials.sum())
        return Response(self, y, classes, n_trials=n_trials)

    def _read_counts(self, observed: Observed, classes: np.ndarray | None) -> Response:
        counts = observed.table()
        if (invalid := ((counts < 0) | (counts % 1 != 0)).any(axis=1)).any():
            row = int(invalid.argmax())
            raise ValueError(
                "a binomial y of two columns counts failures and successes, but row "
                f"{row} holds {counts[row].tolist()}; give whole numbers that are not negative"
            )
        headings = np.array(observed.headings or (0, 1))
        if classes is None:
            classes = self._ordered(headings)
        names = list(map(label, classes.tolist()))
        if list(map(label, headings.tolist())) == names[::-1]:
            counts = counts[:, ::-1]
        trials = counts.sum(axis=1)
        counted = trials if observed.weights is None else trials[observed.weights > 0]
        shares = counts[:, 1] / np.maximum(trials, 1)
        return Response(self, shares, classes, trials, int(counted.sum()))

    def _ordered(self, classes: np.ndarray) -> np.ndarray:
        """Put the modelled class last."""
        if self.positive is None:
            return classes
        for order in classes, classes[::-1].copy():
            last = order[1].item()
            if self.positive == last or label(self.positive) in (label(last), str(last)):
                return order
        raise ValueError(
            f"positive={self.positive!r} is not a class of y; choose one of {classes.tolist()}"
        )

    def require_variation(
        self, y: Floats, weights: Floats, classes: np.ndarray | None, what: str
    ) -> None:
        if not (weights @ y and weights @ (1 - y)):
            place = int(weights @ y == 0)
            absent = place if classes is None else classes[place].item()
            raise ValueError(f"{what} has no row of class {absent!r} with a positive weight")

    def class_shares(self, y: Floats) -> Floats:
        return np.column_stack([1 - y, y])

    def fold_strata(self, y: Floats) -> Indices:
        return (np.floor(y) + np.ceil(y)).astype(np.intp)  # Mixed rows are a kind of their own.

    def open_ends(self, y: Floats) -> Floats:
        return np.select([y == 1, y == 0], [1.0, -1.0], 0.0)

    def predictor_name(self, response: str) -> str:
        return f"log-odds of {response}"

    def classify(self, linear: Floats) -> Indices:
        return (linear > 0).astype(np.intp)

    def mean(self, linear: Floats) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-linear, 700.0)))

    def n_mixed_rows(self, y: Floats) -> int:
        return int(np.count_nonzero((y > 0) & (y < 1)))

    def bind(self, y: Floats, weights: Floats) -> Loss:
        return Loss(rows_of(y, weights), _derivatives, root_mean_square(y, weights))

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        return float(np.log(weights @ y / (weights @ (1 - y))) - weights @ offset)


def _derivatives(rows: Rows, band: Band) -> Lanes:
    total = 0.0
    for i in range(len(rows.weights)):
        loss, band.gradient[i], band.curvature[i] = logistic(band.linear[i], rows.response[i, 0])
        total += rows.weights[i] * loss
    return total


def _are_proportions(labels: np.ndarray, classes: np.ndarray | None) -> bool:
    """Tell shares of trials from labels, such as an earlier fit's classes that are fractions."""
    if labels.dtype.kind != "f" or labels.min() < 0 or labels.max() > 1:
        return False
    return bool((labels % 1).any()) and (classes is None or classes.dtype.kind != "f")


def _two_classes(classes: np.ndarray) -> np.ndarray:
    if len(classes) == 2:
        return classes
    found = "only one class" if len(classes) == 1 else f"{len(classes):,} classes"
    shown = ", ".join(repr(str(each)[:60]) for each in classes[:6])
    more = f" and {len(classes) - 6:,} more" if len(classes) > 6 else ""
    are_fractions = classes.dtype.kind == "f" and (classes % 1).any()
    remedy = "; for more, use family='multinomial'" if len(classes) > 2 else ""
    if are_fractions:
        remedy = "; for proportions, give the trials as sample_weight"
    raise ValueError(
        f"family='binomial' needs two classes, but y has {found}: {shown}{more}{remedy}"
    )

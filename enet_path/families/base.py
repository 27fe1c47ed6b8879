"""What every response family provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from enet_path.families.loss import Derivatives, Loss
from enet_path.records import Baseline, Floats, Indices

LEAST_UNEXPLAINED = 1e-15  # What is left of a perfect fit is rounding.


class Observed(Protocol):
    """The user's y, whatever held it. Each method refuses what it cannot give."""

    n_columns: int
    headings: tuple[str, ...] | None  # Of its columns, if they have any.
    weights: Floats | None  # As the user gave them.
    strata: Indices | None  # Each row's code.

    def numbers(self) -> Floats:
        """Return one finite number for each row."""

    def table(self) -> Floats:
        """Return finite numbers of shape (n, n_columns)."""

    def labels(self) -> np.ndarray:
        """Return one number or text for each row."""

    def classes(self) -> np.ndarray:
        """Return the labels that occur, in their declared order or else sorted."""


class Response(NamedTuple):
    """y as a family has read it."""

    family: "Family"  # The one that suits this form of y.
    y: Floats
    classes: np.ndarray | None = None
    trials: Floats | None = None  # How many observations each row stands for.
    n_trials: int | None = None  # In all the rows with weight, if y or the weights count them.
    output_names: tuple[str, ...] = ()  # If there are several.
    strata: tuple[str, ...] = ()  # Their names, by code.


@dataclass(frozen=True)
class Family(ABC):
    """A kind of response: how to read it, what to call things, and its loss.

    A family's fields are its parameters, which are saved with a fit as JSON. Weights sum to one
    over all the rows. A linear predictor has the rows on its last axis, and any outputs before it.

    Attributes
    ----------
    name : str
        What `family=` and saved files call it.
    metrics : tuple of str
        The held-out losses that suit it, the default first.
    fit_name : str
        The words for the share of deviance explained.
    ratio_name : str or None
        The words for exp(coefficient), if that means anything.
    is_quadratic : bool
        Whether the loss is that of least squares.
    has_classes : bool
        Whether y is made of classes.
    has_risk_sets : bool
        Whether y is times and events, so that rows are judged against others in their stratum.
    has_intercept : bool
        False if adding a constant to the linear predictor changes nothing.
    is_symmetric : bool
        Whether adding the same to every output changes nothing.
    """

    name: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]] = ("deviance", "mse", "mae")
    fit_name: ClassVar[str] = "deviance explained"
    ratio_name: ClassVar[str | None] = None
    is_quadratic: ClassVar[bool] = False
    has_classes: ClassVar[bool] = False
    has_risk_sets: ClassVar[bool] = False
    has_intercept: ClassVar[bool] = True
    is_symmetric: ClassVar[bool] = False

    @property
    def n_classes(self) -> int:
        """How many classes y has: 0 if it is not made of classes."""
        return 0

    @property
    def default_metric(self) -> str:
        """The held-out loss to use unless another is asked for."""
        return self.metrics[0]

    def read(self, observed: Observed, classes: np.ndarray | None = None) -> Response:
        """Check y and code it as numbers, by the `classes` of an earlier fit if there was one."""
        return Response(self, observed.numbers())

    def require_variation(
        self, y: Floats, weights: Floats, classes: np.ndarray | None, what: str
    ) -> None:
        """Raise an error, which calls y `what`, if the intercept alone has no finite best value."""
        return

    def open_ends(self, y: Floats) -> Floats | None:
        """Return the way in which each row's loss falls for ever: +1, −1, or 0 for neither.

        None says that every row's loss has a least value, so that no feature can separate.
        """
        return None

    def predictor_name(self, response: str) -> str:
        """Return the words for the linear predictor, given those for the response."""
        return response

    def response_scale(self, y: Floats, weights: Floats, offset: Floats) -> float:
        """Return the size of the linear predictor's units, which a mixing ratio has to suit."""
        return 1.0

    def n_outputs(self, y: Floats) -> int:
        """Return how many linear predictors each row has."""
        return 1

    def n_mixed_rows(self, y: Floats) -> int:
        """Return how many more distinct observations there are than rows that count trials."""
        return 0

    def n_events(self, y: Floats) -> int:
        """Return how many rows end in an event, if the family has risk sets."""
        return 0

    def fold_strata(self, y: Floats) -> Indices:
        """Return a small code for each row's kind. Folds share out each kind evenly."""
        return np.zeros(len(y), np.intp)

    def class_shares(self, y: Floats) -> Floats:
        """Return each row's share of each class, with shape (n, n_classes)."""
        return np.empty((len(y), 0))

    def baseline(self, y: Floats, weights: Floats, linear: Floats) -> Baseline:
        """Estimate the baseline hazard under each of K linear predictors."""
        raise ValueError(f"family={self.name!r} has no survival curves; they need family='cox'")

    def misfit(self, n: float, deviance_ratios: Floats, losses: Floats) -> Floats:
        """Return an information criterion's first term, from mean negative log-likelihoods."""
        return 2 * n * losses

    def classify(self, linear: Floats) -> Indices:
        """Return the place among the classes of the likeliest one."""
        raise ValueError(f"family={self.name!r} has no classes")

    def assessed(self, linear: Floats) -> Floats:
        """Return the predictions that an assessment keeps, and that a user's metric is given."""
        return self.mean(linear)

    @abstractmethod
    def mean(self, linear: Floats) -> Floats:
        """Predict the response."""

    @abstractmethod
    def bind(self, y: Floats, weights: Floats) -> Loss:
        """Return the loss on these rows."""

    @abstractmethod
    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float | Floats:
        """Return a starting value for the intercept, or for that of each output."""

    def saturated(self, y: Floats, weights: Floats) -> float:
        """Return what the negative log-likelihood adds to the loss."""
        return 0.0

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        """Evaluate the loss at linear predictors of shape (K, n) or (K, outputs, n)."""
        return self.bind(y, weights).at(linear)


def misfit_with_free_dispersion(n: float, deviance_ratios: Floats) -> Floats:
    """Return an information criterion's first term, with the dispersion estimated at each point."""
    return n * np.log(np.maximum(1 - deviance_ratios, LEAST_UNEXPLAINED))


def as_parameter(value: object, name: str, least: float, most: float) -> float:
    """Return a family's parameter as a float, which JSON can hold."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not least <= float(value) <= most:
        raise ValueError(f"{name} must be between {least:g} and {most:g}, not {value}")
    return float(value)

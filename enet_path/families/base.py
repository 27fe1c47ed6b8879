"""What every response family provides."""

from typing import NamedTuple, Protocol

from enet_path.records import Floats

LARGEST_EXPONENT = 300.0


class Derivatives(NamedTuple):
    """A loss at B linear predictors of length n.

    `loss`, of shape (B,), is half the weighted mean deviance. `gradient` and `curvature`, of shape
    (B, n), are its first and diagonal second derivatives per unit of each row's weight. The
    curvature only guides the steps, so it may be an approximation.
    """

    loss: Floats
    gradient: Floats
    curvature: Floats


class Family(Protocol):
    """What the solver needs of a family. Weights sum to one over all the rows."""

    name: str

    def derivatives(self, y: Floats, weights: Floats, linear: Floats) -> Derivatives:
        """Evaluate the loss at each row of `linear`, which it may overwrite."""

    def saturated(self, y: Floats, weights: Floats) -> float:
        """Return what the negative log-likelihood adds to the loss."""

    def guess(self, y: Floats, weights: Floats, offset: Floats) -> float:
        """Return a starting value for the intercept."""

    def mean(self, linear: Floats) -> Floats:
        """Predict the response."""

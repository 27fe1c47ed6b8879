"""Penalty factors and bounds, in the user's units and on the penalised scale."""

from typing import NamedTuple

import numpy as np

from enet_path.kernels.coordinate import Limits
from enet_path.records import Floats, Indices, Mask


class Penalty(NamedTuple):
    """Each feature's penalty factor and bounds, as the user gave them."""

    factors: Floats
    lower: Floats
    upper: Floats
    bounded: bool

    @property
    def allowed(self) -> Mask:
        """Which features may be non-zero."""
        return (self.factors < np.inf) & (self.lower < self.upper)

    def limits(self, scale: Floats, norms: Floats) -> Limits:
        """Express the penalty for columns divided by `scale`, which then have these `norms`."""
        factors = np.where(self.factors < np.inf, self.factors, 1.0)  # Excluded, so never read.
        lower, upper = self.lower, self.upper
        if self.bounded:
            lower, upper = lower * scale, upper * scale
        return Limits(factors, factors, np.sign(factors), lower, upper, norms)


def restrict(limits: Limits, columns: Indices) -> Limits:
    """Return the limits of some of the columns."""
    return Limits(*(values[columns] for values in limits))

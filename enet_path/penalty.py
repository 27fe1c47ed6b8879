"""What the user asked of the penalty."""

from typing import NamedTuple

import numpy as np

from enet_path.records import Floats, Indices, Mask


class PenaltyOptions(NamedTuple):
    """Each feature's penalty factor and bounds, in the user's units, and how features are grouped.

    A group's features share one finite factor. Only a coefficient that is a group by itself may
    have bounds.
    """

    factors: Floats
    lower: Floats
    upper: Floats
    bounded: bool
    groups: Indices | None = None  # Each feature's, numbered from zero.
    joint: bool = True  # Whether a group spans all the outputs, or each output has its own.

    @property
    def allowed(self) -> Mask:
        """Which features may be non-zero."""
        return (self.factors < np.inf) & (self.lower < self.upper)

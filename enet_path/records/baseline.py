"""The baseline hazard of a survival model, and the curves that follow from it."""

from typing import NamedTuple

import numpy as np

from enet_path.records.arrays import Floats, Indices


class Baseline(NamedTuple):
    """The cumulative hazard of a row whose linear predictor is zero, at K points of a path.

    Attributes
    ----------
    times, strata : ndarray of shape (T,)
        The distinct event times and their strata's codes, by stratum and then in order.
    log_hazards : ndarray of shape (K, T)
        Its logarithm just after each, which stays finite however far from zero the features lie.
    """

    times: Floats
    strata: Indices
    log_hazards: Floats

    def at(self, point: int) -> "Baseline":
        """Return one point's hazard alone."""
        return self._replace(log_hazards=self.log_hazards[[point]])

    def survival(self, point: int, linear: Floats, times: Floats, strata: Indices) -> Floats:
        """Return each of m rows' chance of outliving each of t times, with shape (m, t)."""
        codes, places = np.unique(strata, return_inverse=True)
        log_hazards = np.empty((len(codes), len(times)))
        for code, out in zip(codes, log_hazards, strict=True):
            own = slice(*self.strata.searchsorted([code, code + 1]))
            steps = np.append(-np.inf, self.log_hazards[point, own])
            out[:] = steps[self.times[own].searchsorted(times, "right")]
        with np.errstate(over="ignore"):
            return np.exp(-np.exp(log_hazards[places] + linear[:, None]))

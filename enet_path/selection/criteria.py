"""The information criteria."""

import numpy as np

from enet_path.effects import penalty_sums
from enet_path.records import Description, Floats, PathRecord
from enet_path.runtime.progress import Progress
from enet_path.selection.freedom import HatMatrices

CRITERIA = "aic", "bic", "ebic"


class Criterion:
    """One criterion along one path, up to a constant.

    Where features number over half the rows, the likelihood grows without limit as the fit nears
    interpolation. The price of a degree of freedom then gets the small-sample correction, and
    models that use over half the rows' freedom are ruled out with inf.
    """

    def __init__(self, name: str, known: Description, record: PathRecord, gamma: float) -> None:
        family, n, r = known.distribution, known.n_observations, record.l1_ratio
        p = max(1, int((np.isfinite(known.penalty_factor) & (known.feature_sds > 0)).sum()))
        l1, l2 = (penalty_sums(known, record, power) for power in (1, 2))
        losses = record.objectives - record.alphas * (r * l1 + (1 - r) / 2 * l2)
        n_values = n * record.n_outputs if family.is_quadratic else n
        self._misfits = family.misfit(n_values, record.deviance_ratios, losses)

        size = known.n_events or n  # Only its events tell a survival model anything.
        prices = {"aic": 2.0, "bic": np.log(size), "ebic": np.log(size) + 2 * gamma * np.log(p)}
        self._price, self._is_wide = prices[name], 2 * p > size
        self._capacity = size * (record.n_outputs - family.is_symmetric)  # To fit y exactly.

    def values(self, freedom: Floats) -> Floats:
        """Return the criterion at each point, given the degrees of freedom."""
        if not self._is_wide:
            return self._misfits + self._price * freedom
        capacity = self._capacity
        corrected = self._price * freedom * capacity / np.maximum(capacity - freedom - 2, 1)
        is_allowed = freedom <= max(capacity / 2, freedom.min())
        return np.where(is_allowed, self._misfits + corrected, np.inf)

    def least(self, hats: HatMatrices, progress: Progress) -> int:
        """Return the best point, taking the trace only of those that might still be it."""
        traces = np.full(len(self._misfits), np.nan)
        while True:
            best = int(self.values(np.where(np.isnan(traces), hats.floors, traces)).argmin())
            if not np.isnan(traces[best]):
                return best
            point = hats.stepping_stone(best)
            traces[point] = hats.trace(point, raise_floors=True)
            progress.advance(1)

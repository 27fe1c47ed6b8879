"""A whole result: its paths, and their held-out losses."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from enet_path.records.arrays import Floats
from enet_path.records.description import Description
from enet_path.records.path import PathRecord


@dataclass(frozen=True, eq=False)
class Curve:
    """Held-out loss along one path. Lower is always better.

    Attributes
    ----------
    metric : str
        Words for an axis label, such as "mean squared error" or "1 − AUC".
    fold_losses : ndarray of shape (folds, K)
    mean_loss, standard_error : ndarray of shape (K,)
    """

    metric: str
    fold_losses: Floats
    mean_loss: Floats
    standard_error: Floats

    @property
    def minimum(self) -> int:
        """The point with the least loss."""
        return int(np.argmin(self.mean_loss))

    @property
    def ceiling(self) -> float:
        """The least loss plus its standard error."""
        return float(self.mean_loss[self.minimum] + self.standard_error[self.minimum])

    @property
    def one_standard_error(self) -> int:
        """The point with the largest alpha whose loss is at most `ceiling`."""
        return int(np.argmax(self.mean_loss <= self.ceiling))


@dataclass(frozen=True, eq=False)
class Study:
    """Everything in one result: what figures, the explorer and saved files are made from.

    Attributes
    ----------
    kind : {"path", "sweep", "cv"}
        Whether `fit_path`, `fit_sweep` or `cross_validate` made it.
    description : Description
    paths : tuple of PathRecord
        One per mixing ratio, in the order the user gave. Their grids may differ in length.
    curves : tuple of Curve
        One per path after cross-validation, and otherwise none.
    response_scale : float or None
        What `enet_path.ratios` needs to say what a ratio amounts to. Version 1 files lack it.
    """

    kind: Literal["path", "sweep", "cv"]
    description: Description
    paths: tuple[PathRecord, ...]
    curves: tuple[Curve, ...] = ()
    response_scale: float | None = None

    @property
    def minimum(self) -> tuple[int, int]:
        """The (path, point) with the least held-out loss."""
        best = int(np.argmin([curve.mean_loss.min() for curve in self.curves]))
        return best, self.curves[best].minimum

    @property
    def one_standard_error(self) -> tuple[int, int]:
        """The sparsest (path, point) within one standard error of the overall best.

        Each path offers its largest alpha within that limit. Ties go to the lower loss.
        """
        ceiling = self.curves[self.minimum[0]].ceiling
        offers = [
            (self.paths[i].n_active[point], curve.mean_loss[point], i, int(point))
            for i, curve in enumerate(self.curves)
            for point in np.flatnonzero(curve.mean_loss <= ceiling)[:1]
        ]
        return min(offers)[2:]

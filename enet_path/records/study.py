"""A whole result: its paths, and their held-out losses."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from enet_path.records.arrays import Floats, Indices
from enet_path.records.description import Description
from enet_path.records.path import PathRecord
from enet_path.records.resampled import Relaxation, Stability

TIE = 1e-12  # Losses that differ by less, relative to the first, differ only by rounding.


@dataclass(frozen=True, eq=False)
class Curve:
    """Held-out loss along one path. Lower is always better.

    Attributes
    ----------
    metric : str
        Words for an axis label, such as "mean squared error" or "1 − AUC".
    fold_losses : ndarray of shape (folds, K)
    mean_loss, standard_error : ndarray of shape (K,)
        The standard errors are NaN if only one set of rows was tested.
    scheme : str
        Words for the folds, such as "10-fold cross-validation, repeated 5 times".
    tie_break : Curve or None
        The held-out deviance, which decides among points that tie on a rank or a count.
    relaxation : Relaxation or None
        After `relax=True`. Each point's losses are then those at its best gamma.
    """

    metric: str
    fold_losses: Floats
    mean_loss: Floats
    standard_error: Floats
    scheme: str = "Cross-validation"
    tie_break: "Curve | None" = None
    relaxation: Relaxation | None = None

    def gamma(self, point: int) -> float:
        """Return the share of the penalised model in the one that was scored at a point."""
        return 1.0 if self.relaxation is None else float(self.relaxation.gammas[point])

    def scored(self, path: PathRecord) -> PathRecord:
        """Return the models that these losses are of: each point of `path`, at its best gamma."""
        if self.relaxation is None:
            return path
        relaxed = self.relaxation.refits.blend(path, self.relaxation.gammas)
        return replace(relaxed, baseline=self.relaxation.baseline)

    @property
    def has_standard_error(self) -> bool:
        """Whether more than one set of rows was tested."""
        return not np.isnan(self.standard_error).all()

    @property
    def minimum(self) -> int:
        """The point with the least loss."""
        least = int(np.argmin(self.mean_loss))
        if self.tie_break is None:
            return least
        tied = self._tied_with(least)
        return int(tied[self.tie_break.mean_loss[tied].argmin()])

    @property
    def ceiling(self) -> float:
        """The least loss plus its standard error: NaN if there is none."""
        return float(self.mean_loss[self.minimum] + self.standard_error[self.minimum])

    @property
    def one_standard_error(self) -> int:
        """The point that `within(ceiling)` gives; without a standard error, the minimum."""
        point = self.within(self.ceiling)
        return self.minimum if point is None else point

    def within(self, ceiling: float) -> int | None:
        """Return the point with the largest alpha whose loss is at most `ceiling`, if any is.

        If others tie with it, the one-standard-error rule on the deviance decides among them.
        """
        below = np.flatnonzero(self.mean_loss <= ceiling + self._rounding)
        if not len(below) or self.tie_break is None:
            return int(below[0]) if len(below) else None
        tied = self._tied_with(below[0])
        tied = tied[tied <= max(self.minimum, below[0])]
        deviance, error = self.tie_break.mean_loss[tied], self.tie_break.standard_error[tied]
        return int(tied[np.argmax(deviance <= deviance.min() + error[deviance.argmin()])])

    def is_tied(self, point: int) -> bool:
        """Tell whether another point has the same rank or count as its loss."""
        return self.tie_break is not None and len(self._tied_with(point)) > 1

    @property
    def _rounding(self) -> float:
        return TIE * abs(float(self.mean_loss[0])) if self.tie_break else 0.0

    def _tied_with(self, point: int) -> Indices:
        return np.flatnonzero(np.abs(self.mean_loss - self.mean_loss[point]) <= self._rounding)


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
    is_adaptive : bool
        Whether the description's penalty factors came from a ridge fit.
    stability : Stability or None
        What `stability_selection` adds to its one path.
    """

    kind: Literal["path", "sweep", "cv"]
    description: Description
    paths: tuple[PathRecord, ...]
    curves: tuple[Curve, ...] = ()
    response_scale: float | None = None
    is_adaptive: bool = False
    stability: Stability | None = None

    @property
    def minimum(self) -> tuple[int, int]:
        """The (path, point) with the least held-out loss."""
        best = [(i, curve, curve.minimum) for i, curve in enumerate(self.curves)]
        least = min(curve.mean_loss[point] for _, curve, point in best)
        tied = [
            ((curve.tie_break or curve).mean_loss[point], i, point)
            for i, curve, point in best
            if curve.mean_loss[point] <= least + curve._rounding
        ]
        return min(tied)[1:]

    @property
    def one_standard_error(self) -> tuple[int, int]:
        """The sparsest (path, point) within one standard error of the overall best.

        Each path offers its largest alpha within that limit. Ties go to the lower loss. Without a
        standard error this is the minimum, which `choice` refuses to pass off as anything else.
        """
        ceiling = self.curves[self.minimum[0]].ceiling
        offers = [
            (self.paths[i].n_active[point], curve.mean_loss[point], i, point)
            for i, curve in enumerate(self.curves)
            if (point := curve.within(ceiling)) is not None
        ]
        return min(offers)[2:] if offers else self.minimum

    def choice(self, rule: str) -> tuple[int, int]:
        """Return the (path, point) that the rule "min" or "1se" chooses."""
        if rule not in ("1se", "min"):
            raise ValueError(f"rule must be '1se' or 'min', not {rule!r}; see cv[r].path.select")
        if rule == "min":
            return self.minimum
        if not self.curves[0].has_standard_error:
            raise ValueError(
                "one validation split gives no standard error, so there is no '1se' model; "
                "use the rule 'min', or at least two folds"
            )
        return self.one_standard_error

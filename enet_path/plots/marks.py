"""The ratio to draw and the penalties to mark on it."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from enet_path.plots import wording
from enet_path.plots.style import ALARM, ZONE, Key, ink
from enet_path.records import Curve, Floats, PathRecord, Study

CHOSEN, ONE_SE, MINIMUM = "chosen", "one standard error", "minimum"


class Mark(NamedTuple):
    """A penalty that matters. Its `point` is fractional when it lies between grid points."""

    name: str
    alpha: float
    point: float
    linestyle: str

    def of(self, values: Floats) -> float:
        """Read off, at this mark, the line drawn through a value for each point."""
        return float(np.interp(self.point, np.arange(len(values)), values))


@dataclass(frozen=True)
class MarkedPath:
    """A path, its loss curve if it has one, and its marks, the most important first."""

    path: PathRecord
    curve: Curve | None = None
    marks: tuple[Mark, ...] = ()
    ceiling: float = np.nan

    def position(self, mark: Mark, positions: Floats) -> float:
        """Return a mark's horizontal coordinate, which is exact on the alpha axis."""
        on_alpha_axis = np.array_equal(positions, self.path.alphas[: len(positions)])
        return mark.alpha if on_alpha_axis else mark.of(positions)

    def describe(self, mark: Mark) -> str:
        """Give a mark's name and alpha, and the model's size if that point was solved."""
        words = f"{mark.name}\nα = {wording.number(mark.alpha)}"
        if mark.point != int(mark.point) or self.path.l1_ratio == 0:
            return words
        size = self.path.n_active[int(mark.point)]
        return f"{words}, {wording.counted(size, 'feature', 'features')}"

    def draw_marks(self, ax: Axes, positions: Floats, *, brief: bool = False) -> Key:
        """Rule a line at each mark, and shade the cross-validated zone. Return key entries."""
        key: Key = {}
        places = [self.position(mark, positions) for mark in self.marks]
        for mark, place in zip(self.marks, places, strict=True):
            key[mark.name if brief else self.describe(mark)] = ax.axvline(
                place, color=ink(), linewidth=0.9, linestyle=mark.linestyle, gid=mark.name
            )
        if self.curve is not None:
            ax.axvspan(places[-2], places[-1], color=ZONE, linewidth=0, zorder=0, gid="zone")
        return key

    def draw_unconverged(self, ax: Axes, positions: Floats, heights: Floats | None = None) -> Key:
        """Cross the points that did not converge, at `heights` or else on the bottom axis."""
        failed = ~self.path.converged[: len(positions)]
        if not failed.any():
            return {}
        style: dict[str, Any] = {"color": ALARM, "markersize": 5, "zorder": 5, "clip_on": False}
        if heights is None:
            heights, style["transform"] = np.zeros(len(positions)), ax.get_xaxis_transform()
        (crosses,) = ax.plot(positions[failed], heights[failed], "x", gid="unconverged", **style)
        return {"not converged": crosses}


def one_path(study: Study, l1_ratio: float | None, alpha: float | None) -> MarkedPath:
    """Pick the ratio asked for, or else the cross-validated choice, or else the first."""
    if l1_ratio is None and study.curves:
        # Mark what select("1se") returns, which is judged against the best of all the ratios.
        chosen = _cross_validated(study, *study.one_standard_error, study.minimum[0])
        return _with_alpha([chosen], alpha)[0]
    return all_paths(study, study.paths[0].l1_ratio if l1_ratio is None else l1_ratio, alpha)[0]


def all_paths(study: Study, l1_ratio: float | None, alpha: float | None) -> list[MarkedPath]:
    """Pick the ratio asked for, or else all from lasso to ridge, each with its own choices."""
    ratios = [path.l1_ratio for path in study.paths]
    if l1_ratio is None:
        picked = sorted(range(len(ratios)), key=lambda i: -ratios[i])
    elif isinstance(l1_ratio, Real) and np.isclose(ratios, l1_ratio, rtol=1e-9, atol=0).any():
        picked = [int(np.argmin(np.abs(np.subtract(ratios, l1_ratio))))]
    else:
        fitted = ", ".join(f"{ratio:g}" for ratio in ratios)
        raise ValueError(f"l1_ratio={l1_ratio!r} was not fitted; this result has {fitted}")
    if not study.curves:
        return _with_alpha([MarkedPath(study.paths[i]) for i in picked], alpha)
    marked = [_cross_validated(study, i, study.curves[i].one_standard_error, i) for i in picked]
    return _with_alpha(marked, alpha)


def _cross_validated(study: Study, index: int, choice: int, best: int) -> MarkedPath:
    path, curve = study.paths[index], study.curves[index]
    least = MINIMUM if best == index else f"{MINIMUM} for this r"
    marks = (
        Mark(ONE_SE, path.alphas[choice], choice, "-"),
        Mark(least, path.alphas[curve.minimum], curve.minimum, ":"),
    )
    return MarkedPath(path, curve, marks, study.curves[best].ceiling)


def _with_alpha(paths: list[MarkedPath], alpha: float | None) -> list[MarkedPath]:
    """Mark the user's alpha on every path whose grid reaches it."""
    if alpha is None:
        return paths
    if not isinstance(alpha, Real):
        raise TypeError(f"alpha must be a number, not {alpha!r}")
    points = [_locate(marked.path.alphas, alpha) for marked in paths]
    if all(point is None for point in points):
        ends = [marked.path.alphas[[0, -1]] for marked in paths]
        grids = ", ".join(f"{first:.6g} to {last:.6g}" for first, last in ends)
        raise ValueError(f"alpha={alpha:g} is off the figure: the alphas run from {grids}")
    return [
        marked
        if point is None
        else replace(marked, marks=(Mark(CHOSEN, alpha, point, "-."), *marked.marks))
        for marked, point in zip(paths, points, strict=True)
    ]


def _locate(alphas: Floats, alpha: float) -> float | None:
    """Return alpha's place in the grid, as a fraction of a log step if it is between points."""
    if (same := np.flatnonzero(np.isclose(alphas, alpha, rtol=1e-9, atol=0))).size:
        return int(same[0])
    if not alphas[-1] < alpha < alphas[0]:
        return None
    point = int(np.sum(alphas > alpha)) - 1
    above, below = alphas[point : point + 2]
    return point + (np.log(above / alpha) / np.log(above / below) if below else 1 - alpha / above)

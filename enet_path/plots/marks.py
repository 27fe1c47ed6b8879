"""The ratio to draw and the penalties to mark on it."""

import math
import textwrap
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from enet_path import effects, ratios, wording
from enet_path.plots.lens import Lens
from enet_path.plots.style import ZONE, Key, crosses, ink, note
from enet_path.records import Curve, Floats, PathRecord, Study
from enet_path.wording import CHOSEN, ONE_SE, Score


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
    """A path, its loss curve if it has one, and its marks, the most important first.

    `ceiling` is the least loss plus its standard error, and NaN if there is none.
    """

    path: PathRecord
    response_scale: float | None = None
    curve: Curve | None = None
    marks: tuple[Mark, ...] = ()
    ceiling: float = np.nan

    @property
    def penalty(self) -> str:
        """The penalty's name, and what it amounts to."""
        return wording.ratio_name(self.path.l1_ratio, self.response_scale)

    @property
    def title(self) -> str:
        """The same for a narrow panel, on two lines."""
        name = wording.ratio_name(self.path.l1_ratio)
        return self.penalty.replace(f"{name}, ", f"{name}\n")

    @property
    def score(self) -> Score:
        """How the held-out loss is shown."""
        assert self.curve is not None
        return Score.of(self.curve.metric)

    def view(self, lens: Lens, trim: bool) -> effects.View:
        """Return the curves to rank by, the solved points nearest the marks, and how many show."""
        curves, shown = lens.curves(self.path), len(self.path.alphas)
        points = [round(mark.point) for mark in self.marks]
        if trim and self.curve is not None:
            reached = [math.ceil(mark.point) for mark in self.marks]
            penalised = curves.without(lens.roster.unpenalised)
            shown = effects.useful_points(self.path, penalised, reached)
        return effects.View(curves, points, shown)

    def caution(self) -> Key:
        """Return a key entry if a weaker penalty than any in the grid might do better."""
        if self.curve is None or not effects.ends_at_minimum(self.path, self.curve):
            return {}
        return note(textwrap.fill(self.score.at_grid_end, 22))

    def position(self, mark: Mark, positions: Floats) -> float:
        """Return a mark's horizontal coordinate, which is exact on the alpha axis."""
        on_alpha_axis = np.array_equal(positions, self.path.alphas[: len(positions)])
        return mark.alpha if on_alpha_axis else mark.of(positions)

    def describe(self, mark: Mark) -> str:
        """Give a mark's name and alpha, and the model's size if that point was solved."""
        words = f"{mark.name}\nα = {wording.number(mark.alpha)}"
        if mark.name != CHOSEN and (gamma := self.gamma(mark.point)) < 1:
            words = words.replace("\n", f"\nrelaxed with γ = {gamma:g}\n")
        if mark.point != int(mark.point) or self.path.l1_ratio == 0:
            return words
        size = self.path.n_active[int(mark.point)]
        return f"{words}, {wording.counted(size, 'feature', 'features')}"

    def gamma(self, point: float) -> float:
        """Return how the model that is scored at a point was relaxed: 1 if it was not."""
        return 1.0 if self.curve is None else self.curve.gamma(round(point))

    def draw_marks(self, ax: Axes, positions: Floats, *, brief: bool = False) -> Key:
        """Rule a line at each mark, and shade the cross-validated zone. Return key entries."""
        key: Key = {}
        places = [self.position(mark, positions) for mark in self.marks]
        if not brief and ax.get_xlim()[1] in places:  # A rule on the very edge would be clipped.
            start, end = (scale := ax.xaxis.get_transform()).transform(np.array(ax.get_xlim()))
            ax.set_xlim(right=scale.inverted().transform(np.array([end + (end - start) / 60]))[0])
        for mark, place in zip(self.marks, places, strict=True):
            key[mark.name if brief else self.describe(mark)] = ax.axvline(
                place, color=ink(), linewidth=0.9, linestyle=mark.linestyle, gid=mark.name
            )
        if np.isfinite(self.ceiling):
            ax.axvspan(places[-2], places[-1], color=ZONE, linewidth=0, zorder=0, gid="zone")
        return key

    def draw_unconverged(self, ax: Axes, positions: Floats, heights: Floats | None = None) -> Key:
        """Cross the points that did not converge, at `heights` or else on the bottom axis."""
        failed = ~self.path.converged[: len(positions)]
        if not failed.any():
            return {}
        if heights is None:
            on_axis = ax.get_xaxis_transform()
            return crosses(ax, positions[failed], np.zeros(failed.sum()), transform=on_axis)
        return crosses(ax, positions[failed], heights[failed])


def one_path(study: Study, l1_ratio: float | None, alpha: float | None) -> MarkedPath:
    """Pick the ratio asked for, or else the cross-validated choice, or else the first."""
    if l1_ratio is None and study.curves:
        # Mark what select("1se") returns, which is judged against the best of all the ratios.
        index, points = effects.choices(study)
        chosen = _cross_validated(study, index, points[0], study.minimum[0])
        return _with_alpha([chosen], alpha)[0]
    return all_paths(study, study.paths[0].l1_ratio if l1_ratio is None else l1_ratio, alpha)[0]


def all_paths(study: Study, l1_ratio: float | None, alpha: float | None) -> list[MarkedPath]:
    """Pick the ratio asked for, or else all from lasso to ridge, each with its own choices."""
    fitted = [path.l1_ratio for path in study.paths]
    picked = sorted(range(len(fitted)), key=lambda i: -fitted[i])
    if l1_ratio is not None:
        picked = [_place(study, l1_ratio)]
    if not study.curves:
        marked = [MarkedPath(study.paths[i], study.response_scale) for i in picked]
    else:
        marked = [_cross_validated(study, i, None, i) for i in picked]
    return _with_alpha(marked, alpha)


def _place(study: Study, l1_ratio: float | str) -> int:
    fitted = [path.l1_ratio for path in study.paths]
    if isinstance(l1_ratio, Real | str):
        place = ratios.place(fitted, l1_ratio, study.response_scale)
        if place is not None:
            return place
    offered = ", ".join(map(ratios.spell, fitted))
    raise ValueError(f"l1_ratio={l1_ratio!r} was not fitted; this result has {offered}")


def _cross_validated(study: Study, index: int, choice: int | None, best: int) -> MarkedPath:
    """Mark a path's minimum, and a one-standard-error `choice`: by default, its own."""
    path, curve, ceiling = study.paths[index], study.curves[index], study.curves[best].ceiling
    least = Score.of(curve.metric).best + ("" if best == index else " for this r")
    marks = [Mark(least, path.alphas[curve.minimum], curve.minimum, ":")]
    if np.isfinite(ceiling):
        choice = curve.one_standard_error if choice is None else choice
        marks.insert(0, Mark(ONE_SE, path.alphas[choice], choice, "-"))
    return MarkedPath(path, study.response_scale, curve, tuple(marks), ceiling)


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

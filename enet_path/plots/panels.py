"""Lasso to ridge: a panel of trajectories for each mixing ratio."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from enet_path.plots.canvas import Canvas, outermost
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.lens import Lens, Output
from enet_path.plots.margin import name_curves
from enet_path.plots.marks import MarkedPath, all_paths
from enet_path.plots.roster import Highlight
from enet_path.plots.style import GREY, SMALL, Key, label_side, literal, margin_key
from enet_path.plots.trajectories import Cast
from enet_path.records import Floats, Study

# Panels share a vertical scale unless that would flatten one of them by more than this.
MOST_FLATTENING = 4
# The last mark counts as at most this many times nearer the end of the axis than the first.
MOST_CROWDING = 50


def draw_panels(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "deviance",
    units: str = "sd",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    output: Output = None,
    by: str | None = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
    trim: bool = True,
) -> None:
    """Draw every ratio's trajectories in the same colours. `draw` describes the options."""
    description, paths = study.description, all_paths(study, l1_ratio, alpha)
    horizontal = Horizontal(x, description, stretched=x == "deviance")
    lens = Lens.of(description, output, by)
    views = [marked.view(lens, trim) for marked in paths]
    curves = [lens.curves(marked.path, units) for marked in paths]
    positions = [horizontal.positions(m.path)[: v.shown] for m, v in zip(paths, views, strict=True)]
    if study.curves and trim and x != "alpha":
        positions = _cut_together(paths, positions)
        horizontal = replace(horizontal, focus=_focus(paths, positions))
    cast = Cast.choose(lens.roster, views, canvas, highlight, n_labels)

    margin, names_height = cast.margin
    axes = canvas.grid(len(paths), max(3.1, names_height + 1.5), margin + 0.4)
    last_column = outermost(axes, "right")
    key: Key = {}
    for ax, marked, drawn, own in zip(axes, paths, curves, positions, strict=True):
        # The ratios' alphas differ by orders of magnitude, so on that axis each keeps its own.
        horizontal.span(ax, own if x == "alpha" else np.concatenate(positions))
        horizontal.size_axis(ax, lens, marked.path, own, brief=True)
        lines, _, symbols = cast.draw(ax, drawn, marked, own)
        if any(collection.get_gid() == "others" for collection in ax.collections):
            key[f"other {lens.roster.noun}s"] = Line2D([], [], color=GREY, linewidth=1)
        key |= symbols | marked.draw_marks(ax, own, brief=True) | marked.caution()
        literal(ax.set_title(marked.title, size="medium", weight="bold"))
        if ax in last_column:
            name_curves(ax, lines)
    level_heights(axes)
    for ax in outermost(axes, "left"):
        label_side(ax, lens.label(units))
    for ax in outermost(axes, "bottom"):
        literal(ax.set_xlabel(horizontal.label(), fontsize=SMALL))
    margin_key(last_column[-1], key, below=True)


def _cut_together(paths: list[MarkedPath], positions: list[Floats]) -> list[Floats]:
    """Stop where the typical panel does, so that one long path does not squeeze the others."""
    pairs = list(zip(paths, positions, strict=True))
    marks = [mark.of(own) for marked, own in pairs for mark in marked.marks]
    failures = [own.max() for marked, own in pairs if not marked.path.converged.all()]
    end = max(np.median([own.max() for own in positions]), *marks, *failures)
    return [own[: np.sum(np.maximum.accumulate(own) < end) + 1] for own in positions]


def _focus(paths: list[MarkedPath], positions: list[Floats]) -> float:
    """Return a place between the typical first and last marks, by their distances from the end."""
    end = max(own.max() for own in positions)
    gaps = [
        [end - marked.marks[k].of(own) for k in (0, -1)]
        for marked, own in zip(paths, positions, strict=True)
    ]
    first, last = np.median(gaps, axis=0)
    # Marks at the very end would otherwise give most of the axis to the last step.
    first = max(first, np.median([np.ptp(own[-2:]) for own in positions]))
    return float(end - np.sqrt(first * max(last, first / MOST_CROWDING)))


def level_heights(axes: list[Axes]) -> None:
    """Give panels one vertical scale, unless that would flatten one of them."""
    limits = np.array([ax.get_ylim() for ax in axes])
    if np.ptp(limits) <= MOST_FLATTENING * np.ptp(limits, axis=1).min():
        for ax in axes:
            ax.set_ylim(limits.min(), limits.max())

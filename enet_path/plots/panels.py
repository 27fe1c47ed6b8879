"""Lasso to ridge: a panel of trajectories for each mixing ratio."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from enet_path import effects
from enet_path.plots import features, wording
from enet_path.plots.canvas import Canvas, outermost
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.marks import MarkedPath, all_paths
from enet_path.plots.style import GREY, SMALL, Key, literal
from enet_path.plots.trajectories import choose_cast, fill_margin, margin_size
from enet_path.records import Floats, Study

# Panels share a vertical scale unless that would flatten one of them by more than this.
MOST_FLATTENING = 4


def draw_panels(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "deviance",
    units: str = "sd",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    highlight: features.Highlight = None,
    n_labels: int | None = None,
) -> None:
    """Draw every ratio's trajectories in the same colours. `draw` describes the options."""
    description, paths = study.description, all_paths(study, l1_ratio, alpha)
    horizontal = Horizontal(x, description, stretched=x == "deviance")
    positions = [horizontal.positions(marked.path) for marked in paths]

    sizes = _overall_sizes(paths, description.feature_sds)
    cast = choose_cast(description, paths[0].path, canvas, sizes, units, highlight, n_labels)

    margin, names_height = margin_size(cast.labels)
    axes = canvas.grid(len(paths), max(3.1, names_height + 1.5), margin + 0.4)
    key: Key = {}
    curves = {}
    for ax, marked, own in zip(axes, paths, positions, strict=True):
        # The ratios' alphas differ by orders of magnitude, so on that axis each keeps its own.
        horizontal.span(ax, own if x == "alpha" else np.concatenate(positions))
        horizontal.size_axis(ax, marked.path, own, brief=True)
        curves[ax], _, symbols = cast.draw(ax, marked, own)
        if any(collection.get_gid() == "others" for collection in ax.collections):
            key["other features"] = Line2D([], [], color=GREY, linewidth=1)
        key |= symbols | marked.draw_marks(ax, own, brief=True)
        literal(
            ax.set_title(wording.ratio_name(marked.path.l1_ratio), size="medium", weight="bold")
        )
    _level_heights(axes)
    for ax in outermost(axes, "left"):
        literal(ax.set_ylabel(wording.coefficient_label(description, units)))
    for ax in outermost(axes, "bottom"):
        literal(ax.set_xlabel(horizontal.label(), fontsize=SMALL))
    last_column = outermost(axes, "right")
    for ax in last_column:
        fill_margin(ax, curves[ax], key if ax is last_column[-1] else {})


def _overall_sizes(paths: list[MarkedPath], sds: Floats) -> list[Floats]:
    """Sum each feature's size over the panels, at their first marks and then at its peak.

    Each panel's sizes sum to one, so that a feature which a sparse model singles out counts for
    more than one of the thousands that ridge keeps.
    """
    at_marks = [effects.peaks(m.path, sds, [round(m.marks[0].point)]) for m in paths if m.marks]
    at_peaks = [effects.peaks(marked.path, sds) for marked in paths]
    return [
        np.sum([size / (size.sum() or 1) for size in sizes], axis=0)
        for sizes in (at_marks, at_peaks)
        if sizes
    ]


def _level_heights(axes: list[Axes]) -> None:
    limits = np.array([ax.get_ylim() for ax in axes])
    if np.ptp(limits) <= MOST_FLATTENING * np.ptp(limits, axis=1).min():
        for ax in axes:
            ax.set_ylim(limits.min(), limits.max())

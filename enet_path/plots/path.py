"""The main figure: coefficient paths, above the loss curve when there is one."""

import numpy as np

from enet_path import effects
from enet_path.plots import features, wording
from enet_path.plots.canvas import Canvas
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.loss import draw_curve
from enet_path.plots.marks import MarkedPath, one_path
from enet_path.plots.style import literal
from enet_path.plots.trajectories import choose_cast, fill_margin, margin_size
from enet_path.records import Study

LOSS_HEIGHT = 1.35


def draw_path(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    units: str = "sd",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    highlight: features.Highlight = None,
    n_labels: int | None = None,
    trim: bool = True,
) -> None:
    """Draw one ratio's trajectories. `draw` describes the options."""
    description, marked = study.description, one_path(study, l1_ratio, alpha)
    path, horizontal = marked.path, Horizontal(x, description)
    shown = _useful_points(marked) if trim else len(path.alphas)
    positions = horizontal.positions(path)[:shown]

    moments = [[round(mark.point)] for mark in marked.marks] + [list(range(shown))]
    sizes = [effects.peaks(path, description.feature_sds, points) for points in moments]
    cast = choose_cast(description, path, canvas, sizes, units, highlight, n_labels)

    margin, names_height = margin_size(cast.labels)
    heights = (max(3.4, names_height + 0.8), LOSS_HEIGHT)[: 1 + bool(marked.curve)]
    axes = canvas.panels((5.7 + margin, sum(heights) + 1), len(heights), heights=heights)
    ax = axes[0]
    if not ax.get_shared_x_axes().joined(ax, axes[-1]) and len(axes) > 1:
        axes[1].sharex(ax)
    horizontal.span(ax, positions)
    horizontal.size_axis(ax, path, positions)
    curves, counts, symbols = cast.draw(ax, marked, positions)
    marks_key = marked.draw_marks(ax, positions)
    literal(ax.set_ylabel(wording.coefficient_label(description, units)))
    literal(axes[-1].set_xlabel(horizontal.label(path.l1_ratio)))
    if marked.curve is None:
        symbols |= marks_key
    else:
        ax.tick_params(labelbottom=False)
        draw_curve(axes[1], marked, positions)
        ax.figure.align_ylabels(axes)
    fill_margin(ax, curves, counts | symbols)


def _useful_points(marked: MarkedPath) -> int:
    """Count the points up to a little past the last mark: beyond it lies only overfitting."""
    total = len(marked.path.alphas)
    if marked.curve is None:
        return total
    # A failure to converge is never cropped from view.
    last = max([*(mark.point for mark in marked.marks), *np.flatnonzero(~marked.path.converged)])
    useful = max(int(1.2 * last) + 5, total // 3, 20)
    return useful if useful < 0.9 * total else total

"""Where a figure is drawn: a new figure or the user's axes, and then perhaps a file."""

import io
import math
import os
from pathlib import Path
from typing import Any, Literal, cast

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, BboxTransform

from enet_path.plots.style import label_side, literal
from enet_path.runtime.atomic import replacing

PRINT_DPI = 300
# Inches that a subplot's usual tick labels and axis label take up to its left, and below it.
USUAL_GUTTER, USUAL_FOOT = 0.65, 0.45
MOST_TILES = 20  # Small panels that fit on a page.
# Inches around a sheet of them for its labels and key, and between them for their own.
TILE_LEFT, TILE_FOOT, TILE_GAP = 0.95, 1.0, 0.45


class NotebookFigure(Figure):
    """A figure that a notebook displays exactly once, whether or not it is the cell's value."""

    def _repr_mimebundle_(self, **_: Any) -> None:
        from matplotlib import pyplot

        # The inline backend shows every open figure at the end of the cell, so one that is being
        # shown now has to leave its list.
        if "inline" in pyplot.get_backend():
            pyplot.close(self)

    def _repr_png_(self) -> bytes:
        # IPython knows how to show figures only once pyplot has made one.
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


class Canvas:
    """Hands out axes to one figure, then fits and saves what was drawn on them."""

    def __init__(self, ax: Any, file: str | os.PathLike[str] | None) -> None:
        self.file = file
        self.borrowed = ax is not None
        self.axes: list[Axes] = list(np.ravel(ax)) if self.borrowed else []
        if self.borrowed and not (self.axes and all(isinstance(a, Axes) for a in self.axes)):
            raise TypeError(f"ax must be a matplotlib Axes or a sequence of them, not {ax!r}")
        formats = FigureCanvasBase.get_supported_filetypes()
        if file is not None and Path(file).suffix[1:].lower() not in formats:
            raise ValueError(f"file must end in .png, .pdf or .svg, which {file} does not")

    @property
    def figure(self) -> Figure:
        """The whole figure, also when the axes lie in a subfigure."""
        return cast(Figure, self.axes[0].figure.figure)

    def ems(self) -> tuple[float, float]:
        """Return the width and height of the user's first axes, in multiples of the type size."""
        em = mpl.rcParams["font.size"] * self.figure.dpi / 72
        return self.axes[0].bbox.width / em, self.axes[0].bbox.height / em

    def panels(
        self,
        size: tuple[float, float],
        count: int = 1,
        columns: int = 1,
        heights: tuple[float, ...] | None = None,
        widths: tuple[float, ...] | None = None,
    ) -> list[Axes]:
        """Return `count` axes, row by row. `size`, in inches, applies to a new figure only."""
        shape = math.ceil(count / columns), columns
        if not self.borrowed:
            figure = self._new_figure(size)
            grid = figure.add_gridspec(*shape, height_ratios=heights, width_ratios=widths)
            self.axes = [figure.add_subplot(grid[i]) for i in range(count)]
        elif len(self.axes) != count:
            first, slot = self.axes[0], self.axes[0].get_subplotspec()
            if len(self.axes) > 1 or slot is None:
                raise ValueError(
                    f"this figure has {count} panel(s): ax must be that many axes, or one subplot"
                )
            parts = slot.subgridspec(*shape, height_ratios=heights, width_ratios=widths)
            first.set_subplotspec(parts[0])
            self.axes += [first.figure.add_subplot(parts[i]) for i in range(1, count)]
        return self.axes

    def stack(self, size: tuple[float, float], heights: tuple[float, ...]) -> list[Axes]:
        """Return axes one above the other, which share the last one's horizontal axis."""
        axes = self.panels(size, len(heights), heights=heights)
        for ax in axes[1:]:
            if not ax.get_shared_x_axes().joined(ax, axes[0]):
                ax.sharex(axes[0])
        for ax in axes[:-1]:
            ax.tick_params(labelbottom=False)
        axes[0].figure.align_ylabels(axes)
        return axes

    def grid(self, count: int, height: float, margin: float) -> list[Axes]:
        """Return axes for small multiples, each `height` inches tall, beside a margin."""
        columns = 2 if count == 4 else min(count, 3)
        width = max(2.55 * columns, 5.4) + margin
        return self.panels((width, height * math.ceil(count / columns) + 0.5), count, columns)

    def tiles(
        self, count: int, margin: float = 0, least_height: float = 0, *, square: bool = False
    ) -> list[Axes]:
        """Return many small axes, each with `margin` inches on its right.

        They are spaced by rule, since a layout engine takes seconds to measure so many.
        """
        columns = 2 if count == 4 else min(count, 3 if count <= 12 else 4)
        if self.borrowed:
            return self.panels((0, 0), count, columns)
        rows, gap = math.ceil(count / columns), margin + TILE_GAP
        width = max((7.2 + TILE_GAP) / max(columns, 1.5) - gap, 1.7 if count <= 12 else 1.45)
        height = width if square else max(2.5 / rows**0.5, least_height)
        across = TILE_LEFT + columns * (width + gap) - TILE_GAP + 0.15
        down = TILE_FOOT + rows * (height + TILE_GAP) - 0.15
        figure = self._new_figure((across, down), "none")
        grid = figure.add_gridspec(
            rows,
            columns,
            left=TILE_LEFT / across,
            right=1 - (margin + 0.15) / across,
            bottom=TILE_FOOT / down,
            top=1 - (TILE_GAP - 0.15) / down,
            wspace=gap / width,
            hspace=TILE_GAP / height,
        )
        self.axes = [figure.add_subplot(grid[i]) for i in range(count)]
        return self.axes

    def finish(self) -> Figure:
        """Make room for the labels, save the figure if asked to, and return it."""
        if self.figure.get_layout_engine() is None:
            self._shrink_to_fit()
        if self.file is not None:
            with replacing(self.file) as draft:
                self.figure.savefig(draft, dpi=PRINT_DPI)
        return self.figure

    def _new_figure(self, size: tuple[float, float], layout: Any = "constrained") -> Figure:
        # Sizes are chosen for 10-point text, and grow with the user's.
        scale = max(mpl.rcParams["font.size"] / 10, 1)
        size = size[0] * scale, size[1] * scale
        if self.file is not None:  # needs no window, and must not pile up in pyplot
            return NotebookFigure(size, layout=layout)
        from matplotlib import pyplot

        return pyplot.figure(figsize=size, layout=layout, FigureClass=NotebookFigure)

    def _shrink_to_fit(self) -> None:
        """With no layout engine to find room for names, take it from the axes, as colorbars do."""
        page = self.figure.bbox.padded(-2)
        frame = Bbox.union([ax.bbox for ax in self.axes])
        outer = self.axes
        if not self.borrowed:  # Tiles have room by rule, but for labels and the outermost names.
            labelled = [ax for ax in self.axes if ax.get_xlabel() or ax.get_ylabel()]
            outer = [*labelled, *outermost(self.axes, "right")]
        inked = Bbox.union([frame, *(ax.get_tightbbox() or ax.bbox for ax in outer)])
        left = max(frame.x0 - USUAL_GUTTER * self.figure.dpi, page.x0)
        hemmed_in = any(other.bbox.x0 >= frame.x1 for other in self.figure.axes)
        is_stacked = any(other.bbox.y1 <= frame.y0 for other in self.figure.axes)
        bottom = frame.y0 - USUAL_FOOT * self.figure.dpi if is_stacked else page.y0
        limits = np.array([[left, bottom], [frame.x1 if hemmed_in else page.x1, page.y1]])
        excess = limits - inked.get_points()
        smaller = Bbox(
            frame.get_points() + np.array([excess[0].clip(min=0), excess[1].clip(max=0)])
        )
        if min(smaller.size) > 0:
            for ax in self.axes:
                shrink = BboxTransform(frame, smaller) + ax.figure.transSubfigure.inverted()
                ax.set_position(ax.bbox.transformed(shrink))
                ax.set_in_layout(True)  # a later tight_layout() may still move it


def outermost(axes: list[Axes], side: Literal["left", "right", "bottom"]) -> list[Axes]:
    """Return the panels in the first column, the last column or the last row."""
    edges = [{"left": -ax.bbox.x0, "right": ax.bbox.x1, "bottom": -ax.bbox.y0}[side] for ax in axes]
    return [ax for ax, edge in zip(axes, edges, strict=True) if edge > max(edges) - 1]


def label_grid(axes: list[Axes], foot: str, side: str = "") -> Axes:
    """Label a grid of panels once below and once beside. Return the panel with the label below."""
    frame = Bbox.union([ax.bbox for ax in axes])
    lowest, x = _central(outermost(axes, "bottom"), frame, 0)
    leftmost, y = _central(outermost(axes, "left"), frame, 1)
    literal(lowest.set_xlabel(foot, x=x))
    if side:
        label_side(leftmost, side, height=frame.height).set_y(y)
    return lowest


def _central(axes: list[Axes], frame: Bbox, dimension: int) -> tuple[Axes, float]:
    """Return the panel nearest to a frame's middle in x or y, and how far along it that lies."""
    middle = frame.get_points().mean(axis=0)
    shares = [ax.transAxes.inverted().transform(middle)[dimension] for ax in axes]
    ax, share = min(zip(axes, shares, strict=True), key=lambda pair: abs(pair[1] - 0.5))
    # A layout engine would make room for a label that is centred outside its panel.
    is_managed = cast(Figure, ax.figure.figure).get_layout_engine() is not None
    return ax, float(np.clip(share, 0, 1) if is_managed else share)

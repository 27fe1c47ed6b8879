"""Names in the right margin, tied to their curves by leader lines."""

from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from enet_path.plots.style import INDENT, SMALL, ink, literal
from enet_path.records import Floats
from enet_path.wording import number

# In typographic points.
LEADING, SMALLEST_TYPE = 1.5, 1.2


def spread(targets: Floats, heights: Floats, low: float, high: float) -> Floats:
    """Centre boxes near their targets, in the targets' order, apart and within [low, high].

    With the room taken by the boxes below it subtracted from each target, being apart just
    means being in order. The mean of the running maximum and minimum is the ordered sequence
    whose largest move is the least.
    """
    order = np.argsort(targets, kind="stable")
    stacked = np.cumsum(heights[order]) - heights[order] / 2
    wanted = targets[order] - stacked
    ordered = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    centres = np.empty(len(targets))
    centres[order] = np.clip(ordered, low, high - heights.sum()) + stacked
    return centres


class MarginNames(Artist):
    """Names that are placed anew at each drawing, so resizing and zooming keep them apart.

    Parameters
    ----------
    ax : Axes
    curves : list of Line2D
        Each is named by its label. Gaps in a curve are where it is zero.
    leader : {"-", ":"}
        The style of the lines that lead to the names.
    """

    def __init__(self, ax: Axes, curves: list[Line2D], leader: Literal["-", ":"]) -> None:
        super().__init__()
        self.ax, self.curves = ax, curves
        self.names, self.leaders = [], []
        for curve in curves:
            colour = to_rgb(curve.get_color())
            # Thin letters look paler than a line of the same colour.
            darker = tuple(0.82 * np.array(colour) + 0.18 * np.array(to_rgb(ink())))
            name = Text(text=str(curve.get_label()), color=darker, size=SMALL, va="center")
            self.names.append(literal(name))
            self.leaders.append(Line2D([], [], color=colour, linewidth=0.6, linestyle=leader))
        self.type_size = float(self.names[0].get_fontsize())
        for child in self.get_children():
            child.set(figure=ax.figure, transform=IdentityTransform())
        self.set_clip_on(False)

    def get_children(self) -> list[Artist]:
        """Return the leaders and the names."""
        return [*self.leaders, *self.names]

    def get_window_extent(self, renderer: Any = None) -> Bbox:
        """Return the space that the names take, for layout engines to keep free."""
        self._arrange(renderer)
        return Bbox.union([name.get_window_extent(renderer) for name in self.names])

    @allow_rasterization
    def draw(self, renderer: Any) -> None:
        """Place the names, then draw them."""
        if self.get_visible():
            self._arrange(renderer)
            for child in self.get_children():
                child.draw(renderer)

    def _arrange(self, renderer: Any) -> None:
        frame, point = self.ax.bbox, self.ax.figure.dpi / 72
        ends = np.array([self._end(curve) for curve in self.curves])
        for name, curve, end in zip(self.names, self.curves, ends, strict=True):
            name.set_text(f"{curve.get_label()}{self._overshoot(end)}")
        ends[:, 1] = ends[:, 1].clip(frame.y0, frame.y1)
        heights = self._fit_type(renderer, frame.height, point)
        centres = spread(ends[:, 1], heights, frame.y0, frame.y1)
        bends = frame.x1 + point * np.array([2, INDENT - 5, INDENT - 2])
        for name, leader, (x, y), centre in zip(
            self.names, self.leaders, ends, centres, strict=True
        ):
            name.set_position((frame.x1 + INDENT * point, centre))
            leader.set_data([x + 1.5 * point, *bends], [y, y, centre, centre])

    def _overshoot(self, end: Floats) -> str:
        """Give the height of a curve that ends off the scale, after an arrow that points to it."""
        frame = self.ax.bbox
        if frame.y0 <= end[1] <= frame.y1:
            return ""
        height = self.ax.transData.inverted().transform(end)[1]
        return f" {'↑' if end[1] > frame.y1 else '↓'} {number(height)}"

    def _fit_type(self, renderer: Any, room: float, point: float) -> Floats:
        """Set the largest type in which all the names fit, and return their heights."""
        size = self.type_size
        while True:
            for name in self.names:
                name.set_fontsize(size)
            heights = np.array([name.get_window_extent(renderer).height for name in self.names])
            heights += LEADING * point * size / self.type_size
            if heights.sum() <= room or size <= SMALLEST_TYPE:
                return heights
            size = max(size * min(room / heights.sum(), 0.95), SMALLEST_TYPE)

    def _end(self, curve: Line2D) -> tuple[float, float]:
        """Return, in pixels, where a curve ends or leaves the panel on the right."""
        frame = self.ax.bbox
        x, y = self.ax.transData.transform(np.nan_to_num(curve.get_xydata())).T
        last = max(np.flatnonzero(x <= frame.x1 + 0.5), default=0)
        end = min(x[last : last + 2].max(), frame.x1)
        height = np.interp(end, x[last : last + 2], y[last : last + 2])
        return end, float(height)


def name_curves(ax: Axes, curves: list[Line2D], *, dotted: bool = False) -> None:
    """Name the curves in the right margin. A `dotted` leader cannot pass for more of its curve."""
    if curves:
        ax.add_artist(MarginNames(ax, curves, ":" if dotted else "-"))

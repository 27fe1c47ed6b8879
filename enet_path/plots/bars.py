"""Effects as horizontal bars."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from enet_path.palette import NEGATIVE, POSITIVE
from enet_path.plots.style import Key, ink
from enet_path.records import Floats, Mask

BAR_HEIGHT = 0.66


def draw_bars(ax: Axes, values: Floats, unpenalised: Mask, scale: Floats) -> Key:
    """Draw a bar from zero in each row, on an axis that holds the values in `scale`.

    A bar that runs past it ends in an arrow.
    """
    low, high = scale.min(initial=0), scale.max(initial=0)
    span = high - low or 10.0
    lengths = np.clip(values, low - 0.2 * span, high + 0.2 * span)
    ax.set_xlim(lengths.min(initial=low) - 0.05 * span, lengths.max(initial=high) + 0.05 * span)
    cut = lengths != values
    ax.axvline(0, color=ink(), linewidth=0.8)
    ax.spines["left"].set_visible(False)
    for row, length in enumerate(lengths):
        colour = POSITIVE if length > 0 else NEGATIVE
        fill = ax.get_facecolor() if unpenalised[row] else colour
        base = length - np.sign(length) * 0.05 * span * cut[row]
        top, bottom = row - BAR_HEIGHT / 2, row + BAR_HEIGHT / 2
        outline = [(0, top), (base, top), (length, row), (base, bottom), (0, bottom)]
        ax.add_artist(Polygon(outline, facecolor=fill, edgecolor=colour, linewidth=0.9, gid="bar"))
    key: Key = {}
    if unpenalised.any():
        key["unpenalised"] = Patch(fill=False, edgecolor=ink(), linewidth=0.9)
    if cut.any():
        key["off the scale"] = Line2D(
            [], [], color=ink(), linestyle="", marker=">", fillstyle="none"
        )
    return key

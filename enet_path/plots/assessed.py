"""What the figures of an assessment have in common."""

from typing import NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from enet_path import wording
from enet_path.plots.style import GREY, SMALL, open_frame
from enet_path.plots.ticks import write_in_full
from enet_path.records import Description, Floats

MOST_BINS, ROWS_PER_BIN = 10, 15


class Assessed(NamedTuple):
    """An `Assessment`'s rows, and its measures by the words for them."""

    description: Description
    observed: Floats
    predicted: Floats
    weights: Floats
    measures: dict[str, float]

    def measure(self, name: str) -> str:
        """Write a measure after its name."""
        value = self.measures[name]
        words = f"{value:.3f}" if 0 <= value <= 1 else wording.figures(value)
        return f"{name} {'undefined' if np.isnan(value) else words}"

    def title(self, ax: Axes, name: str) -> None:
        """Put a measure above a panel."""
        ax.set_title(self.measure(name), size=SMALL)


class Bins(NamedTuple):
    """The weighted means of rows with like predictions, and each bin's effective count of rows."""

    predicted: Floats
    observed: Floats
    sizes: Floats


def binned(observed: Floats, predicted: Floats, weights: Floats) -> Bins:
    """Divide the rows by their predictions, as evenly as ties allow."""
    count = int(np.clip(len(observed) // ROWS_PER_BIN, 2, MOST_BINS))
    bins = np.quantile(predicted, np.arange(1, count) / count).searchsorted(predicted)
    bins = np.unique(bins, return_inverse=True)[1]
    shares = weights / np.bincount(bins, weights)[bins]
    x, y = (np.bincount(bins, shares * values).astype(float) for values in (predicted, observed))
    return Bins(x, y, 1 / np.bincount(bins, shares**2))


def draw_diagonal(ax: Axes) -> None:
    """Give both axes one scale, and rule the line on which they are equal."""
    open_frame(ax)
    low, high = min(ax.get_xlim() + ax.get_ylim()), max(ax.get_xlim() + ax.get_ylim())
    ax.plot([low, high], [low, high], color=GREY, linewidth=0.8, zorder=0)
    ax.set(xlim=(low, high), ylim=(low, high), aspect="equal")
    is_roomy = ax.bbox.width > 2.4 * ax.figure.dpi and high < 1e5
    for axis in ax.xaxis, ax.yaxis:
        if axis.get_scale() == "linear":
            axis.set_major_locator(ticker.MaxNLocator(6 if is_roomy else 4, steps=[1, 2, 5, 10]))
            write_in_full(axis)

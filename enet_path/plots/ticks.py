"""Tick locators that measure the axis, so that their labels stay apart at any size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis

from enet_path.plots.wording import number
from enet_path.records import Floats

# In multiples of the type size.
DIGIT_WIDTH, LEAST_GAP = 0.64, 3.6


def write_in_full(axis: Axis) -> None:
    """Label each tick with its whole value. A factor in the corner is easily missed."""
    size = np.abs(axis.get_view_interval()).max()
    if axis.get_scale() == "linear" and 1e-3 <= size < 1e6:
        formatter = ticker.ScalarFormatter(useOffset=False)
        formatter.set_scientific(False)
        axis.set_major_formatter(formatter)
    else:
        axis.set_major_formatter(ticker.FuncFormatter(_tick_label))


def _tick_label(value: float, _: int | None) -> str:
    return number(value, digits=6)


def _ems_along(axis: Any, values: Floats) -> Floats:
    """Return how far along the axes the values lie, in multiples of the type size."""
    ax = axis.axes
    pixels = ax.get_xaxis_transform().transform(np.column_stack([values, np.zeros(len(values))]))
    return pixels[:, 0] * 72 / ax.figure.dpi / axis.majorTicks[0].label1.get_fontsize()


def _apart(axis: Any, ticks: Floats) -> bool:
    """Tell whether ticks at these values would leave clear space between their labels."""
    ticks = np.sort(ticks)
    widths = DIGIT_WIDTH * np.array([len(_tick_label(tick, None)) for tick in ticks])
    needed = np.maximum((widths[:-1] + widths[1:]) / 2 + 1, LEAST_GAP)
    return bool(np.all(np.abs(np.diff(_ems_along(axis, ticks))) >= needed))


class RoundAlphas(ticker.Locator):
    """Ticks for a log axis: the densest run of round numbers that has room for its labels.

    A positive `floor` is where the log scale stops. Beyond it there is one tick, at zero.
    """

    axis: Any

    def __init__(self, floor: float) -> None:
        self.floor = floor

    def __call__(self) -> Sequence[float]:
        """Return the ticks for the present limits and width."""
        low, high = sorted(self.axis.get_view_interval())
        zero = [0.0] if low <= 0 else []
        low = max(low, self.floor)
        decades = 10 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
        runs = [np.outer(decades, steps).ravel() for steps in ([1, 2, 5], [1, 3])]
        runs += [decades[::stride] for stride in range(1, len(decades) + 1)]
        if high < 8 * low:
            runs = [np.array(ticker.MaxNLocator(n).tick_values(low, high)) for n in (5, 3, 2, 1)]
        for run in runs:
            ticks = run[(run >= low * (1 - 1e-9)) & (run <= high * (1 + 1e-9))]
            if _apart(self.axis, ticks):
                break
        return [*zero, *(tick for tick in ticks if _apart(self.axis, np.r_[zero, tick]))]


class RoundestFirst(ticker.Locator):
    """Ticks for an uneven scale: each number that has room, trying the roundest first."""

    axis: Any

    def __call__(self) -> Sequence[float]:
        """Return the ticks for the present limits and width."""
        low, high = sorted(self.axis.get_view_interval())
        runs = [
            ticker.MaxNLocator(count, steps=[1, 5, 10]).tick_values(low, high)
            for count in (2, 6, 20, 60)
        ]
        offers = np.concatenate([run[::-1] for run in runs])
        offers = offers[(offers >= low - 1e-9 * (high - low)) & (offers <= high)]
        ticks: list[float] = []
        for offer in offers:
            if _apart(self.axis, np.r_[ticks, offer]):
                ticks.append(offer)
        return sorted(ticks)


class SizeTicks(ticker.Locator):
    """Ticks at solved points where the model's size is new, as far apart as their labels need."""

    axis: Any

    def __init__(self, positions: Floats, labels: list[str]) -> None:
        self.labels = dict(zip(positions, labels, strict=True))
        self.longest = max(map(len, labels))

    def __call__(self) -> Sequence[float]:
        """Return the ticks for the present limits and width."""
        low, high = sorted(self.axis.get_view_interval())
        visible = np.array([position for position in self.labels if low <= position <= high])
        ticks: list[float] = []
        reached, room = -np.inf, max(LEAST_GAP + 1, DIGIT_WIDTH * self.longest + 1)
        for position, along in zip(visible, _ems_along(self.axis, visible), strict=True):
            repeats = bool(ticks) and self.labels[position] == self.labels[ticks[-1]]
            if along >= reached + room and not repeats:
                ticks.append(position)
                reached = along
        return ticks

    def label(self, position: float, _: int | None) -> str:
        """Return the size at a tick."""
        return self.labels.get(position, "")

"""Tick locators that measure the axis, so that their labels stay apart at any size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis

from enet_path.records import Floats
from enet_path.wording import effect_ratio, number

# In multiples of the type size.
DIGIT_WIDTH, LEAST_GAP = 0.64, 3.6
TEN = np.log(10)
LARGEST_EXPONENT = 700  # Of a double.


def write_in_full(axis: Axis) -> None:
    """Label each tick with its whole value. A factor in the corner is easily missed."""
    size = np.abs(axis.get_view_interval()).max()
    if axis.get_scale() == "linear" and 1e-3 <= size < 1e4:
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
        inside = decades[(decades >= low * (1 - 1e-9)) & (decades <= high * (1 + 1e-9))]
        runs += [inside[::stride] for stride in range(1, len(inside) + 1)]
        if high < 8 * low:
            runs = [np.array(ticker.MaxNLocator(n).tick_values(low, high)) for n in (5, 3, 2, 1)]
        for run in runs:
            ticks = run[(run >= low * (1 - 1e-9)) & (run <= high * (1 + 1e-9))]
            if _apart(self.axis, ticks):
                break
        else:
            ticks = ticks[:1]
        return [*zero, *(tick for tick in ticks if _apart(self.axis, np.r_[zero, tick]))]


class EvenTicks(ticker.Locator):
    """Ticks for a short linear axis: the densest even run that has room for its labels."""

    axis: Any

    def __call__(self) -> Sequence[float]:
        """Return the ticks for the present limits and width."""
        low, high = sorted(self.axis.get_view_interval())
        for count in 10, 6, 4, 3, 2, 1:
            run = ticker.MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high)
            ticks = run[(run >= low) & (run <= high)]
            if _apart(self.axis, ticks):
                return list(ticks)
        return sorted(ticks, key=abs)[:1]


class RoundestFirst(ticker.Locator):
    """Ticks for an uneven scale: each number that has room, trying the roundest first."""

    axis: Any

    def __call__(self) -> Sequence[float]:
        """Return the ticks for the present limits and width."""
        low, high = sorted(self.axis.get_view_interval())
        # The finest runs are for the top end, which is the one that gets stretched.
        starts = [low, low, *(high - (high - low) / 3**k for k in range(9))]
        runs = [
            np.flip(ticker.MaxNLocator(count, steps=[1, 5, 10]).tick_values(start, high))
            for start, count in zip(starts, (2, 6, *[20] * 9), strict=True)
        ]
        # A run has a say only where its steps are wide: elsewhere it would offer 0.17 for 0.2.
        offers = np.concatenate(
            [run[np.abs(np.gradient(_ems_along(self.axis, run))) > LEAST_GAP / 3] for run in runs]
        )
        offers = offers[(offers >= low - 1e-9 * (high - low)) & (offers <= high)]
        return _first_with_room(self.axis, offers, _tick_label)


class RoundRatios(ticker.Locator):
    """Ticks at round ratios, on a linear axis of their logarithms."""

    axis: Any

    def __call__(self) -> Sequence[float]:
        """Return the ticks for the present limits and width."""
        low, high = sorted(self.axis.get_view_interval())
        if high - low < np.log(5):
            # Each side of 1 gets its own step, since ratios under 1 lie farther apart.
            even = ticker.MaxNLocator(5, steps=[1, 2, 5, 10])
            ratios = np.concatenate(
                [even.tick_values(*sorted([1, np.exp(end)])) for end in (low, high)]
            )
            offers = np.log(ratios[ratios > 0])
        else:
            decades = ticker.MaxNLocator(7, integer=True).tick_values(*np.divide([low, high], TEN))
            offers = TEN * decades
            if high - low < 4 * TEN:
                offers = np.add.outer(np.log([1, 2, 5, 3]), offers).ravel()
        offers = np.r_[0, offers]
        return _first_with_room(self.axis, offers[(offers >= low) & (offers <= high)], self.label)

    def label(self, position: float, _: int | None) -> str:
        """Return the ratio at a tick."""
        if abs(position) > LARGEST_EXPONENT:
            return effect_ratio(position)
        return number(np.exp(position), 12 if abs(position) < 1 else 6)


def _first_with_room(axis: Any, offers: Floats, label: Callable[[float, None], str]) -> list[float]:
    """Take each offer in turn if its label would be clear of those already taken."""
    along = _ems_along(axis, offers)
    widths = DIGIT_WIDTH * np.array([len(label(offer, None)) for offer in offers])
    free, ticks = np.ones(len(offers), bool), []
    while free.any():
        taken = free.argmax()
        ticks.append(offers[taken])
        free &= np.abs(along - along[taken]) >= np.maximum(
            (widths + widths[taken]) / 2 + 1, LEAST_GAP
        )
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

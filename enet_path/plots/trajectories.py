"""One panel of trajectories: a few in colour, and the rest in grey."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from enet_path import effects, wording
from enet_path.effects import Curves, View
from enet_path.palette import PALETTE
from enet_path.plots.canvas import Canvas
from enet_path.plots.labels import CHARACTER, NAME_WIDTH, labels_for
from enet_path.plots.marks import MarkedPath
from enet_path.plots.roster import Highlight, Roster, how_many
from enet_path.plots.style import GREY, Key, ink, note, open_frame, say_empty, tally
from enet_path.plots.ticks import write_in_full
from enet_path.records import Floats, Indices

MOST_GREY_LINES = 300
KEY_WIDTH = 1.35  # In inches.
DASHED = (0, (4, 1.6))


class Drawn(NamedTuple):
    """A panel's named curves, and key entries for its other curves and for its symbols."""

    curves: list[Line2D]
    counts: Key
    symbols: Key


@dataclass(frozen=True)
class Cast:
    """The members to colour and name. Panels that share a cast share colours."""

    roster: Roster
    named: Indices
    labels: list[str]
    highlighted: bool = False
    colours: Sequence[str] = PALETTE
    most_grey: int = MOST_GREY_LINES
    banded: bool = True  # Whether a band covers the grey curves when only some are drawn.

    @classmethod
    def choose(
        cls,
        roster: Roster,
        views: Sequence[View],
        canvas: Canvas,
        highlight: Highlight,
        n_labels: int | None,
    ) -> "Cast":
        """Name the highlighted members, or else the views' leading ones, to suit the canvas."""
        count, columns, wrap = len(PALETTE), NAME_WIDTH, True
        if canvas.borrowed:
            width, height = canvas.ems()
            count = int(np.clip(height - 4, 3, count))
            columns, wrap = int(np.clip(0.7 * width, 10, columns)), height > 30
        count = how_many(n_labels, count)
        named = roster.find(highlight)
        if named is None:
            named = effects.leading(views, count)
        return cls(
            roster, named, labels_for(roster, named, columns, wrap=wrap), highlight is not None
        )

    @property
    def names_size(self) -> tuple[float, float]:
        """Estimate the inches that the names take up in the margin, across and down."""
        lines = [line for label in self.labels for line in label.split("\n")]
        return 0.3 + CHARACTER * max(map(len, lines), default=0), 0.15 * len(lines)

    @property
    def margin(self) -> tuple[float, float]:
        """The same, but wide enough for a key too."""
        across, down = self.names_size
        return max(across, KEY_WIDTH), down

    def draw(self, ax: Axes, curves: Curves, marked: MarkedPath, positions: Floats) -> Drawn:
        """Draw the curves at the path's first points, as many as there are `positions`."""
        open_frame(ax)
        ax.axhline(0, color=ink(), linewidth=0.6, zorder=1.5)
        counts = self._draw_others(ax, curves, positions)
        values = curves.heights(self.named)[:, : len(positions)]
        free = self.roster.unpenalised[self.named]
        lines = []
        for rank, (label, colour) in enumerate(zip(self.labels, cycle(self.colours))):
            lines += ax.plot(
                positions,
                _without_flat_zeros(values[rank]),
                color=colour,
                label=label,
                linewidth=1.6,
                linestyle=DASHED if free[rank] else "-",
                marker="o" if len(positions) == 1 else "",
                zorder=3 - rank / len(self.labels),
                gid="feature",
            )
        if marked.marks:
            first = marked.marks[0]
            heights = np.array([first.of(row) for row in values])
            active = np.flatnonzero(heights)
            place = np.full(len(active), marked.position(first, positions))
            colours = [lines[i].get_color() for i in active]
            ax.scatter(place, heights[active], 20, colours, linewidths=0, zorder=4)
        symbols = marked.draw_unconverged(ax, positions)
        if self.roster.unpenalised.any():
            symbols["unpenalised"] = Line2D([], [], color=ink(), linewidth=1, linestyle=DASHED)
        if not (curves.entries < len(positions)).any():
            ax.update_datalim([(positions[0], -1), (positions[0], 1)])
            say_empty(ax)
        symbols |= self._scale_to_the_penalised(ax, curves, len(positions))
        write_in_full(ax.yaxis)
        return Drawn(lines, counts, symbols)

    def _scale_to_the_penalised(self, ax: Axes, curves: Curves, shown: int) -> Key:
        """Let curves that would flatten the rest run off the scale, unless they were asked for."""
        if not self.roster.unpenalised.any():
            return {}
        dwarfing = self.roster.dwarfing(curves.peaks(range(shown)))
        if self.highlighted:
            dwarfing[self.named] = False
        if not dwarfing.any():
            return {}
        low, high = _envelope(curves.without(dwarfing), shown)
        room = 0.12 * (high.max() - low.min())
        ax.set_ylim(low.min() - room, high.max() + room)
        return note(f"{dwarfing.sum():,} off the scale")

    def _draw_others(self, ax: Axes, curves: Curves, positions: Floats) -> Key:
        """Draw the unnamed curves in one collection, and count them for the key."""
        shown, entries = len(positions), curves.entries.copy()
        entries[self.named] = -1
        others = np.flatnonzero((entries >= 0) & (entries < shown))
        never = int(np.sum(entries == curves.values.shape[0]))
        later = int(np.sum(entries >= shown)) - never
        key: Key = {}
        if len(others):
            label = wording.counted(len(others), "other", "others")
            if not len(self.named):
                label = self.roster.count(len(others))
            crowded = len(others) > self.most_grey
            if crowded and self.banded:
                low, high = _envelope(curves.without(self.named), shown)
                ax.fill_between(positions, low, high, color=GREY, alpha=0.2, lw=0, gid="envelope")
            if crowded:
                others = _sample(others, curves.peaks(range(shown)), self.most_grey)
                label += f" ({len(others)} drawn)"
            values = curves.heights(others)[:, :shown]
            if shown == 1:
                ax.scatter(np.full(len(others), positions[0]), values[:, 0], 8, GREY, gid="others")
            else:
                free = self.roster.unpenalised[others]
                lines = LineCollection(
                    [np.column_stack([positions, _without_flat_zeros(row)]) for row in values],
                    colors=GREY,
                    linewidths=0.4 if crowded else 0.6,
                    linestyles=[DASHED if dashed else "-" for dashed in free],
                    alpha=0.5 if crowded else 0.8,
                    zorder=1,
                    rasterized=len(others) >= MOST_GREY_LINES,
                    gid="others",
                )
                ax.add_collection(lines, autolim=False)
                ax.update_datalim([(positions[0], values.min()), (positions[0], values.max())])
            key[label] = Line2D([], [], color=GREY, linewidth=1)
        key |= tally(later, "enters later", "enter later")
        return key | tally(never, "never enters", "never enter")


def _envelope(curves: Curves, shown: int) -> Floats:
    """Return the lowest and the highest of the curves at each of the first points."""
    rows = curves.rows(range(shown))
    return np.transpose([(row.min(initial=0), row.max(initial=0)) for _, row in rows])


def _sample(members: Indices, sizes: Floats, count: int) -> Indices:
    """Pick the largest, which are seen one by one, and a sample to show the rest's density."""
    by_size = members[np.argsort(-sizes[members], kind="stable")]
    half = count // 2
    return by_size[np.r_[:half, np.linspace(half, len(members) - 1, half).astype(np.intp)]]


def _without_flat_zeros(values: Floats) -> Floats:
    """Leave gaps where a feature is out of the model, so that curves do not paint the axis."""
    near = np.convolve(values != 0, [1, 1, 1])[1:-1] > 0
    return np.where(near, values, np.nan)

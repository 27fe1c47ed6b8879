"""One panel of coefficient trajectories: a few in colour, and the rest in grey."""

from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from enet_path import effects
from enet_path.palette import PALETTE
from enet_path.plots import features, wording
from enet_path.plots.canvas import Canvas
from enet_path.plots.margin import MarginNames
from enet_path.plots.marks import MarkedPath
from enet_path.plots.style import GREY, Key, ink, margin_key, open_frame, say_empty, tally
from enet_path.plots.ticks import write_in_full
from enet_path.records import Description, Floats, Indices, PathRecord

USUAL_NAMES = 10
MOST_GREY_LINES = 300
DASHED = (0, (4, 1.6))


class Drawn(NamedTuple):
    """A panel's named curves, and key entries for its other features and for its symbols."""

    curves: list[Line2D]
    counts: Key
    symbols: Key


@dataclass(frozen=True)
class Cast:
    """The features to colour and name. Panels that share a cast share colours."""

    description: Description
    scales: Floats
    named: Indices
    labels: list[str]

    def draw(self, ax: Axes, marked: MarkedPath, positions: Floats) -> Drawn:
        """Draw the path's first points, as many as there are `positions`."""
        open_frame(ax)
        ax.axhline(0, color=ink(), linewidth=0.6, zorder=1.5)
        counts = self._draw_others(ax, marked.path, positions)
        values = features.columns(marked.path, self.scales, self.named)[:, : len(positions)]
        free = self.description.penalty_factor[self.named] == 0
        curves = []
        for rank, (label, colour) in enumerate(zip(self.labels, cycle(PALETTE))):
            curves += ax.plot(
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
            colours = [curves[i].get_color() for i in active]
            ax.scatter(place, heights[active], 20, colours, linewidths=0, zorder=4)
        symbols = marked.draw_unconverged(ax, positions)
        if (self.description.penalty_factor == 0).any():
            symbols["unpenalised"] = Line2D([], [], color=ink(), linewidth=1, linestyle=DASHED)
        if not marked.path.n_active[: len(positions)].any():
            ax.update_datalim([(positions[0], -1), (positions[0], 1)])
            say_empty(ax)
        write_in_full(ax.yaxis)
        return Drawn(curves, counts, symbols)

    def _draw_others(self, ax: Axes, path: PathRecord, positions: Floats) -> Key:
        """Draw the unnamed features in one collection, and count them for the key."""
        shown, entries = len(positions), features.entry_points(path)
        entries[self.named] = -1
        others = np.flatnonzero((entries >= 0) & (entries < shown))
        never = int(np.sum(entries == len(path.alphas)))
        later = int(np.sum(entries >= shown)) - never
        key: Key = {}
        if len(others):
            label = wording.counted(len(others), "other", "others")
            if not len(self.named):
                label = wording.counted(len(others), "feature", "features")
            crowded = len(others) > MOST_GREY_LINES
            if crowded:
                others = self._draw_envelope(ax, path, positions, others)
                label += f" ({len(others)} drawn)"
            values = features.columns(path, self.scales, others)[:, :shown]
            if shown == 1:
                ax.scatter(np.full(len(others), positions[0]), values[:, 0], 8, GREY, gid="others")
            else:
                free = self.description.penalty_factor[others] == 0
                lines = LineCollection(
                    [np.column_stack([positions, _without_flat_zeros(row)]) for row in values],
                    colors=GREY,
                    linewidths=0.4 if crowded else 0.6,
                    linestyles=[DASHED if dashed else "-" for dashed in free],
                    alpha=0.5 if crowded else 0.8,
                    zorder=1,
                    rasterized=crowded,
                    gid="others",
                )
                ax.add_collection(lines, autolim=False)
                ax.update_datalim([(positions[0], values.min()), (positions[0], values.max())])
            key[label] = Line2D([], [], color=GREY, linewidth=1)
        key |= tally(later, "enters later", "enter later")
        return key | tally(never, "never enters", "never enter")

    def _draw_envelope(
        self, ax: Axes, path: PathRecord, positions: Floats, others: Indices
    ) -> Indices:
        """Shade the range of all the others, and return the few hundred to draw as lines."""
        points, scales = range(len(positions)), self.scales.copy()
        scales[self.named] = 0
        rows = effects.rows(path, scales, points)
        low, high = np.transpose([(row.min(initial=0), row.max(initial=0)) for _, row in rows])
        ax.fill_between(positions, low, high, color=GREY, alpha=0.2, lw=0, gid="envelope")
        by_size = others[np.argsort(-effects.peaks(path, scales, points)[others], kind="stable")]
        # The largest are seen one by one. An even sample of the rest shows their density.
        half = MOST_GREY_LINES // 2
        sample = np.linspace(half, len(others) - 1, half).astype(np.intp)
        return by_size[np.r_[:half, sample]]


def choose_cast(
    description: Description,
    path: PathRecord,
    canvas: Canvas,
    sizes: list[Floats],
    units: str,
    highlight: features.Highlight,
    n_labels: int | None,
) -> Cast:
    """Name the highlighted features, or else the largest by `sizes`, to suit the canvas."""
    count, columns, wrap = USUAL_NAMES, wording.NAME_WIDTH, True
    if canvas.borrowed:
        width, height = canvas.ems()
        count = int(np.clip(height - 4, 3, count))
        columns, wrap = int(np.clip(0.7 * width, 10, columns)), height > 30
    count = features.how_many(n_labels, count)
    named = features.find(description, highlight)
    if named is None:
        named = effects.largest(sizes, count)
        # In order of entry, so that a path has the same colours whichever alpha is marked.
        named = named[np.lexsort([named, features.entry_points(path)[named]])]
    labels = wording.feature_labels(description, named, columns, wrap=wrap)
    return Cast(description, features.unit_scales(description, units), named, labels)


def margin_size(labels: list[str]) -> tuple[float, float]:
    """Estimate the inches that names take up in the margin, across and down."""
    lines = [line for label in labels for line in label.split("\n")]
    return 0.3 + 0.066 * max([16, *map(len, lines)]), 0.15 * len(lines)


def fill_margin(ax: Axes, curves: list[Line2D], key: Key) -> None:
    """Name the curves to the right of the panel, above its key."""
    # Beside an axis label there is spare room, and using it leaves the names near their curves.
    legend = margin_key(ax, key, drop=0.4 if ax.get_xlabel() else 0)
    if curves:
        ax.add_artist(MarginNames(ax, curves, legend))


def _without_flat_zeros(values: Floats) -> Floats:
    """Leave gaps where a feature is out of the model, so that curves do not paint the axis."""
    near = np.convolve(values != 0, [1, 1, 1])[1:-1] > 0
    return np.where(near, values, np.nan)

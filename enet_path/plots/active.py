"""The active-set chart: a row for each feature, with a bar wherever it is in the model."""

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PolyCollection

from enet_path import effects
from enet_path.plots import features, wording
from enet_path.plots.canvas import Canvas
from enet_path.plots.horizontal import Horizontal, cell_edges, stretches
from enet_path.plots.marks import one_path
from enet_path.plots.style import (
    GREY,
    NEGATIVE,
    POSITIVE,
    Key,
    literal,
    margin_key,
    open_frame,
    say_empty,
    tally,
)
from enet_path.records import Study

USUAL_ROWS = 30
HALF_BAR = 0.33


def draw_active_sets(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    highlight: features.Highlight = None,
    n_labels: int | None = None,
) -> None:
    """Draw the first features to enter, in that order. `draw` describes the options."""
    description, marked = study.description, one_path(study, l1_ratio, alpha)
    path, horizontal = marked.path, Horizontal(x, description)
    positions, entries = horizontal.positions(path), features.entry_points(path)
    enters = entries < len(positions)

    font_size, name_width, room = 0.833 * mpl.rcParams["font.size"], 40, USUAL_ROWS
    if canvas.borrowed:
        width, height = canvas.ems()
        name_width, room = int(np.clip(0.6 * width, 10, name_width)), max(int(0.75 * height), 1)
    count = features.how_many(n_labels, min(USUAL_ROWS, room))
    asked = features.find(description, highlight)
    rows = np.flatnonzero(enters) if asked is None else asked
    # Of those that enter between the same two points, the largest on arrival probably came first.
    arrival = np.zeros(description.n_features)
    for point, (active, values) in enumerate(effects.rows(path, description.feature_sds)):
        new = entries[active] == point
        arrival[active[new]] = np.abs(values[new])
    rows = rows[np.lexsort([-arrival[rows], entries[rows]])]
    if asked is None:
        rows = rows[:count]
    labels = wording.feature_labels(description, rows, name_width, wrap=False)

    longest = max(map(len, labels), default=0)
    (ax,) = canvas.panels((6.4 + 0.066 * longest, 1.1 + 0.175 * max(len(rows), 9)))
    horizontal.span(ax, positions)
    horizontal.size_axis(ax, path, positions)
    open_frame(ax)
    edges = cell_edges(ax, positions)
    coefs = features.columns(path, np.ones(description.n_features), rows)
    key: Key = {}
    for name, colour, holds in ("positive", POSITIVE, coefs > 0), ("negative", NEGATIVE, coefs < 0):
        bars = [
            [(a, row - HALF_BAR), (b, row - HALF_BAR), (b, row + HALF_BAR), (a, row + HALF_BAR)]
            for row in range(len(rows))
            for a, b in stretches(edges, holds[row])
        ]
        collection = PolyCollection(bars, color=colour, linewidth=0.3, gid=name)
        key[name] = ax.add_collection(collection, autolim=False)
    key |= marked.draw_marks(ax, positions) | marked.draw_unconverged(ax, positions)
    omitted, never = int(enters.sum() - enters[rows].sum()), int(np.sum(~enters))
    key |= tally(omitted, "more enters", "more enter") | tally(never, "never enters", "never enter")
    margin_key(ax, key)

    if canvas.borrowed:
        font_size *= min(1, room / max(len(rows), 1))
    ax.set_ylim(max(len(rows), min(room, 5)) - 0.3, -0.7)  # a lone bar must not fill the panel
    ax.set_yticks(range(len(rows)), labels, fontsize=font_size, parse_math=False)
    for label in ax.get_yticklabels():
        literal(label)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color=GREY, alpha=0.4, linewidth=0.5)
    ax.set_axisbelow(True)
    literal(ax.set_xlabel(horizontal.label(path.l1_ratio)))
    if not enters.any():
        say_empty(ax)

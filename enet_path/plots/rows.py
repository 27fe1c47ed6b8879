"""A panel with a named row for each member."""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from enet_path.plots.canvas import Canvas
from enet_path.plots.labels import CHARACTER, labels_for
from enet_path.plots.roster import Roster
from enet_path.plots.style import GREY, SMALL, literal, open_frame
from enet_path.records import Indices
from enet_path.wording import shorten

WIDEST_NAME, WIDEST_HEADING = 40, 16
LEAST_KEPT = 0.8  # The share of a panel's width that is left once its labels have their room.
FEWEST_SLOTS = 5  # A lone row must not fill the panel.


def room_for_rows(canvas: Canvas, wanted: int) -> int:
    """Return how many of the rows that are wanted the canvas holds at the usual type size."""
    return int(np.clip(0.75 * canvas.ems()[1], 1, wanted)) if canvas.borrowed else wanted


@dataclass(frozen=True)
class Rows:
    """The labels of a panel's rows, from the top, and their type size."""

    labels: list[str]
    type_size: float

    @classmethod
    def of(cls, roster: Roster, members: Indices, canvas: Canvas) -> "Rows":
        """Name members to suit the canvas."""
        size, width = 0.833 * mpl.rcParams["font.size"], WIDEST_NAME
        if canvas.borrowed:
            width = int(np.clip(0.6 * canvas.ems()[0], 10, width))
            size *= room_for_rows(canvas, len(members) or 1) / (len(members) or 1)
        return cls(labels_for(roster, members, width, wrap=False), size)

    @property
    def width(self) -> float:
        """Estimate the inches that the labels take up."""
        return CHARACTER * max(map(len, self.labels), default=0)

    def draw(self, ax: Axes, *, named: bool = True) -> None:
        """Put row i at height i, counting down, with a faint line to lead the eye."""
        open_frame(ax)
        ax.set_ylim(max(len(self.labels), FEWEST_SLOTS) - 0.3, -0.7)
        places = range(len(self.labels))
        ax.set_yticks(
            places,
            self.labels if named else [""] * len(places),
            fontsize=self.type_size,
            parse_math=False,
        )
        for label in ax.get_yticklabels():
            literal(label)
        ax.tick_params(axis="y", length=0)
        ax.grid(axis="y", color=GREY, alpha=0.4, linewidth=0.5)
        ax.set_axisbelow(True)


def spaced_names(names: Sequence[str], most: int) -> tuple[range, list[str]]:
    """Return the places of at most so many names, evenly spaced, and their labels."""
    places = range(0, len(names), -(-len(names) // most))
    return places, [shorten(names[place], WIDEST_HEADING) for place in places]


def name_columns(ax: Axes, names: Sequence[str]) -> None:
    """Name a table's columns, upright if they would touch."""
    inches = LEAST_KEPT * ax.bbox.width / ax.figure.dpi * 10 / mpl.rcParams["font.size"]
    places, labels = spaced_names(names, max(int(inches / (2 * CHARACTER)), 1))
    crowded = CHARACTER * (max(map(len, labels)) + 0.5) * len(labels) > inches
    ax.set_xticks(places, labels, size=SMALL, rotation=90 * crowded)
    for label in ax.get_xticklabels():
        literal(label)

"""A panel with a named row for each member."""

from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from enet_path.plots.canvas import Canvas
from enet_path.plots.labels import CHARACTER, labels_for
from enet_path.plots.roster import Roster
from enet_path.plots.style import GREY, literal, open_frame
from enet_path.records import Indices

WIDEST_NAME = 40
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

    def draw(self, ax: Axes) -> None:
        """Put row i at height i, counting down, with a faint line to lead the eye."""
        open_frame(ax)
        ax.set_ylim(max(len(self.labels), FEWEST_SLOTS) - 0.3, -0.7)
        places = range(len(self.labels))
        ax.set_yticks(places, self.labels, fontsize=self.type_size, parse_math=False)
        for label in ax.get_yticklabels():
            literal(label)
        ax.tick_params(axis="y", length=0)
        ax.grid(axis="y", color=GREY, alpha=0.4, linewidth=0.5)
        ax.set_axisbelow(True)

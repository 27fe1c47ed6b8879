"""The active-set chart: a row for each feature, with a bar wherever it is in the model."""

import numpy as np
from matplotlib.collections import PolyCollection

from enet_path import wording
from enet_path.effects import Curves
from enet_path.palette import NEGATIVE, POSITIVE
from enet_path.plots.canvas import Canvas
from enet_path.plots.horizontal import Horizontal, cell_edges, stretches
from enet_path.plots.lens import Lens, Output
from enet_path.plots.marks import one_path
from enet_path.plots.roster import Highlight, how_many
from enet_path.plots.rows import Rows, room_for_rows
from enet_path.plots.style import GREY, SMALL, Key, ink, literal, margin_key, note, say_empty, tally
from enet_path.records import Floats, Indices, Mask, Study

# There are more rows than usual where that shows the whole of the marked model.
USUAL_ROWS, MOST_ROWS = 30, 45
HALF_BAR = 0.33


def draw_active_sets(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    output: Output = None,
    by: str | None = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
) -> None:
    """Draw the marked model's features, then the first to enter. `draw` describes the options."""
    description, marked = study.description, one_path(study, l1_ratio, alpha)
    path, horizontal = marked.path, Horizontal(x, description)
    lens = Lens.of(description, output, by)
    roster, curves = lens.roster, lens.curves(path)
    positions = horizontal.positions(path)
    enters = curves.entries < len(positions)

    sizes = curves.peaks([round(mark.point) for mark in marked.marks[:1]])
    chosen = sizes > 0
    wanted = max(int(chosen.sum()), USUAL_ROWS) if chosen.sum() <= MOST_ROWS else USUAL_ROWS
    count = how_many(n_labels, room_for_rows(canvas, wanted))
    members = roster.find(highlight)
    if members is None:
        members = _by_entry(curves, np.flatnonzero(enters))
        members = members[np.argsort(-sizes[members], kind="stable")][:count]
    members = _by_entry(curves, members)
    members = members[np.argsort(~chosen[members], kind="stable")]
    rows = Rows.of(roster, members, canvas)

    (ax,) = canvas.panels((6.4 + rows.width, 1.1 + 0.175 * max(len(members), 9)))
    horizontal.span(ax, positions)
    horizontal.size_axis(ax, lens, path, positions)
    rows.draw(ax)
    edges = cell_edges(ax, positions)
    coefs = curves.values[:, members].toarray().T
    key: Key = {}
    for name, colour, holds in _states(coefs, lens.has_sign[members], lens.is_signed):
        bars = [
            [(a, row - HALF_BAR), (b, row - HALF_BAR), (b, row + HALF_BAR), (a, row + HALF_BAR)]
            for row in range(len(members))
            for a, b in stretches(edges, holds[row])
        ]
        collection = PolyCollection(bars, color=colour, linewidth=0.3, gid=name)
        key[name] = ax.add_collection(collection, autolim=False)
    key |= marked.draw_marks(ax, positions) | marked.draw_unconverged(ax, positions)
    shown = int(chosen[members].sum())
    if 0 < shown < len(members):
        rule = ax.axhline(shown - 0.5, color=ink(), linewidth=0.7, linestyle="--", gid="divider")
        key["chosen above this line"] = rule
    if highlight is None and 0 < shown < chosen.sum():
        key |= note(f"the {shown:,} largest of\nthe {chosen.sum():,} chosen")
    omitted, never = int(enters.sum() - enters[members].sum()), int(np.sum(~enters))
    key |= tally(omitted, "more enters", "more enter") | tally(never, "never enters", "never enter")
    margin_key(ax, key | marked.caution())
    literal(ax.set_xlabel(horizontal.label(marked.penalty)))
    if lens.output is not None:
        literal(ax.set_title(wording.response(description, lens.output), size=SMALL, loc="left"))
    if not enters.any():
        say_empty(ax)


def _states(heights: Floats, has_sign: Mask, all_signed: bool) -> list[tuple[str, str, Mask]]:
    """Return the name and colour of each kind of bar, and the cells that it covers."""
    signed = has_sign[:, None]
    signs = [("positive", POSITIVE, signed & (heights > 0)), ("negative", NEGATIVE, heights < 0)]
    if all_signed:
        return signs
    if not has_sign.any():
        return [("in the model", POSITIVE, heights > 0)]
    return [*signs, ("group in the model", GREY, ~signed & (heights > 0))]


def _by_entry(curves: Curves, members: Indices) -> Indices:
    """Sort by entry. Of those that enter together, the largest on arrival probably came first."""
    arrival = np.zeros(len(curves.scales))
    points = np.unique(curves.entries[members])
    points = points[points < curves.values.shape[0]]
    for point, (active, heights) in zip(points, curves.rows(points), strict=True):
        new = curves.entries[active] == point
        arrival[active[new]] = np.abs(heights[new])
    return members[np.lexsort([-arrival[members], curves.entries[members]])]

"""A model of several classes or responses: a row for each feature, and a column for each output."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from enet_path import effects, wording
from enet_path.plots.bars import draw_bars
from enet_path.plots.canvas import Canvas, label_grid
from enet_path.plots.labels import CHARACTER
from enet_path.plots.roster import Roster
from enet_path.plots.rows import FEWEST_SLOTS, Rows, name_columns
from enet_path.plots.style import SMALL, Key, colour_bar, literal, sign_colours
from enet_path.plots.ticks import EvenTicks, write_in_full
from enet_path.records import Description, Floats, Indices, Mask, ModelRecord

MOST_BAR_PANELS = 5  # More outputs get a coloured cell each.
HEADING_WIDTH = 16
ONE_LINE = 66  # The characters of an axis label that fit under the panels.


def draw_by_output(
    model: ModelRecord, canvas: Canvas, roster: Roster, members: Indices, units: str
) -> tuple[list[Axes], Key]:
    """Draw the members' effects on every output. Return the panels, and entries for their key."""
    description = model.description
    values = np.zeros((len(members), description.n_outputs))
    active = np.isin(members, model.active_set)
    values[active] = model.values.T[model.active_set.searchsorted(members[active])]
    values *= effects.unit_scales(description, units)[members, None]
    if description.classes is not None:  # The features that mark one class belong together.
        order = np.argsort(np.abs(values).argmax(axis=1), kind="stable")
        members, values = members[order], values[order]
    rows, label = Rows.of(roster, members, canvas), wording.coefficient_label(description, units)
    height = 1.6 + 0.19 * max(len(members), FEWEST_SLOTS)
    sizes = np.zeros(description.n_features)
    sizes[members] = np.hypot.reduce(values, axis=1)
    dwarfing, count = roster.dwarfing(sizes)[members], description.n_outputs
    if count > MOST_BAR_PANELS:
        height += CHARACTER * min(max(map(len, description.output_names)), HEADING_WIDTH)
        axes = canvas.panels((min(2.8 + 0.24 * count, 9) + rows.width, max(height, 3.4)))
        rows.draw(axes[0])
        _draw_cells(axes[0], description, values, dwarfing, label)
        return axes, {}
    axes = canvas.panels((max(1.5 * count, 5) + rows.width, height), count, count)
    for ax in axes:
        rows.draw(ax, named=ax is axes[0])
    key = _draw_columns(axes, description, values, roster.unpenalised[members], dwarfing)
    label_grid(axes, label if len(label) > ONE_LINE else label.replace("\n", " "))
    return axes, key


def _draw_columns(
    axes: list[Axes], description: Description, values: Floats, unpenalised: Mask, dwarfing: Mask
) -> Key:
    """Draw a panel of bars for each output. Classes share a scale; responses have their own."""
    key: Key = {}
    for output, (ax, own) in enumerate(zip(axes, values.T, strict=True)):
        scale = own if description.classes is None else values
        key |= draw_bars(ax, own, unpenalised, scale[~dwarfing])
        ax.xaxis.set_major_locator(EvenTicks())
        write_in_full(ax.xaxis)
        heading = wording.shorten(wording.output_heading(description, output), HEADING_WIDTH)
        literal(ax.set_title(heading, size=SMALL, weight="bold"))
    return key


def _draw_cells(
    ax: Axes, description: Description, values: Floats, dwarfing: Mask, label: str
) -> None:
    """Colour a cell for each effect."""
    count, limit = description.n_outputs, np.abs(values[~dwarfing]).max(initial=0) or 1.0
    edges = np.arange(count + 1) - 0.5, np.arange(len(values) + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, norm=Normalize(-limit, limit), cmap=sign_colours(ax))
    mesh.set(edgecolor=ax.get_facecolor(), linewidth=min(1, 20 / count), gid="cells")
    ax.grid(False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    name_columns(ax, description.output_names)
    literal(ax.set_xlabel(wording.shorten(description.target or description.output_noun, 40)))
    bar = colour_bar(ax, mesh, label, "both" if dwarfing.any() else "neither", width=0.035)
    bar.locator = ticker.MaxNLocator(6, steps=[1, 2, 5, 10], symmetric=True)

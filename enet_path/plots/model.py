"""The chosen model: its effects as named bars, largest first, beside their values."""

import textwrap
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.transforms import ScaledTranslation

from enet_path import effects, wording
from enet_path.palette import NEGATIVE, POSITIVE
from enet_path.plots.canvas import Canvas
from enet_path.plots.chosen import effects_of, title_of
from enet_path.plots.roster import Highlight, Roster, how_many
from enet_path.plots.rows import FEWEST_SLOTS, Rows, room_for_rows
from enet_path.plots.style import SMALL, Key, foot_key, ink, literal, note, say_empty
from enet_path.plots.ticks import DIGIT_WIDTH, RoundRatios, write_in_full
from enet_path.records import Description, Floats, Mask, ModelRecord

# There are more rows than usual where that shows the whole model.
USUAL_ROWS, MOST_ROWS = 20, 30
BAR_HEIGHT = 0.66
ONE_LINE = 44  # The characters of an axis label that fit under the bars.


def draw_effects(
    model: ModelRecord,
    canvas: Canvas,
    *,
    units: str = "sd",
    highlight: Highlight = None,
    n_labels: int | None = None,
) -> None:
    """Draw a bar for each of the largest effects. `draw_model` describes the options."""
    description, roster = model.description, Roster.of(model.description)
    values, size = effects_of(model, units), len(model.active_set)
    count = how_many(
        n_labels, room_for_rows(canvas, MOST_ROWS if size <= MOST_ROWS else USUAL_ROWS)
    )
    members = roster.find(highlight)
    if members is None:
        # Only per SD can features be compared, so that decides which are shown.
        members = effects.largest([np.abs(effects_of(model, "sd")), np.abs(values)], count)
    members = members[np.argsort(-np.abs(values[members]), kind="stable")]
    rows = Rows.of(replace(roster, remark=partial(_level_remark, description)), members, canvas)

    (ax,) = canvas.panels((5.6 + rows.width, 1.55 + 0.21 * max(len(members), FEWEST_SLOTS)))
    rows.draw(ax)
    sizes = np.zeros(len(values))
    sizes[members] = np.abs(values[members])
    key = draw_bars(
        ax, values[members], roster.unpenalised[members], roster.dwarfing(sizes)[members]
    )
    ratio = description.distribution.ratio_name
    if ratio:
        ax.xaxis.set_major_locator(locator := RoundRatios())
        ax.xaxis.set_major_formatter(ticker.FuncFormatter(locator.label))
        measure = f"{ratio} for {wording.response(description)}"
        label = f"{measure}\n{wording.per_unit(units)} (log scale)"
    else:
        ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10]))
        write_in_full(ax.xaxis)
        label = wording.coefficient_label(description, units)
    lines = [label] if len(label) <= ONE_LINE else label.split("\n")
    literal(ax.set_xlabel("\n".join(textwrap.fill(line, ONE_LINE) for line in lines)))
    write = wording.effect_ratio if ratio else wording.figures
    columns = {
        f"{ratio or 'change'}\nper {word}": [
            write(value) for value in effects_of(model, per)[members]
        ]
        for per, word in (("sd", "SD"), ("original", "unit"))
    }
    if len(members):
        write_columns(ax, columns, rows.type_size)
    if omitted := size - int(np.isin(members, model.active_set).sum()):
        key |= note(f"{omitted:,} more in the model, not shown")
    foot_key(ax, key)
    literal(ax.set_title(title_of(model), loc="left", size=SMALL))
    if not size:
        say_empty(ax)


def _level_remark(description: Description, feature: int) -> str:
    """Name the level that a level's effect is measured against, and say if it is rare."""
    level = description.level(feature)
    against = f"vs {wording.shorten(level.reference, 16)}" if level and level.reference else ""
    return ", ".join(filter(None, [against, wording.rarity(description, feature)]))


def draw_bars(ax: Axes, values: Floats, unpenalised: Mask, dwarfing: Mask) -> Key:
    """Draw a bar from zero in each row. The `dwarfing` ones end in an arrow at the scale's end."""
    low, high = values[~dwarfing].min(initial=0), values[~dwarfing].max(initial=0)
    span = high - low or 10.0
    lengths = np.clip(values, low - 0.2 * span, high + 0.2 * span)
    ax.set_xlim(lengths.min(initial=0) - 0.05 * span, lengths.max(initial=0) + 0.05 * span)
    ax.axvline(0, color=ink(), linewidth=0.8)
    ax.spines["left"].set_visible(False)
    for row, length in enumerate(lengths):
        colour = POSITIVE if length > 0 else NEGATIVE
        fill = ax.get_facecolor() if unpenalised[row] else colour
        base = length - np.sign(length) * 0.05 * span * dwarfing[row]
        top, bottom = row - BAR_HEIGHT / 2, row + BAR_HEIGHT / 2
        outline = [(0, top), (base, top), (length, row), (base, bottom), (0, bottom)]
        ax.add_artist(Polygon(outline, facecolor=fill, edgecolor=colour, linewidth=0.9, gid="bar"))
    key: Key = {}
    if unpenalised.any():
        key["unpenalised"] = Patch(fill=False, edgecolor=ink(), linewidth=0.9)
    if dwarfing.any():
        key["off the scale"] = Line2D(
            [], [], color=ink(), linestyle="", marker=">", fillstyle="none"
        )
    return key


def write_columns(ax: Axes, columns: dict[str, list[str]], type_size: float) -> None:
    """Write a table in the right margin: under each heading, a cell for each row."""
    edge = 0.0  # In points from the panel.
    for heading, cells in columns.items():
        edge += type_size * (1.2 + DIGIT_WIDTH * max(map(len, [*heading.split("\n"), *cells])))
        shift = ScaledTranslation(edge / 72, 0, ax.figure.dpi_scale_trans)
        style: dict[str, Any] = {"ha": "right", "size": type_size}
        literal(ax.text(1, 1, heading, va="bottom", transform=ax.transAxes + shift, **style))
        beside = ax.get_yaxis_transform() + shift
        for row, cell in enumerate(cells):
            ax.text(1, row, cell, va="center", transform=beside, gid=heading, **style)

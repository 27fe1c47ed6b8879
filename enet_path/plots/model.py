"""The chosen model: its effects as named bars, largest first, beside their values."""

import textwrap
from functools import partial
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from enet_path import effects, wording
from enet_path.plots.bars import draw_bars
from enet_path.plots.canvas import Canvas
from enet_path.plots.chosen import title_of, title_over
from enet_path.plots.lens import Lens, Output
from enet_path.plots.output_effects import draw_by_output
from enet_path.plots.roster import Highlight, Roster, how_many
from enet_path.plots.rows import FEWEST_SLOTS, Rows, room_for_rows
from enet_path.plots.style import Key, foot_key, literal, note, say_empty
from enet_path.plots.ticks import DIGIT_WIDTH, RoundRatios, write_in_full
from enet_path.records import Description, Indices, ModelRecord

# There are more rows than usual where that shows the whole model.
USUAL_ROWS, MOST_ROWS = 20, 30
REMARK_WIDTH = 16
ONE_LINE = 44  # The characters of an axis label that fit under the bars.


def draw_effects(
    model: ModelRecord,
    canvas: Canvas,
    *,
    units: str = "sd",
    output: Output = None,
    by: str = "feature",
    highlight: Highlight = None,
    n_labels: int | None = None,
) -> None:
    """Draw the largest effects. `draw_model` describes the options."""
    lens = Lens.of(model.description, output, by or "feature")
    roster, values = lens.roster, lens.heights(model, units)
    size = np.count_nonzero(lens.heights(model, "original"))
    count = how_many(
        n_labels, room_for_rows(canvas, MOST_ROWS if size <= MOST_ROWS else USUAL_ROWS)
    )
    members = roster.find(highlight)
    if members is None:
        # Only per SD can features be compared, so that decides which are shown.
        members = effects.largest([np.abs(lens.heights(model)), np.abs(values)], count)
    members = members[np.argsort(-np.abs(values[members]), kind="stable")]
    if not lens.by_group:
        roster = roster.remarked(partial(_context, model.description))

    if lens.joins_outputs and not lens.by_group:
        axes, key = draw_by_output(model, canvas, roster, members, units)
    else:
        axes, key = _draw_one_column(model, canvas, lens, roster, members, units)
    if omitted := size - np.count_nonzero(lens.heights(model, "original")[members]):
        key |= note(f"{omitted:,} more in the model, not shown")
    foot_key(next(ax for ax in axes if ax.get_xlabel()), key, across=axes)
    title_over(axes, title_of(model))
    if not size:
        say_empty(axes[0])


def _draw_one_column(
    model: ModelRecord, canvas: Canvas, lens: Lens, roster: Roster, members: Indices, units: str
) -> tuple[list[Axes], Key]:
    """Draw a bar for each member, beside its values. Return the panel, and entries for its key."""
    rows, values = Rows.of(roster, members, canvas), lens.heights(model, units)[members]
    (ax,) = canvas.panels((5.6 + rows.width, 1.55 + 0.21 * max(len(members), FEWEST_SLOTS)))
    rows.draw(ax)
    unpenalised = roster.unpenalised[members]
    key = draw_bars(ax, values, unpenalised, values[~effects.dwarfing(np.abs(values), unpenalised)])
    family = model.description.distribution
    ratio = family.ratio_name if lens.is_signed else None
    if ratio:
        ax.xaxis.set_major_locator(locator := RoundRatios())
        ax.xaxis.set_major_formatter(ticker.FuncFormatter(locator.label))
        subject = "" if family.has_risk_sets else f" for {wording.response(model.description)}"
        label = f"{ratio}{subject}\n{wording.per_unit(units)} (log scale)"
    else:
        ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10]))
        write_in_full(ax.xaxis)
        label = lens.label(units)
    lines = [label] if len(label) <= ONE_LINE else label.split("\n")
    literal(ax.set_xlabel("\n".join(textwrap.fill(line, ONE_LINE) for line in lines)))
    write = wording.effect_ratio if ratio else wording.figures
    unsigned = "change or norm" if lens.has_sign[members].any() else "norm"
    heading = ratio or ("change" if lens.is_signed else unsigned)
    columns = {
        f"{heading}\nper {word}": [write(value) for value in lens.heights(model, per)[members]]
        for per, word in (("sd", "SD"), ("original", "unit"))
    }
    if len(members):
        write_columns(ax, columns, rows.type_size)
    return [ax], key


def _context(description: Description, feature: int) -> str:
    """Name a feature's group, if that says more, and the level that it is measured against."""
    level, words = description.level(feature), []
    if description.feature_groups is not None:
        group = description.group_names[description.feature_groups[feature]]
        if group not in (description.name(feature), level and level.column):
            words.append(wording.shorten(group, REMARK_WIDTH))
    if level and level.reference:
        words.append(f"vs {wording.shorten(level.reference, REMARK_WIDTH)}")
    return ", ".join(words)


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

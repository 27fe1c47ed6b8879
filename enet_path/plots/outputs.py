"""Several classes or responses: a panel of trajectories for each."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from matplotlib import ticker
from matplotlib.lines import Line2D

from enet_path import effects, wording
from enet_path.palette import PALETTE
from enet_path.plots.canvas import MOST_TILES, Canvas, label_grid
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.labels import labels_for
from enet_path.plots.lens import Lens, Output, find_output
from enet_path.plots.margin import name_curves
from enet_path.plots.marks import one_path
from enet_path.plots.panels import level_heights
from enet_path.plots.roster import Highlight, how_many, listed
from enet_path.plots.style import GREY, Key, foot_key, note, title_tile
from enet_path.plots.trajectories import MOST_GREY_LINES, Cast
from enet_path.records import Description, Indices, Study

# Up to FEW_PANELS panels are large enough for more names.
FEW_PANELS, MORE_NAMES, FEWER_NAMES = 6, 6, 3
NAME_WIDTH = 18
GREY_LINES = 1200  # Shared among the panels.


def draw_outputs(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    units: str = "sd",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    output: Output | Iterable[Output] = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
    trim: bool = True,
) -> None:
    """Draw each output's coefficients, and name its largest. `draw` describes the options."""
    description, marked = study.description, one_path(study, l1_ratio, alpha)
    outputs, whole = _outputs(description, output), Lens(description)
    view, horizontal = marked.view(whole, trim), Horizontal(x, description)
    positions = horizontal.positions(marked.path)[: view.shown]
    scales = effects.unit_scales(description, units)
    curves = [Lens(description, c).curves(marked.path) for c in outputs]

    count = how_many(n_labels, MORE_NAMES if len(outputs) <= FEW_PANELS else FEWER_NAMES)
    asked = whole.roster.find(highlight)
    named = [
        effects.leading([view._replace(curves=own)], count) if asked is None else asked
        for own in curves
    ]
    colours = _colours(named)
    words = labels_for(whole.roster, colours, NAME_WIDTH, wrap=len(outputs) <= FEW_PANELS)
    labels = dict(zip(colours, words, strict=True))
    most_grey = min(max(GREY_LINES // len(outputs), 2), MOST_GREY_LINES)
    casts = [
        Cast(
            whole.roster,
            own,
            [labels[j] for j in own],
            asked is not None,
            [colours[j] for j in own],
            most_grey,
        )
        for own in named
    ]
    axes = canvas.tiles(len(outputs), *np.max([cast.names_size for cast in casts], axis=0))
    key: Key = {}
    for ax, c, own, cast in zip(axes, outputs, curves, casts, strict=True):
        horizontal.span(ax, positions)
        ax.xaxis.set_minor_locator(ticker.NullLocator())
        ax.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
        lines, _, symbols = cast.draw(ax, replace(own, scales=scales), marked, positions)
        if any(collection.get_gid() == "others" for collection in ax.collections):
            key["other features"] = Line2D([], [], color=GREY, linewidth=1)
        key |= symbols | marked.draw_marks(ax, positions)
        name_curves(ax, lines)
        title_tile(ax, wording.output_heading(description, c))
    if not canvas.borrowed and len(axes) > FEW_PANELS:
        for ax in axes[: -len({ax.bbox.x0 for ax in axes})]:  # Those above another.
            ax.tick_params(labelbottom=False)
    if description.classes is not None:  # Responses may each have their own units.
        level_heights(axes)
    if output is None and (rest := description.n_outputs - len(outputs)):
        key |= note(f"{wording.outputs(description, rest)} not shown")
    side = wording.coefficient_label(description, units)
    foot = label_grid(axes, horizontal.label(marked.penalty), side)
    foot_key(foot, key | marked.caution(), across=axes)


def _outputs(description: Description, output: Output | Iterable[Output]) -> list[int]:
    """Return the outputs that were asked for, or else the first."""
    if not description.output_names:
        raise ValueError(
            "the 'outputs' figure needs a multinomial fit or several responses; draw 'path' instead"
        )
    if output is None:
        return list(range(min(description.n_outputs, MOST_TILES)))
    if not (found := [find_output(description, each) for each in listed(output)]):
        raise ValueError(f"output must name at least one {description.output_noun}")
    return list(dict.fromkeys(found))


def _colours(named: list[Indices]) -> dict[int, str]:
    """Give each feature one colour throughout: the rarest among its neighbours, and then in all."""
    panels = [members.tolist() for members in named]
    colours: dict[int, str] = {}
    for feature in dict.fromkeys(np.concatenate(named).tolist()):
        near = [colours.get(j) for panel in panels if feature in panel for j in panel]
        used = list(colours.values())
        uses = {colour: (near.count(colour), used.count(colour)) for colour in PALETTE}
        colours[feature] = min(PALETTE, key=uses.__getitem__)
    return colours

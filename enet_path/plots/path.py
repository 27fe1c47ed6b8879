"""The main figure: coefficient paths, above the loss curve when there is one."""

from enet_path.plots.canvas import Canvas
from enet_path.plots.held_out import draw_curve
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.lens import Lens, Output
from enet_path.plots.margin import name_curves
from enet_path.plots.marks import one_path
from enet_path.plots.roster import Highlight
from enet_path.plots.style import label_side, literal, margin_key, note
from enet_path.plots.trajectories import Cast
from enet_path.records import Study

LOSS_HEIGHT, RELAXED_HEIGHT = 1.5, 2.1  # The latter has a longer key beside it.


def draw_path(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    units: str = "sd",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    output: Output = None,
    by: str | None = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
    trim: bool = True,
) -> None:
    """Draw one ratio's trajectories. `draw` describes the options."""
    description, marked = study.description, one_path(study, l1_ratio, alpha)
    path, horizontal = marked.path, Horizontal(x, description)
    lens = Lens.of(description, output, by)
    view, curves = marked.view(lens, trim), lens.curves(path, units)
    positions = horizontal.positions(path)[: view.shown]
    cast = Cast.choose(lens.roster, [view], canvas, highlight, n_labels)

    margin, names_height = cast.margin
    heights: tuple[float, ...] = (max(3.4, names_height + 0.8),)
    if marked.curve:
        heights += (RELAXED_HEIGHT if marked.curve.relaxation else LOSS_HEIGHT,)
    axes = canvas.stack((5.7 + margin, sum(heights) + 1), heights)
    ax = axes[0]
    horizontal.span(ax, positions)
    horizontal.size_axis(ax, lens, path, positions)
    lines, counts, symbols = cast.draw(ax, curves, marked, positions)
    marks_key = marked.draw_marks(ax, positions)
    name_curves(ax, lines)
    label_side(ax, lens.label(units))
    literal(axes[-1].set_xlabel(horizontal.label(marked.penalty)))
    if marked.curve is None:
        margin_key(ax, counts | symbols | marks_key, below=True)
    else:
        if marked.curve.relaxation:
            counts = note("paths before relaxing") | counts
        margin_key(axes[1], counts | symbols | draw_curve(axes[1], marked, positions, zoom=trim))

"""The figure of held-out loss: a curve for one ratio, or a map over alpha and the ratio."""

import matplotlib as mpl
import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from enet_path import ratios, wording
from enet_path.effects import EXTRA_POINTS
from enet_path.plots.canvas import Canvas
from enet_path.plots.held_out import draw_curve, yardstick
from enet_path.plots.horizontal import Horizontal, cell_edges, stretches
from enet_path.plots.lens import Lens
from enet_path.plots.marks import Mark, MarkedPath, all_paths
from enet_path.plots.style import SMALL, ZONE, Key, foot_key, ink, literal, margin_key, open_frame
from enet_path.plots.ticks import EvenTicks, write_in_full
from enet_path.records import Floats, Study
from enet_path.records.resampled import GAMMAS

ROW_HEIGHT = 0.8
# The colours span this many standard errors from the best. All that is worse is pale.
COLOURED = 3
FAR = "#ECECEC"


def draw_loss(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    trim: bool = True,
) -> None:
    """Draw the loss over (alpha, r), or its curve for one ratio. `draw` describes the options."""
    if not study.curves:
        raise ValueError("the 'loss' figure needs held-out losses: draw it from cross_validate()")
    paths, horizontal = all_paths(study, l1_ratio, alpha), Horizontal(x, study.description)
    positions = [horizontal.positions(marked.path) for marked in paths]
    if len(paths) == 1:
        (ax,) = canvas.panels((7.2, 4.0 if study.curves[0].relaxation else 3.4))
        horizontal.span(ax, positions[0])
        horizontal.size_axis(ax, Lens.of(study.description), paths[0].path, positions[0])
        literal(ax.set_xlabel(horizontal.label(paths[0].penalty)))
        margin_key(ax, draw_curve(ax, paths[0], positions[0], zoom=trim, gammas=GAMMAS))
        return
    ax, side = canvas.panels((7.8, max(3.6, 2.2 + 0.4 * len(paths))), 2, 2, widths=(2.6, 1))
    horizontal.span(ax, np.concatenate(_contested(study, paths, positions) if trim else positions))
    literal(ax.set_xlabel(horizontal.label()))
    key = _draw_map(ax, study, paths, positions, trim) | _draw_choices(ax, study, paths, positions)
    _name_ratios(ax, paths)
    key |= _draw_bests(side, study, paths)
    side.set_ylim(ax.get_ylim())
    best = next(marked for marked in paths if marked.path is study.paths[study.minimum[0]])
    foot_key(ax, key | best.caution())


def _contested(study: Study, paths: list[MarkedPath], positions: list[Floats]) -> list[Floats]:
    """Return each path's positions around its marks, its failures and all that gets a colour."""
    best = study.curves[study.minimum[0]]
    most, kept = best.mean_loss.min() + COLOURED * yardstick(best), []
    for marked, own in zip(paths, positions, strict=True):
        assert marked.curve is not None
        matter = (marked.curve.mean_loss <= most) | ~marked.path.converged
        points = [*np.flatnonzero(matter), *(round(mark.point) for mark in marked.marks)]
        kept.append(own[max(min(points) - EXTRA_POINTS, 0) : max(points) + EXTRA_POINTS + 1])
    return kept


def _draw_map(
    ax: Axes, study: Study, paths: list[MarkedPath], positions: list[Floats], zoom: bool
) -> Key:
    """Draw a strip for each ratio, on its own grid and coloured by loss, under a colour bar."""
    best, score = study.curves[study.minimum[0]], paths[0].score
    least, step = best.mean_loss.min(), yardstick(best)
    start = max(least + step, *(curve.mean_loss[0] for curve in study.curves))
    most = min(least + COLOURED * step, start) if zoom else start
    # The best is the darkest, and the shades change fastest there.
    shades = mpl.colormaps["YlGnBu"](0.9 - 0.8 * np.sqrt(np.linspace(0, 1, 2048)))
    norm = Normalize(*np.sort(score.values(np.array([least, most]))))
    scale = ScalarMappable(
        norm,
        ListedColormap(shades[::-1] if score.complement else shades).with_extremes(
            **{"under" if score.complement else "over": FAR}
        ),
    )
    key: Key = {}
    for row, (marked, own) in enumerate(zip(paths, positions, strict=True)):
        assert marked.curve is not None
        losses, edges = marked.curve.mean_loss, cell_edges(ax, own)
        band = row + np.array([-0.5, 0.5]) * ROW_HEIGHT
        values = score.values(np.fmin(losses, 2 * most - least))
        mesh = ax.pcolormesh(edges, band, values[None], norm=norm, cmap=scale.cmap)
        mesh.set_rasterized(True)  # vector cells show hairline seams
        for first, last in stretches(edges, losses <= best.ceiling):
            outline = Rectangle((first, band[0]), last - first, ROW_HEIGHT, gid="within")
            outline.set(fill=False, edgecolor=ink(), linewidth=1.2, zorder=3)
            key[f"within one standard\nerror of the {score.best}"] = ax.add_patch(outline)
        (dot,) = ax.plot(own[marked.curve.minimum], row, "o", color="white", ms=3.5, gid="own")
        dot.set(markeredgecolor="black", markeredgewidth=0.6, clip_on=False, zorder=3.5)
        key[f"each ratio's {score.best}"] = dot
        key |= marked.draw_unconverged(ax, own, np.full(len(own), row))
        if (mark := marked.marks[0]).name == wording.CHOSEN:
            halo = [patheffects.withStroke(linewidth=3, foreground="white")]
            place, label = marked.position(mark, own), f"α = {wording.number(mark.alpha)}"
            (key[label],) = ax.plot([place, place], band, color="black", path_effects=halo)

    overflows = any((curve.mean_loss > most).any() for curve in study.curves)
    bar = ax.figure.colorbar(
        scale,
        cax=ax.inset_axes((0, 1.04, 1, 0.05)),
        location="top",
        extend=("min" if score.complement else "max") if overflows else "neither",
        ticks=EvenTicks(),
    )
    bar.ax.tick_params(labelsize=SMALL)
    write_in_full(bar.ax.xaxis)
    bar.set_label(score.label)
    literal(bar.ax.xaxis.label)
    return key


def _draw_choices(ax: Axes, study: Study, paths: list[MarkedPath], positions: list[Floats]) -> Key:
    """Mark the models that `select` returns."""
    choices = [(paths[0].score.best, study.minimum, "*", 12)]
    if np.isfinite(paths[0].ceiling):
        choices.insert(0, (wording.ONE_SE, study.one_standard_error, "o", 7))
    key: Key = {}
    for name, (index, point), marker, size in choices:
        path = study.paths[index]
        row = [marked.path for marked in paths].index(path)
        words = paths[row].describe(Mark(name, path.alphas[point], point, ""))
        label = words.replace("\n", f", r = {ratios.spell(path.l1_ratio)}\n", 1)
        (key[label],) = ax.plot(positions[row][point], row, marker, markersize=size, gid=name)
        key[label].set(color="white", markeredgecolor="black", mew=0.8, zorder=4, clip_on=False)
    return key


def _name_ratios(ax: Axes, paths: list[MarkedPath]) -> None:
    open_frame(ax)
    ax.set_ylim(len(paths) - 0.4, -0.6)
    words = [
        (ratios.spell(m.path.l1_ratio), ratios.meaning(m.path.l1_ratio, m.response_scale))
        for m in paths
    ]
    ax.set_yticks(range(len(paths)), ["\n".join(filter(None, pair)) for pair in words])
    ax.set_ylabel("mixing ratio r")


def _draw_bests(ax: Axes, study: Study, paths: list[MarkedPath]) -> Key:
    """Show each ratio's best score as a position, which the eye compares better than a colour."""
    curves, score = [marked.curve for marked in paths if marked.curve], paths[0].score
    bests = score.values(np.array([curve.mean_loss[curve.minimum] for curve in curves]))
    errors = np.array([curve.standard_error[curve.minimum] for curve in curves])
    rows, overall = np.arange(len(paths)), study.curves[study.minimum[0]]
    open_frame(ax)
    ax.plot(bests, rows, "o", color=ink(), markersize=4, gid="bests")
    key: Key = {}
    if np.isfinite(overall.ceiling):
        ax.hlines(rows, bests - errors, bests + errors, color=ink(), linewidth=0.9)
        zone = score.values(np.array([overall.mean_loss.min(), overall.ceiling]))
        ax.axvspan(*zone, color=ZONE, linewidth=0, zorder=0, gid="zone")
        key["± 1 standard error"] = Line2D([], [], color=ink(), lw=0.9, marker="o", ms=4)
    ax.set_yticks(rows, _distinct(bests))
    ax.tick_params(axis="y", length=0, labelleft=False, labelright=True)
    ax.spines["left"].set_visible(False)
    ax.margins(x=0.08)
    ax.xaxis.set_major_locator(EvenTicks())
    write_in_full(ax.xaxis)
    literal(ax.set_xlabel(f"each ratio's\n{score.best}"))
    return key


def _distinct(values: Floats) -> list[str]:
    """Write values to the same decimal place: the second of their range, within reason."""
    size = np.abs(values[np.isfinite(values)]).max(initial=0)
    if not 1e-4 < size < 1e7:
        return [wording.number(value, 4) for value in values]
    finest = np.clip(np.ptp(values), size / 1e3, size / 10)
    decimals = max(0, 1 - int(np.floor(np.log10(finest))))
    return [f"{value:,.{decimals}f}".replace("-", "−") for value in values]

"""Held-out loss: the curve along one path, and the map over alpha and the mixing ratio."""

import textwrap

import numpy as np
from matplotlib import patheffects, ticker
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.patches import Patch, Rectangle

from enet_path.plots import wording
from enet_path.plots.canvas import Canvas
from enet_path.plots.horizontal import Horizontal, cell_edges, stretches
from enet_path.plots.marks import MINIMUM, ONE_SE, Mark, MarkedPath, all_paths
from enet_path.plots.style import GREY, SMALL, Key, ink, literal, margin_key, open_frame
from enet_path.plots.ticks import RoundestFirst, write_in_full
from enet_path.records import Floats, Study

ROW_HEIGHT = 0.8


def draw_loss(
    study: Study,
    canvas: Canvas,
    *,
    x: str = "alpha",
    l1_ratio: float | None = None,
    alpha: float | None = None,
) -> None:
    """Draw the loss over (alpha, r), or its curve for one ratio. `draw` describes the options."""
    if not study.curves:
        raise ValueError("the 'loss' figure needs held-out losses: draw it from cross_validate()")
    paths, horizontal = all_paths(study, l1_ratio, alpha), Horizontal(x, study.description)
    positions = [horizontal.positions(marked.path) for marked in paths]
    single = len(paths) == 1
    (ax,) = canvas.panels((7.2, 3.4 if single else max(3.2, 1.7 + 0.4 * len(paths))))
    horizontal.span(ax, np.concatenate(positions))
    literal(ax.set_xlabel(horizontal.label(paths[0].path.l1_ratio if single else None)))
    if single:
        horizontal.size_axis(ax, paths[0].path, positions[0])
        draw_curve(ax, paths[0], positions[0])
    else:
        _draw_map(ax, study, paths, positions)


def draw_curve(ax: Axes, marked: MarkedPath, positions: Floats) -> None:
    """Draw the mean loss and its standard error at the path's first points, with the marks."""
    curve = marked.curve
    assert curve is not None
    finite = np.isfinite(curve.mean_loss)
    mean = np.where(finite, curve.mean_loss, np.nan)[: len(positions)]
    error = curve.standard_error[: len(positions)]
    low, high = mean - error, mean + error
    open_frame(ax)
    ax.fill_between(positions, low, high, color=GREY, alpha=0.45, linewidth=0, gid="ribbon")
    if len(positions) == 1:
        ax.vlines(positions, low, high, color=GREY, linewidth=6)
    ax.plot(positions, mean, color=ink(), linewidth=1.4, gid="loss")
    ax.axhline(marked.ceiling, color=ink(), linewidth=0.5, alpha=0.6, gid="ceiling")
    key = marked.draw_marks(ax, positions)
    for mark in marked.marks:
        ax.plot(marked.position(mark, positions), mark.of(mean), "o", color=ink(), markersize=3.5)
    marked.draw_unconverged(ax, positions, mean)
    _scale_losses(ax, mean, error, curve.minimum)
    write_in_full(ax.yaxis)
    literal(ax.set_ylabel(textwrap.fill(_loss_label(curve.metric), 18)))
    margin_key(ax, key | {"± 1 standard error": Patch(color=GREY, alpha=0.45, lw=0)})


def _scale_losses(ax: Axes, mean: Floats, error: Floats, minimum: int) -> None:
    """Keep the neighbourhood of the minimum readable, however large the loss is elsewhere."""
    least, first = mean[minimum], mean[0] + error[0]
    # An overfitted tail can be thousands of times the null loss.
    cap = first + 2 * (first - least)
    top = min(np.nanmax(mean + error), cap)
    if 0 < 10 * least < mean[0]:
        ax.set_yscale("log")
        ax.set_ylim(max(least - error[minimum], least / 2) / 1.2, top * 1.2)
        ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 3) if top < 200 * least else (1,)))
        ax.yaxis.set_minor_locator(ticker.NullLocator())
    elif least < top == cap:
        ax.set_ylim(least - error[minimum] - (top - least) / 20, top)


def _loss_label(metric: str) -> str:
    return f"held-out {wording.shorten(metric, 26)}"


def _draw_map(ax: Axes, study: Study, paths: list[MarkedPath], positions: list[Floats]) -> None:
    """Draw a strip for each ratio, on its own grid and coloured by loss."""
    best = study.curves[study.minimum[0]]
    least = best.mean_loss.min()
    # Colours stop at the null model's loss, and change fastest near the least, where choices lie.
    most = max(best.ceiling, *(curve.mean_loss[0] for curve in study.curves))
    norm = PowerNorm(0.5, least, most if most > least else least + 1)
    key: Key = {}
    for row, (marked, own) in enumerate(zip(paths, positions, strict=True)):
        assert marked.curve is not None
        losses, edges = marked.curve.mean_loss, cell_edges(ax, own)
        band = row + np.array([-0.5, 0.5]) * ROW_HEIGHT
        mesh = ax.pcolormesh(
            edges, band, np.fmin(losses, 2 * abs(most) + 1)[None], norm=norm, cmap="YlGnBu"
        )
        mesh.set_rasterized(True)  # vector cells show hairline seams
        for start, stop in stretches(edges, losses <= best.ceiling):
            outline = Rectangle((start, band[0]), stop - start, ROW_HEIGHT, gid="within")
            outline.set(fill=False, edgecolor="black", linewidth=1.2, clip_on=False, zorder=3)
            key["within one standard\nerror of the minimum"] = ax.add_patch(outline)
        key |= marked.draw_unconverged(ax, own, np.full(len(own), row))
        for mark in marked.marks[:-2]:
            place = marked.position(mark, own)
            halo = [patheffects.withStroke(linewidth=3, foreground="white")]
            label = f"α = {wording.number(mark.alpha)}"
            (key[label],) = ax.plot([place, place], band, color="black", path_effects=halo)
    ratios = [marked.path.l1_ratio for marked in paths]
    for name, (index, point), marker, size in (
        (ONE_SE, study.one_standard_error, "o", 7),
        (MINIMUM, study.minimum, "*", 11),
    ):
        path = study.paths[index]
        row = ratios.index(path.l1_ratio)
        words = paths[row].describe(Mark(name, path.alphas[point], point, ""))
        label = words.replace("\n", f", r = {path.l1_ratio:g}\n")
        (key[label],) = ax.plot(positions[row][point], row, marker, markersize=size, gid=name)
        key[label].set(color="black", markeredgecolor="white", mew=0.7, zorder=4, clip_on=False)

    open_frame(ax)
    ax.set_ylim(len(paths) - 0.4, -0.6)
    names = [wording.ratio_name(r) if r in (0, 1) else "" for r in ratios]
    labels = [f"{name}  {r:g}".strip() for name, r in zip(names, ratios, strict=True)]
    ax.set_yticks(range(len(paths)), labels)
    ax.set_ylabel("mixing ratio r")
    margin_key(ax, key)
    overflows = any((curve.mean_loss > most).any() for curve in study.curves)
    bar = ax.figure.colorbar(
        mesh,
        cax=ax.inset_axes((0, 1.04, 1, 0.05)),
        location="top",
        extend="max" if overflows else "neither",
        ticks=RoundestFirst(),
    )
    bar.ax.tick_params(labelsize=SMALL)
    write_in_full(bar.ax.xaxis)
    bar.set_label(_loss_label(best.metric))
    literal(bar.ax.xaxis.label)

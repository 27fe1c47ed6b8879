"""Coefficients against their features' positions, for spectra, genomes and lags."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import FuncNorm

from enet_path import effects, wording
from enet_path.effects import Curves
from enet_path.palette import NEGATIVE, POSITIVE
from enet_path.plots.canvas import Canvas
from enet_path.plots.chosen import model_at, title_of
from enet_path.plots.horizontal import signed_root, signed_square
from enet_path.plots.labels import CHARACTER, labels_for
from enet_path.plots.lens import Lens, Output
from enet_path.plots.marks import MarkedPath, one_path
from enet_path.plots.places import Places
from enet_path.plots.roster import Highlight, Roster, how_many
from enet_path.plots.style import (
    NOTE,
    SMALL,
    Key,
    colour_bar,
    crosses,
    foot_key,
    ink,
    label_side,
    literal,
    note,
    open_frame,
    say_empty,
    sign_colours,
    tally,
)
from enet_path.plots.ticks import write_in_full
from enet_path.records import Floats, Indices, ModelRecord, PathRecord, Study

WIDTH = 7.4
USUAL_PEAKS, PEAK_WIDTH = 8, 18
LOWEST_PEAK = 0.05  # As a share of the tallest.
# A sparse path's map has wider cells than a dense one's, so that a lone feature's stripe is seen.
SPARSE_CELLS, DENSE_CELLS = 240, 800
# Beyond these counts stems would merge, so they lose their dots, and then share cells.
MOST_DOTS, MOST_STEMS = 120, 1500


def draw_model_profile(
    model: ModelRecord,
    canvas: Canvas,
    *,
    units: str = "sd",
    output: Output = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
) -> None:
    """Draw one model's coefficients. `draw_model` describes the options."""
    places, lens = Places.of(model.description), Lens.of(model.description, output, "feature")
    count, asked = how_many(n_labels, USUAL_PEAKS), lens.roster.find(highlight)
    values = lens.heights(model, units)
    (ax,) = canvas.panels((WIDTH, 3.3))
    key = draw_stems(ax, places, lens, values, count, asked)
    literal(ax.set_title(title_of(model), loc="left", size=SMALL))
    label_side(ax, lens.label(units))
    foot_key(ax, key | _finish_axis(ax, places, len(values)))


def draw_profile(
    study: Study,
    canvas: Canvas,
    *,
    units: str = "sd",
    l1_ratio: float | None = None,
    alpha: float | None = None,
    output: Output = None,
    highlight: Highlight = None,
    n_labels: int | None = None,
    trim: bool = True,
) -> None:
    """Draw a map of the path, under its marked model. `draw` describes the options."""
    description, marked = study.description, one_path(study, l1_ratio, alpha)
    path, places, lens = (
        marked.path,
        Places.of(description),
        Lens.of(description, output, "feature"),
    )
    view, curves, label = marked.view(lens, trim), lens.curves(path, units), lens.label(units)
    count, asked = how_many(n_labels, USUAL_PEAKS), lens.roster.find(highlight)
    if asked is not None and not view.marks:
        raise ValueError("highlight names the peaks of one model's profile, so give an alpha too")
    heights = (2.2, 2.4) if view.marks else (3.0,)
    axes = canvas.stack((WIDTH, sum(heights) + 1.1), heights)
    title, key = marked.penalty, {}
    for point in view.marks[:1]:
        model = model_at(study, path, point)
        if marked.gamma(point) < 1:
            model = model._replace(remark="before relaxing")
        title = title_of(model)
        key = draw_stems(axes[0], places, lens, lens.heights(model, units), count, asked)
        label_side(axes[0], label)
    literal(axes[0].set_title(title, loc="left", size=SMALL))
    draw_map(axes[-1], places, lens, curves, view.shown, label)
    key = _mark_map(axes[-1], marked, view.shown) | key
    foot_key(axes[-1], key | _finish_axis(axes[-1], places, description.n_features))


def draw_stems(
    ax: Axes, places: Places, lens: Lens, values: Floats, count: int, asked: Indices | None
) -> Key:
    """Draw a stem for each non-zero of the p `values`. Name those `asked`, or `count` peaks."""
    open_frame(ax)
    ax.axhline(0, color=ink(), linewidth=0.6)
    dwarfing = lens.roster.dwarfing(np.abs(values))[places.features]
    x, heights = places.coordinates, values[places.features]
    low, high = heights[~dwarfing].min(initial=0), heights[~dwarfing].max(initial=0)
    room = 0.14 * (high - low) or 1.0
    ax.set_ylim(low - room * lens.is_signed, high + room)
    n_stems = np.count_nonzero(heights)
    for colour, sign in (POSITIVE, 1), (NEGATIVE, -1):
        at, sizes = x, np.maximum(sign * heights, 0)
        if n_stems > MOST_STEMS:
            edges, cells = places.cells(MOST_STEMS)
            at, tallest = (edges[:-1] + edges[1:]) / 2, np.zeros(len(edges) - 1)
            np.maximum.at(tallest, cells, sizes)
            sizes = tallest
        at, tips = at[sizes > 0], sign * sizes[sizes > 0]
        ax.vlines(
            at, 0, tips, color=colour, linewidth=1.0 if n_stems <= MOST_DOTS else 0.7, gid="stems"
        )
        if n_stems <= MOST_DOTS:
            ax.plot(at, tips, "o", color=colour, markersize=3)
    unnamed = _name_peaks(ax, places, lens.roster, np.where(dwarfing, 0, heights), count, asked)
    write_in_full(ax.yaxis)
    if not values.any():
        say_empty(ax)
    key = note(f"{dwarfing.sum():,} unpenalised off the scale") if dwarfing.any() else {}
    return key | tally(unnamed, "highlighted name has no room", "highlighted names have no room")


def _name_peaks(
    ax: Axes, places: Places, roster: Roster, heights: Floats, count: int, asked: Indices | None
) -> int:
    """Name the tallest stems that have clear space for a label, or else those `asked` for.

    Return how many of those had no room.
    """
    along = (places.coordinates - places.coordinates[0]) / (np.ptp(places.coordinates) or 1)
    inches = 0.9 * ax.bbox.width / ax.figure.dpi
    sizes = np.abs(heights)
    candidates = effects.largest([sizes * (sizes >= LOWEST_PEAK * sizes.max())], 25 * count)
    if asked is not None:
        candidates, count = np.flatnonzero(np.isin(places.features, asked)), len(asked)
    labels = labels_for(roster, places.features[candidates], PEAK_WIDTH, wrap=False)
    taken: list[tuple[float, float, float]] = []
    for peak, label in zip(candidates, labels, strict=True):
        if len(taken) == count:
            break
        sign, width = np.sign(heights[peak]) or 1, CHARACTER * (len(label) + 1) / inches
        left = np.clip(along[peak] - width / 2, 0, max(1 - width, 0))
        under = (along >= left) & (along <= left + width)
        hides = asked is None and (sign * heights[under] > abs(heights[peak])).any()
        if hides or any(side == sign and a < left + width and left < b for side, a, b in taken):
            continue
        taken.append((sign, left, left + width))
        centre = places.coordinates[0] + (left + width / 2) * np.ptp(places.coordinates)
        name = ax.annotate(
            label, (centre, heights[peak]), (0, 4.5 * sign - 0.5), textcoords="offset points"
        )
        name.set(ha="center", va="bottom" if sign > 0 else "top", size=NOTE, gid="peak")
        literal(name).set_in_layout(False)
        ax.plot(
            places.coordinates[peak], heights[peak], "o", color=ink(), ms=3.5, mfc="none", mew=0.7
        )
    return 0 if asked is None else len(asked) - len(taken)


def draw_map(ax: Axes, places: Places, lens: Lens, curves: Curves, shown: int, label: str) -> None:
    """Colour a row for each of the first points. A cell shows its largest coefficient."""
    is_sparse = np.diff(curves.values.indptr)[:shown].max() < len(places.features) / 4
    edges, cells = places.cells(SPARSE_CELLS if is_sparse else DENSE_CELLS)
    cell_of = np.full(len(curves.scales), len(edges) - 1)  # A spare cell for those off the axis.
    cell_of[places.features] = cells
    highs, lows = np.zeros((2, shown, len(edges)))
    for point, (active, heights) in enumerate(curves.rows(range(shown))):
        np.maximum.at(highs[point], cell_of[active], heights)
        np.minimum.at(lows[point], cell_of[active], heights)
    values = np.where(highs >= -lows, highs, lows)[:, :-1]
    sizes = curves.peaks(range(shown))
    limit = (
        sizes[places.features][~lens.roster.dwarfing(sizes)[places.features]].max(initial=0) or 1.0
    )
    # Colours follow the square root, so that a feature shows from where it enters.
    norm = FuncNorm((signed_root, signed_square), -limit * lens.is_signed, limit)
    colours = sign_colours(ax, signed=lens.is_signed)
    mesh = ax.pcolormesh(edges, np.arange(shown + 1) - 0.5, values, norm=norm, cmap=colours)
    mesh.set(rasterized=True, gid="map")
    ax.set_ylim(shown - 0.5, -0.5)
    ax.tick_params(labelsize=SMALL)
    bar = colour_bar(ax, mesh, label)
    bar.locator = ticker.MaxNLocator(8 if lens.is_signed else 5, steps=[1, 2, 5, 10])


def _mark_map(ax: Axes, marked: MarkedPath, shown: int) -> Key:
    """Label the map's rows by alpha, and rule its marks."""
    places, alphas = _round_alphas(marked.path, shown)
    ax.set_yticks(places, [wording.number(alpha) for alpha in alphas])
    ax.set_ylabel("penalty α\n(weak ← strong)")
    key: Key = {
        marked.describe(mark): ax.axhline(
            mark.point, color=ink(), linewidth=0.9, linestyle=mark.linestyle, gid=mark.name
        )
        for mark in marked.marks
    }
    if (failed := np.flatnonzero(~marked.path.converged[:shown])).size:
        key |= crosses(ax, np.zeros(len(failed)), failed, transform=ax.get_yaxis_transform())
    return key | marked.caution()


def _round_alphas(path: PathRecord, shown: int) -> tuple[Floats | Indices, Floats]:
    """Return a few fractional points and their alphas: round ones, where the grid spans some."""
    alphas = path.alphas[:shown]
    logs = np.log10(alphas[alphas > 0])
    if len(logs) < 10 or np.ptp(logs) < 0.7:
        points = np.unique(np.linspace(0, shown - 1, 4).round().astype(np.intp))
        return points, alphas[points]
    steps = [1.0] if np.ptp(logs) > 2.5 else [1.0, 2.0, 5.0]
    decades = 10 ** np.arange(np.floor(logs[-1]), logs[0] + 1, np.ceil(np.ptp(logs) / 7))
    ticks = np.outer(decades, steps).ravel()
    ticks = ticks[(np.log10(ticks) >= logs[-1]) & (np.log10(ticks) <= logs[0])]
    return np.interp(-np.log10(ticks), -logs, np.arange(len(logs))), ticks


def _finish_axis(ax: Axes, places: Places, n_features: int) -> Key:
    """Scale and label the axis of positions, and count the features that are not on it."""
    first, last = places.coordinates[[0, -1]]
    slack = max(places.step / 2, (last - first) / 100)
    ax.set_xlim(first - slack, last + slack)
    whole = not (places.coordinates % 1).any()
    locator = ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
    ax.xaxis.set_major_locator(locator)
    write_in_full(ax.xaxis)
    literal(ax.set_xlabel(places.label))
    unplaced = n_features - len(places.features)
    return tally(unplaced, "feature has no position", "features have no position")

"""The survival curves that a Cox model predicts."""

from collections.abc import Callable, Iterable
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from enet_path import wording
from enet_path.palette import PALETTE, RAMP
from enet_path.plots.canvas import MOST_TILES, Canvas, label_grid
from enet_path.plots.chosen import title_of
from enet_path.plots.labels import CHARACTER, NAME_WIDTH
from enet_path.plots.margin import name_curves
from enet_path.plots.roster import listed
from enet_path.plots.style import SMALL, Key, foot_key, literal, note, open_frame, title_tile
from enet_path.plots.ticks import EvenTicks, write_in_full
from enet_path.records import Baseline, Floats, Indices, ModelRecord

PERCENTILES = 10, 25, 50, 75, 90
MOST_STEPS = 2000  # Finer ones would not show.
SIDE_LABEL = "predicted survival"


class Risks(NamedTuple):
    """A model's baseline hazard, and some rows' linear predictors and strata's codes."""

    baseline: Baseline
    linear: Floats
    strata: Indices


def draw_survival(
    risks_of: Callable[[Any, Any, Any], tuple[Baseline, Floats, Indices]],
    model: ModelRecord,
    canvas: Canvas,
    *,
    X: Any = None,
    strata: Any = None,
    offset: Any = None,
    labels: Iterable[object] | None = None,
) -> None:
    """Draw a few rows' curves, or many rows' percentiles. `draw_model` describes the options."""
    risks, names = Risks(*risks_of(X, strata, offset)), model.description.strata
    if not (n := len(risks.linear)):
        raise ValueError("X has no rows to draw survival curves for")
    if labels is None and n > len(PALETTE) and len(np.unique(risks.strata)) > 1:
        _draw_strata(canvas, risks, names)
        return
    if labels is None and n > len(PALETTE):
        words = [f"{percentile}th percentile of risk" for percentile in PERCENTILES]
        risks, colours = _percentiles(risks, risks.strata[0]), RAMP
    else:
        words, colours = _row_names(X, labels, n), PALETTE
    if names:
        strata = [wording.shorten(names[code], 16) for code in risks.strata]
        words = [f"{word} ({stratum})" for word, stratum in zip(words, strata, strict=True)]
    (ax,) = canvas.panels((5.3 + CHARACTER * max(map(len, words)), 3.7))
    name_curves(ax, _draw_curves(ax, risks, words, colours), dotted=True)
    ax.set(xlabel="time", ylabel=SIDE_LABEL)
    literal(ax.set_title(title_of(model), loc="left", size=SMALL))


def _row_names(X: Any, labels: Iterable[object] | None, n: int) -> list[str]:
    """Name rows by the user's labels, a table's index, or else their positions."""
    if labels is None:
        index = X.index if hasattr(X, "iloc") else range(n)
        labels = [each if isinstance(each, str) else f"row {each}" for each in index]
    words = [wording.shorten(str(each), NAME_WIDTH) for each in listed(labels)]
    if len(words) != n:
        raise ValueError(f"labels must name each of the {n:,} rows of X, but has {len(words):,}")
    return words


def _percentiles(risks: Risks, stratum: int) -> Risks:
    """Return rows at the `PERCENTILES` of risk within a stratum."""
    linear = np.percentile(risks.linear[risks.strata == stratum], PERCENTILES)
    return Risks(risks.baseline, linear, np.full(len(linear), stratum))


def _draw_strata(canvas: Canvas, risks: Risks, names: tuple[str, ...]) -> None:
    """Draw each stratum's percentiles in a panel of its own."""
    present = np.unique(risks.strata)
    axes = canvas.tiles(min(len(present), MOST_TILES))
    words = [f"{percentile}th" for percentile in PERCENTILES]
    key: Key = note("percentile of risk:")
    for ax, code in zip(axes, present, strict=False):
        lines = _draw_curves(ax, _percentiles(risks, code), words, RAMP)
        key |= dict(zip(words, lines, strict=True))
        title_tile(ax, names[code])
    if rest := len(present) - len(axes):
        key |= note(f"{wording.counted(rest, 'stratum', 'strata')} not shown")
    foot_key(label_grid(axes, "time", SIDE_LABEL), key, across=axes)


def _draw_curves(ax: Axes, risks: Risks, words: list[str], colours: Iterable[str]) -> list[Line2D]:
    """Draw each row's curve as far as its stratum's last event, on the time scale of all strata."""
    baseline, lines = risks.baseline, []
    first, last = baseline.times.min(), baseline.times.max()
    start = 0.0 if first > 0 else first - ((last - first) / 50 or 1)
    for row, (name, colour) in enumerate(zip(words, cycle(colours))):
        events = baseline.times[baseline.strata == risks.strata[row]]
        times = np.append(start, events if len(events) else last)
        times = times[np.unique(np.linspace(0, len(times) - 1, MOST_STEPS).round().astype(np.intp))]
        (chances,) = baseline.survival(0, risks.linear[[row]], times, risks.strata[[row]])
        lines += ax.step(times, chances, where="post", color=colour, label=name, gid="survival")
    scale_survival(ax, start, last)
    return lines


def scale_survival(ax: Axes, start: float, end: float) -> None:
    """Frame a panel of survival curves."""
    open_frame(ax)
    ax.set(xlim=(start, end + ((end - start) / 100 or 1)), ylim=(0, 1.02))
    ax.xaxis.set_major_locator(EvenTicks())
    write_in_full(ax.xaxis)

"""Predictions against what was observed: which panels suit a family, and those of numbers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from enet_path import wording
from enet_path.families import Cox
from enet_path.families.cox.risk_sets import STOP, STRATUM
from enet_path.palette import PALETTE, RAMP
from enet_path.plots import classes
from enet_path.plots.assessed import Assessed, binned, draw_diagonal
from enet_path.plots.canvas import MOST_TILES, Canvas, label_grid
from enet_path.plots.labels import CHARACTER
from enet_path.plots.margin import name_curves
from enet_path.plots.style import foot_key, literal, note, title_tile
from enet_path.plots.survival import scale_survival
from enet_path.plots.ticks import write_in_full
from enet_path.records import Description, Floats

MANY_POINTS = 2000  # From here on the dots are drawn as one image, to keep a PDF small.
SIDE = 3.6  # Inches for a square panel and its labels.
WIDE_RANGE = 10  # Amounts that vary by more than this factor get a log scale.
RISK_GROUPS = "low", "middle", "high"


class Kinds(NamedTuple):
    """The kinds of panel that a family has, and those that it gets by default."""

    offered: tuple[str, ...]
    usual: tuple[str, ...]

    @classmethod
    def of(cls, description: Description) -> "Kinds":
        """Choose by what y is: survival times, classes or numbers."""
        if description.distribution.has_risk_sets:
            return cls(("survival",), ("survival",))
        if description.distribution.has_classes:
            second = "confusion" if description.output_names else "roc"
            return cls(tuple(classes.PANELS), ("calibration", second))
        return cls(("predictions", "calibration"), ("predictions",))


def draw_kinds(kinds: tuple[str, ...], rows: Assessed, canvas: Canvas) -> None:
    """Draw kinds of panel that the family offers."""
    family = rows.description.distribution
    if family.has_risk_sets:
        _draw_survival(canvas, rows)
    elif family.has_classes:
        classes.draw_panels(kinds, rows, canvas)
    else:
        _draw_numbers(canvas, rows, _draw_rows if kinds == ("predictions",) else _draw_means)


def _draw_numbers(
    canvas: Canvas, rows: Assessed, draw: Callable[[Axes, Floats, Floats, Floats], str]
) -> None:
    """Draw a panel for each response. `draw` returns a word for what its dots are."""
    known, family = rows.description, rows.description.distribution
    count = min(known.n_outputs, MOST_TILES)
    axes = canvas.tiles(count, square=True) if count > 1 else canvas.panels((SIDE + 0.3,) * 2)
    observed, predicted = (np.atleast_2d(each.T) for each in (rows.observed, rows.predicted))
    for ax, seen, expected in zip(axes, observed, predicted, strict=False):
        prefix = draw(ax, seen, expected, rows.weights)
        low, high = np.min(ax.dataLim.min), np.max(ax.dataLim.max)
        if family.ratio_name and 0 < WIDE_RANGE * low < high:
            _log_scales(ax, np.log10(high / low))
        draw_diagonal(ax)
    if count == 1:
        literal(ax.set_xlabel(f"{prefix}predicted {wording.response(known)}"))
        literal(ax.set_ylabel(f"{prefix}observed {wording.response(known)}"))
        rows.title(ax, family.fit_name)
        return
    for ax, name in zip(axes, known.output_names, strict=False):
        title_tile(ax, name)
    words = f"{rows.measure(family.fit_name)} over all {known.n_outputs:,} responses"
    if count < known.n_outputs:
        words += f", of which {count} are shown"
    foot = label_grid(axes, f"{prefix}predicted", f"{prefix}observed")
    foot_key(foot, note(words), across=axes)


def _log_scales(ax: Axes, decades: float) -> None:
    ax.set(xscale="log", yscale="log")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 3) if decades < 3 else (1,), numticks=6))
        axis.set_minor_formatter(ticker.NullFormatter())
        write_in_full(axis)


def _draw_rows(ax: Axes, observed: Floats, predicted: Floats, _: Floats) -> str:
    opacity = float(np.clip(10 / len(observed) ** 0.5, 0.1, 0.8))
    dots = ax.scatter(predicted, observed, 12, color=PALETTE[0], alpha=opacity, linewidths=0)
    dots.set(rasterized=len(observed) > MANY_POINTS, gid="rows")
    return ""


def _draw_means(ax: Axes, observed: Floats, predicted: Floats, weights: Floats) -> str:
    bins = binned(observed, predicted, weights)
    ax.plot(bins.predicted, bins.observed, "o-", color=PALETTE[0], lw=1, ms=4, gid="bins")
    return "mean "


def _draw_survival(canvas: Canvas, rows: Assessed) -> None:
    """Draw the observed survival of each third of the rows by predicted risk, over all strata."""
    pooled, risks = rows.observed.copy(), rows.predicted
    pooled[:, STRATUM] = 0
    thirds = np.quantile(risks, [1 / 3, 2 / 3], method="lower").searchsorted(risks)
    if len(np.unique(thirds)) == 2:  # Ties left only two groups, so neither is in the middle.
        thirds = 2 * (thirds > thirds.min())
    (ax,) = canvas.panels((5.3 + 22 * CHARACTER, 3.7))
    start, lines = min(0.0, pooled[:, STOP].min()), list[Line2D]()
    for third in np.unique(thirds):
        y, weights = pooled[thirds == third], rows.weights[thirds == third]
        times, chances = _kaplan_meier(y, weights)
        name = f"{RISK_GROUPS[third]} risk" if thirds.any() else "all at one risk"
        lines += ax.step(
            np.r_[start, times, y[:, STOP].max()],
            np.append(chances, chances[-1]),
            where="post",
            color=RAMP[2 * third],
            label=f"{name} ({wording.counted(len(y), 'row', 'rows')})",
            gid="survival",
        )
    scale_survival(ax, start, pooled[:, STOP].max())
    name_curves(ax, lines, dotted=True)
    ax.set(xlabel="time", ylabel="observed survival (Kaplan–Meier)")
    rows.title(ax, "concordance")


def _kaplan_meier(y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the event times, and the chance of surviving: 1, and then its value after each."""
    # Without features, each step of Breslow's hazard is the share of those at risk who fail.
    hazard = Cox(ties="breslow").baseline(y, weights, np.zeros((1, len(y))))
    failing = np.diff(np.exp(hazard.log_hazards[0]), prepend=0)
    return hazard.times, np.append(1, np.cumprod((1 - failing).clip(min=0)))

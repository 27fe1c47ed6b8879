"""Predictions against what was observed."""

import os
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from enet_path import wording
from enet_path.families.cox.risk_sets import STOP, STRATUM
from enet_path.palette import PALETTE
from enet_path.plots.canvas import Canvas
from enet_path.plots.style import GREY, SMALL, literal, open_frame
from enet_path.records import Description, Floats

MOST_BINS, ROWS_PER_BIN = 10, 15
MANY_POINTS = 2000  # From here on the dots are drawn as one image, to keep a PDF small.
MOST_RESPONSES = 9  # That get a panel.
MOST_CELLS = 12  # Classes whose table is still legible with a number in each cell.
RISK_GROUPS = "low", "middle", "high"


def draw_assessment(
    description: Description,
    observed: Floats,
    predicted: Floats,
    weights: Floats,
    measures: dict[str, float],
    ax: Any,
    file: str | os.PathLike[str] | None,
) -> Figure:
    """Draw the rows themselves, how classes were predicted, or survival by predicted risk."""
    canvas, family = Canvas(ax, file), description.distribution
    rows, response = (observed, predicted, weights), wording.response(description)
    if family.has_risk_sets:
        axes, names = canvas.panels((5.2, 3.7)), ["concordance"]
        _draw_survival(axes[0], description, *rows)
    elif family.has_classes and observed.ndim == 1:
        axes, names = canvas.panels((7.0, 3.7), 2, 2), [family.fit_name, "AUC"]
        _draw_calibration(axes[0], *rows, response)
        _draw_roc(axes[1], *rows)
    elif family.has_classes:
        axes, names = canvas.panels((7.6, 3.9), 2, 2), [family.fit_name, "accuracy"]
        every_class = observed.ravel(), predicted.ravel(), weights.repeat(observed.shape[1])
        _draw_calibration(axes[0], *every_class, "each class", by_width=True)
        _draw_confusion(axes[1], description.class_names, *rows)
    elif observed.ndim == 1:
        axes, names = canvas.panels((4.0, 4.0)), [family.fit_name]
        _draw_rows(axes[0], observed, predicted, response)
    else:
        axes, names = canvas.grid(min(observed.shape[1], MOST_RESPONSES), 2.5, 0), []
        for ax, name, *own in zip(
            axes, description.output_names, observed.T, predicted.T, strict=False
        ):
            _draw_rows(ax, own[0], own[1], wording.shorten(name, 20))
        title = f"{family.fit_name} {wording.number(measures[family.fit_name])}"
        axes[0].set_title(f"{title} over all {observed.shape[1]:,} responses", fontsize=SMALL)
    for ax, name in zip(axes, names, strict=False):
        ax.set_title(f"{name} {wording.number(measures[name])}", fontsize=SMALL)
    return canvas.finish()


def _draw_diagonal(ax: Axes) -> None:
    open_frame(ax)
    low, high = min(ax.get_xlim() + ax.get_ylim()), max(ax.get_xlim() + ax.get_ylim())
    ax.plot([low, high], [low, high], color=GREY, linewidth=0.8, zorder=0)
    ax.set(xlim=(low, high), ylim=(low, high), aspect="equal")


def _draw_rows(ax: Axes, observed: Floats, predicted: Floats, response: str) -> None:
    opacity = float(np.clip(10 / len(observed) ** 0.5, 0.1, 0.8))
    dots = ax.scatter(predicted, observed, 14, color=PALETTE[0], alpha=opacity, linewidths=0)
    dots.set_rasterized(len(observed) > MANY_POINTS)
    literal(ax.set_xlabel(f"predicted {response}"))
    literal(ax.set_ylabel(f"observed {response}"))
    _draw_diagonal(ax)


def _draw_calibration(
    ax: Axes,
    observed: Floats,
    predicted: Floats,
    weights: Floats,
    response: str,
    by_width: bool = False,
) -> None:
    count = int(np.clip(len(observed) // ROWS_PER_BIN, 2, MOST_BINS))
    edges = np.arange(1, count) / count
    # Among several classes most probabilities are near zero, and would take most of the bins.
    edges, measure = (edges, "width") if by_width else (np.quantile(predicted, edges), "size")
    bins = edges.searchsorted(predicted)
    bins = np.unique(bins, return_inverse=True)[1]
    means = [
        np.bincount(bins, weights * v) / np.bincount(bins, weights) for v in (predicted, observed)
    ]
    ax.plot(*means, "o-", color=PALETTE[0], linewidth=1, markersize=4, clip_on=False)
    ax.set(xlim=(0, 1), ylim=(0, 1), ylabel=f"observed share, in bins of equal {measure}")
    literal(ax.set_xlabel(f"predicted probability of {response}"))
    _draw_diagonal(ax)


def _draw_roc(ax: Axes, observed: Floats, predicted: Floats, weights: Floats) -> None:
    ranks = np.unique(-predicted, return_inverse=True)[1]
    sums = [
        np.append(0, np.bincount(ranks, weights * v).cumsum()) for v in (1 - observed, observed)
    ]
    if sums[0][-1] and sums[1][-1]:
        ax.plot(*(each / each[-1] for each in sums), color=PALETTE[0], clip_on=False, zorder=3)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="false positive rate", ylabel="true positive rate")
    _draw_diagonal(ax)


def _draw_confusion(
    ax: Axes, classes: tuple[str, ...], observed: Floats, predicted: Floats, weights: Floats
) -> None:
    """Shade the share of each observed class that was predicted as each."""
    table = (observed.T * weights) @ np.eye(len(classes))[predicted.argmax(axis=1)]
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)
    shades = LinearSegmentedColormap.from_list("shares", ["white", PALETTE[0]])
    ax.imshow(shares, cmap=shades, vmin=0, vmax=1)
    ax.set(xlabel="predicted class", ylabel="observed class")
    places = range(0, len(classes), -(-len(classes) // MOST_CELLS))
    names = [wording.shorten(classes[place], 14) for place in places]
    slant: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        if sum(map(len, names)) > 24
        else {}
    )
    ax.set_xticks(places, names, fontsize=SMALL, parse_math=False, **slant)
    ax.set_yticks(places, names, fontsize=SMALL, parse_math=False)
    if len(classes) <= MOST_CELLS:
        size, unit = (SMALL, "%") if len(classes) <= 6 else ("x-small", "")
        for row, column in np.argwhere(shares >= 0.005):
            share = shares[row, column]
            ink = "white" if share > 0.6 else "black"
            ax.text(
                column,
                row,
                f"{100 * share:.0f}{unit}",
                color=ink,
                fontsize=size,
                ha="center",
                va="center",
            )
        if not unit:
            ax.set_xlabel("predicted class, % of each row")


def _draw_survival(
    ax: Axes, description: Description, observed: Floats, risks: Floats, weights: Floats
) -> None:
    """Draw the observed survival of each third of the rows by predicted risk, over all strata."""
    pooled = observed.copy()
    pooled[:, STRATUM] = 0
    thirds = np.quantile(risks, [1 / 3, 2 / 3], method="lower").searchsorted(risks)
    start = min(0.0, observed[:, STOP].min())
    for third in np.unique(thirds)[::-1]:
        y, own = pooled[thirds == third], weights[thirds == third]
        hazards = description.distribution.baseline(y, own, np.zeros((1, len(y))))
        survival = np.append(1, np.exp(-np.exp(hazards.log_hazards[0])))
        times = np.concatenate([[start], hazards.times, [y[:, STOP].max()]])
        name = f"{RISK_GROUPS[third]} risk" if thirds.any() else "every row"
        colour = (PALETTE[0], GREY, PALETTE[1])[third]
        ax.step(
            times,
            np.append(survival, survival[-1]),
            where="post",
            color=colour,
            label=f"{name} ({len(y):,} rows)",
        )
    ax.set(xlim=(start, None), ylim=(0, 1.02), xlabel="time", ylabel="observed survival")
    ax.legend(frameon=False, fontsize=SMALL, reverse=True)
    open_frame(ax)

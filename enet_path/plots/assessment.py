"""Predictions against what was observed."""

import os
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from enet_path import wording
from enet_path.palette import PALETTE
from enet_path.plots.canvas import Canvas
from enet_path.plots.style import GREY, SMALL, literal, open_frame
from enet_path.records import Description, Floats

MOST_BINS, ROWS_PER_BIN = 10, 15
MANY_POINTS = 2000  # From here on the dots are drawn as one image, to keep a PDF small.


def draw_assessment(
    description: Description,
    observed: Floats,
    predicted: Floats,
    weights: Floats,
    measures: dict[str, float],
    ax: Any,
    file: str | os.PathLike[str] | None,
) -> Figure:
    """Draw the rows themselves, or for two classes their calibration and ranking."""
    canvas, response = Canvas(ax, file), wording.response(description)
    fit_name = description.distribution.fit_name
    if description.classes is None:
        axes = canvas.panels((4.0, 4.0))
        _draw_rows(axes[0], observed, predicted, response)
    else:
        axes = canvas.panels((7.0, 3.7), 2, 2)
        _draw_calibration(axes[0], observed, predicted, weights, response)
        _draw_roc(axes[1], observed, predicted, weights)
    for ax, name in zip(axes, [fit_name, "AUC"], strict=False):
        open_frame(ax)
        low, high = min(ax.get_xlim() + ax.get_ylim()), max(ax.get_xlim() + ax.get_ylim())
        ax.plot([low, high], [low, high], color=GREY, linewidth=0.8, zorder=0)
        ax.set(xlim=(low, high), ylim=(low, high), aspect="equal")
        ax.set_title(f"{name} {wording.number(measures[name])}", fontsize=SMALL)
    return canvas.finish()


def _draw_rows(ax: Axes, observed: Floats, predicted: Floats, response: str) -> None:
    opacity = float(np.clip(10 / len(observed) ** 0.5, 0.1, 0.8))
    dots = ax.scatter(predicted, observed, 14, color=PALETTE[0], alpha=opacity, linewidths=0)
    dots.set_rasterized(len(observed) > MANY_POINTS)
    literal(ax.set_xlabel(f"predicted {response}"))
    literal(ax.set_ylabel(f"observed {response}"))


def _draw_calibration(
    ax: Axes, observed: Floats, predicted: Floats, weights: Floats, response: str
) -> None:
    count = int(np.clip(len(observed) // ROWS_PER_BIN, 2, MOST_BINS))
    bins = np.quantile(predicted, np.arange(1, count) / count).searchsorted(predicted)
    bins = np.unique(bins, return_inverse=True)[1]
    means = [
        np.bincount(bins, weights * v) / np.bincount(bins, weights) for v in (predicted, observed)
    ]
    ax.plot(*means, "o-", color=PALETTE[0], linewidth=1, markersize=4, clip_on=False)
    ax.set(xlim=(0, 1), ylim=(0, 1), ylabel="observed share, in bins of equal size")
    literal(ax.set_xlabel(f"predicted probability of {response}"))


def _draw_roc(ax: Axes, observed: Floats, predicted: Floats, weights: Floats) -> None:
    ranks = np.unique(-predicted, return_inverse=True)[1]
    sums = [
        np.append(0, np.bincount(ranks, weights * v).cumsum()) for v in (1 - observed, observed)
    ]
    if sums[0][-1] and sums[1][-1]:
        ax.plot(*(each / each[-1] for each in sums), color=PALETTE[0], clip_on=False, zorder=3)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="false positive rate", ylabel="true positive rate")

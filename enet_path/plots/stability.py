"""Selection frequencies along the path, with the stable features named."""

import os
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from enet_path import wording
from enet_path.palette import PALETTE
from enet_path.plots.canvas import Canvas
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.margin import name_curves
from enet_path.plots.style import GREY, ZONE, Key, foot_key, ink, literal, open_frame
from enet_path.records import Indices, Study

MOST_OTHERS = 300  # Further curves would only thicken the band along the bottom.
NAME_WIDTH = 24


def draw_stability(
    study: Study,
    stable: Indices,
    reach: int,
    threshold: float,
    expected_false: float,
    ax: Any,
    file: str | os.PathLike[str] | None,
) -> Figure:
    """Draw each feature's frequency, and shade the first `reach` points, where the bound holds."""
    record, known, alphas = study.stability, study.description, study.paths[0].alphas
    assert record is not None
    canvas, horizontal = Canvas(ax, file), Horizontal("alpha", known)
    (ax,) = canvas.panels((6.8, 4.0))
    horizontal.span(ax, alphas)
    open_frame(ax)

    named, peaks = stable[: len(PALETTE)], record.peaks(len(alphas))
    peaks[named] = 0
    leading = np.argsort(-peaks, kind="stable")[: min(MOST_OTHERS, np.count_nonzero(peaks))]
    others = np.union1d(leading, stable[len(named) :])
    frequencies = record.counts[:, np.r_[named, others]].toarray().T / record.n_subsamples
    segments = [np.c_[alphas, row] for row in frequencies[len(named) :]]
    ax.add_collection(LineCollection(segments, color=GREY, linewidth=0.5), autolim=False)
    curves = []
    for feature, row, colour in zip(named, frequencies, PALETTE, strict=False):
        name = wording.shorten(known.name(feature), NAME_WIDTH)
        curves += ax.plot(alphas, row, color=colour, linewidth=1.5, label=name)
    name_curves(ax, curves)

    key: Key = {}
    if reach:
        ax.axvspan(alphas[0], alphas[reach - 1], color=ZONE, linewidth=0, zorder=0)
        key[f"at most {expected_false:g} false expected"] = Patch(color=ZONE, linewidth=0)
    key[f"threshold, {threshold:g}"] = ax.axhline(threshold, color=ink(), lw=0.7, linestyle="--")
    if len(others):
        unnamed = len(stable) - len(named)
        words = f"other features, {unnamed:,} of them stable" if unnamed else "other features"
        key[words] = Line2D([], [], color=GREY, linewidth=0.8)
    ax.set(
        ylim=(0, 1.02), ylabel=f"share of {record.n_subsamples:,} halves that select the feature"
    )
    penalty = wording.ratio_name(study.paths[0].l1_ratio, study.response_scale)
    literal(ax.set_xlabel(horizontal.label(penalty)))
    foot_key(ax, key)
    return canvas.finish()

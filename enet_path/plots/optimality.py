"""The certificate: each point's optimality residual against the threshold it had to reach."""

import numpy as np
from matplotlib.axes import Axes

from enet_path.palette import PALETTE
from enet_path.plots.canvas import Canvas, outermost
from enet_path.plots.horizontal import Horizontal
from enet_path.plots.marks import MarkedPath, all_paths
from enet_path.plots.style import SMALL, ZONE, Key, ink, literal, margin_key, open_frame
from enet_path.records import Floats, Study

NOTHING = 1e-250  # The solver's stand-in for a threshold of zero lies below this.


def draw_optimality(
    study: Study, canvas: Canvas, *, x: str = "alpha", l1_ratio: float | None = None
) -> None:
    """Draw a panel of residuals for each ratio. `draw` describes the options."""
    paths, horizontal = all_paths(study, l1_ratio, None), Horizontal(x, study.description)
    positions = [horizontal.positions(marked.path) for marked in paths]
    levels = np.concatenate([np.r_[m.path.kkt_residuals, m.path.kkt_thresholds] for m in paths])
    levels = levels[np.isfinite(levels) & (levels > NOTHING)]
    limits = (levels.min() / 30, levels.max() * 10) if len(levels) else (1e-17, 1.0)

    axes = canvas.grid(len(paths), 2.7, margin=1.5)
    key: Key = {}
    for ax, marked, own in zip(axes, paths, positions, strict=True):
        horizontal.span(ax, own)
        ax.set_yscale("log")
        ax.set_ylim(limits)
        key |= _draw_residuals(ax, marked, own)
    for ax in outermost(axes, "left"):
        ax.set_ylabel("optimality residual")
    for ax in outermost(axes, "bottom"):
        literal(ax.set_xlabel(horizontal.label()))
    margin_key(outermost(axes, "right")[0], key)


def _draw_residuals(ax: Axes, marked: MarkedPath, positions: Floats) -> Key:
    path, (floor, roof) = marked.path, ax.get_ylim()
    residuals = np.fmin(path.kkt_residuals, roof).clip(min=floor)
    thresholds = path.kkt_thresholds.clip(min=floor)
    open_frame(ax)
    ax.fill_between(positions, floor, thresholds, color=ZONE, linewidth=0)
    key: Key = {}
    marker = "_" if len(positions) == 1 else ""
    (key["threshold"],) = ax.plot(
        positions, thresholds, color=ink(), linewidth=1, marker=marker, ms=14, gid="threshold"
    )
    # A log scale has no zero, so those points sit on the bottom axis.
    exact = path.kkt_residuals == 0
    at_floor = np.zeros_like(exact) if path.at_floor is None else path.at_floor
    for name, points, marker in (
        ("residual", ~exact & ~at_floor, "o"),
        ("at the rounding floor", ~exact & at_floor, "s"),
        ("exactly zero", exact, "v"),
    ):
        if (drawn := points & path.converged).any():
            (key[name],) = ax.plot(positions[drawn], residuals[drawn], marker, gid=name)
            size, colour = 5 if marker == "v" else 3, PALETTE[marker == "s"]
            key[name].set(color=colour, markersize=size, clip_on=False, zorder=3)
    verdict = f"{path.converged.sum():,} of {len(positions):,} points converged"
    literal(ax.set_title(f"{marked.title}\n{verdict}", fontsize=SMALL))
    return key | marked.draw_unconverged(ax, positions, residuals)

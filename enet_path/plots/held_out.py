"""The held-out loss along one path, and the range of it in which the choice is made."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from enet_path import wording
from enet_path.palette import RAMP
from enet_path.plots.marks import MarkedPath
from enet_path.plots.style import GREY, NOTE, Key, ink, literal, open_frame
from enet_path.plots.ticks import write_in_full
from enet_path.records import Curve, Floats
from enet_path.records.resampled import GAMMAS

# The scale reaches this many standard errors from the best, which keeps their band legible.
REACH = 5
# It holds at least this share of the points, however steep the curve.
LEAST_SHOWN = 0.15
# With no standard error, one is taken as this share of the fall, or twice it of what is left.
STAND_IN = 0.04


def yardstick(curve: Curve) -> float:
    """Return how large a difference from the least loss has to be to matter."""
    least, error = curve.mean_loss[curve.minimum], curve.standard_error[curve.minimum]
    if error > 0:
        return float(error)
    guesses = STAND_IN * (curve.mean_loss[0] - least), 2 * STAND_IN * abs(least)
    return float(min((guess for guess in guesses if guess > 0), default=STAND_IN))


def draw_curve(
    ax: Axes,
    marked: MarkedPath,
    positions: Floats,
    *,
    zoom: bool = True,
    gammas: Sequence[float] = (1.0,),
) -> Key:
    """Draw the score and its standard error at the path's first points. Return key entries.

    After relaxing, the score at each of the `gammas` is drawn too.
    """
    curve, score = marked.curve, marked.score
    assert curve is not None
    losses = np.where(np.isfinite(curve.mean_loss), curve.mean_loss, np.nan)[: len(positions)]
    mean, error = score.values(losses), curve.standard_error[: len(positions)]
    open_frame(ax)
    alone = len(positions) == 1
    (line,) = ax.plot(positions, mean, color=ink(), linewidth=1.4, gid="loss")
    key = marked.draw_marks(ax, positions)
    if curve.relaxation:
        line.set_linewidth(2.4)
        key |= {"at the best γ": line} | _draw_gammas(ax, marked, positions, gammas)
    if np.isfinite(marked.ceiling):
        low, high = mean - error, mean + error
        ax.fill_between(positions, low, high, color=GREY, alpha=0.45, linewidth=0, gid="ribbon")
        if alone:
            ax.vlines(positions, low, high, color=GREY, linewidth=6)
        ceiling = float(score.values(marked.ceiling))
        ax.axhline(ceiling, color=ink(), linewidth=0.5, alpha=0.6, gid="ceiling")
        key["± 1 standard error"] = Patch(color=GREY, alpha=0.45, linewidth=0)
    for mark in marked.marks:
        ax.plot(marked.position(mark, positions), mark.of(mean), "o", color=ink(), markersize=3.5)
    marked.draw_unconverged(ax, positions, mean)
    ax.yaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    if zoom:
        _zoom(ax, marked, losses)
    else:
        _show_whole(ax, marked, losses)
    write_in_full(ax.yaxis)
    literal(ax.set_ylabel(textwrap.fill(score.label, 18)))
    return key | marked.caution()


def _draw_gammas(ax: Axes, marked: MarkedPath, positions: Floats, gammas: Sequence[float]) -> Key:
    """Draw the score at each of some fixed gammas, as far as it has one."""
    assert marked.curve is not None and marked.curve.relaxation is not None
    key: Key = {}
    for gamma, losses, colour in zip(
        GAMMAS, marked.curve.relaxation.mean_losses, RAMP, strict=True
    ):
        if gamma in gammas:
            scores = marked.score.values(np.where(np.isfinite(losses), losses, np.nan))
            name = f"γ = {gamma:g}" + {0.0: ", refitted", 1.0: ", not relaxed"}.get(gamma, "")
            (key[name],) = ax.plot(
                positions, scores[: len(positions)], color=colour, lw=1, gid="gamma"
            )
    return key


def _zoom(ax: Axes, marked: MarkedPath, losses: Floats) -> None:
    """Scale to the neighbourhood of the best, and say where a curve that is cut off starts."""
    assert marked.curve is not None
    score, step, least = marked.score, yardstick(marked.curve), np.nanmin(losses)
    worst = np.nanmax([least, *(mark.of(losses) for mark in marked.marks)])
    if marked.curve.relaxation:  # What relaxing gained has to show.
        worst = max(worst, marked.curve.relaxation.mean_losses[-1, : len(losses)].min())
    top = max(least + REACH * step, worst + step, np.nanquantile(losses, LEAST_SHOWN))
    if losses[0] < top + 2 * step:  # Cutting off so little would gain nothing.
        top = max(top, losses[0] + step)
    top = min(top, np.nanmax(losses) + 1.5 * step)
    bottom = np.fmin(least - 1.4 * step, marked.ceiling - 0.4 * step)
    ax.set_ylim(*np.sort(score.values(np.array([bottom, top]))))
    if losses[0] > top:
        # The corner that the curve has left empty.
        arrow, edge, side = ("↓", 0.96, "top") if score.complement else ("↑", 0.04, "bottom")
        words = f"{arrow} starts at {wording.number(float(score.values(losses[0])))}"
        start = ax.text(0.015, edge, words, transform=ax.transAxes, size=NOTE, va=side, gid="start")
        start.set(in_layout=False, bbox={"facecolor": ax.get_facecolor(), "pad": 1, "lw": 0})


def _show_whole(ax: Axes, marked: MarkedPath, losses: Floats) -> None:
    """Scale to the whole fall of the loss, but not to an overfitted tail far above its start."""
    assert marked.curve is not None
    step, least = yardstick(marked.curve), np.nanmin(losses)
    top = min(np.nanmax(losses) + step, losses[0] + 2 * (losses[0] + step - least))
    if marked.score.complement or not 0 < 10 * least < losses[0]:
        limits = np.array([least - step, top]) + (top - least) * np.array([-0.05, 0.05])
        ax.set_ylim(*np.sort(marked.score.values(limits)))
    else:
        ax.set_yscale("log")
        ax.set_ylim(max(least - step, least / 2) / 1.2, top * 1.2)
        ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 3) if top < 200 * least else (1,)))
        ax.yaxis.set_minor_locator(ticker.NullLocator())

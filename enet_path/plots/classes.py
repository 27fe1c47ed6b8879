"""How well classes were predicted: calibration, ROC curves and the confusion table."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D

from enet_path import wording
from enet_path.palette import PALETTE
from enet_path.plots.assessed import Assessed, binned, draw_diagonal
from enet_path.plots.canvas import Canvas
from enet_path.plots.labels import CHARACTER
from enet_path.plots.rows import name_columns, spaced_names
from enet_path.plots.style import GREY, NOTE, SMALL, Key, corner_key, literal, note
from enet_path.records import Floats

SIDE = 3.7  # Inches for a square panel and its labels.
MOST_CELLS = 20  # Classes whose table is still legible with a number in each cell.
CLASS_WIDTH = 16
Z = 1.96  # Of a 95% interval.


def draw_panels(kinds: tuple[str, ...], rows: Assessed, canvas: Canvas) -> None:
    """Draw some of the `PANELS` side by side."""
    names = rows.description.class_names
    table = max(SIDE, 1 + 0.24 * min(len(names), MOST_CELLS))
    table += 0.5 * CHARACTER * min(max(map(len, names)), CLASS_WIDTH)
    widths = tuple(table if kind == "confusion" else SIDE for kind in kinds)
    axes = canvas.panels(
        (sum(widths) + 0.2, max(widths) + 0.2), len(kinds), len(kinds), None, widths
    )
    for ax, kind in zip(axes, kinds, strict=True):
        PANELS[kind](ax, rows)


def _by_class(values: Floats) -> Floats:
    """Return shares or probabilities with a column for each class, also when there are two."""
    return values if values.ndim > 1 else np.column_stack([1 - values, values])


def _draw_calibration(ax: Axes, rows: Assessed) -> None:
    """Compare probabilities with frequencies: of the modelled class, or of each row's likeliest."""
    observed, predicted = rows.observed, rows.predicted
    what = wording.response(rows.description)
    if predicted.ndim > 1:
        likeliest = np.arange(len(predicted)), predicted.argmax(axis=1)
        observed, predicted, what = observed[likeliest], predicted[likeliest], "the likeliest class"
    bins = binned(observed, predicted, rows.weights)
    # Wilson's interval, which stays honest at shares of 0 and 1.
    shares, slack = bins.observed.clip(0, 1), Z**2 / bins.sizes
    centres = (shares + slack / 2) / (1 + slack)
    reach = np.sqrt(slack * shares * (1 - shares) + slack**2 / 4) / (1 + slack)
    ax.vlines(bins.predicted, centres - reach, centres + reach, PALETTE[0], lw=0.8, gid="intervals")
    ax.plot(bins.predicted, shares, "o", color=PALETTE[0], markersize=4, gid="bins")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), ylabel="observed share, with 95% interval")
    literal(ax.set_xlabel(textwrap.fill(f"predicted probability of {what}", 44)))
    draw_diagonal(ax)
    rows.title(ax, rows.description.distribution.fit_name)


def _roc(observed: Floats, predicted: Floats, weights: Floats) -> Floats | None:
    """Return the false and the true positive rates, unless one of the two outcomes is absent."""
    ranks = np.unique(-predicted, return_inverse=True)[1]
    sums = np.array(
        [np.append(0, np.bincount(ranks, weights * v).cumsum()) for v in (1 - observed, observed)]
    )
    return sums / sums[:, -1:] if sums[:, -1].all() else None


def _draw_roc(ax: Axes, rows: Assessed) -> None:
    """Draw the modelled class's curve, or each class's against the rest. The worst get colours."""
    names, several = rows.description.class_names, rows.predicted.ndim > 1
    observed, predicted = _by_class(rows.observed), _by_class(rows.predicted)
    curves = {
        c: rates
        for c in (range(len(names)) if several else [1])
        if (rates := _roc(observed[:, c], predicted[:, c], rows.weights)) is not None
    }
    areas = {c: np.diff(x) @ (y[1:] + y[:-1]) / 2 for c, (x, y) in curves.items()}
    colours = dict(
        zip(sorted(sorted(areas, key=areas.__getitem__)[: len(PALETTE)]), PALETTE, strict=False)
    )
    key: Key = note("against the rest (AUC)")
    for c, rates in curves.items():
        (line,) = ax.plot(*rates, color=GREY, linewidth=0.6, gid="roc")
        if c in colours:
            line.set(color=colours[c], linewidth=1.3, zorder=3)
            key[f"{wording.shorten(names[c], CLASS_WIDTH)} ({areas[c]:.3f})"] = line
    if rest := len(curves) - len(colours):
        key[f"{rest:,} with higher AUC"] = Line2D([], [], color=GREY, linewidth=1)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    ax.set(xlabel="false positive rate", ylabel="true positive rate")
    draw_diagonal(ax)
    corner_key(ax, key if several else note(f"positive: {wording.response(rows.description)}"))
    rows.title(ax, "AUC")


def _draw_confusion(ax: Axes, rows: Assessed) -> None:
    """Shade the share of each observed class that was predicted as each, and count the rows."""
    names, observed = rows.description.class_names, _by_class(rows.observed)
    countable = np.ptp(rows.weights) == 0 and not (observed % 1).any()
    table = np.zeros((len(names), len(names)))
    amounts = observed if countable else observed * rows.weights[:, None]
    np.add.at(table.T, _by_class(rows.predicted).argmax(axis=1), amounts)
    totals = table.sum(axis=1, keepdims=True)
    shares = table / np.where(totals > 0, totals, 1)
    shades = LinearSegmentedColormap.from_list("shares", ["white", PALETTE[0]])
    ax.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto", gid="table")
    ax.grid(False)
    ax.tick_params(length=0)
    ax.spines[:].set(color=GREY, visible=True)
    ax.set_yticks(*spaced_names(names, MOST_CELLS), size=SMALL)
    for label in ax.get_yticklabels():
        literal(label)
    name_columns(ax, names)
    numbered = len(names) <= MOST_CELLS
    in_percent = not countable or table.max() >= 10 ** max(2, 35 // len(names))
    numbers = (100 * shares if in_percent else table).round()
    for row, column in np.argwhere(numbers * numbered):
        cell = ax.text(column, row, f"{numbers[row, column]:,.0f}", ha="center", va="center")
        cell.set(size=SMALL if len(names) <= 6 else NOTE, gid="cell", in_layout=False)
        cell.set_color("white" if shares[row, column] > 0.6 else "black")
    unit = ", % of each observed class" if in_percent and numbered else ""
    ax.set(xlabel=f"predicted class{unit}", ylabel="observed class")
    rows.title(ax, "accuracy")


PANELS = {"calibration": _draw_calibration, "roc": _draw_roc, "confusion": _draw_confusion}

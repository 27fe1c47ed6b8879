"""The horizontal axis: where each point of a path lies, and the model's size along the top."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from enet_path import effects, wording
from enet_path.plots.lens import Lens
from enet_path.plots.style import SMALL, literal
from enet_path.plots.ticks import RoundAlphas, RoundestFirst, SizeTicks, write_in_full
from enet_path.records import Description, Floats, Mask, PathRecord

CHOICES = ("alpha", "l1_norm", "deviance", "df")
# The nearest that a focus is taken to be to the end of the axis, and the farthest, as shares of it.
FOCUS_RANGE = 1e-8, 0.3


@dataclass(frozen=True)
class Horizontal:
    """One of the `CHOICES` of axis, for paths fitted to the same data.

    A `stretched` deviance axis is even in the square root of what is left to gain. That is the
    distance to the best fit, so the last coefficients to move are not crushed against the edge.
    Given a `focus`, it is instead stretched so that a third of it lies beyond that value.
    """

    name: str
    description: Description
    stretched: bool = False
    focus: float | None = None

    def __post_init__(self) -> None:
        if self.name not in CHOICES:
            raise ValueError(f"x must be one of {', '.join(map(repr, CHOICES))}, not {self.name!r}")

    def positions(self, path: PathRecord) -> Floats:
        """Return the coordinate of each point."""
        if self.name == "alpha":
            return path.alphas
        if self.name == "deviance":
            return path.deviance_ratios
        if self.name == "l1_norm":
            return effects.penalty_sums(self.description, path)
        if path.degrees_of_freedom is None:
            raise ValueError("x='df' needs degrees of freedom, and this result holds none")
        return path.degrees_of_freedom

    def label(self, penalty: str = "") -> str:
        """Name the axis, and the `penalty` if one is given."""
        scaled = "standardised " if self.description.standardize else ""
        words = {
            "alpha": wording.ALPHA_AXIS,
            "l1_norm": f"L1 norm of the {scaled}coefficients",
            "deviance": wording.fit_label(self.description),
            "df": "degrees of freedom",
        }[self.name]
        if self.stretched:
            words += "\nstretched towards the best fit"
        if not penalty:
            return words
        return f"{words}\n{penalty}" if "," in penalty else f"{words}, {penalty}"

    def span(self, ax: Axes, positions: Floats) -> None:
        """Scale the axis to run over `positions`, from the strongest penalty to the weakest."""
        if self.name == "alpha":
            _span_alphas(ax, positions)
        else:
            low, high = positions.min(), positions.max()
            least_width = 1e-9 * (1 if self.name == "deviance" else high)
            slack = 0 if high - low > least_width else abs(high) / 10 + 0.1
            if self.stretched and not slack:
                ax.set_xscale("function", functions=self._stretch(low, high))
                ax.xaxis.set_major_locator(RoundestFirst())
            else:
                ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10]))
            ax.set_xlim(low - slack, high + slack)
        write_in_full(ax.xaxis)

    def _stretch(self, low: float, high: float) -> tuple[Callable[[Floats], Floats], ...]:
        """Return the scale of a stretched axis, and its inverse."""
        if self.focus is None:
            return lambda x: signed_root(x - high), lambda y: high + signed_square(y)
        share = np.clip((high - self.focus) / (high - low), *FOCUS_RANGE)
        # This solves asinh(1 / u) = 3 asinh(share / u), for an axis of length 1.
        unit = (high - low) * np.sqrt(4 * share**3 / (1 - 3 * share))
        return lambda x: np.arcsinh((x - high) / unit), lambda y: high + unit * np.sinh(y)

    def size_axis(
        self, ax: Axes, lens: Lens, path: PathRecord, positions: Floats, *, brief: bool = False
    ) -> None:
        """Say along the top how large the model is. Every ridge model has every feature."""
        if path.l1_ratio > 0:
            title = "non-zeros" if brief else wording.N_ACTIVE
            if not lens.is_signed:
                title = f"{lens.roster.noun}s" + ("" if brief else " in the model")
            labels = [f"{count:,}" for count in np.diff(lens.curves(path).values.indptr)]
        elif path.degrees_of_freedom is not None:
            title = "degrees of freedom" if brief else wording.FREEDOM
            labels = [f"{df:,.{int(df < 99.95)}f}" for df in path.degrees_of_freedom]
        elif self.name == "deviance":
            title, labels = "penalty α", [wording.number(alpha, 2) for alpha in path.alphas]
        else:
            title = Horizontal("deviance", self.description).label()
            labels = [f"{share:z.2f}" for share in path.deviance_ratios]
        _top_axis(ax, title, positions, labels)


def _span_alphas(ax: Axes, alphas: Floats) -> None:
    low, high = alphas.min(), alphas.max()
    if high == 0:
        ax.set_xlim(1, -1)
        ax.set_xticks([0])
    elif low == 0:  # a log scale has no zero, so a short linear stretch leads to it
        floor = alphas[alphas > 0].min()
        ax.set_xscale("symlog", linthresh=floor, linscale=max(np.log10(high / floor), 1) / 10)
        ax.set_xlim(high, 0)
        ax.xaxis.set_major_locator(RoundAlphas(floor))
        ax.xaxis.set_minor_locator(ticker.NullLocator())
    else:
        ax.set_xscale("log")
        ax.set_xlim((high, low) if high > low else (2 * high, low / 2))
        ax.xaxis.set_major_locator(RoundAlphas(0))
        ax.xaxis.set_minor_formatter(ticker.NullFormatter())


def signed_root(values: Floats) -> Floats:
    """Return the square root of each value's size, with its sign."""
    return np.sign(values) * np.sqrt(np.abs(values))


def signed_square(values: Floats) -> Floats:
    """Undo `signed_root`."""
    return values * np.abs(values)


def _top_axis(ax: Axes, title: str, positions: Floats, labels: list[str]) -> None:
    # secondary_xaxis() would not follow the scale that ends at alpha = 0.
    top = ax.inset_axes((0, 0, 1, 1), label="size", facecolor="none", navigate=False)
    scale = ax.xaxis.get_transform()
    top.set_xscale("function", functions=(scale.transform, scale.inverted().transform))
    top.set_xlim(ax.get_xlim())
    ax.callbacks.connect("xlim_changed", lambda ax: top.set_xlim(ax.get_xlim()))
    top.yaxis.set_visible(False)
    top.spines[["left", "right", "bottom"]].set_visible(False)
    top.spines["top"].set_visible(True)
    top.grid(False)
    top.xaxis.tick_top()
    top.xaxis.set_label_position("top")
    top.tick_params(labelsize=SMALL)
    ticks = SizeTicks(positions, labels[: len(positions)])
    top.xaxis.set_major_locator(ticks)
    top.xaxis.set_major_formatter(ticker.FuncFormatter(ticks.label))
    top.xaxis.set_minor_locator(ticker.NullLocator())
    literal(top.set_xlabel(title, fontsize=SMALL))


def cell_edges(ax: Axes, positions: Floats) -> Floats:
    """Return K + 1 edges that give each point the stretch of the axis that is nearest to it."""
    scale = ax.xaxis.get_transform()
    along = scale.transform(positions)
    ends = along[[0, -1]]
    if np.ptp(along) == 0:
        ends = ends + np.diff(scale.transform(np.array(ax.get_xlim()))) * [-0.02, 0.02]
    return scale.inverted().transform(np.r_[ends[0], (along[:-1] + along[1:]) / 2, ends[1]])


def stretches(edges: Floats, holds: Mask) -> Floats:
    """Return the (start, stop) of each run of consecutive cells in which something holds."""
    return edges[np.flatnonzero(np.diff(holds, prepend=False, append=False))].reshape(-1, 2)

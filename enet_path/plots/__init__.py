"""Matplotlib figures of a result. They draw numbers and fit nothing."""

import inspect
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from enet_path.records import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("path", "panels", "loss", "active", "optimality")


def draw(
    study: Study,
    kind: str | None = None,
    *,
    ax: Any = None,
    file: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "Figure":
    """Draw one figure of a path, a sweep or a cross-validation.

    Parameters
    ----------
    study : Study
    kind : {"path", "panels", "loss", "active", "optimality"}, optional
        By default "panels" for a sweep, and otherwise "path".
    ax : Axes or sequence of Axes, optional
        Where to draw: one Axes for each panel, or a single one, which is divided among them.
    file : str or path, optional
        Also save the figure, in the format that the extension names (.png, .pdf, .svg).
    x : {"alpha", "l1_norm", "deviance", "df"}
        The horizontal axis. By default "deviance" for "panels", and otherwise "alpha".
    l1_ratio : float, optional
        Draw this mixing ratio only.
    alpha : float, optional
        A penalty to mark, and at which to rank the features.
    units : {"sd", "original"}
        Coefficients per standard deviation of the feature (the default), or per unit.
    highlight : str, int or sequence of them, optional
        The features to name, by name or by position.
    n_labels : int, optional
        How many features to name when `highlight` is not given.
    trim : bool
        Whether "path" stops a little past the cross-validated minimum (the default).

    Returns
    -------
    matplotlib.figure.Figure
        Its ``axes`` are the panels. A notebook displays it once.
    """
    # Importing matplotlib takes longer than most fits, so it waits until here.
    from enet_path.plots import active, canvas, loss, optimality, panels, path

    figures: dict[str, Callable[..., None]] = {
        "path": path.draw_path,
        "panels": panels.draw_panels,
        "loss": loss.draw_loss,
        "active": active.draw_active_sets,
        "optimality": optimality.draw_optimality,
    }
    if kind is None:
        kind = "panels" if study.kind == "sweep" else "path"
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(map(repr, KINDS))}, not {kind!r}")
    offered = [*inspect.getfullargspec(figures[kind]).kwonlyargs, "ax", "file"]
    if unknown := [name for name in options if name not in offered]:
        raise TypeError(
            f"the {kind!r} figure has no option {unknown[0]!r}; it takes {', '.join(offered)}"
        )
    sheet = canvas.Canvas(ax, file)
    figures[kind](study, sheet, **options)
    return sheet.finish()

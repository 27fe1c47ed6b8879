"""Matplotlib figures of a result or a model. They draw numbers and fit nothing."""

import inspect
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from enet_path.records import ModelRecord, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("path", "panels", "loss", "active", "profile", "optimality")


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
    kind : {"path", "panels", "loss", "active", "profile", "optimality"}, optional
        By default "panels" for a sweep, and otherwise "path".
    ax : Axes or sequence of Axes, optional
        Where to draw: one Axes for each panel, or a single one, which is divided among them.
    file : str or path, optional
        Also save the figure, in the format that the extension names (.png, .pdf, .svg).
    x : {"alpha", "l1_norm", "deviance", "df"}
        The horizontal axis. By default "deviance" for "panels", and otherwise "alpha".
    l1_ratio : float or "balanced", optional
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
        Whether a cross-validation is shown only where its choice is made (the default).

    Returns
    -------
    matplotlib.figure.Figure
        Its ``axes`` are the panels. A notebook displays it once.
    """
    # Importing matplotlib takes longer than most fits, so it waits until here.
    from enet_path.plots import active, loss, optimality, panels, path, profile

    figures: dict[str, Callable[..., None]] = {
        "path": path.draw_path,
        "panels": panels.draw_panels,
        "loss": loss.draw_loss,
        "active": active.draw_active_sets,
        "profile": profile.draw_profile,
        "optimality": optimality.draw_optimality,
    }
    if kind is None:
        kind = "panels" if study.kind == "sweep" else "path"
    return _draw(figures, study, kind, ax, file, options)


def draw_model(
    model: ModelRecord,
    kind: str = "effects",
    *,
    ax: Any = None,
    file: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "Figure":
    """Draw one figure of a model.

    Parameters
    ----------
    model : ModelRecord
    kind : {"effects", "profile"}
        Named effects in order of size, or coefficients against their features' positions.
    ax, file, units, highlight, n_labels
        As for `draw`. A profile has no `highlight`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    from enet_path.plots.model import draw_effects
    from enet_path.plots.profile import draw_model_profile

    figures: dict[str, Callable[..., None]] = {
        "effects": draw_effects,
        "profile": draw_model_profile,
    }
    return _draw(figures, model, kind, ax, file, options)


def _draw(
    figures: dict[str, Callable[..., None]],
    subject: object,
    kind: str,
    ax: Any,
    file: str | os.PathLike[str] | None,
    options: dict[str, Any],
) -> "Figure":
    """Draw a subject by one of the `figures`, whose keyword-only arguments are their options."""
    from enet_path.plots.canvas import Canvas

    if kind not in list(figures):
        raise ValueError(f"kind must be one of {', '.join(map(repr, figures))}, not {kind!r}")
    offered = [*inspect.getfullargspec(figures[kind]).kwonlyargs, "ax", "file"]
    if unknown := [name for name in options if name not in offered]:
        raise TypeError(
            f"the {kind!r} figure has no option {unknown[0]!r}; it takes {', '.join(offered)}"
        )
    sheet = Canvas(ax, file)
    figures[kind](subject, sheet, **options)
    return sheet.finish()

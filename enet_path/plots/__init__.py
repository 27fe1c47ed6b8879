"""Matplotlib figures of a result or a model. They draw numbers and fit nothing."""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from enet_path.records import ModelRecord, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from enet_path.plots.assessed import Assessed
    from enet_path.plots.stability import Selection

KINDS = ("path", "panels", "outputs", "loss", "active", "profile", "optimality")
MODEL_KINDS = ("effects", "profile", "survival")
ASSESSMENT_KINDS = ("predictions", "calibration", "roc", "confusion", "survival")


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
    kind : {"path", "panels", "outputs", "loss", "active", "profile", "optimality"}, optional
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
    output : str or int, optional
        One class, by its label, or one response, by name or position. By default each feature is
        drawn as its norm over all of them. "outputs" also takes a list.
    by : {"group", "feature"}, optional
        Draw each group's norm, or each feature. By default any groups, unless `output` is given.
    highlight : str, int or sequence of them, optional
        The features or groups to name, by name or by position.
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
    from enet_path.plots import active, loss, optimality, outputs, panels, path, profile

    figures: dict[str, Callable[..., None]] = {
        "path": path.draw_path,
        "panels": panels.draw_panels,
        "outputs": outputs.draw_outputs,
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
    kind: str | None = None,
    risks_of: Callable[..., Any] | None = None,
    /,
    *,
    ax: Any = None,
    file: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "Figure":
    """Draw one figure of a model.

    Parameters
    ----------
    model : ModelRecord
    kind : {"effects", "profile", "survival"}, optional
        Named effects in order of size (the default), coefficients against their features'
        positions, or a Cox model's survival curves.
    risks_of : callable, optional
        For "survival". Given X, strata and offset, it returns the baseline hazard, and the rows'
        linear predictors and strata's codes.
    ax, file, units, output, by, highlight, n_labels
        As for `draw`, but "effects" is by feature unless told otherwise.
    X, strata, offset
        The rows whose survival to draw. Up to ten get a curve each; of more, percentiles of their
        risks do.
    labels : sequence of str, optional
        A name for each of those rows, which then all get a curve. By default a table's index.

    Returns
    -------
    matplotlib.figure.Figure
    """
    from enet_path.plots.model import draw_effects
    from enet_path.plots.profile import draw_model_profile
    from enet_path.plots.survival import draw_survival

    figures: dict[str, Callable[..., None]] = {
        "effects": draw_effects,
        "profile": draw_model_profile,
    }
    if risks_of is not None:
        figures["survival"] = partial(draw_survival, risks_of)
    return _draw(figures, model, "effects" if kind is None else kind, ax, file, options)


def draw_assessment(
    rows: "Assessed",
    kind: str | None = None,
    *,
    ax: Any = None,
    file: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "Figure":
    """Draw one kind of an assessment's panels, or by default those that suit its family."""
    from enet_path.plots.assessment import Kinds, draw_kinds

    kinds = Kinds.of(rows.description)
    if kind is None:
        kind, figures = kinds.usual[0], {kinds.usual[0]: partial(draw_kinds, kinds.usual)}
    else:
        figures = {each: partial(draw_kinds, (each,)) for each in kinds.offered}
    if kind in ASSESSMENT_KINDS and kind not in figures:
        raise ValueError(
            f"an assessment of the {rows.description.family} family has no {kind!r} figure, only "
            + ", ".join(map(repr, figures))
        )
    return _draw(figures, rows, kind, ax, file, options)


def draw_stability(
    selection: "Selection",
    *,
    ax: Any = None,
    file: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "Figure":
    """Draw selection frequencies. `by`, `highlight`, `n_labels` and `trim` are as for `draw`."""
    from enet_path.plots.stability import draw_frequencies

    return _draw({"stability": draw_frequencies}, selection, "stability", ax, file, options)


def _draw(
    figures: Mapping[str, Callable[..., None]],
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

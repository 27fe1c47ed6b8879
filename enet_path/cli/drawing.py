"""From the flags of `plot` and `explore` to a figure or a page."""

from argparse import Namespace
from itertools import compress
from typing import Any

from enet_path import Model
from enet_path.cli.arguments import given
from enet_path.cli.choosing import STABILITY_OPTIONS, choose, load, place_to_show, refuse_flags
from enet_path.cli.names import columns_named
from enet_path.cli.output import remark, write_figure
from enet_path.records import Description

# Flags that reach the library as they are, under the same names.
FIGURE_OPTIONS = ("x", "units", "by", "n_labels", "trim", *STABILITY_OPTIONS)
PAGE_OPTIONS = ("max_megabytes", *STABILITY_OPTIONS)
KINDS_OF_ONE_MODEL = ("effects", "survival")


def plot(arguments: Namespace) -> None:
    """Draw a saved fit, or one model."""
    subject, kind = load(arguments), arguments.kind or (arguments.new and "survival")
    if (kind == "survival") != bool(arguments.new):
        raise ValueError("--kind survival and --rows go together: it draws those rows' curves")
    options = given(arguments, *FIGURE_OPTIONS) | ({"kind": kind} if kind else {})
    if isinstance(subject, Model) or kind in KINDS_OF_ONE_MODEL:
        subject = choose(subject, arguments)
        about = subject.description
    else:
        options |= place_to_show(subject, arguments)
        about = subject.study.description
    if arguments.highlight:
        options["highlight"] = columns_named(arguments.highlight, _nameable(about))
    if kind == "survival":
        options |= _rows_to_draw(subject, arguments)
    else:
        refuse_flags(arguments, "this is not a figure of survival", "label")
    options |= _outputs(about, arguments, several=kind == "outputs")
    write_figure(subject, arguments.output, arguments.format, **options)


def explore(arguments: Namespace) -> None:
    """Write a saved fit's explorer."""
    result = load(arguments)
    if isinstance(result, Model):
        raise ValueError(f"{arguments.fit} holds one model; explore the fit that it came from")
    options = given(arguments, *PAGE_OPTIONS) | place_to_show(result, arguments)
    options |= _outputs(result.study.description, arguments, several=False)
    result.explore(arguments.output, source=str(arguments.fit), **options)
    remark(f"Wrote {arguments.output}. Open it in a browser.")


def _nameable(about: Description) -> list[str]:
    """Return the names of the features, and of the columns and groups that stand for several."""
    columns = about.columns.names if about.columns else ()
    return list(dict.fromkeys([*about.feature_names, *columns, *about.group_names]))


def _outputs(about: Description, arguments: Namespace, several: bool) -> dict[str, Any]:
    """Return the option that says which class or response to show, if the flags name any."""
    if not arguments.shown:
        return {}
    if not about.output_names:
        raise ValueError("--class and --response are for a multinomial fit or several responses")
    names = columns_named(arguments.shown, about.output_names, "the fit", about.output_noun)
    if len(names) > 1 and not several:
        raise ValueError(f"name one {about.output_noun}; only plot --kind outputs shows several")
    return {"output": names if several else names[0]}


def _rows_to_draw(model: Model, arguments: Namespace) -> dict[str, Any]:
    from enet_path.cli.predictions import rows_to_predict

    label = [arguments.label] if arguments.label else []
    rows = rows_to_predict(model, "survival", arguments, keep=label)
    rows.report_gaps()
    names = map(" ".join, zip(*(rows.copied or {}).values(), strict=True))
    labels = list(compress(names, rows.complete))
    return {"X": rows.X, "labels": labels or None, **rows.vectors}

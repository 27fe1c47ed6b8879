"""A model on the rows of another file: its predictions as CSV, and how good they are."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from enet_path import Assessment, Model
from enet_path.cli import data, roles
from enet_path.cli.arguments import given
from enet_path.cli.output import write_csv
from enet_path.records import Description, label


def predict_file(model: Model, arguments: Namespace) -> None:
    """Write the predictions that the flags ask for."""
    about, times = model.description, arguments.times
    kind = arguments.kind or ("survival" if times else "mean")
    if times and kind != "survival":
        raise ValueError(f"--times is for --kind survival, not {kind}")
    rows = rows_to_predict(model, kind, arguments, arguments.keep)
    if kind == "survival":
        times = times or model.event_times.tolist()
        curves = model.survival(rows.X, times, unseen=arguments.unseen, **rows.vectors)
        _write(curves, [f"survival at {label(time)}" for time in times], rows, arguments.output)
    else:
        values = model.predict(rows.X, kind, unseen=arguments.unseen, **rows.vectors)
        write_predictions(values, kind, about, rows, arguments.output)


def rows_to_predict(
    model: Model, kind: str, arguments: Namespace, keep: Sequence[str]
) -> data.Data:
    """Read new rows, with any offset and strata that this kind of prediction needs."""
    about = model.description
    if kind == "survival" and not about.distribution.has_risk_sets:
        raise ValueError(f"survival curves need --family cox, but this fit is {about.family}")
    needed = ("offset", "strata") if kind == "survival" else ("offset",)
    roles.require_as_fitted(about, sources := given(arguments, *needed), *needed)
    rows = _read(model, sources, arguments, keep)
    roles.require_numbers(rows.vectors.get("offset"), "--offset")
    return rows


def assess_file(model: Model, arguments: Namespace) -> Assessment:
    """Measure a model on a file that holds the response too."""
    about = model.description
    rows = _read(model, roles.sources_like(about, arguments.new, arguments), arguments)
    rows.report_gaps()
    vectors = roles.as_options(rows.vectors, rows.X.shape[0], about.distribution, arguments)
    return model.assess(rows.X, unseen=arguments.unseen, **vectors)


def write_predictions(
    values: np.ndarray, kind: str, about: Description, rows: data.Data, file: Path | None
) -> None:
    """Write one kind of prediction, with a column for each output."""
    if kind == "class":
        values = np.array(list(map(label, values.tolist())), dtype=object)
    _write(values, _headings(kind, about), rows, file)


def _read(
    model: Model, sources: dict[str, Any], arguments: Namespace, keep: Sequence[str] = ()
) -> data.Data:
    about, needed = model.description, model.required_columns
    return data.read_like(
        about, needed, arguments.new, sources, arguments, arguments.drop_missing, keep
    )


def _headings(kind: str, about: Description) -> list[str]:
    if kind == "mean" and about.class_names:
        return [f"probability of {name}" for name in about.output_names or about.class_names[1:]]
    if kind == "mean" and about.distribution.has_risk_sets:
        return ["relative risk"]
    if kind != "class" and about.output_names:
        return [f"prediction of {name}" for name in about.output_names]
    return ["prediction"]


def _write(values: np.ndarray, headings: Sequence[str], rows: data.Data, file: Path | None) -> None:
    copied = rows.copied or {}
    predictions = _by_row(values.reshape(-1, len(headings)), rows.complete)
    lines = ((*kept, *own) for *kept, own in zip(*copied.values(), predictions, strict=True))
    write_csv(chain([(*copied, *headings)], lines), file)


def _by_row(values: np.ndarray, complete: np.ndarray) -> Iterator[list[Any]]:
    """Give each row of the file its cells, empty where it has no prediction, so that they align."""
    predicted = iter(values)
    for is_complete in complete:
        cells = next(predicted).tolist() if is_complete else [None] * values.shape[1]
        yield [None if cell != cell else cell for cell in cells]  # NaN: no fold held the row out.

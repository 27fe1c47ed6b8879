"""What each command does. Those that read no table never import the readers."""

import shlex
from argparse import Namespace

import numpy as np

import enet_path
from enet_path import Model
from enet_path.cli.arguments import FIGURE_FORMATS, given
from enet_path.cli.choosing import choose, place_to_show
from enet_path.cli.names import columns_named
from enet_path.cli.output import check_output, remark, summarise, write_csv
from enet_path.inputs.columns import ColumnError, MissingValuesError
from enet_path.records import label
from enet_path.runtime import parallel
from enet_path.runtime.atomic import replacing


def run(arguments: Namespace) -> None:
    """Run the command that the arguments name."""
    commands = (demo, fit, plot, explore, select, coef, predict)
    if arguments.output and arguments.command != "demo":
        check_output(arguments)
    try:
        with parallel.limit(getattr(arguments, "n_jobs", None)):
            {command.__name__: command for command in commands}[arguments.command](arguments)
    except MissingValuesError:
        raise
    except ColumnError as error:
        raise ValueError(
            f"{error.problem}. Correct it, leave it out with --drop, use its values as labels "
            "with --categorical, or give --missing a word that marks missing values."
        ) from None


def demo(arguments: Namespace) -> None:
    """Cross-validate on the diabetes data, and write the fit, its figures and its explorer."""
    from enet_path.datasets import load_diabetes

    folder = arguments.output
    folder.mkdir(parents=True, exist_ok=True)
    remark("Fitting the diabetes data, from lasso to ridge.")
    X, y, names = load_diabetes()
    result = enet_path.cross_validate(X, y, l1_ratio="all", feature_names=names)
    saved, figure, page = (folder / f"diabetes.{ending}" for ending in ("npz", "png", "html"))
    panels = folder / "lasso-to-ridge.png"
    result.save(saved)
    result.plot(file=figure)
    result.plot("panels", file=panels)
    result.explore(page, source=str(saved))
    print(result, result.select("1se"), sep="\n\n")
    remark(f"\nWrote the figures {figure} and {panels}, the explorer {page} and the fit {saved}.")


def fit(arguments: Namespace) -> None:
    """Fit a path, a sweep or a cross-validation, save it and print its summary."""
    from enet_path.cli.fitting import fit_file

    result = fit_file(arguments)
    result.save(arguments.output)
    summarise(result, arguments.output)
    saved = shlex.quote(str(arguments.output))
    remark(f"Saved {saved}. To see it: enet-path plot {saved} -o path.png")


def plot(arguments: Namespace) -> None:
    """Draw a saved fit, or one model."""
    subject = enet_path.load(arguments.fit)
    options = given(arguments, "kind", "x", "units", "n_labels", "trim")
    if isinstance(subject, Model) or arguments.kind == "effects":
        subject = choose(subject, arguments)
        about = subject.description
    else:
        options |= place_to_show(subject, arguments)
        about = subject.study.description
    if arguments.highlight:
        options["highlight"] = columns_named(arguments.highlight, about.feature_names)
    ending = arguments.format or arguments.output.suffix.lower().removeprefix(".")
    if ending not in FIGURE_FORMATS:
        raise ValueError(f"{arguments.output} must end in .pdf, .png or .svg, or give --format")
    with replacing(arguments.output) as draft:
        subject.plot(file=(figure := draft.with_suffix(f".{ending}")), **options)
        figure.replace(draft)
    remark(f"Wrote {arguments.output}.")


def explore(arguments: Namespace) -> None:
    """Write a saved fit's explorer."""
    result = enet_path.load(arguments.fit)
    if isinstance(result, Model):
        raise ValueError(f"{arguments.fit} holds one model; explore the fit that it came from")
    options = given(arguments, "max_megabytes") | place_to_show(result, arguments)
    result.explore(arguments.output, source=str(arguments.fit), **options)
    remark(f"Wrote {arguments.output}. Open it in a browser.")


def select(arguments: Namespace) -> None:
    """Print the chosen model, and save it alone."""
    model = choose(enet_path.load(arguments.fit), arguments)
    if arguments.output:
        model.save(arguments.output)
    summarise(model, arguments.output)


def coef(arguments: Namespace) -> None:
    """Print the chosen model's coefficients."""
    model = choose(enet_path.load(arguments.fit), arguments)
    columns = model.to_frame("pyarrow", zeros=arguments.all).to_pydict()
    write_csv([list(columns), *zip(*columns.values(), strict=True)], arguments.output)


def predict(arguments: Namespace) -> None:
    """Print the chosen model's prediction for each row."""
    from enet_path.cli import data

    model = choose(enet_path.load(arguments.fit), arguments)
    about, sources = model.description, given(arguments, "offset")
    if about.has_offset and not sources:
        raise ValueError("the fit had an offset, so name the new rows' offset with --offset")
    new = data.read_like(
        about, model.required_columns, arguments.new, sources, arguments, arguments.drop_missing
    )
    data.require_numbers(offset := new.vectors.get("offset"), "--offset")
    values = model.predict(new.X, arguments.kind, offset, unseen=arguments.unseen).tolist()
    # Incomplete rows keep their place, so that the output lines up with the input.
    predictions = np.full(len(new.complete), "", dtype=object)
    predictions[new.complete] = list(map(label, values)) if arguments.kind == "class" else values
    heading = "prediction"
    if about.class_names and arguments.kind == "mean":
        heading = f"probability of {about.class_names[1]}"
    copied = new.copied or {}
    rows = zip(*copied.values(), predictions, strict=True)
    write_csv([(*copied, heading), *rows], arguments.output)

"""What each command does. Those that read no table never import the readers."""

import shlex
from argparse import Namespace
from typing import Any

import enet_path
from enet_path import StabilitySelection
from enet_path.cli.arguments import given
from enet_path.cli.choosing import CHOICES, STABILITY_OPTIONS, choose, load, refuse_flags
from enet_path.cli.drawing import explore, plot
from enet_path.cli.output import check_outputs, remark, summarise, write_figure, write_table
from enet_path.inputs.columns import ColumnError, MissingValuesError
from enet_path.runtime import parallel


def run(arguments: Namespace) -> None:
    """Run the command that the arguments name."""
    commands = (demo, fit, plot, explore, select, coef, predict, assess, stability)
    if arguments.command != "demo":
        check_outputs(arguments)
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
    from enet_path.cli.predictions import write_predictions

    result, rows = fit_file(arguments)
    saved = _save(result, arguments)
    remark(f"Saved {saved}. To see it: enet-path plot {saved} -o path.png")

    # These need the folds, which the file does not hold.
    rule, progress = arguments.select or "1se", arguments.progress
    if arguments.held_out:
        predictions = result.held_out_predictions(rule, progress=progress)
        write_predictions(predictions, "mean", result.study.description, rows, arguments.held_out)
        remark(f"Wrote {arguments.held_out}.")
    if arguments.assess or arguments.figure:
        report = result.assess(rule, progress=progress)
        summarise(f"\n{report}", arguments)
        if arguments.figure:
            write_figure(report, arguments.figure)


def stability(arguments: Namespace) -> None:
    """Count how often random halves of the rows choose each feature, and save the counts."""
    from enet_path.cli.fitting import stability_of_file

    saved = _save(stability_of_file(arguments), arguments)
    remark(f"Saved {saved}. To list every frequency: enet-path select {saved}")


def _save(result: Any, arguments: Namespace) -> str:
    """Save a result and print it. Return the file's name, as a shell needs it."""
    result.save(arguments.output, **given(arguments, "survival"))
    summarise(result, arguments)
    return shlex.quote(str(arguments.output))


def select(arguments: Namespace) -> None:
    """Print the chosen model and save it alone, or list a stability selection's features."""
    result = load(arguments)
    if isinstance(result, StabilitySelection) and not given(arguments, *CHOICES):
        refuse_flags(arguments, "no model is chosen", "l1_ratio", "data")
        table = result.to_frame("pyarrow", **given(arguments, *STABILITY_OPTIONS))
        write_table(table, arguments.output)
    elif arguments.output:
        _save(choose(result, arguments), arguments)
    else:
        print(choose(result, arguments))


def coef(arguments: Namespace) -> None:
    """Print the chosen model's coefficients."""
    model = choose(load(arguments), arguments)
    write_table(model.to_frame("pyarrow", zeros=arguments.all), arguments.output)


def predict(arguments: Namespace) -> None:
    """Print the chosen model's prediction for each row."""
    from enet_path.cli.predictions import predict_file

    predict_file(choose(load(arguments), arguments), arguments)


def assess(arguments: Namespace) -> None:
    """Print how well the chosen model predicts new rows."""
    from enet_path.cli.predictions import assess_file

    if arguments.kind and not arguments.figure:
        raise ValueError("--kind says what --plot draws, so give that too")
    report = assess_file(choose(load(arguments), arguments), arguments)
    summarise(report, arguments)
    if arguments.output:
        write_table(report.to_frame("pyarrow"), arguments.output)
    if arguments.figure:
        write_figure(report, arguments.figure, **given(arguments, "kind"))

"""What each command does. Results go to standard output, and remarks to standard error."""

import csv
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import enet_path
from enet_path.inputs.columns import ColumnError, MissingValuesError, listing
from enet_path.records import label
from enet_path.runtime.atomic import replacing

PATH_OPTIONS = (
    *("family", "standardize", "fit_intercept", "alphas", "n_alphas", "alpha_min_ratio"),
    *("max_features", "tol", "max_iter", "progress"),
)
INPUTS = ("data", "fit", "new", "target", "weights", "offset", "groups", "folds", "feature_names")


def run(arguments: Namespace) -> None:
    """Run the command that the arguments name."""
    commands = {command.__name__: command for command in (demo, fit, plot, explore, coef, predict)}
    if arguments.output and arguments.command != "demo":
        _check_output(arguments)
    try:
        commands[arguments.command](arguments)
    except MissingValuesError as error:
        remedy = "Pass --drop-missing to leave those rows out"
        if arguments.command == "fit":
            remedy += ", or --drop NAMES to leave columns out"
        raise ValueError(f"{error.problem}. {remedy}.") from None
    except ColumnError as error:
        raise ValueError(
            f"{error.problem}. Correct it, leave it out with --drop, use its values as labels "
            "with --categorical, or give --missing a word that marks missing values."
        ) from None
    except ValueError as error:
        message = str(error).replace("result.with_data(X, y)", "--data FILE")
        raise ValueError(message.replace("cross_validate()", "a fit with --cv")) from None


def demo(arguments: Namespace) -> None:
    """Cross-validate on the diabetes data, and write the fit, its figure and its explorer."""
    from enet_path.datasets import load_diabetes

    folder = arguments.output
    folder.mkdir(parents=True, exist_ok=True)
    _remark("Fitting the diabetes data. The first run also compiles the solver.")
    X, y, names = load_diabetes()
    result = enet_path.cross_validate(X, y, l1_ratio=[1, 0.5, 0], feature_names=names)
    saved, figure, page = (folder / f"diabetes.{ending}" for ending in ("npz", "png", "html"))
    result.save(saved)
    result.plot(file=figure)
    result.explore(page, source=str(saved))
    print(result, result.select("1se"), sep="\n\n")
    _remark(f"\nWrote the figure {figure}, the explorer {page} and the fit {saved}.")


def fit(arguments: Namespace) -> None:
    """Fit a path, a sweep or a cross-validation, save it and print its summary."""
    from enet_path.cli import data

    X, vectors, names, complete = data.read_for_fit(arguments)
    if not complete.all():
        _remark(f"Left out {np.sum(~complete):,} of {len(complete):,} rows for missing values.")
    if arguments.family != "binomial":
        data.require_numbers(vectors["target"], "--target", "Two classes need --family binomial.")
    for role in ("weights", "offset"):
        data.require_numbers(vectors.get(role), f"--{role}")
    options = _given(arguments, *PATH_OPTIONS) | data.penalty_options(arguments, names, X.shape[1])
    options |= {"sample_weight": vectors.get("weights"), "offset": vectors.get("offset")}
    if data.is_matrix(arguments.data):
        options["feature_names"] = names

    validation = _given(arguments, "metric", "seed", "n_jobs")
    validation |= {role: vectors[role] for role in ("groups", "folds") if role in vectors}
    if arguments.cv is not None:
        if "folds" in validation:
            raise ValueError("give either --cv or --folds, since each sets the folds")
        validation["folds"] = arguments.cv
    ratios, y = arguments.l1_ratio or [0.5], vectors["target"]
    result: Any
    if validation:
        result = enet_path.cross_validate(X, y, l1_ratio=ratios, **validation, **options)
    elif len(ratios) > 1:
        result = enet_path.fit_sweep(X, y, l1_ratios=ratios, **options)
    else:
        result = enet_path.fit_path(X, y, l1_ratio=ratios[0], **options)
    result.save(arguments.output, criteria=True)
    print(result)
    saved = shlex.quote(str(arguments.output))
    _remark(f"Saved {saved}. To see it: enet-path plot {saved} -o path.png")


def plot(arguments: Namespace) -> None:
    """Draw a saved fit."""
    result = enet_path.load(arguments.fit)
    options = _given(arguments, "x", "units", "l1_ratio", "alpha", "n_labels", "trim")
    if arguments.highlight:
        from enet_path.cli.data import columns_named

        names = result.study.description.feature_names
        options["highlight"] = columns_named(arguments.highlight, names)
    result.plot(arguments.kind, file=arguments.output, **options)
    _remark(f"Wrote {arguments.output}.")


def explore(arguments: Namespace) -> None:
    """Write a saved fit's explorer."""
    enet_path.load(arguments.fit).explore(arguments.output, source=str(arguments.fit))
    _remark(f"Wrote {arguments.output}. Open it in a browser.")


def coef(arguments: Namespace) -> None:
    """Print the chosen model's coefficients."""
    result = enet_path.load(arguments.fit)
    model, about = _choose(result, arguments), result.study.description
    per_sd = model.coef * about.feature_sds
    shown = range(about.n_features) if arguments.all else model.active_set
    rows = [(about.name(j), float(model.coef[j]), float(per_sd[j])) for j in shown]
    intercept = ("(intercept)", float(model.intercept), "")
    _write_csv([("feature", "coefficient", "per_sd"), intercept, *rows], arguments.output)


def predict(arguments: Namespace) -> None:
    """Print the chosen model's prediction for each row."""
    from enet_path.cli import data

    result = enet_path.load(arguments.fit)
    about = result.study.description
    if about.has_offset and arguments.offset is None:
        raise ValueError("the fit had an offset, so name the new rows' offset with --offset")
    if arguments.keep and data.is_matrix(arguments.new):
        raise ValueError("--keep works on tables, not on a matrix")
    sources = _given(arguments, "offset")
    X, vectors, _, complete = data.read_like(
        about, arguments.new, sources, arguments, arguments.drop_missing, arguments.keep
    )
    data.require_numbers(vectors.get("offset"), "--offset")
    model = _choose(result, arguments)
    # Incomplete rows keep their place, so that the output lines up with the input.
    predictions = np.full(len(complete), "", dtype=object)
    values = model.predict(X, kind=arguments.kind, offset=vectors.get("offset")).tolist()
    predictions[complete] = list(map(label, values)) if arguments.kind == "class" else values
    heading = "prediction"
    if about.class_names and arguments.kind == "mean":
        heading = f"probability of {about.class_names[1]}"
    kept = vectors.get("keep", {})
    _write_csv([(*kept, heading), *zip(*kept.values(), predictions, strict=True)], arguments.output)


def _choose(result: Any, arguments: Namespace) -> Any:
    """Return the model that the flags ask for, and say which it is."""
    study, ratio = result.study, arguments.l1_ratio
    size = _given(arguments, "n_features", "l1_norm")
    rule = arguments.select or (None if size or arguments.alpha is not None else "1se")
    validated = rule in ("1se", "min")
    if validated and not study.curves:
        raise ValueError(
            "this fit was not cross-validated. Choose a model with --select bic, --n-features K "
            "or --alpha A, or fit again with --cv 10."
        )
    ratios = [path.l1_ratio for path in study.paths]
    offered = listing((f"{r:g}" for r in ratios), quote=False, limit=20)
    if ratio is None and size:
        ratio = max(ratios)  # The path nearest the lasso has the most sizes.
    if ratio is None and len(ratios) > 1 and not validated:
        raise ValueError(f"this fit has several ratios, so choose one with --l1-ratio: {offered}")
    if ratio is not None and ratio not in ratios:
        raise ValueError(f"this fit has no --l1-ratio {ratio:g}, only {offered}")
    if arguments.data:
        result = _with_data(result, arguments)

    if validated:
        model = (result if ratio is None else result[ratio]).select(rule)
    else:
        path = result if study.kind == "path" else result[ratios[0] if ratio is None else ratio]
        path = path.path if study.kind == "cv" else path
        if arguments.alpha is not None:
            model = path.at(arguments.alpha)
        else:
            model = path.select(rule) if rule else path.select(**size)
    _remark(
        f"Model: alpha {model.alpha:.6g}, l1 ratio {model.l1_ratio:g}, "
        f"{len(model.active_set):,} of {study.description.n_features:,} features"
        + (f" (chosen by {rule})." if rule else ".")
    )
    return model


def _with_data(result: Any, arguments: Namespace) -> Any:
    from enet_path.cli import data

    about = result.study.description
    sources = {"target": about.target} | _given(arguments, "target", "weights", "offset")
    if sources["target"] is None:
        raise ValueError("name the response in --data with --target")
    # The fit can have had no incomplete rows, and it checks that the rest are its own.
    X, vectors, _, _ = data.read_like(about, arguments.data, sources, arguments, drop_missing=True)
    return result.with_data(
        X, vectors["target"], sample_weight=vectors.get("weights"), offset=vectors.get("offset")
    )


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def _check_output(arguments: Namespace) -> None:
    """Find out before a long fit that it could not be saved, or would replace its own data."""
    output = arguments.output
    if output.is_dir() or not output.parent.is_dir():
        reason = "it is a folder" if output.is_dir() else "its folder does not exist"
        raise ValueError(f"cannot write {output}: {reason}")
    for source in map(str, _given(arguments, *INPUTS).values()):
        for file in (Path(source), Path(source.rpartition(":")[0])):
            if output.exists() and file.is_file() and output.samefile(file):
                raise ValueError(f"{output} is one of the inputs; choose another name for -o")


def _write_csv(rows: Iterable[Sequence[Any]], file: Path | None) -> None:
    rows = ([_inert(cell) for cell in row] for row in rows)
    if file is None:
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(rows)


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running the user's text as a formula."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r", " ")  # Unquoted, it would start a new row.
    is_number = cell[1:].replace(".", "", 1).isdigit() and cell[0] in "+-"
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) and not is_number else cell


def _remark(text: str) -> None:
    sys.stdout.flush()
    print(text, file=sys.stderr)

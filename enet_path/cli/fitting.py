"""From the flags of `fit` and `stability` to a call of the library."""

from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

import pyarrow as pa

import enet_path
from enet_path.cli import data, roles
from enet_path.cli.arguments import given
from enet_path.cli.names import columns_named
from enet_path.cli.penalties import penalty_options
from enet_path.cli.readers import is_matrix
from enet_path.families import Family, as_family
from enet_path.inputs.order import as_number
from enet_path.records import label

# Flags that reach the library as they are, under the same names.
PATH_OPTIONS = (
    *("standardize", "fit_intercept", "impute", "alphas", "n_alphas", "alpha_min_ratio"),
    *("adaptive", "joint", "max_features", "tol", "max_iter", "progress"),
)
VALIDATION_OPTIONS = ("metric", "seed", "repeats", "relax")
FAMILY_OPTIONS = ("positive", "theta", "power", "ties")


def fit_file(arguments: Namespace) -> tuple[Any, data.Data]:
    """Return the path, sweep or cross-validation that the flags ask for, and the rows it fitted."""
    if arguments.cv is not None and arguments.folds is not None:
        raise ValueError("give either --cv or --folds, since each sets the folds")
    if arguments.keep and not arguments.held_out:
        raise ValueError("--keep copies columns to the file of --held-out, so give that too")
    is_checked = arguments.assess or arguments.figure or arguments.held_out
    if arguments.select and not is_checked:
        raise ValueError("--select is for --assess and --held-out; the saved fit holds every model")
    rows, options = _read(arguments)
    validation = given(arguments, *VALIDATION_OPTIONS)
    validation |= {role: rows.vectors[role] for role in roles.LABEL_ROLES if role in rows.vectors}
    if arguments.cv is not None:
        validation["folds"] = arguments.cv
    ratios = arguments.l1_ratio
    if validation or is_checked:
        return enet_path.cross_validate(rows.X, l1_ratio=ratios, **validation, **options), rows
    if len(ratios) > 1 or "all" in ratios:
        return enet_path.fit_sweep(rows.X, l1_ratios=ratios, **options), rows
    return enet_path.fit_path(rows.X, l1_ratio=ratios[0], **options), rows


def stability_of_file(arguments: Namespace) -> enet_path.StabilitySelection:
    """Return the stability selection that the flags ask for."""
    rows, options = _read(arguments)
    options |= given(arguments, "l1_ratio", "n_subsamples", "seed")
    return enet_path.stability_selection(rows.X, groups=rows.vectors.get("groups"), **options)


def _read(arguments: Namespace) -> tuple[data.Data, dict[str, Any]]:
    """Return the rows, and y with the options that every kind of fit takes."""
    family = _family(arguments)
    sources = roles.sources_given(arguments, family)
    if not sources.keys() & {"target", "time"}:
        raise ValueError("name the response with --target, or survival with --time and --event")
    rows = data.read_for_fit(sources, arguments)
    rows.report_gaps()
    n, p = rows.X.shape
    options = given(arguments, *PATH_OPTIONS) | penalty_options(arguments, rows.names, p)
    options |= roles.as_options(rows.vectors, n, family, arguments)
    if arguments.positive is not None:
        family = replace(family, **{"positive": _as_read(arguments.positive, options["y"])})
    names = rows.names if is_matrix(arguments.data) else None
    return rows, options | {"family": family, "feature_names": names}


def _family(arguments: Namespace) -> Family:
    usual = "cox" if given(arguments, *roles.SURVIVAL_ROLES) else "gaussian"
    family, parameters = as_family(arguments.family or usual), given(arguments, *FAMILY_OPTIONS)
    for name in parameters.keys() - {field.name for field in fields(family)}:
        raise ValueError(f"--{name} has no meaning with --family {family.name}")
    return replace(family, **parameters)


def _as_read(typed: str, y: Any) -> str:
    """Spell a class as the reader did, to which TRUE is True and 1.0 is 1."""
    if not isinstance(y, pa.Table):
        return typed
    if y.num_columns > 1:  # Counts, whose classes are their headings.
        return columns_named([typed], y.column_names, "--target")[0]
    if pa.types.is_boolean(y[0].type):
        return typed.capitalize()
    is_numeric = pa.types.is_integer(y[0].type) or pa.types.is_floating(y[0].type)
    return label(float(typed)) if is_numeric and as_number(typed) is not None else typed

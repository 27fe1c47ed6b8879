"""From the flags of `fit` to a call of the library."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pyarrow as pa

import enet_path
from enet_path.cli import data
from enet_path.cli.arguments import given
from enet_path.cli.names import columns_named
from enet_path.cli.output import remark
from enet_path.cli.readers import is_matrix
from enet_path.families import Family, as_family
from enet_path.inputs.order import as_number
from enet_path.records import label

# Flags that reach the library as they are, under the same names.
PATH_OPTIONS = (
    *("standardize", "fit_intercept", "impute", "alphas", "n_alphas", "alpha_min_ratio"),
    *("adaptive", "max_features", "tol", "max_iter", "progress"),
)
VALIDATION_OPTIONS = ("metric", "seed", "repeats", "relax")
FAMILY_OPTIONS = ("positive",)


def fit_file(arguments: Namespace) -> Any:
    """Return the path, sweep or cross-validation that the flags ask for."""
    if arguments.cv is not None and arguments.folds is not None:
        raise ValueError("give either --cv or --folds, since each sets the folds")
    family = _family(arguments)
    X, vectors, names, complete, _ = data.read_for_fit(arguments)
    if not complete.all():
        remark(f"Left out {np.sum(~complete):,} of {len(complete):,} rows for missing values.")
    y = vectors["target"]
    if not family.n_classes:
        data.require_numbers(y, "--target", "Two classes need --family binomial.")
    for role in ("weights", "offset"):
        data.require_numbers(vectors.get(role), f"--{role}")
    if arguments.positive is not None:
        family = replace(family, **{"positive": _as_read(arguments.positive, y)})

    options = given(arguments, *PATH_OPTIONS) | _penalty_options(arguments, names, X.shape[1])
    options |= {"sample_weight": vectors.get("weights"), "offset": vectors.get("offset")}
    options |= {"family": family, "feature_names": names if is_matrix(arguments.data) else None}
    validation = given(arguments, *VALIDATION_OPTIONS)
    validation |= {role: vectors[role] for role in data.LABEL_ROLES if role in vectors}
    if arguments.cv is not None:
        validation["folds"] = arguments.cv
    ratios = arguments.l1_ratio
    if validation:
        return enet_path.cross_validate(X, y, l1_ratio=ratios, **validation, **options)
    if len(ratios) > 1 or "all" in ratios:
        return enet_path.fit_sweep(X, y, l1_ratios=ratios, **options)
    return enet_path.fit_path(X, y, l1_ratio=ratios[0], **options)


def _family(arguments: Namespace) -> Family:
    family, parameters = as_family(arguments.family), given(arguments, *FAMILY_OPTIONS)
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


def _penalty_options(arguments: Namespace, names: Sequence[str] | None, p: int) -> dict[str, Any]:
    """Return the factors and bounds that the flags set, as `fit_path` takes them."""
    options: dict[str, Any] = {}
    for option in ("penalty_factor", "lower", "upper"):
        flag, settings = f"--{option.replace('_', '-')}", getattr(arguments, option)
        if option == "penalty_factor":
            settings = [*settings, *(f"{typed}=0" for typed in arguments.unpenalized)]
        if not settings:
            continue
        names = names or [f"x{j}" for j in range(p)]
        values: dict[str, float] = {}
        for setting in settings:
            typed, _, text = setting.rpartition("=")
            try:
                value = float(text)
            except ValueError:
                raise ValueError(f"{flag} takes NAME=NUMBER, not {setting!r}") from None
            if not typed:
                values = dict.fromkeys(names, value) | values
            elif "=" in typed:  # One level of a column, which only the library knows of.
                values[typed] = value
            else:
                values |= dict.fromkeys(columns_named([typed], names), value)
        options[option] = values
    return options

"""The columns that are not features: from their flags to the library's y, weights and the rest."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from enet_path.cli.arguments import given
from enet_path.cli.output import remark
from enet_path.cli.readers import is_matrix
from enet_path.families import Family
from enet_path.inputs.arrays import as_finite, as_labels
from enet_path.inputs.columns import NUMBER, fold, listing
from enet_path.inputs.order import as_number
from enet_path.records import Description, label

# These flags each name a vector with one value a row. The target and the offset can name several.
SURVIVAL_ROLES = ("start", "time", "event")
LABEL_ROLES = ("groups", "folds")
ROLES = ("target", *SURVIVAL_ROLES, "strata", "weights", "offset", *LABEL_ROLES)


def sources_given(arguments: Namespace, family: Family) -> dict[str, Any]:
    """Return what was typed for each role, having checked that the roles suit the family."""
    sources = given(arguments, *ROLES)
    if not family.has_risk_sets:
        for role in given(arguments, *SURVIVAL_ROLES, "strata"):
            raise ValueError(f"--{role} is for --family cox, not {family.name}")
    if sources.keys() & set(SURVIVAL_ROLES):
        if "target" in sources:
            raise ValueError("--time and --event take the place of --target, so leave that out")
        for role in sorted({"time", "event"} - sources.keys()):
            raise ValueError(f"survival needs both --time and --event, so give --{role} too")
        if fold(sources["time"]) == fold(sources["event"]):
            raise ValueError(f"both --time and --event name {sources['time']!r}")
    return sources


def sources_like(fit: Description, file: Path, arguments: Namespace) -> dict[str, Any]:
    """Return the roles in a file that holds a fit's response, by default under its old name."""
    sources = sources_given(arguments, fit.distribution)
    if not sources.keys() & {"target", "time"}:
        target = [fit.target] if fit.target else fit.output_names
        if not target or is_matrix(file):
            flags = "--time and --event" if fit.distribution.has_risk_sets else "--target"
            raise ValueError(f"name the response of {file} with {flags}")
        sources["target"] = target
    require_as_fitted(fit, sources, "offset", "strata")
    return sources


def require_as_fitted(fit: Description, sources: dict[str, Any], *roles: str) -> None:
    """Raise an error if the fit had an offset or strata, and these rows are given none."""
    had = {"offset": fit.has_offset and "an offset", "strata": fit.strata and "strata"}
    for role in roles:
        if had[role] and role not in sources:
            raise ValueError(f"the fit had {had[role]}, so name these rows' {role} with --{role}")


def as_options(
    vectors: dict[str, Any], n: int, family: Family, arguments: Namespace
) -> dict[str, Any]:
    """Return y and the other vectors of n rows, under the library's names."""
    for role in ("start", "time", "weights", "offset"):
        require_numbers(vectors.get(role), f"--{role}")
    if "time" in vectors:
        times = [
            as_finite(vectors[role], f"--{role}", n)
            for role in ("start", "time")
            if role in vectors
        ]
        y = np.column_stack([*times, _events(vectors["event"], n, arguments.event_values)])
    else:
        y = vectors["target"]
        if not family.has_classes:
            require_numbers(y, "--target", "Classes need --family binomial or multinomial.")
    others = {role: vectors.get(role) for role in ("offset", "strata")}
    return {"y": y, "sample_weight": vectors.get("weights"), **others}


def require_numbers(vector: Any, flag: str, remedy: str = "") -> None:
    """Raise an error that quotes the text in a column that must be numeric."""
    for name in vector.column_names if isinstance(vector, pa.Table) else ():
        kind = getattr(vector[name].type, "value_type", vector[name].type)
        if kind in (pa.string(), pa.large_string(), pa.string_view()):
            text = vector[name].cast(pa.string()).drop_null().unique().to_pylist()
            words = [word for word in text if not NUMBER.fullmatch(word)] or text
            raise ValueError(
                f"{flag} needs numbers, but column {name!r} has text: "
                f"{listing(words, limit=3)}. {remedy}".strip()
            )


def _events(vector: Any, n: int, typed: str | None) -> np.ndarray:
    """Return which rows end in an event: those with a `typed` value, or else with 1 or true."""
    found, codes = np.unique(as_labels(vector, "--event", n), return_inverse=True)
    labels = list(map(label, found.tolist()))
    keys = list(map(_key, labels))
    if typed is None:
        if not ({"0", "1"} >= set(keys) or {"false", "true"} >= set(keys)):
            raise ValueError(
                f"--event needs 1 for an event and 0 if censored, but has {listing(labels)}. "
                "Name the values that are events, as in --event COLUMN=VALUE."
            )
        return np.isin(keys, ["1", "true"])[codes]
    asked = [typed] if _key(typed) in keys else typed.split(",")
    if absent := [value for value in asked if _key(value) not in keys]:
        raise ValueError(f"--event has no row with {listing(absent)}, only {listing(labels)}")
    is_event = np.isin(keys, list(map(_key, asked)))
    censored = listing(name for name, each in zip(labels, is_event, strict=True) if not each)
    remark(f"Events: {is_event[codes].sum():,} of {n:,} rows. Censored: {censored or 'none'}.")
    return is_event[codes]


def _key(value: str) -> str:
    """Spell a value so that Dead is dead, and 2.0 is 2."""
    return fold(value) if as_number(value.strip()) is None else label(float(value))

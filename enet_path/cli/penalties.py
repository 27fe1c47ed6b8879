"""The flags that set each feature's group, factor and bounds."""

from argparse import Namespace
from collections.abc import Sequence
from os.path import isfile
from pathlib import Path
from typing import Any

from enet_path.cli.arguments import flag
from enet_path.cli.data import conventions_given
from enet_path.cli.names import columns_named, find_names
from enet_path.cli.readers import Table

GROUP_HEADINGS = ("feature", "group")


def penalty_options(arguments: Namespace, names: Sequence[str] | None, p: int) -> dict[str, Any]:
    """Return the groups, factors and bounds that the flags set, as `fit_path` takes them."""
    unpenalized = [f"{typed}=0" for typed in arguments.unpenalized]
    settings = {
        "penalty_factor": arguments.penalty_factor + unpenalized,
        "lower": arguments.lower,
        "upper": arguments.upper,
    }
    if not (arguments.feature_groups or any(settings.values())):
        return {}
    names = names or [f"x{j}" for j in range(p)]
    groups = _groups(arguments, names)
    options: dict[str, Any] = {"feature_groups": groups or None}
    for option, typed in settings.items():
        if typed:
            options[option] = _values(flag(option), typed, names, list(groups))
    return options


def _values(
    source: str, settings: list[str], names: Sequence[str], groups: list[str]
) -> dict[str, float]:
    """Read settings such as 0, age=2, site=west=0 and age,sex=0."""
    values: dict[str, float] = {}
    for setting in settings:
        typed, _, text = setting.rpartition("=")
        try:
            value = float(text)
        except ValueError:
            raise ValueError(f"{source} takes NAME=NUMBER, not {setting!r}") from None
        if not typed:
            values = dict.fromkeys(names, value) | values
        elif "=" in typed:  # One level of a column, which only the library knows of.
            values[typed] = value
        else:
            known = list(dict.fromkeys([*names, *groups]))
            values |= dict.fromkeys(columns_named([typed], known), value)
    return values


def _groups(arguments: Namespace, names: Sequence[str]) -> dict[str, list[str]]:
    """Return the columns in each group that --feature-groups makes."""
    groups: dict[str, list[str]] = {}
    for typed in arguments.feature_groups:
        group, _, members = typed.partition("=")
        if typed == "columns":
            continue
        if isfile(typed):
            pairs = _read_groups(Path(typed), names, arguments)
        elif group and members:
            found = columns_named([members], names, "the table of features")
            pairs = [(group.strip(), member) for member in found]
        else:
            raise ValueError(
                f"--feature-groups takes NAME=A,B,C, the word columns or a file, not {typed!r}"
            )
        for group, member in pairs:
            groups.setdefault(group, []).append(member)
    if "columns" in arguments.feature_groups:
        grouped = {member for members in groups.values() for member in members}
        for name in (name for name in names if name not in grouped):
            if name in groups:
                raise ValueError(f"the group {name!r} has the name of a column outside it")
            groups[name] = [name]
    return groups


def _read_groups(file: Path, names: Sequence[str], arguments: Namespace) -> list[tuple[str, str]]:
    """Return the (group, column) pairs in a file. A column with no group there stays alone."""
    table = Table(file, GROUP_HEADINGS, conventions_given(arguments))
    headings = find_names(GROUP_HEADINGS, table.names, file)
    members, labels = (cells.to_pylist() for cells in table.take(headings, headings).values())
    pairs = [pair for pair in zip(labels, members, strict=True) if None not in pair]
    found = find_names([str(member) for _, member in pairs], names, "the table of features")
    return [(str(group), member) for (group, _), member in zip(pairs, found, strict=True)]

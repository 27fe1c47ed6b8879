"""From files and flags to the X, y and other vectors of a fit or a prediction."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from enet_path.cli.files import Conventions, Table, find_names, is_matrix, read_matrix, read_vector
from enet_path.cli.sheets import Columns
from enet_path.inputs.columns import listing, missing_values_error
from enet_path.inputs.tables import as_vector
from enet_path.records import Description, label

# These flags each name a vector with one value a row.
ROLES = ("target", "weights", "offset", "groups", "folds")


class Data(NamedTuple):
    """X with its vectors by role, and which of the file's rows they hold."""

    X: Any
    vectors: dict[str, Any]
    names: Sequence[str] | None
    complete: np.ndarray


def read_for_fit(arguments: Namespace) -> Data:
    """Read a file in which every column without another role is a feature."""
    sources = _sources(arguments)
    if is_matrix(arguments.data):
        for flag in ("drop", "categorical", "drop_missing"):
            if getattr(arguments, flag):
                raise ValueError(f"--{flag.replace('_', '-')} works on tables, not on a matrix")
        return _read_matrix(arguments.data, sources, arguments)
    if arguments.feature_names:
        raise ValueError("--feature-names is for a matrix; a table has its names in the header")
    table = Table(arguments.data, [arguments.target], _conventions(arguments))
    roles = _find_roles(sources, table)
    dropped = {*roles.values(), *columns_named(arguments.drop, table.names)}
    names = [name for name in table.names if name not in dropped]
    if not names:
        raise ValueError(f"{arguments.data} has no columns left to use as features")
    declared = columns_named(arguments.categorical, names)
    features, vectors, complete = _take(table, names, declared, roles, arguments.drop_missing)
    for name in declared:
        levels = [label(value) for value in features[name].to_list()]
        features[name] = pl.Series(name, levels, dtype=pl.Categorical)
    return Data(pl.DataFrame(features), vectors, names, complete)


def read_like(
    fit: Description,
    file: Path,
    sources: dict[str, str],
    arguments: Namespace,
    drop_missing: bool,
    keep: Sequence[str] = (),
) -> Data:
    """Read the columns that an earlier fit used."""
    if is_matrix(file):
        return _read_matrix(file, sources, arguments)
    if (columns := fit.expected_columns) is None:
        raise ValueError(f"the fit has no column names to find in {file}; give it a matrix")
    wanted = list(columns.names)
    table = Table(file, wanted, _conventions(arguments))
    names = find_names(wanted, table.names, str(file))
    labels = [name for name, column in zip(names, columns, strict=True) if column.levels]
    features, vectors, complete = _take(
        table, names, labels, _find_roles(sources, table), drop_missing
    )
    X = pl.DataFrame(dict(zip(wanted, features.values(), strict=True)))
    if copied := columns_named(keep, table.names):
        vectors["keep"] = table.text(copied)
    return Data(X, vectors, wanted, complete)


def columns_named(typed: Sequence[str], names: Sequence[str]) -> list[str]:
    """Find the columns in a flag's values, each a name or names separated by commas."""
    asked = [
        part.strip() for text in typed for part in ([text] if text in names else text.split(","))
    ]
    return find_names(asked, names, "the data")


def penalty_options(arguments: Namespace, names: Sequence[str] | None, p: int) -> dict[str, Any]:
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


def require_numbers(vector: Any, flag: str, remedy: str = "") -> None:
    """Raise an error that quotes the text in a column that must be numeric."""
    if isinstance(vector, pl.Series) and vector.dtype in (pl.String, pl.Categorical, pl.Enum):
        text = vector.cast(pl.String)
        is_word = text.str.replace(",", ".").cast(pl.Float64, strict=False).is_null()
        words = (text.filter(is_word) if is_word.any() else text).unique(maintain_order=True)
        raise ValueError(
            f"{flag} needs numbers, but column {vector.name!r} has text: "
            f"{listing(words, limit=3)}. {remedy}".strip()
        )


def _conventions(arguments: Namespace) -> Conventions:
    decimal = {"point": ".", "comma": ","}.get(arguments.decimal)
    return Conventions(arguments.encoding, decimal, arguments.missing, arguments.sheet)


def _sources(arguments: Namespace) -> dict[str, str]:
    return {role: source for role in ROLES if (source := getattr(arguments, role)) is not None}


def _find_roles(sources: dict[str, str], table: Table) -> dict[str, str]:
    names = find_names(list(sources.values()), table.names, str(table.file))
    return dict(zip(sources, names, strict=True))


def _take(
    table: Table, names: list[str], labels: list[str], roles: dict[str, str], drop_missing: bool
) -> tuple[Columns, dict[str, Any], np.ndarray]:
    """Return the features, the vectors and the mask of complete rows."""
    labels = labels + [roles[role] for role in ("groups", "folds") if role in roles]
    columns = table.take(list(dict.fromkeys([*names, *roles.values()])), labels)
    incomplete = np.zeros(len(columns[names[0]]), dtype=bool)
    if not len(incomplete):
        raise ValueError(f"{table.file} has a header but no rows")
    counts = {}
    for name, column in columns.items():
        gaps = np.isnan(column.to_numpy()) if column.dtype.is_float() else column.is_null()
        counts[name] = int(np.count_nonzero(gaps))
        incomplete |= np.asarray(gaps)
    if incomplete.any():
        error = missing_values_error(counts, incomplete)
        if incomplete.all():
            raise ValueError(f"{error.problem}, so no row is complete")
        if not drop_missing:
            raise error
        complete = pl.Series(~incomplete)
        columns = {name: column.filter(complete) for name, column in columns.items()}
    vectors = {role: _whole_numbers(columns[name]) for role, name in roles.items()}
    return {name: columns[name] for name in names}, vectors, ~incomplete


def _whole_numbers(vector: Any) -> Any:
    """Make 0.0 and 1.0 integers again, so that classes come back as they were written."""
    if isinstance(vector, pl.Series) and vector.dtype.is_float():
        integers = vector.cast(pl.Int64, strict=False)
        return integers if integers.eq_missing(vector).all() else vector
    return vector


def _read_matrix(file: Path, sources: dict[str, str], arguments: Namespace) -> Data:
    X, stored = read_matrix(file)
    if X.ndim != 2:
        raise ValueError(f"{file} must hold a matrix, but its shape is {X.shape}")
    conventions = _conventions(arguments)
    vectors = {
        role: stored[source]
        if source in stored
        else _whole_numbers(read_vector(source, conventions, text=role in ("groups", "folds")))
        for role, source in sources.items()
    }
    names: Any = stored.get("feature_names")
    if listed := getattr(arguments, "feature_names", None):
        names = read_vector(listed, conventions, text=True, headed=False)
    if names is not None:
        names = list(map(str, as_vector(names, "--feature-names")[0].tolist()))
    return Data(X, vectors, names, np.ones(X.shape[0], dtype=bool))

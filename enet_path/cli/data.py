"""From files and flags to the X, y and other vectors of a fit or a prediction."""

from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from enet_path.cli.arguments import flag
from enet_path.cli.names import columns_named, find_names
from enet_path.cli.output import remark
from enet_path.cli.readers import Columns, Conventions, Table, is_matrix, read_matrix, read_vector
from enet_path.cli.readers.cells import MISSING
from enet_path.cli.roles import LABEL_ROLES
from enet_path.inputs.columns import missing_values_error
from enet_path.inputs.tables import as_vector
from enet_path.records import Description


class Data(NamedTuple):
    """What was read from a file.

    Attributes
    ----------
    X : table or matrix
    vectors : dict
        For each role, an array or a table of the columns that have it.
    names : sequence of str or None
        The names of X's columns.
    complete : ndarray
        Marks the rows of the file that X holds.
    copied : dict
        The text of columns to copy to the output, for every row of the file.
    """

    X: Any
    vectors: dict[str, Any]
    names: Sequence[str] | None
    complete: np.ndarray
    copied: dict[str, list[str]] | None = None

    def report_gaps(self) -> None:
        """Say how many rows were left out, if any were."""
        if n_left_out := np.sum(~self.complete):
            remark(f"Left out {n_left_out:,} of {len(self.complete):,} rows for missing values.")


def read_for_fit(sources: dict[str, Any], arguments: Namespace) -> Data:
    """Read a file in which every column without another role is a feature."""
    if is_matrix(arguments.data):
        _refuse_table_flags(arguments, "drop", "categorical", "drop_missing", "keep")
        return _read_matrix(arguments.data, sources, arguments)
    if arguments.feature_names:
        raise ValueError("--feature-names is for a matrix; a table has its names in the header")
    response = sources.get("target") or sources["time"]
    table = Table(arguments.data, [response, *response.split(",")], conventions_given(arguments))
    roles = _find_roles(sources, table)
    declared = columns_named(arguments.categorical, table.names)
    dropped = {*columns_named(arguments.drop, table.names), *table.index.difference(declared)}
    dropped.update(*roles.values())
    names = [name for name in table.names if name not in dropped]
    if not names:
        raise ValueError(f"{arguments.data} has no columns left to use as features")
    declared = find_names(declared, names, "the table of features")
    columns = _take(table, names, declared, roles)
    data = _complete_rows(
        columns, names, roles, arguments.impute, arguments.drop_missing, table.n_rows
    )
    copied = _copied(table, getattr(arguments, "keep", ()))
    del table, columns
    pa.default_memory_pool().release_unused()  # Or the text's memory would be held through the fit.
    return data._replace(X=_with_categories(data.X, declared), copied=copied)


def read_like(
    fit: Description,
    needed: Sequence[str] | None,
    file: Path,
    sources: dict[str, Any],
    arguments: Namespace,
    drop_missing: bool,
    keep: Sequence[str] = (),
) -> Data:
    """Read the `needed` columns as an earlier fit did, and the text of those to `keep`."""
    if is_matrix(file):
        if keep:
            _refuse_table_flags(arguments, "keep", "label")
        return _read_matrix(file, sources, arguments)
    if (fitted := fit.expected_columns) is None or needed is None:
        raise ValueError(f"the fit has no column names to find in {file}; give it a matrix")
    table = Table(file, fitted.names, conventions_given(arguments))
    found = dict(zip(needed, find_names(needed, table.names, str(file)), strict=True))
    names, roles = list(found.values()), _find_roles(sources, table)
    labels = [found[c.name] for c in fitted.encoded.values() if c.levels and c.name in found]
    numeric = {column.name for column in fitted if column.kind == "numeric"}
    columns = _take(table, names, labels, roles, alike=numeric)
    imputes = fit.fill_values is not None
    data = _complete_rows(columns, names, roles, imputes, drop_missing, table.n_rows)
    X = data.X.rename_columns(list(found)) if found else data.X
    return data._replace(X=X, names=needed, copied=_copied(table, keep))


def _copied(table: Table, keep: Sequence[str]) -> dict[str, list[str]]:
    return table.text(columns_named(keep, table.names))


def _refuse_table_flags(arguments: Namespace, *names: str) -> None:
    for name in names:
        if getattr(arguments, name, None):
            raise ValueError(f"{flag(name)} works on tables, not on a matrix")


def conventions_given(arguments: Namespace) -> Conventions:
    """Return what the flags say of how the files are written."""
    decimal = {"point": ".", "comma": ","}.get(arguments.decimal)
    return Conventions(arguments.encoding, decimal, arguments.missing or MISSING, arguments.sheet)


def _find_roles(sources: dict[str, Any], table: Table) -> dict[str, list[str]]:
    """Find each role's columns, given as typed or as a list of names."""
    return {
        role: columns_named([typed] if isinstance(typed, str) else typed, table.names, table.file)
        for role, typed in sources.items()
    }


def _take(
    table: Table,
    names: list[str],
    labels: list[str],
    roles: dict[str, list[str]],
    alike: Collection[str] = (),
) -> Columns:
    if not table.n_rows:
        raise ValueError(f"{table.file} has a header but no rows")
    labels = labels + [name for role in LABEL_ROLES for name in roles.get(role, ())]
    in_roles = [name for columns in roles.values() for name in columns]
    return table.take(list(dict.fromkeys(names + in_roles)), labels, alike)


def _complete_rows(
    columns: Columns,
    names: list[str],
    roles: dict[str, list[str]],
    imputes: bool,
    drop_missing: bool,
    n_rows: int,
) -> Data:
    """Refuse or leave out the rows with gaps. Those of features can stay if the fit imputes."""
    table = pa.table(columns or {"": pa.nulls(n_rows)})  # A model may need no column at all.
    in_roles = [name for each in roles.values() for name in each]
    checked = in_roles if imputes else columns
    gaps = {name: columns[name] for name in checked if columns[name].null_count}
    incomplete = np.zeros(len(table), dtype=bool)
    for column in gaps.values():
        incomplete |= np.asarray(column.is_null())
    if incomplete.any():
        if not drop_missing or incomplete.all():
            raise _refusal(gaps, incomplete, in_roles)
        table = table.filter(~incomplete)
    vectors = {role: _vector(role, table.select(each)) for role, each in roles.items()}
    return Data(table.select(names) if names else table, vectors, names, ~incomplete)


def _refusal(gaps: Columns, incomplete: np.ndarray, in_roles: list[str]) -> ValueError:
    """Count the gaps, and offer the remedies that would work."""
    counts = {name: column.null_count for name, column in gaps.items()}
    remedies = [] if incomplete.all() else ["pass --drop-missing to leave those rows out"]
    if not gaps.keys() <= set(in_roles):
        remedies += [
            "fit with --impute to fill the features' gaps",
            "leave columns out with --drop",
        ]
    remedy = ", or ".join(remedies).capitalize() or "No row is complete"
    return ValueError(f"{missing_values_error(counts, incomplete).problem}. {remedy}.")


def _with_categories(table: pa.Table, names: Collection[str]) -> pa.Table:
    for name in names:
        place = table.schema.get_field_index(name)
        table = table.set_column(place, name, pc.dictionary_encode(table[name]))
    return table


def _vector(role: str, values: Any) -> Any:
    """Return labels as an array. Make 0.0 and 1.0 integers, so that classes stay as written."""
    if role in LABEL_ROLES:
        if isinstance(values, pa.Table) and pa.types.is_temporal(values[0].type):  # Such as days.
            values = values.set_column(0, role, values[0].cast(pa.string()))
        return as_vector(values, f"--{role}")[0]
    if isinstance(values, pa.Table) and values.schema.types == [pa.float64()]:
        with suppress(pa.ArrowInvalid):
            return pa.table([values[0].cast(pa.int64())], values.column_names)
    return values


def _read_matrix(file: Path, sources: dict[str, Any], arguments: Namespace) -> Data:
    X, stored = read_matrix(file, beside=[*sources.values(), "feature_names"])
    if X.ndim != 2:
        raise ValueError(f"{file} must hold a matrix, but its shape is {X.shape}")
    conventions = conventions_given(arguments)
    vectors = {
        role: stored[source]
        if source in stored
        else _vector(role, read_vector(source, conventions, text=role in LABEL_ROLES))
        for role, source in sources.items()
    }
    names: Any = stored.get("feature_names")
    if listed := getattr(arguments, "feature_names", None):
        names = read_vector(listed, conventions, text=True, headed=False)
    if names is not None:
        names = list(map(str, as_vector(names, "--feature-names")[0].tolist()))
    return Data(X, vectors, names, np.ones(X.shape[0], dtype=bool))

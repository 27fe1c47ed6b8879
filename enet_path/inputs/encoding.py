"""How a table's columns become features."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from enet_path.inputs.columns import refuse_duplicates
from enet_path.inputs.levels import find_levels, match_levels, report_unseen, with_average
from enet_path.inputs.order import declared_order
from enet_path.inputs.tables import Cells, read_cells
from enet_path.records import Column, Columns, Floats, Mask
from enet_path.runtime import memory

Encoded: TypeAlias = np.ndarray | sparse.csc_array

# A dense matrix is quicker to fit, until it has this many features for each of the table's columns.
SPARSE_RATIO = 10
SPARSE_RATIO_IF_LARGE = 3
LARGE = 2**25  # Entries, or 256 MB.
NARROW = 100  # Features that are kept dense unless they are large.


def find_columns(cells: Cells, weights: Floats, is_centred: bool) -> Columns:
    """Decide how to encode each column. The first of two levels is the other's reference."""
    encoded = {}
    needs_constant = not is_centred  # Which the first categorical column then stands in for.
    for j, series in cells.others.items():
        name, kind = cells.names[j], cells.kind(j)
        if kind == "boolean":
            encoded[j] = Column(name, kind)
        elif kind == "categorical":
            factor = cells.factor(j)
            column = find_levels(name, factor, declared_order(series.to_native()), weights)
            if len(column.levels) == 2 or (needs_constant and len(column.levels) > 2):
                column = with_average(column, factor, weights)
                column = column._replace(has_reference=not needs_constant)
                needs_constant = False
            encoded[j] = column
    return Columns(cells.names, encoded)


def add_references(
    columns: Columns, cells: Cells, weights: Floats, factors: Floats
) -> tuple[Columns, Mask]:
    """Leave out the first level of each unpenalised column. Also return the features that stay."""
    encoded, starts, kept = dict(columns.encoded), columns.starts, np.ones(len(factors), bool)
    for j, column in columns.encoded.items():
        is_redundant = len(column.levels) > 1 and not column.shares
        if is_redundant and not factors[starts[j] : starts[j + 1]].any():
            encoded[j] = with_average(column, cells.factor(j), weights)._replace(has_reference=True)
            kept[starts[j]] = False
    return Columns(columns.names, encoded), kept


def feature_names(columns: Columns) -> tuple[str, ...]:
    """Name a level's feature ``column=level``, and any other after its column."""
    if not columns.encoded:
        return columns.names
    names = list(columns.names)
    for j, column in sorted(columns.encoded.items(), reverse=True):
        names[j : j + 1] = [f"{column.name}={text}" for text in column.coded_levels] or [names[j]]
    refuse_duplicates(names)
    return tuple(names)


def match_table(X: Any, columns: Columns, *, gaps: bool = False, unseen: str = "warn") -> Encoded:
    """Encode a table as the training table was, matching its columns by name."""
    categorical = {j: column for j, column in columns.encoded.items() if column.levels}
    cells = read_cells(X, columns.names, list(categorical), gaps=gaps)
    matrix = assemble(cells, columns)
    report_unseen([(cells.factor(j), column) for j, column in categorical.items()], unseen)
    return matrix


def assemble(cells: Cells, columns: Columns) -> Encoded:
    """Return the matrix of features: sparse if it is mostly zeros."""
    if not cells.others:
        return cells.plain
    n, m, p = cells.n_rows, len(columns.names), int(columns.starts[-1])
    what, remedy = f"a table of {n:,} rows and {p:,} features", "use fewer rows or columns"
    if p > (SPARSE_RATIO_IF_LARGE * m if n * p > LARGE else max(NARROW, SPARSE_RATIO * m)):
        memory.require(24 * n * m, what, remedy)  # A value and an index, in a block and the whole.
        return sparse.hstack([sparse.csc_array(each) for each in _blocks(cells, columns)], "csc")
    memory.require(8 * n * p, what, remedy)
    matrix, end = np.empty((n, p), order="F"), 0
    for block in _blocks(cells, columns):
        start, end = end, end + block.shape[1]
        matrix[:, start:end] = block if isinstance(block, np.ndarray) else block.toarray()
    return matrix


def _blocks(cells: Cells, columns: Columns) -> Iterator[np.ndarray | sparse.csr_array]:
    """Yield the features from left to right: runs of plain numbers, and the columns between."""
    taken = 0
    for before, j in enumerate(cells.others):
        yield cells.plain[:, taken : j - before].astype(np.float64, copy=False)
        taken = j - before
        if (column := columns.encoded.get(j)) and column.levels:
            factor = cells.factor(j)
            yield _indicators(column)[match_levels(factor, column)[factor.codes]]
        else:
            yield cells.numbers(j)[:, None]
    yield cells.plain[:, taken:].astype(np.float64, copy=False)


def _indicators(column: Column) -> sparse.csr_array:
    """Return the features of each level, and lastly those of an unseen one."""
    count = len(column.levels)
    unseen = sparse.csr_array(np.array([column.shares or [0.0] * count]))
    indicators = sparse.vstack([sparse.eye_array(count, format="csr"), unseen], "csr")
    return indicators[:, 1:] if column.has_reference else indicators

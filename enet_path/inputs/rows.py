"""Rows that come after the fit, read as its own were."""

from typing import Any

import numpy as np
from scipy import sparse

from enet_path.design.imputed import imputed
from enet_path.design.matrix import Matrix
from enet_path.design.sparse import SparseMatrix
from enet_path.inputs.arrays import as_matrix
from enet_path.inputs.columns import listing
from enet_path.inputs.encoding import assemble, find_columns, match_table
from enet_path.inputs.levels import UNSEEN_RULES
from enet_path.inputs.tables import is_table, read_cells
from enet_path.records import Description, Indices


def read_rows(X: Any, description: Description) -> Matrix:
    """Return every feature of the training rows, imputed if the fit was."""
    return read_features(X, description, np.arange(description.n_features), "ignore")[0]


def read_features(
    X: Any, description: Description, needed: Indices, unseen: str
) -> tuple[Matrix, Indices]:
    """Return a matrix that has the `needed` features, and the feature in each of its columns.

    A table's columns are matched by name, and those that are not needed are never read.
    """
    if unseen not in UNSEEN_RULES:
        raise ValueError(f"unseen must be one of {listing(UNSEEN_RULES)}, not {unseen!r}")
    fills, columns = description.fill_values, description.expected_columns
    features, gaps = np.arange(description.n_features), fills is not None
    if is_table(X) and columns is not None:
        columns, features = columns.behind(needed)
        X = match_table(X, columns, gaps=gaps, unseen=unseen)
        if not len(features):
            return SparseMatrix(sparse.csc_array(X)), features
    elif is_table(X):  # After a fit without names, its columns count by position.
        cells = read_cells(X, gaps=True)
        is_centred = description.fit_intercept or not description.distribution.has_intercept
        X = assemble(cells, find_columns(cells, np.ones(cells.n_rows), is_centred))
    matrix = as_matrix(X, gaps=True)
    if (width := matrix.shape[1]) != len(features):
        raise ValueError(f"X has {width:,} columns, but the fit had {len(features):,} features")
    return matrix if fills is None else imputed(matrix, fills[features]), features

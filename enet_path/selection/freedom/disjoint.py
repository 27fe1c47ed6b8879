"""A cheap trace for sparse columns of which many share no row, as the levels of a category do.

Those make a diagonal block of the Gram matrix, so only the others need a Cholesky factor.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from enet_path.records import Floats, Mask


def disjoint_columns(table: sparse.csr_array) -> Mask:
    """Mark many of a table's rows, the columns of X, of which no two are non-zero together."""
    is_taken, is_chosen = np.zeros(table.shape[1], bool), np.zeros(table.shape[0], bool)
    for column in np.argsort(np.diff(table.indptr), kind="stable").tolist():
        rows = table.indices[table.indptr[column] : table.indptr[column + 1]]
        if not is_taken[rows].any():
            is_taken[rows] = is_chosen[column] = True
    return is_chosen


def shares_after_diagonal(square: sparse.csr_array, count: int) -> Floats:
    """Return `hat_shares` of a matrix whose first `count` rows and columns are diagonal."""
    diagonal, across = square.diagonal()[:count] + 1, square[:count, count:]
    solved = sparse.diags_array(1 / diagonal) @ across
    complement = (square[count:, count:] - across.T @ solved).toarray()
    complement[np.diag_indices_from(complement)] += 1
    inverse = lapack.dtrtri(lapack.dpotrf(complement.T)[0], overwrite_c=True)[0]
    # The last columns of the whole factor's inverse are −solved @ inverse, above inverse.
    squares = np.sum(inverse * (inverse + (solved.T @ solved) @ inverse), axis=0)
    return np.clip(1 - np.append(1 / diagonal, squares), 0, 1)

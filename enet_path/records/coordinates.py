"""Sparse coefficients of several outputs. With p features, output c's j-th is at c·p + j."""

import numpy as np
from scipy import sparse

from enet_path.records.arrays import Indices


def by_output(coefs: sparse.csr_array, n_outputs: int) -> sparse.csr_array:
    """Return (K, C·p) coefficients as (K·C, p): a row for each output at each point."""
    count, width = coefs.shape
    return coefs if n_outputs == 1 else coefs.reshape(count * n_outputs, width // n_outputs).tocsr()


def norms(coefs: sparse.csr_array, owners: Indices, n_owners: int) -> sparse.csr_array:
    """Return, in each row, the Euclidean norm of the columns that each owner has."""
    own, units = owners[coefs.indices], np.zeros(n_owners)
    np.maximum.at(units, own, np.abs(coefs.data))  # In other units, squares could underflow.
    parts = (coefs.data / units[own]) ** 2, own, coefs.indptr.copy()
    sums = sparse.csr_array(parts, shape=(coefs.shape[0], n_owners))
    sums.sum_duplicates()
    sums.data = np.sqrt(sums.data) * units[sums.indices]
    return sums

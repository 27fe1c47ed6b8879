"""Levels of a categorical column that a sample's rows lack.

A fit on those rows alone would call such a level unseen, and predict it as the column's average.
A refit shares the features of all the rows, where a zero coefficient would mean the reference.
"""

import numpy as np
from scipy import sparse

from enet_path.records import Columns, Floats

ABSENT = 1e-12  # A share of the weight below this is rounding.


def with_average_effects(
    columns: Columns | None, means: Floats, coefs: sparse.csr_array, intercepts: Floats
) -> tuple[sparse.csr_array, Floats]:
    """Return K models in which each absent level has its column's average effect.

    `means` are the features' means in the sample, which for a level is its share of the weight.
    """
    if columns is None:
        return coefs, intercepts
    for j, column in columns.encoded.items():
        if not column.shares or len(column.levels) < 3:  # One level that is left is the average.
            continue
        features = np.arange(columns.starts[j], columns.starts[j + 1])
        shares = means[features]
        lacks_reference = column.has_reference and 1 - shares.sum() < ABSENT
        if not (lacks_reference or (shares < ABSENT).any()):
            continue
        coordinates = (np.arange(0, coefs.shape[1], len(means))[:, None] + features).ravel()
        old = coefs[:, coordinates].toarray().reshape(*intercepts.shape, len(features))
        average = old @ shares
        new = np.where(shares < ABSENT, average[..., None], old)
        if lacks_reference:  # The intercept is its effect, so measure the others from there.
            new, intercepts = new - average[..., None], intercepts + average
        change = sparse.csr_array((new - old).reshape(len(old), -1))
        parts = change.data, coordinates[change.indices], change.indptr
        coefs = coefs + sparse.csr_array(parts, coefs.shape)
    return coefs, intercepts

"""Find columns that are copies of one another, up to sign, once centred and scaled.

Genotypes and rare words have thousands. Each group is solved as one column: the lasso gives its
whole coefficient to the first copy, and any ridge term shares it equally.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enet_path.records import Floats, Indices

CLOSE = 2e-14  # Relative to the columns' norm, and to that of the vector they are multiplied by.


class Twins(NamedTuple):
    """For each copy, the first column of its group, and whether it is that or its negative."""

    copies: Indices
    originals: Indices
    signs: Floats

    def sizes(self, p: int) -> Floats:
        """Return the number of columns that each stands for."""
        return np.ones(p) + np.bincount(self.originals, minlength=p)

    def shared(self, coefs: sparse.csr_array, scale: Floats) -> sparse.csr_array:
        """Share each output's coefficients, in the user's units, equally within each group."""
        p = len(scale)
        sources, shares = np.arange(p), 1 / self.sizes(p)
        sources[self.copies] = self.originals
        shares[self.copies] = (
            shares[self.originals] * self.signs * scale[self.originals] / scale[self.copies]
        )
        sharing = sparse.csc_array((shares, sources, np.arange(p + 1)), (p, p))
        each_output = sparse.block_diag([sharing] * (coefs.shape[1] // p), "csr")
        shared = coefs @ each_output
        shared.sort_indices()
        return shared

    def pool(self, coefs: Floats) -> None:
        """Give each group's coefficients, on the penalised scale, to its first column."""
        for coef in coefs:
            coef += np.bincount(self.originals, self.signs * coef[self.copies], len(coef))
            coef[self.copies] = 0


def find_twins(
    columns: Indices,
    hints: Floats,
    sketch: Callable[[Indices], Floats],
    norms: Floats,
    factors: Floats,
) -> Twins | None:
    """Return the copies among `columns`, if there are any. The arrays cover all p columns.

    Copies agree in `hints`, their products with some short vector, which usually rules out nearly
    all columns. For the rest, `sketch` gives the products with a few random unit vectors.
    """
    sizes = np.abs(hints[columns]) / norms[columns]
    ranked = np.sort(sizes)  # Far quicker than `argsort`, and most data have no ties.
    tied = (ranked[1:] - ranked[:-1] <= CLOSE).nonzero()[0]
    if not len(tied):
        return None
    order, suspected = sizes.argsort(), np.zeros(len(sizes), bool)
    suspected[order[tied]] = suspected[order[tied + 1]] = True
    columns = columns[suspected]
    products = np.vstack([sketch(columns), hints[columns]]) / norms[columns]
    signs = np.where(products[0] < 0, -1.0, 1.0)
    keys = np.vstack([products * signs, np.log(norms[columns]), np.log(factors[columns])])
    order = np.argsort(keys[0] + keys[-2] + keys[-1])
    new = np.append(True, (np.abs(np.diff(keys[:, order])) > CLOSE).any(axis=0))
    firsts = np.minimum.reduceat(order, new.nonzero()[0])[new.cumsum() - 1]
    copies, firsts = order[order != firsts], firsts[order != firsts]
    if not len(copies):
        return None
    return Twins(columns[copies], columns[firsts], signs[copies] * signs[firsts])

"""Ridge regression from one eigendecomposition, which serves every alpha."""

from typing import NamedTuple

import numpy as np

from enet_path.design.blocks import Block, GramBlock
from enet_path.records import Floats


class Spectrum(NamedTuple):
    """The non-zero eigenvalues of ZᵀZ, for columns divided by the roots of their factors."""

    values: Floats
    vectors: Floats  # In the space of the rows if `by_rows`, and else in that of the columns.
    by_rows: bool
    weights: Floats  # The inverse factors.

    def ridge(self, block: Block | GramBlock, target: Floats, alphas: Floats) -> Floats:
        """Return the ridge coefficients at each alpha."""
        roots = np.sqrt(self.weights)
        pulled = target if self.by_rows else block.correlate(target[None])[0] * roots
        solved = (pulled @ self.vectors / (self.values + alphas[:, None])) @ self.vectors.T
        coefs = np.ascontiguousarray(block.correlate(solved)) if self.by_rows else solved
        if (self.weights != 1).any():
            coefs *= self.weights if self.by_rows else roots
        return coefs

    def degrees_of_freedom(self, strengths: Floats) -> Floats:
        """Return the trace of the hat matrix at each ridge strength."""
        return (self.values / (self.values + strengths[:, None])).sum(axis=1)


def side(block: Block | GramBlock) -> int:
    """Return the order of the matrix that `decompose` would work on."""
    return block.size if isinstance(block, GramBlock) else min(block.size, block.length)


def smaller_square(block: Block | GramBlock, weights: Floats) -> Floats:
    """Return SᵀS or SSᵀ, whichever is smaller, for S = Z diag(√weights)."""
    if isinstance(block, GramBlock):
        square = block.gram
    elif block.length < block.size:
        return block.outer(weights)
    else:
        square = np.empty((block.size, block.size))
        block.fill_gram(0, square)
    return square * np.outer(np.sqrt(weights), np.sqrt(weights))


def decompose(block: Block | GramBlock, factors: Floats) -> Spectrum:
    """Decompose the smaller square of the penalised columns."""
    weights = np.divide(1, factors, out=np.zeros(len(factors)), where=factors > 0)
    values, vectors = np.linalg.eigh(smaller_square(block, weights))
    kept = values > 1e-13 * values.max(initial=0)
    return Spectrum(values[kept], vectors[:, kept], side(block) < block.size, weights)

"""Stand in for tall least squares with a square problem that has the same sums of products.

One response is summarised before the walk. This serves several responses, and groups.
"""

import numpy as np
from scipy.linalg import lapack

from enet_path.design.blocks import DenseBlock
from enet_path.design.products import product
from enet_path.records import Floats
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.problem import Problem
from enet_path.solver.working_set import WorkingSet

TALL = 3  # Rows for each column, beyond which the stand-in repays its making.
MOST_COLUMNS = 2500  # Its factorisation cannot be interrupted.
LEAST_PIVOT = 4e-16  # What is left of a column below this share is rounding.


def is_compressible(problem: Problem) -> bool:
    """Tell whether a stand-in would pay, once the working set holds every column."""
    n, p, matrix = len(problem.y), len(problem.usable), problem.design.matrix
    is_dense = matrix.stored == matrix.shape[0] * matrix.shape[1]
    is_tall = n > TALL * (p + problem.data.n_outputs) and (is_dense or p * p < matrix.stored)
    return problem.is_quadratic and is_tall and 0 < p <= MOST_COLUMNS


def compress(working: WorkingSet, bound: BoundLoss) -> tuple[DenseBlock, BoundLoss]:
    """Return the columns and the loss on only as many rows as there are columns and responses."""
    block, size = working.block, working.block.size
    responses = np.ascontiguousarray(bound.loss.rows.response.T * bound.roots)
    gram = np.empty((size + len(responses),) * 2)
    block.fill_gram(0, gram[:size, :size])
    gram[size:, :size] = block.correlate(responses)
    gram[size:, size:] = product(responses, responses.T)
    root = _square_root(gram)
    roots = np.full(len(root), len(root) ** -0.5)  # Weights sum to one.
    loss = working.problem.data.family.bind((root[size:] / roots).T, roots**2)
    loss = loss._replace(response_size=bound.loss.response_size)
    offset = np.zeros((len(responses), len(root)))
    stand_in = bound._replace(loss=loss, offset=offset, roots=roots, inverse_roots=1 / roots)
    return DenseBlock(root[:size]), stand_in._replace(absorbs_constants=False)


def _square_root(gram: Floats) -> Floats:
    """Return R with RRᵀ = gram, by Cholesky's method with pivots, from the lower triangle.

    Scaling keeps small columns as accurate as large ones.
    """
    norms = np.sqrt(gram.diagonal()) + 1e-300
    factor, pivots, rank, _ = lapack.dpstrf(np.tril(gram) / norms / norms[:, None], LEAST_PIVOT, 1)
    root = np.zeros(gram.shape)
    root[pivots - 1, :rank] = np.tril(factor)[:, :rank]
    return root * norms[:, None]

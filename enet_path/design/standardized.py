"""X as the solver sees it: on the rows with weight, centred, scaled and weighted."""

import numpy as np
from scipy import sparse

from enet_path.design.blocks import REMEDY, Block, DenseBlock, SparseBlock
from enet_path.design.matrix import Matrix, densify
from enet_path.kernels.linalg.passes import rescale
from enet_path.records import Floats, Indices, Mask
from enet_path.runtime import memory, parallel

# A column whose mean is this many standard deviations cannot be centred after a product with it.
FRAGILE = 1e3
SPARSE_BYTES = 48  # At the peak of gathering and packing a stored entry.
LEVEL = 1e5  # Uncentred columns with means of this many are collinear to working precision.


class Design:
    """The matrix Z = √w (X − center) / scale, which is never formed as a whole.

    Attributes
    ----------
    rows : ndarray or slice
        The rows with a positive weight. Residuals have one entry for each.
    unit : ndarray
        The unit vector that centring takes out: the roots of the weights, or zeros.
    usable : ndarray of bool
        The columns that may enter the model. The others correlate with nothing.
    norms : ndarray
        The norm of each column of Z.
    """

    def __init__(
        self,
        matrix: Matrix,
        weights: Floats,
        means: Floats,
        variances: Floats,
        *,
        allowed: Mask,
        unpenalised: Mask,
        standardize: bool,
        fit_intercept: bool,
    ) -> None:
        self.matrix, self.means, self.fit_intercept = matrix, means, fit_intercept
        self.rows: Indices | slice = slice(None) if weights.all() else np.flatnonzero(weights)
        self.weights = weights[self.rows]
        self.roots = np.sqrt(self.weights)
        self.unit = self.roots if fit_intercept else np.zeros_like(self.roots)

        sizes = np.abs(means)
        self.sds = np.sqrt(np.maximum(variances, 0))
        varies = self.sds > 1e-15 * sizes  # Not merely in the last bits.
        self.sds *= varies
        self.scale = np.where(varies, self.sds, 1.0) if standardize else np.ones(len(means))
        if fit_intercept:
            self.center, self.norms = means, self.sds / self.scale
            self.usable = allowed & varies
            self.fragile = (self.usable & (sizes > FRAGILE * self.sds)).nonzero()[0]
        else:
            self.center, self.norms = np.zeros(len(means)), np.hypot(self.sds, means) / self.scale
            # A constant column can stand in for the intercept, unless its penalty is undefined.
            self.usable = allowed & (varies | (sizes > 0) & (unpenalised | (not standardize)))
            self.fragile = np.empty(0, np.intp)
            level = np.flatnonzero(self.usable & (sizes > LEVEL * self.sds))
            if len(level) > 1 and varies[level].any():
                raise ValueError(
                    f"without an intercept, columns {level[0]} and {level[-1]} cannot be told "
                    f"apart: their means exceed {LEVEL:g} standard deviations; "
                    "use fit_intercept=True, or centre them"
                )
        self.reciprocals = self.usable / self.scale

    def correlate(self, residuals: Floats) -> Floats:
        """Return `residuals @ Z` in one pass over X, still to be multiplied by `reciprocals`."""
        residuals = residuals - (residuals @ self.unit)[:, None] * self.unit
        if isinstance(self.rows, slice):
            vectors = residuals * self.roots
        else:
            vectors = np.zeros((len(residuals), self.matrix.shape[0]))
            vectors[:, self.rows] = residuals * self.roots
        correlations = self.matrix.correlate(vectors)
        if count := len(self.fragile):
            for part in parallel.split(count, count * len(self.roots) / 2**22):
                columns = self.fragile[part]
                exact = self.gather(columns).correlate(residuals)
                correlations[:, columns] = exact * self.scale[columns]
        return correlations

    def gather(self, columns: Indices) -> Block:
        """Return some columns of Z."""
        n, p = self.matrix.shape
        memory.require(
            16 * n * len(columns)
            if self.matrix.stored == n * p
            else SPARSE_BYTES * self.matrix.stored * len(columns) / p,
            f"a working set of {len(columns):,} of the {p:,} features",
            REMEDY,
        )
        table = self.matrix.gather(columns)
        if isinstance(table, np.ndarray):
            if not isinstance(self.rows, slice):
                table = table.take(self.rows, axis=1)
            parts = parallel.shares(len(table), table.size * 4e-10)
            parallel.run(lambda part: self._standardize(table[part], columns[part]), parts)
            return DenseBlock(table)

        if not isinstance(self.rows, slice):
            table = table[:, self.rows]
        if (full := np.abs(self.center[columns]) > 3 * self.sds[columns]).any():
            # These are dense in all but name, so centring them adds no entries to speak of.
            centers = sparse.csr_array((self.center[columns] * full)[:, None])
            table = table - centers @ sparse.csr_array(np.ones((1, table.shape[1])))
        table.data *= self.roots[table.indices]
        table.data /= np.repeat(self.scale[columns], np.diff(table.indptr))
        return SparseBlock.of(table, self.unit)

    def _standardize(self, table: Floats, columns: Indices) -> None:
        centers = self.center[columns]
        if len(self.fragile):  # A huge mean is itself rounded, so centre twice.
            table -= centers[:, None]
            centers = table @ self.weights
        rescale(table, centers, self.roots, self.reciprocals[columns])


def require_finite(matrix: Matrix, variances: Floats, names: tuple[str, ...] | None) -> None:
    """Raise an error that names a cell of X, if some column's variance is not finite."""
    if np.isfinite(variances).all():
        return
    columns = np.flatnonzero(~np.isfinite(np.atleast_2d(variances)).all(axis=0))
    values = densify(matrix.gather(columns[:1]))[0]
    row = int(np.argmax(np.where(np.isnan(values), np.inf, np.abs(values))))
    place = f"row {row}, column {repr(names[columns[0]]) if names else columns[0]}"
    if np.isfinite(values[row]):
        raise ValueError(f"X has {values[row]:g} at {place}, too large to square; rescale it")
    found = "NaN" if np.isnan(values[row]) else "inf"
    others = f" ({len(columns):,} columns are affected)" if len(columns) > 1 else ""
    remedy = "fit with impute=True" if found == "NaN" else "correct them"
    raise ValueError(f"X has {found} at {place}{others}; drop those rows or {remedy}")

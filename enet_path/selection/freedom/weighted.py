"""Hat matrices of one output and lone features, whose traces bound one another."""

from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from enet_path.design.blocks import Block, GramBlock, SparseBlock
from enet_path.records import Floats, Indices, Mask, PathRecord
from enet_path.runtime import memory
from enet_path.runtime.progress import Progress
from enet_path.selection.curvature import Columns
from enet_path.selection.freedom.base import SLIGHTEST, HatMatrices, hat_shares
from enet_path.selection.freedom.disjoint import disjoint_columns, shares_after_diagonal
from enet_path.solver.problem import Problem, restricted
from enet_path.solver.spectrum import side, smaller_square
from enet_path.solver.working_set import WorkingSet

SLACK = 1e-3  # More than that ridge and rounding can move a trace.
FIRST_SIZE = 200  # Columns whose trace costs next to nothing.
FEWEST_DISJOINT = 300  # Columns without a common row that repay being set apart.
LARGEST_REST = 1  # The other columns, for each of those.
LARGEST_MEAN = 10  # In standard deviations, of a column that can go uncentred.
KEPT_CURVATURES = 2**23  # Rows times points.


class WeightedRows(HatMatrices):
    """H is the Gram matrix of weighted rows, and P″ is diagonal."""

    def __init__(self, problem: Problem, record: PathRecord) -> None:
        super().__init__(problem, record)
        self.squares = problem.design.norms[self.features] ** 2
        self._curvatures = lru_cache(KEPT_CURVATURES // len(problem.y))(self._row_curvatures)
        self._largest_tried = FIRST_SIZE // 2
        self._block = self._gathered()
        self._is_sparse = isinstance(self._block, SparseBlock)

    def traces(self, progress: Progress) -> Floats:
        """Return every point's trace. In plain ridge one set of eigenvalues serves them all."""
        block = self._block
        if not (self.problem.is_quadratic and len(self.features)):
            return super().traces(progress)
        if self.is_free.all() and self.factors.all() and self.strengths.all():
            values = np.linalg.eigvalsh(smaller_square(block, 1 / self.factors))
            values = values[values > 1e-13 * values[-1]]
            return (values / (values + self.strengths[:, None])).sum(axis=1)
        if side(block) == block.size and memory.fits(40 * block.size**2):
            self._block = GramBlock(smaller_square(block, np.ones(block.size)))  # For every point.
        return super().traces(progress)

    def stepping_stone(self, point: int) -> int:
        """Return a point, or an earlier one if it has over twice the columns of any yet tried."""
        sizes = self.is_free[: point + 1].sum(axis=1)
        is_next = (sizes > self._largest_tried) & (sizes <= 2 * self._largest_tried)
        is_next &= 1.5 * sizes < sizes[point]  # Or it would cost nearly as much.
        return int(np.flatnonzero(is_next)[-1]) if is_next.any() else point

    def _gathered(self) -> Block | GramBlock:
        """Return the columns that the path uses, in the order of `features`."""
        working = WorkingSet(restricted(self.problem, self.features))
        working.complete()
        order = np.argsort(working.columns)
        return working.block.take(order) if (np.diff(order) < 0).any() else working.block

    def _trace(self, point: int, free: Indices, raise_floors: bool) -> float:
        if raise_floors:  # The longest free come first, so that earlier points' are a prefix.
            ages = self.is_free[point::-1, free].cumprod(axis=0).sum(axis=0)
            free = free[np.argsort(-ages, kind="stable")]
            self._largest_tried = max(self._largest_tried, len(free))
        apart = self._is_disjoint[free].sum() if self._is_sparse else 0
        if apart >= FEWEST_DISJOINT and 0 < len(free) - apart <= min(
            LARGEST_REST * apart, len(self.problem.y)
        ):
            return self._trace_by_disjoint(point, free, raise_floors)
        block = self._block.take(free)
        if not (self.problem.is_quadratic or isinstance(block, GramBlock)):
            roots = np.sqrt(self._curvatures(point))
            unit = self.problem.design.unit * roots / np.sqrt(self._mean_curvature(point))
            block = block.reweighted(roots, unit)[0]
        shares = hat_shares(smaller_square(block, 1 / self._ridge(point, free)))
        if raise_floors and side(block) == block.size:
            self._raise_floors(point, free, shares)
        return float(shares.sum())

    @cached_property
    def _sparse_table(self) -> sparse.csr_array:
        """The uncentred columns on the penalised scale, and then any intercept."""
        data, design = self.problem.data, self.problem.design
        scales = np.append(design.scale[self.features], [1.0] * data.fit_intercept)
        return sparse.diags_array(1 / scales) @ Columns.of(data, self.features, design.rows).table

    @cached_property
    def _is_disjoint(self) -> Mask:
        design, count = self.problem.design, len(self.features)
        may_cancel = np.abs(design.means) > LARGEST_MEAN * design.sds
        if count < FEWEST_DISJOINT or may_cancel[self.features].any():
            return np.zeros(count, bool)
        return disjoint_columns(self._sparse_table[:count])

    def _trace_by_disjoint(self, point: int, free: Indices, raise_floors: bool) -> float:
        """Take the disjoint columns first, then the intercept, which centres, and the rest."""
        first, rest = free[self._is_disjoint[free]], free[~self._is_disjoint[free]]
        intercept = np.arange(len(self.features), self._sparse_table.shape[0])
        slightest = np.full(len(intercept), SLIGHTEST * self._mean_curvature(point))
        ridge = np.concatenate([self._ridge(point, first), slightest, self._ridge(point, rest)])
        table = self._sparse_table[np.concatenate([first, intercept, rest])]
        table = sparse.diags_array(ridge**-0.5) @ table
        curvatures = 1.0 if self.problem.is_quadratic else self._curvatures(point)
        square = table @ sparse.diags_array(self.problem.design.weights * curvatures) @ table.T
        shares = shares_after_diagonal(square, len(first))
        own = slice(len(first), len(first) + len(intercept))
        if raise_floors:  # They hold without the intercept's share, which is never negative.
            self._raise_floors(
                point, np.append(first, rest), np.delete(shares, own), len(intercept)
            )
        return float(shares.sum()) - len(intercept)

    def _raise_floors(self, known: int, free: Indices, shares: Floats, spare: int = 0) -> None:
        """Bound every point's trace by the shares of the known one's columns.

        Three facts do it. Under a ridge that is t ≥ 1 times as heavy, the trace of the first few
        columns is at least Σ s / (s + t (1 − s)) over their shares s, by Jensen's inequality.
        Leaving a column out costs at most one. And another column never lowers a trace.
        `spare` is what the shares may owe to columns not being centred.
        """
        ridge = self._ridge(known, free)
        for point, is_free in enumerate(self.is_free[:, free]):
            heavier = (self._ridge(point, free) / ridge).max()
            if not self.problem.is_quadratic:  # Less curvature acts as more ridge.
                heavier *= (self._curvatures(known) / self._curvatures(point)).max()
            kept = shares / (shares + max(heavier, 1) * (1 - shares))
            floor = np.cumsum(kept - ~is_free).max() - spare - SLACK
            self.floors[point] = max(self.floors[point], round(floor) if self.is_rank else floor)

    def _ridge(self, point: int, free: Indices) -> Floats:
        slightest = SLIGHTEST * self._mean_curvature(point) * self.squares[free]
        return np.maximum(self.strengths[point] * self.factors[free], slightest)

    def _mean_curvature(self, point: int) -> float:
        if self.problem.is_quadratic:
            return 1.0
        return float(self._curvatures(point) @ self.problem.design.weights)

    def _row_curvatures(self, point: int) -> Floats:
        problem, design, coefs = self.problem, self.problem.design, self.coefs[point]
        linear = self._block.times((coefs * design.scale[self.features])[None]) / design.roots
        linear += self.record.intercepts[point] + coefs @ design.center[self.features]
        found = problem.data.family.derivatives(problem.y, design.weights, linear + problem.offset)
        return np.maximum(found.curvature[0], 1e-200)

"""What proximal Newton iterations should cost on a working set, with a Hessian and without."""

import numpy as np

from enet_path import costs
from enet_path.design.blocks import Block, DenseBlock
from enet_path.kernels.compiler.lanes import LANES
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.runtime import parallel
from enet_path.solver import rooms
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.interface import WIDTH
from enet_path.solver.working_set import WorkingSet

# What eight points take as a rule, if there is a Hessian. It covers some groups that never enter,
# and may be taken again. Groups are factored afresh at every change of the support.
ITERATIONS, HESSIANS, GROUP_FACTORINGS, FACTOR_UPDATES = 6, 2, 20, 15


class NewtonCosts:
    """Rough seconds, for eight points unless more are named."""

    def __init__(self, working: WorkingSet, block: Block, bound: BoundLoss) -> None:
        problem, self._size = working.problem, working.size
        self._n, self._values = len(problem.y), bound.offset.size
        self._is_dense = isinstance(block, DenseBlock)
        self._is_by_rows = rooms.is_by_rows(block, bound)
        self._is_grouped = problem.coordinates.is_grouped
        self._product = block.lanes_cost * self._size / max(block.size, 1)
        row = costs.ROW_LANES + costs.LOSS_LANES * (not problem.is_quadratic)
        bookkeeping = self._values * row + self._size * costs.COORDINATE_LANES
        self.iteration = 2 * self._product + bookkeeping + costs.CALL

    def hessian(self, size: int) -> float:
        """Return the cost of forming the Hessian among `size` coordinates."""
        if self._is_by_rows:  # Each row adds the products of its entries.
            entries = self._product / costs.SPARSE_LANES * size / self._size
            return (entries**2 / self._values + size**2) * 2 * costs.SPARSE_ENTRY
        # Sparse columns are stored by row, so each stripe reads them all, twice.
        share = (size / 2 + LANES) / self._size if self._is_dense else 2
        return size / LANES * (share * self._product + self._values * costs.ROW_LANES)

    def with_hessian(self, size: int) -> float:
        """Return the cost of solving with a model of `size` coordinates."""
        solves = LANES * size**2 * costs.READ
        if self._is_grouped:
            factoring = GROUP_FACTORINGS * size**3 / 6 * costs.FACTOR_LANES
        else:  # A factor that several lanes share goes to and fro.
            sharing = LANES / rooms.factor_count(size)
            factoring = sharing * (2 * size**3 / 3 * costs.PRODUCT + FACTOR_UPDATES * solves)
        return HESSIANS * self.hessian(size) + factoring + ITERATIONS * (self.iteration + solves)

    def iterations_without(
        self, penalty: Penalty, goal: Goal, active_groups: float, mean_curvature: float
    ) -> float:
        """Guess the iterations of conjugate gradients: most where active groups match the rows.

        With far more, the eigenvalues fall into two clusters, which is easy again.
        """
        crowding = active_groups / self._n
        crowding = crowding if crowding < 1 else crowding**-2
        digits = max(-np.log10(max(goal.tols[-1], 1e-12)) / 6, 0.2)  # Against the default's six.
        return digits * first_order_rounds(crowding, steadiness(penalty, goal) / mean_curvature)


def steadiness(penalty: Penalty, goal: Goal) -> float:
    """Return the last point's ridge term, relative to a column's sum of squares."""
    ridge = float(goal.alphas[-1]) * (1 - goal.l1_ratio)
    return ridge * float(penalty.l2_factors.sum() / (penalty.norms @ penalty.norms + 1e-300))


def first_order_rounds(crowding: float, steadiness: float) -> float:
    """Guess the rounds without a factor, from the active columns per row and the ridge term.

    They grow with the root of the condition number. The constants are fitted to the benchmarks.
    """
    return 15 + 30 * (crowding / (steadiness + 0.01)) ** 0.5


def is_worth_threads(points: int, cost_of_eight: float) -> bool:
    """Tell whether points should be solved in runs side by side."""
    return points > LANES and cost_of_eight > costs.THREAD and not parallel.is_worker()


def for_points(points: int, cost_of_eight: float) -> float:
    """Return how long some points take."""
    width = WIDTH if is_worth_threads(points, cost_of_eight) else LANES
    return -(-points // width) * cost_of_eight

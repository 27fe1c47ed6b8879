"""How many alphas make a batch, and whether to screen at all. These choices affect only speed."""

from enet_path import costs
from enet_path.records import Floats
from enet_path.solver.compression import is_compressible
from enet_path.solver.interface import WIDTH, Workload
from enet_path.solver.working_set import WorkingSet

WHOLE_PATH = 8 * WIDTH
LARGEST_BATCH = 2**24  # Entries, in its residuals or in its products with X.
DEAR_PASS = 2**28  # Entries of an X that is not in memory.
DEEP = 0.03  # A path that falls to this share of its first alpha uses most of a few columns.
FEW_PER_ROW, MOST_OF_FEW = 2.5, 4000  # Columns whose whole Gram matrix is cheap.
HANDFUL = 64  # So few coordinates cost less than the rest of what is done for each row.
STRAGGLERS = 4  # So few more points cost less than another batch.


class Batching:
    """Sizes the batches of one walk. `is_limited` says that it may end at any point."""

    def __init__(self, working: WorkingSet, l1_ratio: float, is_limited: bool) -> None:
        self._working, self._l1_ratio, self._is_limited = working, l1_ratio, is_limited
        matrix = working.problem.design.matrix
        self.passes_are_dear = not matrix.in_memory and matrix.stored >= DEAR_PASS
        self._horizon = WHOLE_PATH  # About how many points ahead the screening has held.
        self._is_first = True

    def learn(self, solved: int, certified: int) -> None:
        """Take in how many of a batch's points were certified."""
        self._horizon = max(certified, STRAGGLERS) if certified < solved else self._horizon + 2
        self._is_first = False

    def wants_every_group(self, alphas: Floats) -> bool:
        """Tell whether most groups will be needed anyway, or cost less than finding out which."""
        working, problem, data = self._working, self._working.problem, self._working.problem.data
        n, p, size = len(problem.y), len(problem.usable), len(problem.coordinates.usable)
        are_few = not self.passes_are_dear and p <= min(FEW_PER_ROW * n, MOST_OF_FEW)
        if self._is_limited or len(alphas) < WIDTH:
            return False
        if working.size > size * (0.5 if are_few else 0.8):
            return True
        is_deep = len(alphas) > 2 * WIDTH and alphas[-1] < DEEP * alphas[0]
        is_tiny = size <= HANDFUL or size**2 * (n + 100) * costs.PRODUCT < costs.SCREENING
        # Other models read the whole working set at every step, so they start small.
        is_summarised = are_few and (data.is_least_squares or is_compressible(problem))
        # Sweeps pass quickly over idle sparse columns, and on tall data nearly all will enter.
        is_swept = data.is_least_squares and 2 * p < n and problem.design.matrix.in_memory
        is_swept &= problem.design.matrix.stored < n * p / 10 and alphas[-1] < DEEP**2 * alphas[0]
        return is_deep and (is_tiny or is_summarised or is_swept)

    def length(self, alphas: Floats, workload: Workload, is_complete: bool) -> int:
        """Return how many of the alphas to solve together."""
        problem, matrix = self._working.problem, self._working.problem.design.matrix
        remaining, is_least_squares = len(alphas), problem.data.is_least_squares
        if is_complete and not self._is_limited and self._keeps_its_form():
            length = WHOLE_PATH
        else:
            length = 2 * WIDTH if self.passes_are_dear else WIDTH
            if workload.point_cost > matrix.stored * costs.PASS / 4 + costs.THREAD / 3:
                length = min(length, self._horizon)  # A wasted point costs more than a spare pass.
            odd = remaining % length
            if workload.iterations or not is_least_squares:
                length = odd or length  # The last points cost the most, so they fill the lanes.
            elif odd <= STRAGGLERS and (self._is_first or remaining < 2 * length):
                length += odd
        n, p = matrix.shape
        needs_rows = problem.summary is None and (is_least_squares or not is_complete)
        entries = max(n * needs_rows, p) * problem.data.n_outputs
        return min(length, remaining, max(2, LARGEST_BATCH // entries))

    def _keeps_its_form(self) -> bool:
        """Tell whether one form of the solver will do for the whole path."""
        data, matrix = self._working.problem.data, self._working.problem.design.matrix
        n, p = matrix.shape
        if not data.is_least_squares:
            return self._working.problem.coordinates.usable.size <= 1.5 * HANDFUL
        # Where screening has let every column of a wide X in, the ridge term rules at any ratio.
        is_primal = p <= FEW_PER_ROW * n or (self._l1_ratio > 0.3 and self._is_first)
        is_smooth = self._l1_ratio == 0 and not data.penalty.bounded
        return is_smooth or (is_primal and matrix.stored == n * p)

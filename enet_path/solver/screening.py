"""How many alphas to solve next, and which groups they are likely to need.

These are guesses. A wrong one costs a second attempt, never a wrong answer.
"""

import math
from typing import NamedTuple

import numpy as np

from enet_path import costs
from enet_path.records import Floats, Indices
from enet_path.solver.compression import is_compressible
from enet_path.solver.objective import WIDTH, Workload
from enet_path.solver.problem import Settings
from enet_path.solver.working_set import WorkingSet

NEAR = 0.97  # A group joins if it should come this near to entering.
ROOM = 0.8  # At most this times √groups join at once, and one per active one, as alpha halves.
SHARE = 0.6  # Of many groups that seem near, only the nearest are ever needed.
SPAN = 8  # Predictions mean little beyond this ratio of alphas.
FEW = 64  # So few columns cost less than the rest of what is done for each row.
LEAST_ITERATIONS = 10
_NONE: Indices = np.empty(0, np.intp)


class _Pass(NamedTuple):
    """What a pass over X found at one alpha."""

    alpha: float
    products: Floats


class Screen:
    """Predicts the columns' products with the residual from the last pass over X."""

    def __init__(
        self,
        working: WorkingSet,
        l1_ratio: float,
        settings: Settings,
        alpha: float,
        products: Floats,
    ) -> None:
        self._working, self._l1_ratio = working, l1_ratio
        self._is_limited = settings.max_features is not None
        matrix = working.problem.design.matrix
        self._passes_are_dear = not matrix.in_memory and matrix.stored >= 2**28
        self._latest = self._earlier = _Pass(alpha, products)
        self._horizon = 8 * WIDTH  # About how many points ahead the predictions have held.
        self._missed, self._near, self._scores = _NONE, NEAR, np.empty(0)

    def learn(self, alphas: Floats, products: Floats, certified: int) -> None:
        """Take in a batch's products with X. Its first `certified` points were optimal."""
        if not products.size:
            return
        back = len(alphas) - 4
        if back >= 0:
            self._earlier = _Pass(alphas[back], products[back].copy())
        elif self._latest.alpha > alphas[0]:  # Or this was a second attempt at the same alphas.
            self._earlier = self._latest
        self._latest, self._missed = _Pass(alphas[-1], products[-1].copy()), _NONE
        self._horizon = max(certified, 4) if certified < len(alphas) else self._horizon + 2
        if certified == len(alphas):
            self._near = min(self._near + 0.02, NEAR)
            return
        strengths = self._working.entry_strengths(products[certified])
        missed = (strengths > alphas[certified] * self._l1_ratio).nonzero()[0]
        self._missed = missed[np.argsort(-strengths[missed], kind="stable")]
        if len(missed) and (worst := self._scores[missed].min()) < self._near:
            # The predictions are rougher than was thought.
            self._near = max(min(worst, self._near - 0.05), self._near - 0.15, 0.5)

    def next_batch(self, alphas: Floats, coef: Floats, workload: Workload) -> tuple[int, Indices]:
        """Return how many of the alphas to solve together, and the groups to add for them."""
        working = self._working
        if working.is_complete or self._needs_no_screening(alphas):
            length = min(self._length(len(alphas), workload, is_complete=True), len(alphas))
            return length, working.is_outside.nonzero()[0]

        batch = alphas[: self._length(len(alphas), workload, is_complete=False)]
        if not self._passes_are_dear:
            batch = batch[: max(np.count_nonzero(batch * SPAN >= batch[0]), 1)]
        first, last = batch[0], batch[-1]
        present = working.entry_strengths(self._latest.products)
        scores = self._scores = self._nearness(present, last)
        halvings = int(math.log2(min(max(first / last, 2), 8))) if last else 1
        # The norms of larger groups vary less, so they need less of a margin.
        alone = (len(working.penalty.groups) + 1) / (working.size + 1)
        active = np.count_nonzero(coef) * alone
        room, near, share = int((ROOM * len(scores) ** 0.5 + active) * halvings), self._near, SHARE
        if workload.iterations > LEAST_ITERATIONS * (
            not working.problem.data.is_least_squares
        ):  # A miss then costs many iterations, and an idle group few.
            room, share = (2 + workload.iterations // 4) * room, 1.0
            near -= (
                min(
                    workload.iterations / 150,
                    0.45 if working.problem.data.is_least_squares else 0.25,
                )
                * alone**0.5
            )
        elif len(working.problem.y) > 10 * working.size and not working.problem.is_quadratic:
            near -= 0.15  # And here several passes over many rows.
        missed = self._missed[:room]
        scores[missed] = np.inf
        joining = (scores > near).nonzero()[0]
        room = min(room, int(share * len(joining)) + 20 + len(missed))
        if len(joining) > room:
            # Each group that enters holds back others, so a shorter look ahead ranks them better.
            ranks = self._nearness(present, first**0.5 * last**0.5)
            ranks[missed] = np.inf
            joining = np.sort(joining[np.argpartition(ranks[joining], -room)[-room:]])
        return len(batch), joining

    def _nearness(self, present: Floats, alpha: float) -> Floats:
        """Predict how near each group comes to entering by `alpha`, where 1 is the threshold."""
        (older, before), (newer, now) = self._earlier, self._latest
        l1, later = (max(each * self._l1_ratio, 1e-100) for each in (max(newer, alpha), alpha))
        if not older > newer > alpha:
            return present * (1 / later)
        # For the lasso, the products are piecewise linear in alpha.
        expected = now - before
        expected *= min((newer - alpha) / (older - newer), 20.0)
        expected += now
        scores = self._working.entry_strengths(expected)
        scores *= l1 / later
        return np.multiply(np.maximum(scores, present, out=scores), 1 / l1, out=scores)

    def _needs_no_screening(self, alphas: Floats) -> bool:
        """Tell whether most groups will be needed anyway, or cost less than finding out which."""
        working, problem = self._working, self._working.problem
        n, p = len(problem.y), len(problem.usable)
        is_deep = len(alphas) > 2 * WIDTH and alphas[-1] < 0.03 * alphas[0]
        is_tiny = p * p * (n + 100) * problem.data.n_outputs**2 * costs.PRODUCT < costs.SCREENING
        is_tiny |= p * problem.data.n_outputs <= FEW
        are_few = not self._passes_are_dear and p <= min(2.5 * n, 4000)
        # Other models read the whole working set at every step, so they start small.
        early = is_deep and (
            is_tiny or (are_few and (problem.data.is_least_squares or is_compressible(problem)))
        )
        share = working.size / len(problem.coordinates.usable)
        late = len(alphas) >= WIDTH and share > (0.5 if are_few else 0.8)
        return not self._is_limited and (early or late)

    def _length(self, remaining: int, workload: Workload, is_complete: bool) -> int:
        """Return how many alphas make a batch."""
        problem, matrix = self._working.problem, self._working.problem.design.matrix
        if is_complete and not self._is_limited and self._is_steady():
            length = 8 * WIDTH
        else:
            length = 2 * WIDTH if self._passes_are_dear else WIDTH
            if workload.point_cost > matrix.stored * costs.PASS / 4 + 1e-4:
                length = min(length, self._horizon)  # A wasted point costs more than a spare pass.
            odd = remaining % length
            if workload.iterations or not problem.data.is_least_squares:
                length = odd or length  # The last points cost the most, so they fill the lanes.
            elif odd <= 4 and (self._latest is self._earlier or remaining < 2 * length):
                length += odd  # A few more points cost less than another batch.
        n, p = matrix.shape
        needs_rows = problem.summary is None and (problem.data.is_least_squares or not is_complete)
        longest = max(n * needs_rows, p) * problem.data.n_outputs
        return min(length, max(2, 2**24 // longest))

    def _is_steady(self) -> bool:
        """Tell whether one form of the solver will do for the whole path."""
        data, matrix = self._working.problem.data, self._working.problem.design.matrix
        n, p = matrix.shape
        if not data.is_least_squares:
            return p * data.n_outputs <= 6 * WIDTH
        is_primal = p <= 2.5 * n or self._l1_ratio > 0.3
        is_smooth = self._l1_ratio == 0 and not data.penalty.bounded
        return is_smooth or (is_primal and matrix.stored == n * p)

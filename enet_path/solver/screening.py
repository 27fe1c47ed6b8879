"""Which alphas to solve next, and which columns they are likely to need.

These are guesses. A wrong one costs a second attempt, never a wrong answer.
"""

import math

import numpy as np

from enet_path.design.products import PRODUCT_COST
from enet_path.kernels.certificate import score
from enet_path.kernels.skinny import WIDTH
from enet_path.records import Floats, Indices
from enet_path.solver.least_squares import Form
from enet_path.solver.working_set import WorkingSet

NEAR = 0.97  # A column joins if it should come this near to entering.
ROOM = 0.8  # At most this times √p join at once, and one per active feature, as alpha halves.
SHARE = 0.6  # Of many columns that seem near, only the nearest are ever needed.
SPAN = 8  # Predictions mean little beyond this ratio of alphas.
OVERHEAD = 1.5e-3  # Rough seconds that screening adds to a path, however small.
PASS_COST = 2.5e-10  # And those of a pass, for each entry of X.
_NONE: Indices = np.empty(0, np.intp)


class Screen:
    """Predicts the columns' products with the residual from the last pass over X."""

    def __init__(
        self, working: WorkingSet, l1_ratio: float, alpha: float, products: Floats
    ) -> None:
        self.working, self.l1_ratio = working, l1_ratio
        matrix = working.problem.design.matrix
        self._passes_are_dear = not matrix.in_memory and matrix.stored >= 2**28
        self.latest = self.earlier = alpha, products
        self.horizon = 8 * WIDTH  # About how many points ahead the predictions have held.
        self.missed, self.near, self.scores = _NONE, NEAR, products

    def learn(self, alphas: Floats, products: Floats, certified: int) -> None:
        """Take in a batch's products with X. Its first `certified` points were optimal."""
        if not products.size:
            return
        back = len(alphas) - 4
        self.earlier = (alphas[back], products[back].copy()) if back >= 0 else self.latest
        self.latest, self.missed = (alphas[-1], products[-1].copy()), _NONE
        self.horizon = max(certified, 4) if certified < len(alphas) else self.horizon + 2
        if certified == len(alphas):
            self.near = min(self.near + 0.02, NEAR)
        else:
            nearness = self.working.entry_strengths(products[certified])
            missed = (nearness > alphas[certified] * self.l1_ratio).nonzero()[0]
            self.missed = missed[np.argsort(-nearness[missed], kind="stable")]
            if len(missed) and (worst := self.scores[missed].min()) < self.near:
                # The predictions are rougher than was thought.
                self.near = max(min(worst, self.near - 0.05), self.near - 0.15, 0.5)

    def next_batch(self, alphas: Floats, coef: Floats) -> tuple[Floats, Indices]:
        """Return the leading alphas to solve together, and the columns to add for them."""
        working = self.working
        if working.is_complete or self._needs_no_screening(alphas):
            return alphas[: self._length(len(alphas), True)], working.outside.scales.nonzero()[0]

        batch = alphas[: self._length(len(alphas), False)]
        if not self._passes_are_dear:
            batch = batch[: max(np.count_nonzero(batch * SPAN >= batch[0]), 1)]
        last = batch[-1]
        scores = self.scores = self._nearness(last)
        halvings = int(math.log2(min(max(batch[0] / last, 2), 8))) if last else 1
        room = int((ROOM * len(scores) ** 0.5 + np.count_nonzero(coef)) * halvings)
        near, share = self.near, SHARE
        if self._is_sweeping():  # An idle column costs a few sweeps, and a miss costs them all.
            sweeps = working.solver.sweeps
            room, near, share = (2 + sweeps // 4) * room, near - min(sweeps / 150, 0.45), 1.0
        missed = self.missed[:room]
        scores[missed] = np.inf
        joining = (scores > near).nonzero()[0]
        room = min(room, int(share * len(joining)) + 20 + len(missed))
        if len(joining) > room:
            # Each column that enters holds back others, so a shorter look ahead ranks them better.
            ranks = self._nearness(batch[0] ** 0.5 * last**0.5)
            ranks[missed] = np.inf
            joining = np.sort(joining[np.argpartition(ranks[joining], -room)[-room:]])
        return batch, joining

    def _nearness(self, alpha: float) -> Floats:
        """Predict how near each column comes to entering by `alpha`, where 1 is the threshold."""
        (older, before), (newer, now) = self.earlier, self.latest
        # For the lasso, the products are piecewise linear in alpha.
        steps = min((newer - alpha) / (older - newer), 20.0) if older > newer > alpha else 0.0
        l1, later = (max(each * self.l1_ratio, 1e-100) for each in (max(newer, alpha), alpha))
        scores = np.empty(len(now))
        score(self.working.outside, now, before, steps, l1, later, scores)
        return scores

    def _needs_no_screening(self, alphas: Floats) -> bool:
        """Tell whether most columns will be needed anyway, or cost less than finding out which."""
        problem = self.working.problem
        n, p = len(problem.y), len(problem.usable)
        deep = len(alphas) > 2 * WIDTH and alphas[-1] < 0.03 * alphas[0]
        tiny = p * p * (n + 100) * PRODUCT_COST < OVERHEAD
        few = not self._passes_are_dear and p <= min(2.5 * n, 4000)
        # Other families read the whole working set at every step, so they start small.
        early = deep and (tiny or (few and problem.is_quadratic))
        late = few and len(alphas) >= WIDTH and 2 * len(self.working.columns) > p
        return self.working.settings.max_features is None and (early or late)

    def _length(self, remaining: int, complete: bool) -> int:
        """Return how many alphas make a batch."""
        problem, matrix = self.working.problem, self.working.problem.design.matrix
        if complete and self.working.settings.max_features is None and self._is_steady():
            length = 8 * WIDTH
        else:
            length = 2 * WIDTH if self._passes_are_dear else WIDTH
            if self.working.solver.point_cost > matrix.stored * PASS_COST / 4 + 1e-4:
                length = min(length, self.horizon)  # A wasted point costs more than a spare pass.
            odd = remaining % length
            if self._is_sweeping():  # The last points cost the most, so they should fill the lanes.
                length = odd or length
            elif odd <= 4 and (self.latest is self.earlier or remaining < 2 * length):
                length += odd  # A few more points cost less than another batch.
        longest = matrix.shape[1] if problem.summary else max(matrix.shape)
        return min(length, max(2, 2**24 // longest))

    def _is_sweeping(self) -> bool:
        return self.working.solver.form is Form.SWEEPS and self.working.solver.sweeps > 0

    def _is_steady(self) -> bool:
        """Tell whether one form of the solver will do for the whole path."""
        problem, matrix = self.working.problem, self.working.problem.design.matrix
        n, p = matrix.shape
        primal = p <= 2.5 * n or self.l1_ratio > 0.3
        smooth = self.l1_ratio == 0 and not problem.data.penalty.bounded
        return smooth or (primal and problem.is_quadratic and matrix.stored == n * p)

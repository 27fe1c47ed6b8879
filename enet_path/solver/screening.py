"""Which groups the next batch of alphas is likely to need.

These are guesses. A wrong one costs a second attempt, never a wrong answer.
"""

import math
from typing import NamedTuple

import numpy as np

from enet_path.records import Floats, Indices
from enet_path.solver.batching import Batching
from enet_path.solver.interface import Workload
from enet_path.solver.problem import Settings
from enet_path.solver.working_set import WorkingSet

# A group joins if it should come this near to entering, where 1 is the threshold. After a miss the
# margin widens by between two steps, and after a success it narrows by the third.
NEAR, FARTHEST = 0.97, 0.5
LEAST_WIDENING, MOST_WIDENING, NARROWING = 0.05, 0.15, 0.02
QUOTA = 0.8  # At most this times √groups join at once, and one per active one, as alpha halves.
USEFUL, ALWAYS = 0.6, 20  # Of those that seem near, only this share and so many more are needed.
FORESIGHT = 8  # Predictions mean little beyond this ratio of alphas.
BASELINE, REACH = 4, 20.0  # A trend is taken over so many points, and carried so many times as far.
# Where a second attempt takes many iterations, the margin widens by one for so many of them. The
# limit is greater for sweeps, to which an idle column costs least.
ITERATIONS_PER_MARGIN, MOST_FOR_SWEEPS, MOST_FOR_NEWTON = 150, 0.45, 0.25
QUICK = 10  # Proximal Newton iterations that are not worth a wider margin.
TALL, TALL_MARGIN = 10, 0.15  # Rows for each coordinate, at which a second attempt is dear too.
_NONE: Indices = np.empty(0, np.intp)


class _Pass(NamedTuple):
    """What a pass over X found at one alpha."""

    alpha: float
    products: Floats


class _Intake(NamedTuple):
    """Which groups join: those this `near`, but no more than the `quota` or the `useful` share."""

    near: float
    quota: int
    useful: float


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
        self._batching = Batching(working, l1_ratio, settings.max_features is not None)
        self._latest = self._earlier = _Pass(alpha, products)
        self._missed, self._near, self._scores = _NONE, NEAR, np.empty(0)

    def learn(self, alphas: Floats, products: Floats, certified: int) -> None:
        """Take in a batch's products with X. Its first `certified` points were optimal."""
        if not products.size:
            return
        back = len(alphas) - BASELINE
        if back >= 0:
            self._earlier = _Pass(alphas[back], products[back].copy())
        elif self._latest.alpha > alphas[0]:  # Or this was a second attempt at the same alphas.
            self._earlier = self._latest
        self._latest, self._missed = _Pass(alphas[-1], products[-1].copy()), _NONE
        self._batching.learn(len(alphas), certified)
        if certified == len(alphas):
            self._near = min(self._near + NARROWING, NEAR)
            return
        strengths = self._working.entry_strengths(products[certified])
        missed = (strengths > alphas[certified] * self._l1_ratio).nonzero()[0]
        self._missed = missed[np.argsort(-strengths[missed], kind="stable")]
        if len(missed) and (worst := self._scores[missed].min()) < self._near:
            # The predictions are rougher than was thought.
            self._near = max(
                min(worst, self._near - LEAST_WIDENING), self._near - MOST_WIDENING, FARTHEST
            )

    def next_batch(self, alphas: Floats, coef: Floats, workload: Workload) -> tuple[int, Indices]:
        """Return how many of the alphas to solve together, and the groups to add for them."""
        working, batching = self._working, self._batching
        if working.is_complete or batching.wants_every_group(alphas):
            length = batching.length(alphas, workload, is_complete=True)
            return length, working.is_outside.nonzero()[0]

        batch = alphas[: batching.length(alphas, workload, is_complete=False)]
        if not batching.passes_are_dear:
            batch = batch[: max(np.count_nonzero(batch * FORESIGHT >= batch[0]), 1)]
        present = working.entry_strengths(self._latest.products)
        scores = self._scores = self._nearness(present, batch[-1])
        near, quota, useful = self._intake(batch, coef, workload)
        missed = self._missed[:quota]
        scores[missed] = np.inf
        joining = (scores > near).nonzero()[0]
        quota = min(quota, int(useful * len(joining)) + ALWAYS + len(missed))
        if len(joining) > quota:
            # Each group that enters holds back others, so a shorter look ahead ranks them better.
            ranks = self._nearness(present, batch[0] ** 0.5 * batch[-1] ** 0.5)
            ranks[missed] = np.inf
            joining = np.sort(joining[np.argpartition(ranks[joining], -quota)[-quota:]])
        return len(batch), joining

    def _intake(self, batch: Floats, coef: Floats, workload: Workload) -> _Intake:
        """Decide how generous to be: the more, the more a second attempt would cost."""
        working, problem, iterations = self._working, self._working.problem, workload.iterations
        halvings = int(math.log2(min(max(batch[0] / batch[-1], 2), FORESIGHT))) if batch[-1] else 1
        groups_per_entry = (len(working.penalty.groups) + 1) / (working.size + 1)
        active = np.count_nonzero(coef) * groups_per_entry
        quota = int((QUOTA * len(working.is_outside) ** 0.5 + active) * halvings)
        is_sweeping = problem.data.is_least_squares and iterations > 0
        if is_sweeping or iterations > QUICK:
            most = MOST_FOR_SWEEPS if is_sweeping else MOST_FOR_NEWTON
            # The norms of larger groups vary less, so they need less of a margin.
            margin = min(iterations / ITERATIONS_PER_MARGIN, most) * groups_per_entry**0.5
            return _Intake(self._near - margin, (2 + iterations // 4) * quota, 1.0)
        is_tall = len(problem.y) > TALL * working.size and not problem.is_quadratic
        return _Intake(self._near - TALL_MARGIN * is_tall, quota, USEFUL)

    def _nearness(self, present: Floats, alpha: float) -> Floats:
        """Predict how near each group comes to entering by `alpha`, where 1 is the threshold."""
        (older, before), (newer, now) = self._earlier, self._latest
        l1, later = (max(each * self._l1_ratio, 1e-100) for each in (max(newer, alpha), alpha))
        if not older > newer > alpha:
            return present * (1 / later)
        # For the lasso, the products are piecewise linear in alpha.
        expected = now - before
        expected *= min((newer - alpha) / (older - newer), REACH)
        expected += now
        scores = self._working.entry_strengths(expected)
        scores *= l1 / later
        return np.multiply(np.maximum(scores, present, out=scores), 1 / l1, out=scores)

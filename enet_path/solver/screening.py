"""Which alphas to solve next, and which columns they are likely to need.

These are guesses. A wrong one costs a second attempt, never a wrong answer.
"""

import os

import numpy as np

from ..design.products import PRODUCT_COST
from ..kernels.skinny import WIDTH
from ..penalty import entry_strengths
from ..records import Floats, Indices
from .problem import Problem, Settings

NEAR = float(
    os.environ.get("NEAR", 0.95)
)  # A column joins if its correlation should come this near to the threshold.
ROOM = float(os.environ.get("ROOM", 1.5))
OVERHEAD = 1.5e-3  # Rough seconds that screening adds to a path, however small.
_NONE: Indices = np.empty(0, np.intp)


class Screen:
    """Predicts the correlations outside the working set from the last pass over X."""

    def __init__(
        self,
        problem: Problem,
        l1_ratio: float,
        settings: Settings,
        alpha: float,
        correlations: Floats,
    ) -> None:
        self.problem, self.l1_ratio = problem, l1_ratio
        self.unlimited = settings.max_features is None
        self.latest = self.earlier = alpha, correlations
        self.missed, self.near, self.scores = _NONE, NEAR, correlations

    def learn(self, alphas: Floats, correlations: Floats, certified: int) -> None:
        """Take in a batch's correlations, of which the first `certified` points were optimal."""
        if not correlations.size:
            return
        back = len(alphas) - 4
        self.earlier = (alphas[back], correlations[back].copy()) if back >= 0 else self.latest
        self.latest = alphas[-1], correlations[-1].copy()
        self.missed = _NONE
        if certified < len(alphas):
            nearness = self._nearness(alphas[certified], correlations[certified])
            missed = np.flatnonzero(nearness > 1)
            self.missed = missed[np.argsort(-nearness[missed], kind="stable")]
            if len(missed) and (worst := self.scores[missed].min()) < self.near:
                self.near = max(min(worst, self.near - 0.05), self.near - 0.15, 0.5)

    def next_batch(self, alphas: Floats, working: Indices, coef: Floats) -> tuple[Floats, Indices]:
        """Return the leading alphas to solve together, and the columns to add for them."""
        problem = self.problem
        if len(working) == len(problem.usable):
            return alphas[: self._length(True)], _NONE
        if self._needs_no_screening(alphas):
            joining = np.setdiff1d(problem.usable, working, assume_unique=True)
            return alphas[: self._length(True)], joining

        batch = alphas[: self._length(False)]
        (older, previous), (newer, current) = self.earlier, self.latest
        expected = current
        if older > newer > batch[-1]:  # For the lasso, correlations are piecewise linear in alpha.
            expected = current + (current - previous) * min(
                (newer - batch[-1]) / (older - newer), 20
            )
        scores = self.scores = self._nearness(batch[-1], expected)
        np.maximum(scores, self._nearness(max(newer, batch[-1]), current), out=scores)
        scores[working] = 0
        room = int(ROOM * len(scores) ** 0.5 + np.count_nonzero(coef))
        scores[self.missed[:room]] = np.inf
        joining = (scores > self.near).nonzero()[0]
        if len(joining) > room:
            joining = np.sort(joining[np.argpartition(scores[joining], -room)[-room:]])
        if os.environ.get("TRACE"):
            print(
                "left",
                len(alphas),
                "m",
                len(working),
                "k",
                np.count_nonzero(coef),
                "add",
                len(joining),
                "of",
                (scores > self.near).sum(),
                "missed",
                len(self.missed),
                self.near,
            )
        return batch, joining

    def _needs_no_screening(self, alphas: Floats) -> bool:
        """Tell whether most columns will be needed anyway, or cost less than finding out which."""
        n, p = len(self.problem.y), len(self.problem.usable)
        deep = len(alphas) > 2 * WIDTH and alphas[-1] < 0.03 * alphas[0]
        tiny = p * p * (n + 100) * PRODUCT_COST < OVERHEAD
        in_memory = self.problem.design.matrix.in_memory
        return self.unlimited and deep and (tiny or (in_memory and p <= min(2.5 * n, 4000)))

    def _length(self, complete: bool) -> int:
        """Return how many alphas make a batch."""
        problem, matrix = self.problem, self.problem.design.matrix
        if not self.unlimited:
            return WIDTH
        if problem.summary or (complete and (matrix.stored < 2**16 or not self.l1_ratio)):
            length = 128
        else:  # A pass over a large file or a cluster is dear enough to risk longer batches.
            length = WIDTH if matrix.in_memory or matrix.stored < 2**28 else 2 * WIDTH
        longest = matrix.shape[1] if problem.summary else max(matrix.shape)
        return max(2, min(length, 2**24 // longest))

    def _nearness(self, alpha: float, correlations: Floats) -> Floats:
        strengths = entry_strengths(self.problem.data.penalty, correlations)
        strengths *= 1 / max(alpha * self.l1_ratio, 1e-100)
        return strengths

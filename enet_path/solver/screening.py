"""Which alphas to solve next, and which columns they are likely to need.

These are guesses. A wrong one costs a second attempt, never a wrong answer.
"""

import os

import numpy as np

from ..penalty import entry_strengths
from ..records import Floats, Indices
from .problem import Problem, Settings

NEAR = float(
    os.environ.get("NEAR", 0.85)
)  # A column joins if its correlation should come this near to the threshold.
BATCH = int(os.environ.get("BATCH", 12))
ROOM = float(os.environ.get("ROOM", 2))


class Screen:
    """Predicts correlations outside the working set from the last pass over X."""

    def __init__(
        self,
        problem: Problem,
        l1_ratio: float,
        settings: Settings,
        alpha: float,
        correlations: Floats,
    ) -> None:
        self.problem, self.l1_ratio, self.settings = problem, l1_ratio, settings
        self.latest = self.earlier = alpha, correlations
        self.failed: tuple[float, Floats] | None = None
        self.size = BATCH
        matrix = problem.design.matrix
        # A batch's correlations and residuals should take far less memory than X.
        entries = min(max(matrix.stored // 8, 2**21), 2**25)
        longest = matrix.shape[1] if problem.summary else max(matrix.shape)
        self.largest = max(2, entries // longest) if settings.max_features is None else 8

    def learn(self, alphas: Floats, correlations: Floats, certified: int) -> None:
        """Take in a batch's correlations, of which the first `certified` points were optimal."""
        back = len(alphas) - 4
        self.earlier = (alphas[back], correlations[back].copy()) if back >= 0 else self.latest
        self.latest = alphas[-1], correlations[-1].copy()
        self.failed = None
        if certified < len(alphas):
            self.failed = alphas[certified], correlations[certified].copy()

    def next_batch(self, alphas: Floats, n_working: int, coef: Floats) -> tuple[Floats, Indices]:
        """Return the leading alphas to solve together, and the columns to add for them."""
        problem = self.problem
        if n_working == len(problem.usable):
            return alphas[: self.largest], np.empty(0, np.intp)
        batch = alphas[: min(self.size, self.largest)]
        if len(alphas) <= min(1.5 * self.size, self.largest):
            batch = alphas
        (older, previous), (newer, current) = self.earlier, self.latest
        expected = current
        if older > newer > batch[-1]:
            expected = current + (current - previous) * min(
                (newer - batch[-1]) / (older - newer), 20
            )
        scores = self._nearness(batch[-1], expected)
        np.maximum(scores, self._nearness(max(newer, batch[-1]), current), out=scores)
        if self.failed:
            nearness = self._nearness(*self.failed)
            scores = np.where(nearness > 1, 1e3 * nearness + scores, scores)
        scores[current == 0] = 0
        joining = np.flatnonzero(scores > NEAR)
        room = int(ROOM * len(scores) ** 0.5 + np.count_nonzero(coef))
        if len(joining) > room:
            joining = np.sort(joining[np.argpartition(scores[joining], -room)[-room:]])
        if os.environ.get("TRACE"):
            print(
                "left",
                len(alphas),
                "m",
                n_working,
                "k",
                np.count_nonzero(coef),
                "add",
                len(joining),
                "of",
                (scores > NEAR).sum(),
                "failed" if self.failed else "",
            )
        return batch, joining

    def _nearness(self, alpha: float, correlations: Floats) -> Floats:
        strengths = entry_strengths(self.problem.data.penalty, correlations)
        return strengths / max(alpha * self.l1_ratio, 1e-100)

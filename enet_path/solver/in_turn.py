"""Keep a Gram matrix and a factor in step with a growing block, and solve points with them."""

from copy import copy

import numpy as np

from enet_path.design.blocks import Block, GramBlock
from enet_path.kernels.compiler.lanes import aligned, padded
from enet_path.kernels.descent.columns import GRAM, Columns
from enet_path.kernels.descent.in_turn import descend
from enet_path.kernels.descent.workspace import FACTORED, Factor, Scratch
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.records import Floats, Indices
from enet_path.runtime import parallel
from enet_path.runtime.progress import Progress
from enet_path.solver.interface import GIVEN, Budget

STRIDE = 4  # Points that the second thread covers in one step, on the way to its own.
STRIDE_TOL = 0.1  # Its tolerance on the way.
_NONE = Factor.sized(0, 0, 0)


class Factored:
    """A Gram matrix and a Cholesky factor, which last from one batch of points to the next."""

    def __init__(self) -> None:
        self.factor = _NONE
        self.gram, self.gram_size = np.empty((0, 0)), 0

    def primal(self, block: Block | GramBlock) -> Columns:
        """Get ready to factor the free columns' Gram matrix."""
        m = block.size
        if isinstance(block, GramBlock):
            self.gram = block.gram
        elif m > self.gram_size:
            if m > len(self.gram):
                side = 3 * m // 2 if self.gram_size else m
                self.gram = _enlarged(self.gram, self.gram_size, side)
            block.fill_gram(self.gram_size, self.gram[:m, :m])
        self.gram_size = m
        if self.factor is _NONE or len(self.factor.outer):
            self.factor = Factor.sized(min(m, 128), min(m, 128), m)
        self.factor = _for_columns(self.factor, m)
        return Columns(GRAM, self.gram.diagonal()[:m].copy(), self.gram)

    def dual(self, block: Block, state_length: int) -> Columns:
        """Get ready to factor the n × n form."""
        if not len(self.factor.outer):
            self.factor = Factor.sized(block.length, state_length, 0, dual=True)
        self.factor = _for_columns(self.factor, block.size)
        return block.columns

    def solve(
        self,
        columns: Columns,
        penalty: Penalty,
        goal: Goal,
        coefs: Floats,
        known: Floats,
        budget: Budget,
        progress: Progress,
    ) -> Indices:
        """Solve in place, from the first two points' states. Return the rounds of those reached."""
        states = np.empty((len(coefs), known.shape[1]))
        states[: len(known)] = known
        point, rounds = GIVEN, np.zeros(len(coefs), np.intp)
        work = Scratch.sized(coefs.shape[1], states.shape[1])
        limits = budget.max_rounds, budget.effort
        while point < len(coefs) and rounds[point] < budget.max_rounds:
            progress.advance(working_on=point - GIVEN)
            if columns.form == GRAM:
                self._make_room(int(np.count_nonzero(coefs[point])))
            points = goal, coefs, states, rounds, point
            point = descend(columns, penalty, self.factor, *points, *limits, work)
        return rounds[GIVEN : point + 1]

    def solve_in_halves(
        self,
        columns: Columns,
        penalty: Penalty,
        goal: Goal,
        coefs: Floats,
        known: Floats,
        budget: Budget,
        progress: Progress,
    ) -> Indices:
        """Solve a long chain on two threads, the second striding ahead to the last points."""
        # The later points of a whole path cost far more than the earlier ones.
        middle = int(len(coefs) * (0.93 if len(coefs) > 50 else 0.7))
        strides = np.arange(middle, GIVEN + STRIDE // 2, -STRIDE)[::-1]
        rows = np.concatenate([np.arange(GIVEN), strides, np.arange(middle + 1, len(coefs))])
        ahead, later, tols = Factored(), coefs[rows], goal.tols[rows]
        ahead.factor = _copied(self.factor)
        tols[GIVEN : len(strides) + 1] = STRIDE_TOL
        later_goal = goal._replace(alphas=goal.alphas[rows], tols=tols)
        halves = (self, goal, coefs[:middle]), (ahead, later_goal, later)

        def solve(half: tuple[Factored, Goal, Floats]) -> Indices:
            factors, own, points = half
            return factors.solve(columns, penalty, own, points, known, budget, progress)

        first, second = parallel.run(solve, halves, on_failure=progress.cancel)
        coefs[middle:] = later[len(strides) + 1 :]
        if len(first) < middle - GIVEN:
            return first
        self.factor = ahead.factor
        return np.concatenate([first, second[len(strides) - 1 :]])

    def _make_room(self, size: int) -> None:
        old = self.factor
        if size > len(old.matrix):
            matrix = _enlarged(old.matrix, old.counts[FACTORED], min(2 * size, len(old.shifts)))
            self.factor = old._replace(matrix=matrix, spare=aligned(len(old.spare), len(matrix)))


def _copied(factor: Factor) -> Factor:
    matrix, used = aligned(*factor.matrix.shape), factor.counts[FACTORED]
    matrix[:used, :used] = factor.matrix[:used, :used]
    return Factor._make([matrix, aligned(*factor.spare.shape), *map(copy, factor[2:])])


def _enlarged(square: Floats, used: int, side: int) -> Floats:
    larger = aligned(padded(side), padded(side))
    larger[:used, :used] = square[:used, :used]
    return larger


def _for_columns(factor: Factor, count: int) -> Factor:
    """Return the factor with room for `count` columns."""
    if len(factor.shifts) == count:
        return factor
    members, shifts = np.empty(count, np.intp), np.zeros(count)
    members[: len(factor.members)], shifts[: len(factor.shifts)] = factor.members, factor.shifts
    return factor._replace(members=members, shifts=shifts)

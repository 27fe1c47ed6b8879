"""The one penalised least-squares solver, and its choice of form by counted cost."""

from enum import Enum

import numpy as np

from .. import memory, parallel
from ..design.blocks import DENSE_COST, PRODUCT_COST, Block, GramBlock
from ..kernels.certificate import Goal
from ..kernels.columns import GRAM, Columns
from ..kernels.coordinate import Limits
from ..kernels.descent import descend
from ..kernels.workspace import DEPTH, FACTORED, Factor, Scratch
from ..progress import Progress
from ..records import Floats, Indices

SLICE = 0.1  # Seconds that a kernel may run before Python can see Ctrl-C.
LARGEST_DUAL = 4000  # Its factorisation cannot be interrupted.


class Form(Enum):
    """How the sweeps are accelerated."""

    PRIMAL = "Newton steps, with the Gram matrix and a factor of the free columns"
    DUAL = "Newton steps, with an n × n factor"
    SWEEPS = "extrapolation"


_NO_FACTOR = Factor.sized(0, 0, 0)


class LeastSquares:
    """Minimises ½‖residual‖² plus the penalty over a block of columns, which may grow.

    The Gram matrix and the factor are kept from call to call.
    """

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.sweeps = 10.0  # What a point took when last solved without a factor.
        self.forget()

    def forget(self) -> None:
        """Drop all that was computed from the block, before another takes its place."""
        self.form = Form.SWEEPS
        self.factor = _NO_FACTOR
        self.gram = np.empty((0, 0))
        self.gram_size = 0

    def solve(
        self,
        block: Block | GramBlock,
        limits: Limits,
        goal: Goal,
        coefs: Floats,
        residuals: Floats,
        max_rounds: int,
        correlations: Floats | None = None,
    ) -> Indices:
        """Solve each point in place. Return the rounds of those it reached, which come first.

        `residuals` belong to the leading rows of `coefs`. If they cover every row, each point
        starts from its own row. If not, they are two solved points from which the rest follow on.
        """
        chained = len(residuals) < len(coefs)
        first = 2 * chained
        patience, round_cost = self._choose(block, goal, coefs[:2], len(coefs) - first)
        columns = self._equip(block)
        if isinstance(block, GramBlock) or self.form is Form.PRIMAL:
            known = block.correlate(residuals) if correlations is None else correlations
        else:
            known = block.states(residuals)
        states = np.empty((len(coefs), known.shape[1]))
        states[: len(known)] = known
        rounds = np.zeros(len(coefs), np.intp)
        patience = min(patience, max_rounds)
        effort = int(SLICE / round_cost) + DEPTH + 1

        def follow(goal: Goal, coefs: Floats, states: Floats, rounds: Indices) -> int:
            point, work = first, Scratch.sized(block.size, states.shape[1])
            while point < len(coefs) and rounds[point] < patience:
                self.progress.advance()
                point = descend(
                    *(columns, limits, self.factor, goal, coefs, states, rounds),
                    *(point, chained, patience, effort, work),
                )
            return point

        def follow_alternate(parity: int) -> int:
            rows = np.r_[:first, first + parity : len(coefs) : 2]
            own = coefs[rows], states[rows], rounds[rows]
            reached = follow(select(goal, rows), *own)
            coefs[rows], _, rounds[rows] = own
            return int(np.append(rows, len(coefs))[reached])

        # Without a factor to share, two threads can take every other point.
        long = self.sweeps * round_cost * (len(coefs) - first) > 5e-4 and len(coefs) > first + 1
        if self.form is Form.SWEEPS and long and not parallel.is_worker():
            reached = min(parallel.run(follow_alternate, [0, 1]))
        else:
            reached = follow(goal, coefs, states, rounds)
        if self.form is Form.SWEEPS:
            last = rounds[first : reached + 1][-3:]
            self.sweeps = max(last.mean(), 2) if reached == len(coefs) else 10.0 * patience
        return rounds[first : reached + 1]

    def _choose(
        self, block: Block | GramBlock, goal: Goal, coefs: Floats, n_points: int
    ) -> tuple[int, float]:
        """Pick the cheapest form. Return the rounds worth trying in it, and the cost of each."""
        m = block.size
        if isinstance(block, GramBlock):
            self.form = Form.PRIMAL
            return 2**62, m * m * DENSE_COST + 1e-6
        n, ridged = block.length, goal.l1_ratio < 1 and goal.alphas[-1] > 0
        active = np.count_nonzero(coefs[-1])
        free = m if goal.l1_ratio == 0 else min((m + 2 * active) / 3, m if ridged else n)

        rounds = {Form.SWEEPS: block.sweep_cost + 1e-6}
        extras = {Form.SWEEPS: (self.sweeps - 4) * rounds[Form.SWEEPS]}
        if memory.fits(40 * m * m) or len(self.gram) >= m:
            stale = self.form is not Form.PRIMAL
            setup = block.gram_cost * (1 - (self.gram_size / max(m, 1)) ** 2)
            setup += free**3 / 3 * PRODUCT_COST * (stale + ridged + 0.5)
            rounds[Form.PRIMAL] = free * m * DENSE_COST / 2 + 1e-6
            extras[Form.PRIMAL] = setup / n_points
        if ridged and n < free and n <= LARGEST_DUAL:
            joining = free - active * (self.form is Form.DUAL)
            rounds[Form.DUAL] = n**3 / 3 * PRODUCT_COST + 1.5 * block.sweep_cost + 1e-6
            extras[Form.DUAL] = joining * n * n / 2 * PRODUCT_COST / n_points
        costs = {form: 4 * rounds[form] + extras[form] for form in rounds}
        costs[self.form] = costs.get(self.form, np.inf) / 1.2  # Do not flit between near equals.

        form = min(costs, key=costs.__getitem__)
        if form is not self.form:
            self.form, self.factor = form, _NO_FACTOR
        rival = min((costs[other] for other in costs if other is not form), default=np.inf)
        patience = 3 * rival / rounds[form] + 30 if form is Form.SWEEPS else np.inf
        return int(min(patience, 2**62)), rounds[form]

    def _equip(self, block: Block | GramBlock) -> Columns:
        """Bring the Gram matrix and the factor's buffers up to the block's size."""
        m, old = block.size, self.factor
        if isinstance(block, GramBlock):
            self.gram, self.gram_size = block.gram, m
        elif self.form is Form.SWEEPS:
            return block.columns
        elif self.form is Form.DUAL:
            if old is _NO_FACTOR:
                length = block.states(np.zeros((1, block.length))).shape[1]
                old = Factor.sized(block.length, length, 0, dual=True)
            self.factor = _for_columns(old, m)
            return block.columns
        elif m > self.gram_size:
            if m > len(self.gram):
                self.gram = _enlarged(self.gram, self.gram_size, _roomy(m) if self.gram_size else m)
            block.fill_gram(self.gram_size, self.gram[:m, :m])
            self.gram_size = m

        if len(old.matrix) < m or old is _NO_FACTOR:
            side = len(self.gram) | 8  # Rows a power of two apart would compete for the cache.
            matrix = _enlarged(old.matrix, old.counts[FACTORED], side)
            old = Factor.sized(0, side, 0)._replace(
                matrix=matrix, members=old.members, shifts=old.shifts, counts=old.counts.copy()
            )
        self.factor = _for_columns(old, m)
        return Columns(GRAM, self.gram.diagonal()[:m].copy(), self.gram)


def select(goal: Goal, points: Indices) -> Goal:
    """Return the goal for some of the points."""
    return Goal(goal.alphas[points], goal.l1_ratio, goal.tols[points], goal.sizes[points])


def _roomy(size: int) -> int:
    return int(1.5 * size) // 8 * 8 + 8


def _enlarged(square: Floats, used: int, side: int) -> Floats:
    larger = np.empty((side, side))
    larger[:used, :used] = square[:used, :used]
    return larger


def _for_columns(factor: Factor, count: int) -> Factor:
    """Return the factor with room for `count` columns."""
    if len(factor.shifts) == count:
        return factor
    members, shifts = np.empty(count, np.intp), np.zeros(count)
    members[: len(factor.members)], shifts[: len(factor.shifts)] = factor.members, factor.shifts
    return factor._replace(members=members, shifts=shifts)

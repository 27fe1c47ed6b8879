"""The one penalised least-squares solver, and its choice of form by counted cost."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from enet_path.design.blocks import Block, GramBlock
from enet_path.design.products import PRODUCT_COST
from enet_path.kernels.coordinate import ALPHA, Goal, Limits
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel
from enet_path.runtime.progress import Progress
from enet_path.solver import sweeps
from enet_path.solver.newton import Newton

SLICE = 0.1  # Seconds that a kernel may run before Python can see Ctrl-C.
LARGEST_DUAL = 4000  # Its factorisation cannot be interrupted.
READ_COST = 1.5e-10  # Rough seconds to read an entry of a Gram matrix or factor.
NEWTON_ROUNDS, DUAL_ROUNDS = 3, 1.5  # For each point.


class Form(Enum):
    """What finishes the work of the sweeps."""

    PRIMAL = "Newton steps, with the Gram matrix and a factor of the free columns"
    DUAL = "Newton steps, with an n × n factor"
    SWEEPS = "more sweeps, with extrapolation"


class Cost(NamedTuple):
    """Rough seconds for a batch of points, and for one round."""

    total: float
    per_round: float


class LeastSquares:
    """Minimises ½‖residual‖² plus the penalty over a block of columns, which may grow."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.sweeps = 0  # What a point took when last solved without a factor.
        self.point_cost = 0.0  # Rough seconds for one more point, when they are solved in turn.
        self.rounds = 0.0  # What they last took.
        self.dual_stalled = False
        self.forget()

    def forget(self) -> None:
        """Drop all that was computed from the block, before another takes its place."""
        self.form, self.newton = Form.SWEEPS, Newton()

    def solve(
        self,
        block: Block | GramBlock,
        limits: Limits,
        goal: Goal,
        coefs: Floats,
        residuals: Callable[[], Floats],
        max_rounds: int,
        correlations: Floats | None = None,
    ) -> Indices:
        """Solve each point in place. Return the rounds of those it reached, which come first.

        Given their `correlations`, all points start from their own rows of `coefs`. Without, the
        first two rows are solved points from which the rest follow on. `residuals` computes those
        of the starting rows, if the chosen form needs them.
        """
        chained = correlations is None
        points, active = len(coefs) - 2 * chained, np.count_nonzero(coefs[1 if chained else -1])
        costs = self._costs(block, limits, goal, int(active), points)
        self.form = form = min(costs, key=costs.__getitem__)
        per_round = costs.pop(form).per_round
        self.point_cost = 0.0
        effort = int(SLICE / per_round) + 4

        if form is Form.SWEEPS:
            assert not isinstance(block, GramBlock)
            if costs:  # They may be far slower than expected: give up once they have cost too much.
                max_rounds = min(max_rounds, int(2 * min(costs.values()).total / per_round) + 30)
            task = limits, goal, coefs, block.states(residuals()), max_rounds, effort, self.progress
            rounds = sweeps.solve(block.columns, *task)
            self.sweeps = int(rounds.max()) * (10 if rounds.max() >= max_rounds else 1)
            return rounds

        if isinstance(block, GramBlock) or form is Form.PRIMAL:
            known = block.correlate(residuals()) if correlations is None else correlations
            columns = self.newton.primal(block)
        else:
            known = block.states(residuals())
            columns = self.newton.dual(block, known.shape[1])
        # Newton's method takes few rounds, unless rounding has crept into its state or factor.
        max_rounds = min(max_rounds, 100 + 2 * block.size)
        long = chained and points > 11 and points * per_round > 8e-4 and not parallel.is_worker()
        # Strides gain nothing where the support churns, or two factors would crowd the cache.
        halve = long and self.rounds < 5 and block.size < 3000
        solve = self.newton.solve_in_halves if halve else self.newton.solve
        rounds = solve(columns, limits, goal, coefs, known, max_rounds, effort, self.progress)
        self.rounds = sum(rounds.tolist()) / len(rounds)
        self.point_cost = self.rounds * per_round
        self.dual_stalled |= form is Form.DUAL and bool(rounds[-1] >= max_rounds)
        return rounds

    def _costs(
        self, block: Block | GramBlock, limits: Limits, goal: Goal, active: int, points: int
    ) -> dict[Form, Cost]:
        """Estimate what the points would cost in each form that can take them."""
        m = block.size
        if isinstance(block, GramBlock) or not m:
            return {Form.PRIMAL: Cost(0.0, m * m * READ_COST / 4 + 1e-6)}
        n, ridge = block.length, float(goal.aims[-1, ALPHA]) * (1 - goal.l1_ratio)
        free = m if goal.l1_ratio == 0 else min((m + 2 * active) / 3, m if ridge else n)
        if active and goal.l1_ratio:
            free = min(free, 1.3 * active + 100)
        steadiness = ridge * m / float(limits.norms @ limits.norms)

        # Until measured, expect slow sweeps as the free columns near n, unless a ridge helps.
        turns = 1.4 * self.sweeps or 12 + 30 * (free / n / (steadiness + 0.01)) ** 0.5
        each = block.sweep_cost * (m + 3 * free) / (4 * m) + 1e-7
        costs = {Form.SWEEPS: Cost(-(-points // sweeps.width()) * (turns * each + 2e-4), each)}

        if m <= max(len(self.newton.gram), 3000) or memory.fits(40 * m * m):
            factorings = 1 + (self.form is not Form.PRIMAL) + (ridge > 0)
            setup = block.gram_cost * (1 - (self.newton.gram_size / m) ** 2)
            setup += factorings * free**3 / 3 * PRODUCT_COST
            each = free * (m / 2 + (1 + (ridge > 0)) * free) * READ_COST / 2 + 1e-6
            costs[Form.PRIMAL] = Cost(setup + NEWTON_ROUNDS * points * each, each)

        # The n × n form divides by the ridge term, which must stand well above rounding.
        if (
            2 * n < free
            and n <= LARGEST_DUAL
            and steadiness * n > 1e-7 * m
            and not self.dual_stalled
        ):
            setup = (free - active * (self.form is Form.DUAL)) * n * n / 2 * PRODUCT_COST
            each = n**3 / 2 * PRODUCT_COST + 4 * block.read_cost + 5e-6
            costs[Form.DUAL] = Cost(setup + DUAL_ROUNDS * points * each, each)
        return costs

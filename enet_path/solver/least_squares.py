"""The one penalised least-squares solver, and its choice of form by counted cost."""

import os
from enum import Enum

import numpy as np

from .. import memory, parallel
from ..design.blocks import Block, GramBlock
from ..design.products import PRODUCT_COST
from ..kernels.coordinate import ALPHA, Goal, Limits
from ..progress import Progress
from ..records import Floats, Indices
from . import sweeps
from .newton import Newton
from .spectrum import side

SLICE = 0.1  # Seconds that a kernel may run before Python can see Ctrl-C.
LARGEST_DUAL = 4000  # Its factorisation cannot be interrupted.
READ_COST = 1.5e-10  # Rough seconds to read an entry of a Gram matrix or factor.
NEWTON_ROUNDS = 3


class Form(Enum):
    """What finishes the work of the sweeps."""

    PRIMAL = "Newton steps, with the Gram matrix and a factor of the free columns"
    DUAL = "Newton steps, with an n × n factor"
    SWEEPS = "more sweeps, with extrapolation"


class LeastSquares:
    """Minimises ½‖residual‖² plus the penalty over a block of columns, which may grow."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.sweeps = 0  # What a point took when last solved without a factor.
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
        residuals: Floats,
        max_rounds: int,
        correlations: Floats | None = None,
    ) -> Indices:
        """Solve each point in place. Return the rounds of those it reached, which come first.

        `residuals` belong to the leading rows of `coefs`. If they cover every row, each point
        starts from its own row. If not, they are two solved points from which the rest follow on.
        """
        # Newton's method takes few rounds, unless rounding has crept into its state or factor.
        patience, round_cost = min(max_rounds, 100 + 2 * block.size), block.size**2 * READ_COST
        if not isinstance(block, GramBlock):
            points = len(coefs) - 2 * (len(residuals) < len(coefs))
            active = np.count_nonzero(coefs[len(residuals) - 1])
            worthwhile, round_cost = self._choose(block, limits, goal, active, points, max_rounds)
            patience = worthwhile if self.form is Form.SWEEPS else patience
        effort = patience, int(SLICE / (round_cost + 1e-6)) + 4, self.progress

        if isinstance(block, GramBlock) or self.form is Form.PRIMAL:
            known = block.correlate(residuals) if correlations is None else correlations
            long = (
                len(coefs) > max(50, len(known))
                and block.size > 250
                and block.size * side(block) > 1e5
            )
            solve = (
                self.newton.solve_in_halves
                if long and not parallel.is_worker()
                else self.newton.solve
            )
            return solve(self.newton.primal(block), limits, goal, coefs, known, *effort)
        known = block.states(residuals)
        if self.form is Form.DUAL:
            columns = self.newton.dual(block, known.shape[1])
            rounds = self.newton.solve(columns, limits, goal, coefs, known, *effort)
            self.dual_stalled |= bool(rounds[-1] >= patience)
            return rounds
        rounds = sweeps.solve(block.columns, limits, goal, coefs, known, *effort)
        self.sweeps = int(rounds.max()) * (10 if rounds.max() >= patience else 1)
        return rounds

    def _choose(
        self, block: Block, limits: Limits, goal: Goal, active: int, points: int, max_rounds: int
    ) -> tuple[int, float]:
        """Pick the cheapest form. Return the rounds worth trying in it, and the cost of each."""
        m, n = block.size, block.length
        if not m:
            self.form = Form.PRIMAL
            return max_rounds, 0.0
        ridged = goal.l1_ratio < 1 and goal.aims[-1, ALPHA] > 0
        free = m if goal.l1_ratio == 0 else min((m + 2 * active) / 3, m if ridged else n)
        newton_rounds = NEWTON_ROUNDS * points

        # The n × n form divides by the ridge term, which must stand well above rounding.
        ridge = goal.aims[-1, ALPHA] * (1 - goal.l1_ratio)
        steady = (
            ridge * n
            > 1e-7 * (limits.norms**2 / np.where(limits.factors, limits.factors, np.inf)).sum()
        )

        rounds = {Form.SWEEPS: block.sweep_cost + 1e-7}
        groups = -(-points // sweeps.width())
        # Until measured, expect slow sweeps as the free columns near n, unless a ridge steadies them.
        turns = (
            1.4 * self.sweeps
            or 12 + 30 * (free / n / (ridge / (limits.norms @ limits.norms / m) + 0.01)) ** 0.5
        )
        costs = {
            Form.SWEEPS: groups
            * (turns * rounds[Form.SWEEPS] * (m + 3 * free) / (4 * m + 1) + 2e-4)
        }
        if len(self.newton.gram) >= m or memory.fits(40 * m * m):
            setup = block.gram_cost * (1 - (self.newton.gram_size / max(m, 1)) ** 2)
            setup += free**3 / 3 * PRODUCT_COST * ((self.form is not Form.PRIMAL) + ridged + 1)
            rounds[Form.PRIMAL] = free * (m + (1 + ridged) * free) * READ_COST / 2
            costs[Form.PRIMAL] = setup + newton_rounds * rounds[Form.PRIMAL]
        if n < free and n <= LARGEST_DUAL and steady and not self.dual_stalled:
            setup = (free - active * (self.form is Form.DUAL)) * n * n / 2 * PRODUCT_COST
            rounds[Form.DUAL] = n**3 / 2 * PRODUCT_COST + 4 * block.read_cost + 5e-6
            costs[Form.DUAL] = setup + newton_rounds * rounds[Form.DUAL]

        self.form = min(costs, key=costs.__getitem__)
        if os.environ.get("TRACE"):
            print(
                "   ",
                self.form.name,
                self.sweeps,
                round(turns),
                {k.name: round(float(v) * 1e3, 2) for k, v in costs.items()},
            )
        if self.form is Form.SWEEPS and len(costs) > 1:
            # Sweeps may turn out far slower than they were: give up once they have cost too much.
            rival = min(cost for form, cost in costs.items() if form is not Form.SWEEPS)
            max_rounds = min(max_rounds, int(2 * rival / rounds[Form.SWEEPS]) + 30)
        return max_rounds, rounds[self.form]

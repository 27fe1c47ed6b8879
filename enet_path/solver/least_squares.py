"""Least squares with a penalty on single features, in whichever form should cost least.

Its Hessian never changes, so one factor can be kept up to date from each point to the next.
"""

from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from enet_path import costs
from enet_path.design.blocks import GramBlock
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel
from enet_path.runtime.progress import Progress
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.in_turn import Factored
from enet_path.solver.interface import GIVEN, Budget, Fit, Workload
from enet_path.solver.newton_costs import first_order_rounds, steadiness
from enet_path.solver.proximal_newton import ProximalNewton
from enet_path.solver.sweeps import solve_by_sweeps, width
from enet_path.solver.working_set import WorkingSet

LARGEST_DUAL = 4000  # Its factorisation cannot be interrupted.
PRIMAL_ROUNDS, DUAL_ROUNDS = 3, 1.5  # For each point.


class Form(Enum):
    """How the points are solved."""

    PRIMAL = "in turn, with the Gram matrix and a factor of the free columns"
    DUAL = "in turn, with an n × n factor"
    SWEEPS = "eight at once, by coordinate descent with extrapolation"
    GRADIENTS = "eight at once, by the proximal Newton driver's conjugate gradients"


class Cost(NamedTuple):
    """Rough seconds for a batch of points, and for one round."""

    total: float
    per_round: float


class LeastSquares:
    """Minimises ½‖residual‖² plus the penalty."""

    def __init__(self, working: WorkingSet, bound: BoundLoss, progress: Progress) -> None:
        self._working, self._bound, self._progress = working, bound, progress
        self.target = bound.loss.rows.response[:, 0] * working.problem.design.roots
        self._null_loss = bound.ceiling
        if summary := working.problem.summary:
            self.target = summary.correlations
        self.workload, self._form, self._factored = Workload(), Form.SWEEPS, Factored()
        # What earlier batches found, by which the next is judged.
        self._sweeps, self._mean_rounds, self._dual_has_stalled = 0, 0.0, False

    @cached_property
    def _lanes(self) -> ProximalNewton:
        return ProximalNewton(self._working, self._bound, self._progress)

    def forget(self) -> None:
        """Drop the Gram matrix and the factor."""
        self._form, self._factored = Form.SWEEPS, Factored()

    def assess(self, coefs: Floats) -> Fit:
        """Compute some points' fit afresh."""
        block = self._working.block
        residuals = self.target - block.times(coefs)
        if isinstance(block, GramBlock):
            explained = np.vecdot(coefs, self.target + residuals) / 2
            losses = np.maximum(self._null_loss - explained, 0)
        else:
            losses = np.vecdot(residuals, residuals) / 2
        descents = np.ascontiguousarray(block.correlate(residuals))
        return Fit(losses, np.ones(len(coefs)), descents, residuals)

    def solve(self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int) -> Indices:
        """Solve in place the points after the first two. Return the rounds of those reached."""
        block, points = self._working.block, len(coefs) - GIVEN
        if not block.size:
            return np.zeros(points, np.intp)
        options = self._costs(penalty, goal, int(np.count_nonzero(coefs[1])), points)
        self._form = form = min(options, key=options.__getitem__)
        per_round = options.pop(form).per_round
        rival = min(options.values()).total if options else np.inf
        if form is Form.GRADIENTS:
            rounds = self._lanes.solve_without_hessian(penalty, goal, coefs, max_rounds, rival)
            self.workload = self._lanes.workload
            return rounds
        if form is Form.SWEEPS:  # They may be far slower than expected, and must then give way.
            limit = int(min(max_rounds, 2 * rival / per_round + 30))
            return self._by_sweeps(penalty, goal, coefs, Budget(limit, per_round))
        # Newton's method takes few rounds, unless rounding has crept into its state or factor.
        limit = min(max_rounds, 100 + 2 * block.size)
        return self._in_turn(penalty, goal, coefs, Budget(limit, per_round))

    def _by_sweeps(self, penalty: Penalty, goal: Goal, coefs: Floats, budget: Budget) -> Indices:
        block = self._working.block
        columns, state = block.for_sweeps(self.target - block.times(coefs[1:2])[0])
        rounds = solve_by_sweeps(columns, penalty, goal, coefs, state, budget, self._progress)
        self._sweeps = int(rounds.max()) * (10 if rounds.max() >= budget.max_rounds else 1)
        self.workload = Workload(iterations=self._sweeps)
        return rounds

    def _in_turn(self, penalty: Penalty, goal: Goal, coefs: Floats, budget: Budget) -> Indices:
        block, factors, points = self._working.block, self._factored, len(coefs) - GIVEN
        residuals = self.target - block.times(coefs[:GIVEN])
        if self._form is Form.PRIMAL:
            states, columns = block.correlate(residuals), factors.primal(block)
        else:
            states = block.states(residuals)
            columns = factors.dual(block, states.shape[1])
        is_long = points > 11 and points * budget.round_cost > 3 * costs.THREAD
        # Strides gain nothing where the support churns, or two factors would crowd the cache.
        is_calm = self._mean_rounds < 5 and block.size < 3000
        halves = is_long and is_calm and not parallel.is_worker()
        solve = factors.solve_in_halves if halves else factors.solve
        rounds = solve(columns, penalty, goal, coefs, states, budget, self._progress)
        self._mean_rounds = sum(rounds.tolist()) / len(rounds)
        self.workload = Workload(point_cost=self._mean_rounds * budget.round_cost)
        self._dual_has_stalled |= self._form is Form.DUAL and bool(rounds[-1] >= budget.max_rounds)
        return rounds

    def _costs(self, penalty: Penalty, goal: Goal, active: int, points: int) -> dict[Form, Cost]:
        """Estimate what the points would cost in each form that can take them."""
        block, factors = self._working.block, self._factored
        m = block.size
        if isinstance(block, GramBlock):
            return {Form.PRIMAL: Cost(0.0, m * m * costs.READ / 4 + costs.CALL)}
        n, ridge = block.length, float(goal.alphas[-1]) * (1 - goal.l1_ratio)
        free = m if goal.l1_ratio == 0 else min((m + 2 * active) / 3, m if ridge else n)
        if active and goal.l1_ratio:
            free = min(free, 1.3 * active + 100)
        steady = steadiness(penalty, goal)

        # Where the ridge term rules, the objective is smooth and few coefficients are zero.
        is_smooth = goal.l1_ratio == 0 or (active > 0.8 * m > 2 * n)
        if is_smooth and not self._working.problem.data.penalty.bounded:
            total = self._lanes.cost_without_hessian(penalty, goal, free)
            options = {Form.GRADIENTS: Cost(total, 0.0)}
        else:
            each = block.sweep_cost * (m + 3 * free) / (4 * m) + costs.CALL
            turns = 1.4 * self._sweeps or first_order_rounds(free / n, steady)
            options = {
                Form.SWEEPS: Cost(-(-points // width()) * (turns * each + costs.THREAD), each)
            }

        if m <= max(len(factors.gram), 3000) or memory.fits(40 * m * m):
            factorings = 1 + (self._form is not Form.PRIMAL) + (ridge > 0)
            setup = block.gram_cost * (1 - (factors.gram_size / m) ** 2)
            setup += factorings * free**3 / 3 * costs.PRODUCT
            each = free * (m / 2 + (1 + (ridge > 0)) * free) * costs.READ / 2 + costs.CALL
            options[Form.PRIMAL] = Cost(setup + PRIMAL_ROUNDS * points * each, each)

        # The n × n form divides by the ridge term, which must stand well above rounding.
        is_sound = steady * n > 1e-7 * m and not self._dual_has_stalled
        if 2 * n < free and n <= LARGEST_DUAL and is_sound:
            setup = (free - active * (self._form is Form.DUAL)) * n * n / 2 * costs.PRODUCT
            each = n**3 / 2 * costs.PRODUCT + 4 * block.read_cost + 5 * costs.CALL
            options[Form.DUAL] = Cost(setup + DUAL_ROUNDS * points * each, each)
        return options

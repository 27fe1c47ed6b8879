"""Any loss and any penalty: decide whether a Hessian pays, and hand the points to the driver."""

from typing import NamedTuple

import numpy as np

from enet_path import costs
from enet_path.design.blocks import Block
from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.newton import driver
from enet_path.kernels.newton.curvature import measure_at
from enet_path.kernels.newton.evaluation import Assessment, Smooth, assess
from enet_path.kernels.newton.state import FIRST, Policy, Room
from enet_path.kernels.penalty import TINY, Goal, Penalty
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel
from enet_path.runtime.progress import Progress
from enet_path.solver import rooms
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.certificate import ROUNDING
from enet_path.solver.compression import compress, is_compressible
from enet_path.solver.interface import GIVEN, WIDTH, Fit, Workload
from enet_path.solver.newton_costs import ITERATIONS, NewtonCosts, for_points, is_worth_threads
from enet_path.solver.working_set import WorkingSet

MAX_NEWTON_ROUNDS = 200  # Before the points go back to be certified, and start afresh.
LEAST_GROWTH, MOST_GROWTH = 1.2, 3  # Of the active set within a batch.
SLOWING = 1.3  # A batch takes this many times the iterations of the one before it.


class _Approach(NamedTuple):
    """How a batch is to be solved."""

    capacity: int  # The most coordinates in the Hessian; with 0 only its diagonal is used.
    hessian_price: float  # In iterations.
    max_rounds: int
    iteration_cost: float
    cost_of_eight: float


class ProximalNewton:
    """Minimises a smooth convex loss plus the penalty, eight points at a time."""

    def __init__(self, working: WorkingSet, bound: BoundLoss, progress: Progress) -> None:
        self._working, self._bound, self._progress = working, bound, progress
        self.workload = Workload()
        self._stand_in: Block | None = None
        # What earlier batches found, by which the next is judged.
        self._iterations, self._active, self._mean_curvature = 0, 0, 1.0
        # One of each for every thread.
        self._stores = [rooms.Store() for _ in range(WIDTH // LANES)]
        self._smooth: list[Smooth] = []
        self._rooms: list[Room] = []

    def forget(self) -> None:
        """Drop every Hessian and factor."""
        self._rooms = []

    def assess(self, coefs: Floats) -> Fit:
        """Compute some points' fit afresh."""
        count, needed = len(coefs), len(coefs) * (not self._working.is_complete)
        each = self._costs().iteration
        residuals = np.empty((needed, *self._bound.offset.shape))
        fit = Fit(np.empty(count), np.empty(count), np.empty(coefs.shape), residuals)
        parts = [slice(None)]
        if is_worth_threads(count, each * count / LANES):
            middle = -(-count // WIDTH) * LANES
            parts = [slice(middle), slice(middle, None)]

        def fill(task: tuple[Smooth, slice]) -> None:
            smooth, part = task
            room = aligned(2, coefs.shape[1], LANES)
            assess(smooth, coefs[part], room, Assessment._make(each[part] for each in fit))

        parallel.run(fill, list(zip(self._smooth_parts(len(parts)), parts, strict=False)))
        self._mean_curvature = float(fit.mean_curvatures[-1]) + TINY
        return fit

    def hessian(self, coef: Floats, members: Indices) -> Floats:
        """Return the loss's Hessian at a point, among some entries of the working set's vectors."""
        smooth = self._smooth_parts(1)[0]
        room = rooms.curvature_room(smooth, len(members), rooms.Store())
        measure_at(smooth, np.repeat(coef[:, None], LANES, axis=1), members, room)
        return room.hessian

    def solve(self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int) -> Indices:
        """Solve in place the points after the first two. Return the rounds of those reached."""
        size, points = self._working.size, len(coefs) - GIVEN
        if not size:
            return np.zeros(points, np.intp)
        estimate, active = self._costs(), int(np.count_nonzero(coefs[1]))
        in_play, self._active = self._in_play(goal, active), active
        capacity, cost_of_eight = min(size, 2 * in_play + 100), estimate.with_hessian(in_play)
        fits = memory.fits(len(self._stores) * rooms.room_bytes(size, capacity))
        cost = for_points(points, cost_of_eight) if fits else np.inf
        active_groups = active * len(penalty.groups) / size
        if self.cost_without_hessian(penalty, goal, active_groups) < cost:
            return self.solve_without_hessian(penalty, goal, coefs, max_rounds, cost)
        # A second attempt keeps none of this work, but an idle group is read in every iteration.
        self.workload = Workload(iterations=int(cost_of_eight / estimate.iteration / 3))
        price = 1 + estimate.hessian(in_play) / estimate.iteration
        limit, each = min(max_rounds, MAX_NEWTON_ROUNDS), cost_of_eight / ITERATIONS
        return self._run(
            penalty, goal, coefs, _Approach(capacity, price, limit, each, cost_of_eight)
        )

    def solve_without_hessian(
        self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int, rival: float
    ) -> Indices:
        """Do as `solve` does by conjugate gradients, unless they cost far more than `rival`."""
        each, usual = self._costs().iteration, self._iterations or 30
        limit = int(min(max_rounds, 2 * rival / (each * -(-(len(coefs) - GIVEN) // WIDTH)) + 30))
        rounds = self._run(penalty, goal, coefs, _Approach(0, 0.0, limit, each, each * usual))
        has_given_up = rounds.max() >= limit
        self._iterations = int(rounds.max()) * (4 if has_given_up else 1)
        self.workload = Workload(iterations=0 if has_given_up else self._iterations)
        return rounds

    def cost_without_hessian(self, penalty: Penalty, goal: Goal, active_groups: float) -> float:
        """Estimate the seconds that `solve_without_hessian` would take."""
        estimate, iterations = self._costs(), SLOWING * self._iterations
        if not iterations:
            curvature = self._mean_curvature
            iterations = estimate.iterations_without(penalty, goal, active_groups, curvature)
        return for_points(len(goal.alphas) - GIVEN, iterations * estimate.iteration + costs.THREAD)

    def _columns(self) -> Block:
        """Return the working set's columns, or their stand-in once that is possible."""
        working = self._working
        if self._stand_in is None and working.is_complete and is_compressible(working.problem):
            self._stand_in, self._bound = compress(working, self._bound)
        return self._stand_in or working.block

    def _costs(self) -> NewtonCosts:
        return NewtonCosts(self._working, self._columns(), self._bound)

    def _in_play(self, goal: Goal, active: int) -> int:
        """Guess how many coordinates will be active by the end of a batch."""
        if goal.l1_ratio == 0:
            return self._working.size
        if goal.alphas[-1] < goal.alphas[1] / driver.SPAN**2:  # Too far for the last to tell.
            return min(self._working.size, MOST_GROWTH * active + 100)
        growth = min(max((active + 10) / (self._active + 10), LEAST_GROWTH), MOST_GROWTH)
        return min(self._working.size, int(growth * max(active, self._working.n_intercepts)) + 20)

    def _run(self, penalty: Penalty, goal: Goal, coefs: Floats, approach: _Approach) -> Indices:
        """Solve the points in one run, or if threads pay in waves of runs side by side."""
        rounds, top, policy = np.zeros(len(coefs), np.intp), GIVEN, self._policy(approach)
        is_shared = is_worth_threads(len(coefs) - GIVEN, approach.cost_of_eight)
        tools = self._tools(len(self._stores) if is_shared else 1, approach.capacity)
        length = LANES if is_shared else len(coefs)  # Of a run.

        def run(task: tuple[tuple[Smooth, Room], Indices]) -> int:
            (smooth, room), points = task
            rows = np.concatenate([np.arange(top - GIVEN, top), points])
            own = goal._replace(alphas=goal.alphas[rows], tols=goal.tols[rows])
            solved, taken = coefs[rows], rounds[rows]
            room.clock[FIRST] = GIVEN
            while not driver.solve(smooth, penalty, own, policy, room, solved, taken):
                self._progress.advance(working_on=top + room.clock[FIRST] - 2 * GIVEN)
            coefs[points], rounds[points] = solved[GIVEN:], taken[GIVEN:]
            return room.clock[FIRST] - GIVEN

        while top < len(coefs) and rounds.max() < policy.max_rounds:
            self._progress.advance(working_on=top - GIVEN)
            points = np.arange(top, min(top + length * len(tools), len(coefs)))
            runs = [points[first : first + length] for first in range(0, len(points), length)]
            tasks = list(zip(tools, runs, strict=False))
            reached = parallel.run(run, tasks, on_failure=self._progress.cancel)
            for count, whole in zip(reached, runs, strict=True):
                top += count
                if count < len(whole):
                    break
        return rounds[GIVEN:top]

    def _policy(self, approach: _Approach) -> Policy:
        is_quadratic, size = self._working.problem.is_quadratic, self._bound.loss.response_size
        scale = size if is_quadratic else 1.0
        return Policy(
            is_quadratic,
            ceiling=self._bound.ceiling,
            loss_noise=ROUNDING * scale * size + TINY,
            predictor_scale=scale,
            hessian_price=approach.hessian_price,
            max_rounds=approach.max_rounds,
            effort=int(costs.UNINTERRUPTED / approach.iteration_cost) + 1,
        )

    def _smooth_parts(self, count: int) -> list[Smooth]:
        """Return the loss on the working set as it now is, for at least `count` threads."""
        working = self._working
        if not self._smooth or len(self._smooth[0].every) != working.size:
            block, roots, n_outputs = (
                self._columns(),
                self._bound.roots,
                len(self._bound.offset),
            )
            self._smooth, self._rooms = [], []  # Before their successors take room.
            features = block.features(working.places, working.outputs, roots, n_outputs)
        else:
            features = self._smooth[0].features
        while len(self._smooth) < count:
            self._smooth.append(rooms.smooth_part(working, self._bound, features))
        return self._smooth

    def _tools(self, count: int, capacity: int) -> list[tuple[Smooth, Room]]:
        """Return each thread's buffers. A room that is kept keeps its Hessian."""
        smooth, size = self._smooth_parts(count)[:count], self._working.size
        is_grouped = self._working.problem.coordinates.is_grouped
        if self._rooms:
            kept = len(self._rooms[0].members.coordinates)
            self._rooms = self._rooms if kept >= capacity and bool(kept) == bool(capacity) else []
        if missing := smooth[len(self._rooms) :]:
            what, remedy = f"a working set of {size:,} coefficients", "lower max_features"
            memory.require(len(missing) * rooms.room_bytes(size, capacity), what, remedy)
            for each, store in zip(missing, self._stores[len(self._rooms) :], strict=False):
                self._rooms.append(rooms.driver_room(each, capacity, is_grouped, store))
        return list(zip(smooth, self._rooms, strict=False))

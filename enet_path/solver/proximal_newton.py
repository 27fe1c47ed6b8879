"""Any loss and any penalty: decide whether a Hessian pays, and hand the points to the driver."""

import numpy as np

from enet_path import costs
from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.newton import driver
from enet_path.kernels.newton.curvature import measure_at
from enet_path.kernels.newton.evaluation import Assessment, Smooth, assess
from enet_path.kernels.newton.state import FIRST, Policy, Room
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel
from enet_path.runtime.progress import Progress
from enet_path.solver import rooms
from enet_path.solver.certificate import ROUNDING
from enet_path.solver.objective import WIDTH, Centred, Fit, Workload
from enet_path.solver.working_set import WorkingSet

ITERATIONS_WITH, ITERATIONS_WITHOUT = 6, 30  # A Hessian, as a rule.
HESSIANS = 2  # For eight points: it covers some groups that never enter, and may be taken again.
FACTORINGS = 20  # For eight points, if there are groups.
MAX_NEWTON_ROUNDS = 200  # Before the points go back to be certified, and start afresh.


class ProximalNewton:
    """Minimises a smooth convex loss plus the penalty, eight points at a time."""

    def __init__(self, working: WorkingSet, centred: Centred, progress: Progress) -> None:
        self._working, self._centred, self._progress = working, centred, progress
        self.workload, self._iterations = Workload(), 0
        self._mean_curvature, self._active = 1.0, 0
        self._stores = [rooms.Store() for _ in range(WIDTH // LANES)]
        self.ceiling = centred.loss.response_size**2 / 2
        self._smooth: list[Smooth] = []  # One for each thread.
        self._rooms: list[Room] = []

    def forget(self) -> None:
        """Drop every Hessian and factor."""
        self._rooms = []

    def assess(self, coefs: Floats) -> Fit:
        """Compute some points' fit afresh."""
        count, needed = len(coefs), len(coefs) * (not self._working.is_complete)
        residuals = np.empty((needed, *self._centred.offset.shape))
        fit = Fit(np.empty(count), np.empty(count), np.empty(coefs.shape), residuals)
        is_long = count > LANES and self._iteration_cost() * count > LANES * costs.THREAD
        middle = -(-count // WIDTH) * LANES
        parts = [slice(middle), slice(middle, None)] if is_long else [slice(None)]

        def fill(task: tuple[Smooth, slice]) -> None:
            smooth, part = task
            room = aligned(2, coefs.shape[1], LANES)
            assess(smooth, coefs[part], room, Assessment._make(each[part] for each in fit))

        parallel.run(fill, list(zip(self._smooth_parts(len(parts)), parts, strict=False)))
        self._mean_curvature = float(fit.mean_curvatures[-1])
        return fit

    def hessian(self, coef: Floats, members: Indices) -> Floats:
        """Return the loss's Hessian at a point, among some entries of the working set's vectors."""
        smooth = self._smooth_parts(1)[0]
        room = rooms.curvature_room(smooth, len(members), rooms.Store())
        measure_at(smooth, np.repeat(coef[:, None], LANES, axis=1), members, room)
        return room.hessian

    def solve(self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int) -> Indices:
        """Solve in place the points after the first two. Return the rounds of those reached."""
        size, points = self._working.size, len(coefs) - 2
        if not size:
            return np.zeros(points, np.intp)
        active = int(np.count_nonzero(coefs[1]))
        growth = min(max((active + 10) / (self._active + 10), 1.2), 3)  # As in the last batch.
        in_play, self._active = min(size, int(growth * active) + 20), active
        if goal.l1_ratio == 0 or goal.alphas[-1] < goal.alphas[1] / driver.SPAN**2:
            in_play = size
        capacity, cost = min(size, 2 * in_play + 100), self._cost_with_hessian(points, in_play)
        if not memory.fits(2 * rooms.room_bytes(size, capacity)):
            cost = np.inf
        expected = self.expected_iterations(penalty, goal, active * len(penalty.groups) / size)
        if self.cost_without_hessian(points, expected) < cost:
            return self.solve_without_hessian(penalty, goal, coefs, max_rounds, cost)
        cost_of_eight = self._cost_with_hessian(LANES, in_play)
        self.workload = Workload(iterations=int(cost_of_eight / self._iteration_cost() / 3))
        price = 1 + self._hessian_cost(in_play) / self._iteration_cost()
        policy = self._policy(
            min(max_rounds, MAX_NEWTON_ROUNDS), cost_of_eight / ITERATIONS_WITH, price
        )
        return self._run(penalty, goal, coefs, policy, capacity, cost_of_eight)

    def solve_without_hessian(
        self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int, rival: float
    ) -> Indices:
        """Do as `solve` does by conjugate gradients, unless they cost far more than `rival`."""
        each, points = self._iteration_cost(), len(coefs) - 2
        max_rounds = int(min(max_rounds, 2 * rival / (each * -(-points // WIDTH)) + 30))
        policy = self._policy(max_rounds, each, 0.0)
        rounds = self._run(penalty, goal, coefs, policy, 0, each * ITERATIONS_WITHOUT)
        has_given_up = rounds.max() >= max_rounds
        self._iterations = int(rounds.max()) * (4 if has_given_up else 1)
        self.workload = Workload(iterations=0 if has_given_up else self._iterations)
        return rounds

    def expected_iterations(self, penalty: Penalty, goal: Goal, active_groups: float) -> float:
        """Guess the iterations without a Hessian: most where active groups match the rows."""
        crowding = active_groups / self._centred.offset.shape[1]
        ridge = float(goal.alphas[-1]) * (1 - goal.l1_ratio) * penalty.l2_factors.sum()
        steadiness = ridge / (self._mean_curvature * (penalty.norms @ penalty.norms) + 1e-300)
        # With far more groups than rows the eigenvalues fall into two clusters, which is easy.
        slowness = min(crowding, crowding**-2 if crowding else 0) / (steadiness + 0.01)
        digits = -np.log10(max(goal.tols[-1], 1e-12)) / 6  # Relative to the default tolerance.
        return max(digits, 0.2) * (20 + 30 * slowness**0.5)

    def cost_without_hessian(self, points: int, iterations: float) -> float:
        """Estimate the seconds for some points, which take `iterations` unless more is known."""
        each = (1.3 * self._iterations or iterations) * self._iteration_cost()
        return _waves(points, each) * (each + costs.THREAD)

    def _cost_with_hessian(self, points: int, in_play: int) -> float:
        if self._working.problem.coordinates.is_grouped:
            factoring = FACTORINGS * in_play**3 / 6 * costs.FACTOR_LANES
        else:
            factoring = 2 * in_play**3 / 3 * costs.PRODUCT + 6 * LANES * in_play**2 * costs.READ
            factoring *= LANES / rooms.factor_count(in_play)  # A shared one goes to and fro.
        iteration = self._iteration_cost() + LANES * in_play**2 * costs.READ
        each = HESSIANS * self._hessian_cost(in_play) + factoring + ITERATIONS_WITH * iteration
        return _waves(points, each) * each

    def _product_cost(self) -> float:
        block, size = self._working.block, self._working.size
        return block.lanes_cost * size / max(block.size, 1)

    def _iteration_cost(self) -> float:
        row = costs.ROW_LANES + costs.LOSS_LANES * (not self._working.problem.is_quadratic)
        fixed = self._centred.offset.size * row + self._working.size * costs.COORDINATE_LANES
        return 2 * self._product_cost() + fixed + 1e-6

    def _hessian_cost(self, in_play: int) -> float:
        # Sparse columns are stored by row, so each stripe reads them all.
        is_dense = self._working.problem.design.matrix.stored == np.prod(
            self._working.problem.design.matrix.shape
        )
        read = (in_play / 2 + LANES) / self._working.size if is_dense else 2
        stripe = read * self._product_cost() + self._centred.offset.size * costs.ROW_LANES
        return in_play / LANES * stripe

    def _policy(self, max_rounds: int, iteration_cost: float, price: float) -> Policy:
        is_quadratic = self._working.problem.is_quadratic
        unit = self._centred.loss.response_size if is_quadratic else 1.0
        noise = ROUNDING * unit * self._centred.loss.response_size + 1e-300
        effort = int(costs.UNINTERRUPTED / iteration_cost) + 1
        return Policy(is_quadratic, self.ceiling, noise, unit, price, max_rounds, effort)

    def _run(
        self,
        penalty: Penalty,
        goal: Goal,
        coefs: Floats,
        policy: Policy,
        capacity: int,
        cost_of_eight: float,
    ) -> Indices:
        """Solve the points in one run, or if threads pay in waves of runs side by side."""
        rounds, top = np.zeros(len(coefs), np.intp), 2
        is_shared = _is_worth_threads(len(coefs) - 2, cost_of_eight)
        tools = self._tools(WIDTH // LANES if is_shared else 1, capacity)

        def run(task: tuple[tuple[Smooth, Room], Indices]) -> int:
            (smooth, room), points = task
            rows = np.concatenate([[top - 2, top - 1], points])
            own = goal._replace(alphas=goal.alphas[rows], tols=goal.tols[rows])
            solved, taken = coefs[rows], rounds[rows]
            room.clock[FIRST] = 2
            while not driver.solve(smooth, penalty, own, policy, room, solved, taken):
                self._progress.advance(working_on=top + room.clock[FIRST] - 4)
            coefs[points], rounds[points] = solved[2:], taken[2:]
            return room.clock[FIRST] - 2

        while top < len(coefs) and rounds.max() < policy.max_rounds:
            self._progress.advance(working_on=top - 2)
            points = np.arange(top, min(top + WIDTH, len(coefs)) if is_shared else len(coefs))
            runs = (
                [points[:LANES], points[LANES:]] if is_shared and len(points) > LANES else [points]
            )
            tasks = list(zip(tools, runs, strict=False))
            reached = parallel.run(run, tasks, on_failure=self._progress.cancel)
            top += sum(reached) if reached[0] == len(runs[0]) else reached[0]
        return rounds[2:top]

    def _smooth_parts(self, count: int) -> list[Smooth]:
        working = self._working
        if not self._smooth or len(self._smooth[0].features.places) != working.size:
            roots, n_outputs = working.problem.design.roots, len(self._centred.offset)
            self._smooth, self._rooms = [], []  # Before their successors take room.
            features = working.block.features(working.places, working.outputs, roots, n_outputs)
        else:
            features = self._smooth[0].features
        while len(self._smooth) < count:
            self._smooth.append(rooms.smooth_part(working, self._centred, features))
        return self._smooth

    def _tools(self, count: int, capacity: int) -> list[tuple[Smooth, Room]]:
        """Return each thread's buffers. A room that is kept keeps its Hessian."""
        smooth, size = self._smooth_parts(count), self._working.size
        is_grouped = self._working.problem.coordinates.is_grouped
        if self._rooms:
            kept = len(self._rooms[0].members.coordinates)
            self._rooms = self._rooms if kept >= capacity and bool(kept) == bool(capacity) else []
        if missing := smooth[len(self._rooms) : count]:
            what, remedy = f"a working set of {size:,} coefficients", "lower max_features"
            memory.require(len(missing) * rooms.room_bytes(size, capacity), what, remedy)
            for each, store in zip(missing, self._stores[len(self._rooms) :], strict=False):
                self._rooms.append(rooms.driver_room(each, capacity, is_grouped, store))
        return list(zip(smooth, self._rooms, strict=False))


def _is_worth_threads(points: int, cost_of_eight: float) -> bool:
    return points > LANES and cost_of_eight > costs.THREAD and not parallel.is_worker()


def _waves(points: int, cost_of_eight: float) -> int:
    return -(-points // (WIDTH if _is_worth_threads(points, cost_of_eight) else LANES))

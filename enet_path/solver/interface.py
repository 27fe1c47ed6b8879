"""What the walk asks of a solver."""

from typing import NamedTuple, Protocol

from enet_path import costs
from enet_path.kernels.compiler.lanes import LANES
from enet_path.kernels.penalty import Goal, Penalty
from enet_path.records import Floats, Indices

WIDTH = 2 * LANES  # Points that threads solve at once. More would start too far from their answers.


GIVEN = 2  # A solver is given the last two points of the path, before those that it is to solve.


class Budget(NamedTuple):
    """How long to go on."""

    max_rounds: int  # For one point.
    round_cost: float

    @property
    def effort(self) -> int:
        """The rounds before Python gets a chance to see Ctrl-C."""
        return int(costs.UNINTERRUPTED / self.round_cost) + 4


class Fit(NamedTuple):
    """How well some points fit."""

    losses: Floats
    mean_curvatures: Floats  # By how much the loss magnifies an error in the linear predictor.
    descents: Floats  # The loss's negative gradient on the working set.
    residuals: Floats  # Only if the working set leaves something out.


class Workload(NamedTuple):
    """What the last batch took, which tells how far it pays to look ahead."""

    point_cost: float = 0.0  # Rough seconds for one more point, if they are solved in turn.
    iterations: int = 0  # What a second attempt would cost, in passes over the working set.


class Solver(Protocol):
    """Minimises the objective on a working set, which may grow between calls."""

    workload: Workload

    def solve(self, penalty: Penalty, goal: Goal, coefs: Floats, max_rounds: int) -> Indices:
        """Solve in place the points after the first two, from which they follow on.

        Returns the rounds of those that were reached: at least one, and usually all.
        """

    def assess(self, coefs: Floats) -> Fit:
        """Compute some points' fit afresh."""

    def forget(self) -> None:
        """Drop every Hessian and factor."""

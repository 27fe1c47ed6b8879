"""What the hat matrices of every model share."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import lapack

from enet_path.records import Floats, Indices, PathRecord
from enet_path.runtime import memory
from enet_path.runtime.progress import Progress
from enet_path.solver.paths import used_columns
from enet_path.solver.problem import Problem

SLIGHTEST = (
    1e-10  # A ridge, relative to a column's curvature, that makes dependent ones count once.
)


class HatMatrices(ABC):
    """The hat matrices along one path.

    Attributes
    ----------
    floors : ndarray of shape (K,)
        What each point's trace is known to reach, from the traces that have been taken.
    """

    def __init__(self, problem: Problem, record: PathRecord) -> None:
        self.problem, self.record = problem, record
        self.coordinates, self.coefs = used_columns(record.sparse_coefs)
        self.features = self.coordinates % record.n_features
        penalty, coefs = problem.data.penalty, self.coefs
        is_inside = (coefs > penalty.lower[self.features]) & (coefs < penalty.upper[self.features])
        self.is_free, self.factors = (coefs != 0) & is_inside, penalty.factors[self.features]
        self.strengths = record.alphas * (1 - record.l1_ratio)
        self.is_rank = record.l1_ratio == 1 and not problem.coordinates.is_grouped
        self.floors = np.zeros(len(coefs))

    def traces(self, progress: Progress) -> Floats:
        """Return every point's trace."""
        found = np.empty(len(self.coefs))
        for point in range(len(found)):
            found[point] = self.trace(point)
            progress.advance(1)
        return found

    def trace(self, point: int, *, raise_floors: bool = False) -> float:
        """Return one point's trace, and if asked learn from it what the others must reach."""
        if not len(free := np.flatnonzero(self.is_free[point])):
            return 0.0
        side = min(len(free), len(self.problem.y) * self.record.n_outputs)
        what = f"counting the degrees of freedom of {len(free):,} coefficients"
        memory.require(32 * side**2, what, "choose by cross_validate, or lower max_features")
        trace = self._trace(point, free, raise_floors)
        return round(trace) if self.is_rank else trace

    def stepping_stone(self, point: int) -> int:
        """Return a point, or an untried one whose far cheaper trace may well rule it out."""
        return point

    @abstractmethod
    def _trace(self, point: int, free: Indices, raise_floors: bool) -> float: ...


def hat_shares(square: Floats) -> Floats:
    """Return what each column of S adds in turn to tr[S (S + I)⁻¹]. S is overwritten."""
    if not len(square):
        return np.zeros(0)
    square[np.diag_indices_from(square)] += 1
    root = lapack.dpotrf(square.T, overwrite_a=True)[0]
    inverse = lapack.dtrtri(root, overwrite_c=True)[0]
    return np.maximum(1 - np.vecdot(inverse.T, inverse.T), 0)

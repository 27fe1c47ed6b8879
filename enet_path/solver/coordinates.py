"""The coefficients as one vector, and the groups that the penalty makes of them.

Feature j's coefficient for output c is coordinate c · p + j. From here on the solver hardly knows
whether a group is made of several features, of several outputs, or of one coordinate alone.
"""

import numpy as np

from enet_path.design.standardized import Design
from enet_path.kernels.certificate import Outside
from enet_path.penalty import PenaltyOptions
from enet_path.records import Floats, Indices, Mask
from enet_path.solver.twins import Twins

# An intercept's allowance, relative to the least that a column has per unit of its norm. Balancing
# the intercept at the end then moves no column's gradient out of tolerance.
INTERCEPT_TOLERANCE = 0.1
_ROWS = 9  # In a table that describes coordinates.
_NONE: Indices = np.empty(0, np.intp)


class Coordinates:
    """The penalty on every coordinate.

    Attributes
    ----------
    usable : ndarray
        The coordinates that may be non-zero, group by group.
    group_of : ndarray
        Each coordinate's group. It is empty if each is a group by itself, of the same number.
    usable_groups, unpenalised_groups : ndarray of bool
    """

    def __init__(
        self, options: PenaltyOptions, design: Design, n_outputs: int, twins: Twins | None
    ) -> None:
        self._options, self._design, self.n_outputs = options, design, n_outputs
        self.n_features = p = len(design.scale)
        self._factors = np.where(design.usable, options.factors, 1.0)  # The rest are never read.
        positive = self._factors[design.usable & (self._factors > 0)]
        self._least_factor = float(positive.min()) if len(positive) else 1.0
        self._copies = twins.sizes(p) if twins else None
        self._roots = None  # Of the number of features in each feature's group.
        if options.groups is not None:
            self._roots = np.sqrt(np.bincount(options.groups))[options.groups]

        self.group_of = _group_of(options, p, n_outputs)
        self.usable: Indices = self._each_output(design.usable).nonzero()[0]
        self._norms = self._each_output(design.norms)
        if self.is_grouped:
            self.usable = self.usable[np.argsort(self.group_of[self.usable], kind="stable")]
            squares = np.bincount(self.group_of, self._each_output(design.norms**2 * design.usable))
            self._norms = np.sqrt(squares)[self.group_of]
        self.usable_groups: Mask = self._by_group(design.usable)
        self.unpenalised_groups: Mask = self._by_group(self._factors == 0)

    @property
    def is_grouped(self) -> bool:
        """Whether some groups may have several coordinates."""
        return len(self.group_of) > 0

    def in_groups(self, groups: Indices) -> Indices:
        """Return the usable coordinates of some groups, group by group."""
        if not self.is_grouped:
            return groups
        is_wanted = np.zeros(len(self.usable_groups), bool)
        is_wanted[groups] = True
        return self.usable[is_wanted[self.group_of[self.usable]]]

    def groups_of(self, coordinates: Indices) -> Indices:
        """Return the groups that hold some coordinates."""
        return np.unique(self.group_of[coordinates]) if self.is_grouped else coordinates

    def sizes(self, coordinates: Indices) -> Indices:
        """Return the size of each group in turn, among coordinates that come group by group."""
        if not self.is_grouped:
            return np.ones(len(coordinates), np.intp)
        return np.unique(self.group_of[coordinates], return_counts=True)[1]

    def describe(self, coordinates: Indices) -> Floats:
        """Return the rows of a kernel's `Penalty` for whole groups, and then their `scales`."""
        features, table = coordinates % self.n_features, np.empty((_ROWS, len(coordinates)))
        l1_factors, l2_factors, tolerances, portions, lower, upper, norms, group_norms, scales = (
            table
        )
        l1_factors[:] = l2_factors[:] = factors = self._factors[features]
        tolerances[:] = np.maximum(factors, self._least_factor)
        norms[:], group_norms[:] = self._design.norms[features], self._norms[coordinates]
        portions[:], scales[:] = factors > 0, 1.0
        lower[:], upper[:] = -np.inf, np.inf
        if self._options.bounded:
            lower[:] = self._options.lower[features] * self._design.scale[features]
            upper[:] = self._options.upper[features] * self._design.scale[features]
        if self._copies is not None:  # Each copy takes an equal part of the coefficient.
            l2_factors /= self._copies[features]
            portions /= self._copies[features]
        if self._roots is not None:
            l1_factors *= self._roots[features]
            tolerances *= self._roots[features]
            portions /= self._roots[features]
            scales /= self._roots[features]
        return table

    def describe_intercepts(self, count: int) -> Floats:
        """Return the same for some intercepts."""
        if not count:
            return np.empty((_ROWS, 0))
        largest_norm = max(self._design.norms.max(where=self._design.usable, initial=0), 1.0)
        tolerance = INTERCEPT_TOLERANCE * self._least_factor / largest_norm
        table = np.zeros((_ROWS, count))
        _, _, tolerances, _, lower, upper, norms, group_norms, _ = table
        tolerances[:], lower[:], upper[:], norms[:], group_norms[:] = (
            tolerance,
            -np.inf,
            np.inf,
            1,
            1,
        )
        return table

    def outside(self) -> Outside:
        """Return a new reading of passes over X, with every usable coordinate left out."""
        l1_factors = np.maximum(self._factors, 1e-100)  # Unpenalised ones will be brought in.
        if self._roots is not None:
            l1_factors = l1_factors * self._roots
        rising = falling = self._each_output(self._design.reciprocals / l1_factors)
        if self._options.bounded:
            rising = rising * self._each_output(self._options.upper > 0)
            falling = falling * self._each_output(self._options.lower < 0)
        factors = self._each_output(self._factors)
        noises = self._norms / self._each_output(l1_factors)
        if self.is_grouped:
            by_group, owners = np.zeros((2, len(self.usable_groups))), self.group_of[self.usable]
            by_group[:, owners] = factors[self.usable], noises[self.usable]
            factors, noises = by_group
        return Outside(rising, falling, self.group_of, factors, noises)

    def _each_output(self, by_feature: np.ndarray) -> np.ndarray:
        return by_feature if self.n_outputs == 1 else np.tile(by_feature, self.n_outputs)

    def _by_group(self, by_feature: Mask) -> Mask:
        """Mark the groups that hold a marked feature."""
        marked = self._each_output(by_feature)
        return np.bincount(self.group_of, marked) > 0 if self.is_grouped else marked


def _group_of(options: PenaltyOptions, p: int, n_outputs: int) -> Indices:
    is_shared = options.joint and n_outputs > 1
    if options.groups is None and not is_shared:
        return _NONE
    groups = np.arange(p) if options.groups is None else options.groups
    step = 0 if is_shared else groups.max() + 1
    return (groups + step * np.arange(n_outputs)[:, None]).ravel()

"""The buffers that the solver's kernels work in."""

from typing import NamedTuple

import numpy as np

from enet_path.kernels.compiler.lanes import aligned, padded
from enet_path.kernels.compiler.signatures import Floats, Indices, Int32s, Table

BLOCK = 48  # Columns join and leave a factor this many at a time.

MEMBERS, FACTORED, WASTE = range(3)


class Factor(NamedTuple):
    """A factor that lasts from point to point. See `cholesky.py`, and `dual.py` for n × n."""

    matrix: Table
    spare: Table  # BLOCK + 1 rows, at least as long as those of `matrix`.
    outer: Table  # Only in the n × n form.
    members: Indices  # The free columns, in the factor's order.
    shifts: Floats  # By column; 0 for a column that is no member.
    counts: Indices  # MEMBERS, how many of them are FACTORED, and the solves lost to its age.
    status: Int32s  # For LAPACK.

    @classmethod
    def sized(cls, side: int, length: int, n_columns: int, dual: bool = False) -> "Factor":
        """Allocate an empty factor."""
        return cls(
            aligned(padded(side), padded(side)),
            aligned(BLOCK + 1, padded(length)),
            np.zeros((side, side) if dual else (0, 0)),
            np.empty(n_columns, np.intp),
            np.zeros(n_columns),
            np.zeros(3, np.intp),
            np.zeros(1, np.int32),
        )


class Scratch(NamedTuple):
    """Buffers for one batch of points."""

    direction: Floats
    image: Floats  # The change in the state, per unit step along `direction`.
    descents: Floats  # The negative gradient.
    keys: Floats
    order: Indices
    asleep: Floats  # 1 for a column whose state is not being kept up to date; see `primal.py`.
    frozen_coef: Floats  # As they were when those columns fell asleep.
    frozen_state: Floats

    @classmethod
    def sized(cls, n_columns: int, state_length: int) -> "Scratch":
        """Allocate the buffers."""
        rows, order = np.zeros((6, n_columns)), np.empty(n_columns + 1, np.intp)
        return cls(
            rows[0], np.zeros(state_length), rows[1], rows[2], order, rows[3], rows[4], rows[5]
        )

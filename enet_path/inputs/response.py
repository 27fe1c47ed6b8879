"""The user's y, in whichever form its family asks for."""

from enum import Enum
from typing import Any

import numpy as np

from enet_path.families import Family
from enet_path.families.base import Observed, Response
from enet_path.inputs.arrays import as_column, as_finite, as_labels, as_weights
from enet_path.inputs.order import declared_order, in_order
from enet_path.inputs.tables import as_array, is_table, native_columns
from enet_path.records import Floats, label


class _GivenResponse(Observed):
    """A y of n rows: a sequence, an array, a series or a table."""

    def __init__(self, y: Any, n: int, weights: Floats | None) -> None:
        self._n, self.weights = n, weights
        self.headings = self.target = None
        if is_table(y):
            self.headings, self._columns = native_columns(y)
        else:
            y = y if hasattr(y, "to_numpy") else as_array(y)
            self._columns = list(y.T) if getattr(y, "ndim", 1) == 2 and len(y) == n else [y]
        self.n_columns = len(self._columns)
        if self.n_columns == 1:
            self._values, self.target = as_column(self._columns[0], "y", n)
            self.target = (self.headings[0] or None) if self.headings else self.target

    def numbers(self) -> Floats:
        return as_finite(self._only_column(), "y", self._n)

    def table(self) -> Floats:
        return np.column_stack([as_finite(column, "y", self._n) for column in self._columns])

    def labels(self) -> np.ndarray:
        return as_labels(self._only_column(), "y", self._n)

    def classes(self) -> np.ndarray:
        found, declared = np.unique(self.labels()), declared_order(self._columns[0])
        if isinstance(first := self._values[0], Enum):
            declared = list(map(label, np.array(list(type(first))).tolist()))
        if found.dtype.kind != "U" and not declared:
            return found
        return np.array(in_order(found.tolist(), declared), found.dtype)

    def _only_column(self) -> np.ndarray:
        if self.n_columns != 1:
            raise ValueError(
                f"y has shape {self._n, self.n_columns}, but must be one column, with one value "
                "for each row; only family='binomial' takes two, of failures and successes"
            )
        return self._values


def read_response(
    family: Family, y: Any, sample_weight: Any, n: int, classes: np.ndarray | None = None
) -> tuple[Response, Floats, str | None]:
    """Return the response, the weights with any trials counted in, and the name of y."""
    weights = as_weights(sample_weight, n)
    raw = None if sample_weight is None else as_finite(sample_weight, "sample_weight", n)
    given = _GivenResponse(y, n, raw)
    response = family.read(given, classes)
    if response.trials is not None:
        if not weights @ response.trials:
            raise ValueError("y counts no trials in any row with a positive weight")
        weights = weights * response.trials / (weights @ response.trials)
    return response, weights, given.target

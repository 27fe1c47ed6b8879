"""The user's y and offset, in whichever form the family asks for."""

from typing import Any

import numpy as np

from enet_path.families import Family
from enet_path.families.base import Observed, Response
from enet_path.inputs.arrays import as_column, as_finite, as_labels, as_offset, as_weights
from enet_path.inputs.columns import listing
from enet_path.inputs.order import distinct_in_order
from enet_path.inputs.strata import read_strata
from enet_path.inputs.tables import as_array, is_table, native_columns
from enet_path.records import Floats, Indices


class _GivenResponse(Observed):
    """A y of n rows: a sequence, an array, a series or a table."""

    def __init__(
        self,
        y: Any,
        n: int,
        outputs: tuple[str, ...],
        weights: Floats | None,
        strata: Indices | None,
    ) -> None:
        self._n, self.weights, self.strata, self.target = n, weights, strata, None
        self.headings, self._columns = _columns(y, "y", n, outputs)
        self.n_columns = len(self._columns)
        if self.n_columns == 1:
            self._values, self.target = as_column(self._columns[0], "y", n)
            self.target = (self.headings[0] or None) if self.headings else self.target

    def numbers(self) -> Floats:
        return as_finite(self._only_column(), "y", self._n)

    def table(self) -> Floats:
        named = zip(self.headings or range(self.n_columns), self._columns, strict=True)
        return np.column_stack(
            [as_finite(column, f"column {name!r} of y", self._n) for name, column in named]
        )

    def labels(self) -> np.ndarray:
        return as_labels(self._only_column(), "y", self._n)

    def classes(self) -> np.ndarray:
        return distinct_in_order(self.labels(), self._columns[0], self._values[0])

    def _only_column(self) -> np.ndarray:
        if self.n_columns != 1:
            raise ValueError(
                f"y has shape {self._n, self.n_columns}, but must be one column for this family, "
                "with one value for each row"
            )
        return self._values


def read_response(
    family: Family,
    y: Any,
    sample_weight: Any,
    n: int,
    classes: np.ndarray | None = None,
    strata: Any = None,
    outputs: tuple[str, ...] = (),
) -> tuple[Response, Floats, str | None]:
    """Return the response, the weights with any trials counted in, and the name of y.

    `classes` and `outputs` are those of an earlier fit, if there was one.
    """
    weights = as_weights(sample_weight, n)
    raw = None if sample_weight is None else as_finite(sample_weight, "sample_weight", n)
    if strata is not None and not family.has_risk_sets:
        raise ValueError(
            f"strata are for family='cox', not {family.name!r}; to give each stratum an intercept, "
            "make it a categorical column with a penalty_factor of 0"
        )
    codes, names = (None, ()) if strata is None else read_strata(strata, n)
    if isinstance(y, np.ndarray) and y.dtype.names:
        y = _from_survival_array(y, family)
    given = _GivenResponse(y, n, outputs, raw, codes)
    response = family.read(given, classes)
    if outputs and len(response.output_names) != len(outputs):
        raise ValueError(f"y must have {len(outputs)} columns as in the fit, not {given.n_columns}")
    if response.trials is not None:
        if not weights @ response.trials:
            raise ValueError("y counts no trials in any row with a positive weight")
        weights = weights * response.trials / (weights @ response.trials)
    return response._replace(strata=names), weights, given.target


def read_offset(values: Any, n: int, family: Family, outputs: tuple[str, ...]) -> Floats:
    """Return an offset of shape (n,), or of shape (n, C) if there are C `outputs`."""
    if not outputs:
        return as_offset(values, n)
    if values is None or np.isscalar(values):
        return np.tile(as_offset(values, n)[:, None], len(outputs))
    columns = [as_finite(each, "offset", n) for each in _columns(values, "offset", n, outputs)[1]]
    if len(columns) == 1 and not family.is_symmetric:
        columns *= len(outputs)
    if len(columns) != len(outputs):
        reason = ": one that all the classes share would cancel" if len(columns) == 1 else ""
        raise ValueError(
            f"offset must have a column for each of the {len(outputs)} outputs, "
            f"not {len(columns)}{reason}"
        )
    return np.column_stack(columns)


def _columns(
    values: Any, argument: str, n: int, outputs: tuple[str, ...]
) -> tuple[tuple[str, ...] | None, list[Any]]:
    """Return any headings, and the columns. A table that names the `outputs` takes their order."""
    if not is_table(values):
        values = values if hasattr(values, "to_numpy") else as_array(values)
        has_columns = getattr(values, "ndim", 1) == 2 and len(values) == n and values.size
        return None, list(values.T) if has_columns else [values]
    headings, columns = native_columns(values)
    if not columns:
        raise ValueError(f"{argument} is a table without columns")
    if len(headings) == 1 or not set(headings) & set(outputs):
        return headings, columns
    if set(headings) != set(outputs):
        raise ValueError(
            f"{argument} has the columns {listing(headings)}, "
            f"but the outputs are {listing(outputs)}"
        )
    by_name = dict(zip(headings, columns, strict=True))
    return outputs, [by_name[name] for name in outputs]


def _from_survival_array(y: np.ndarray, family: Family) -> Floats:
    """Return a structured array's fields as columns, with scikit-survival's flag of events last."""
    if not family.has_risk_sets:
        raise TypeError(
            "y is a structured array; if it holds events and times use family='cox', "
            "and otherwise pass one of its fields"
        )
    fields = sorted((y[name] for name in y.dtype.names or ()), key=lambda each: each.dtype == bool)
    return np.column_stack([as_finite(field, "y", len(y)) for field in fields])

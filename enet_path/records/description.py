"""What a result remembers of its data and settings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np

from enet_path.records.arrays import Floats, Indices

if TYPE_CHECKING:
    from enet_path.families import Family


Kind = Literal["numeric", "boolean", "categorical"]


class Column(NamedTuple):
    """A column of the user's table, and how it became features.

    A categorical column gives a 0/1 feature, named ``name=level``, for each of its `coded_levels`.
    Any other kind gives one feature of the column's own name.

    Attributes
    ----------
    name, kind : str
    levels : tuple of str
    counts : tuple of int
        The training rows of each level. Version 1 files lack them.
    has_reference : bool
        Whether the first level has no feature, so that the others are measured against it.
    shares : tuple of float
        Each level's share of the weight, if an unseen level stands for the column's average.
        Without them it has zeros for its features.
    """

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()
    has_reference: bool = False
    shares: tuple[float, ...] = ()

    @property
    def coded_levels(self) -> tuple[str, ...]:
        """The levels that have a feature."""
        return self.levels[self.has_reference :]


class Level(NamedTuple):
    """The level that a feature stands for, and the one that it is measured against, if any."""

    column: str
    label: str
    n_rows: int | None
    reference: str | None


@dataclass(frozen=True)
class Columns:
    """A table's columns. Plain numeric ones, of which there may be 50,000, are only named.

    Attributes
    ----------
    names : tuple of str
    encoded : dict
        Each boolean or categorical `Column`, by its position.
    """

    names: tuple[str, ...]
    encoded: dict[int, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Iterable[Column]) -> Self:
        """Collect columns of any kind."""
        listed = list(columns)
        encoded = {j: column for j, column in enumerate(listed) if column.kind != "numeric"}
        return cls(tuple(column.name for column in listed), encoded)

    @cached_property
    def starts(self) -> Indices:
        """Each column's first feature, and lastly the number of features."""
        widths = np.ones(len(self.names), np.intp)
        widths[list(self.encoded)] = [len(c.coded_levels) or 1 for c in self.encoded.values()]
        return np.append(0, widths.cumsum())

    def behind(self, features: Indices) -> tuple[Self, Indices]:
        """Return the columns that some features come from, and all the features of those."""
        owners = np.repeat(np.arange(len(self.names)), np.diff(self.starts))
        used = np.unique(owners[features]).tolist()
        encoded = {k: self.encoded[j] for k, j in enumerate(used) if j in self.encoded}
        columns = type(self)(tuple(self.names[j] for j in used), encoded)
        return columns, np.flatnonzero(np.isin(owners, used))

    def level(self, feature: int) -> Level | None:
        """Return the level that a feature stands for, if it is one of a categorical column."""
        j = int(self.starts.searchsorted(feature, "right")) - 1
        if not (column := self.encoded.get(j)) or not column.levels:
            return None
        place = feature - self.starts[j] + column.has_reference
        n_rows = column.counts[place] if column.counts else None
        reference = column.levels[0] if column.has_reference else None
        return Level(column.name, column.levels[place], n_rows, reference)

    def __iter__(self) -> Iterator[Column]:
        return (self.encoded.get(j) or Column(name, "numeric") for j, name in enumerate(self.names))


def label(value: object) -> str:
    """Spell a level or class, so that 1 and 1.0 are the same one."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True, eq=False)
class Description:
    """What a result remembers of its data and settings.

    Attributes
    ----------
    distribution : Family
        The family with its parameters. `family` is its name.
    n_samples : int
        Rows with a positive weight.
    feature_sds : ndarray of shape (p,)
        Weighted standard deviation of each feature, in the user's units.
    penalty_factor : ndarray of shape (p,)
        0 marks an unpenalised feature, and inf an excluded one.
    standardize, fit_intercept, has_offset : bool
    tol : float
    given_names : tuple of str or None
        Feature names, if the user or the table gave any.
    columns : Columns or None
        The columns of X, if it was a table.
    target : str or None
        The name of y, if it had one.
    classes : ndarray or None
        The labels of y. A model with one output gives the probability of the second of two.
    lower, upper : ndarray of shape (p,) or None
        The bounds on the coefficients, if there were any.
    n_trials : int or None
        The trials in those rows, if y counted any.
    fill_values : ndarray of shape (p,) or None
        What a missing number stands for, if the fit imputed.
    output_names : tuple of str
        The classes or responses, if each has its own linear predictor. Empty for one output.
    joint : bool
        Whether a group's penalty spans all the outputs, or each output chooses its own features.
    feature_groups : ndarray of shape (p,) or None
        Each feature's group, numbered from zero, unless every feature is alone.
    group_names : tuple of str
        The name of each of those groups.
    strata : tuple of str
        The labels of the strata of survival times, in the order of their codes, if any were given.
    n_events : int or None
        The events among survival times.
    """

    distribution: "Family"
    n_samples: int
    feature_sds: Floats
    penalty_factor: Floats
    standardize: bool
    fit_intercept: bool
    has_offset: bool
    tol: float
    given_names: tuple[str, ...] | None = None
    columns: Columns | None = None
    target: str | None = None
    classes: np.ndarray | None = None
    lower: Floats | None = None
    upper: Floats | None = None
    n_trials: int | None = None
    fill_values: Floats | None = None
    output_names: tuple[str, ...] = ()
    joint: bool = True
    feature_groups: Indices | None = None
    group_names: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()
    n_events: int | None = None

    @property
    def family(self) -> str:
        """The family's name, such as "binomial"."""
        return self.distribution.name

    @property
    def n_observations(self) -> int:
        """The n of an information criterion: the trials if y counted any, or else the rows."""
        return self.n_trials or self.n_samples

    @property
    def response_name(self) -> str:
        """The words for what is modelled, such as "price" or "status = case"."""
        modelled = () if self.output_names else self.class_names[1:]
        return " = ".join([self.target or "y", *modelled])

    @property
    def predictor_name(self) -> str:
        """The words for the linear predictor, such as "log-odds of status = case"."""
        return self.distribution.predictor_name(self.response_name)

    @property
    def n_features(self) -> int:
        """The number of features, p."""
        return len(self.feature_sds)

    @property
    def n_outputs(self) -> int:
        """The number of linear predictors, C."""
        return len(self.output_names) or 1

    @property
    def output_shape(self) -> tuple[int, ...]:
        """The shape of a model's intercept: () or (C,)."""
        return (self.n_outputs,) if self.output_names else ()

    @property
    def output_noun(self) -> str:
        """What an output is called."""
        return "response" if self.classes is None else "class"

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes as text, if y has any."""
        return () if self.classes is None else tuple(map(label, self.classes.tolist()))

    @cached_property
    def expected_columns(self) -> Columns | None:
        """The columns to find in a table of new rows, if the features had names at all."""
        return self.columns or (Columns(self.given_names) if self.given_names else None)

    def level(self, feature: int) -> Level | None:
        """Return the level that a feature stands for, if it is one of a categorical column."""
        return self.columns.level(feature) if self.columns else None

    def name(self, feature: int) -> str:
        """Return one feature's name, without building all of them."""
        return f"x{feature}" if self.given_names is None else self.given_names[feature]

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """Every feature's name: x0, x1, … unless names were given."""
        return tuple(map(self.name, range(self.n_features)))

"""Plain, immutable records of what a fit found. They hold no training rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Column(NamedTuple):
    """A column of the user's table, and how it became features.

    A categorical column gives one 0/1 feature per level, named ``name=level``. Any other kind
    gives one feature of the column's own name.
    """

    name: str
    kind: Literal["numeric", "boolean", "categorical"]
    levels: tuple[str, ...] = ()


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

    @property
    def starts(self) -> Indices:
        """Each column's first feature, and lastly the number of features."""
        widths = np.ones(len(self.names), np.intp)
        widths[list(self.encoded)] = [len(c.levels) or 1 for c in self.encoded.values()]
        return np.append(0, widths.cumsum())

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
    family : {"gaussian", "binomial", "poisson"}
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
    classes : ndarray of shape (2,) or None
        The labels of a binomial response. The model gives the probability of the second.
    lower, upper : ndarray of shape (p,) or None
        The bounds on the coefficients, if there were any.
    """

    family: str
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

    @property
    def n_features(self) -> int:
        """The number of features, p."""
        return len(self.feature_sds)

    @property
    def class_names(self) -> tuple[str, ...]:
        """The two classes as text, or nothing for another family."""
        return () if self.classes is None else tuple(map(label, self.classes.tolist()))

    @property
    def expected_columns(self) -> Columns | None:
        """The columns to find in a table of new rows, if the features had names at all."""
        return self.columns or (Columns(self.given_names) if self.given_names else None)

    def name(self, feature: int) -> str:
        """Return one feature's name, without building all of them."""
        return f"x{feature}" if self.given_names is None else self.given_names[feature]

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """Every feature's name: x0, x1, … unless names were given."""
        return tuple(map(self.name, range(self.n_features)))


@dataclass(frozen=True, eq=False)
class PathRecord:
    """K solved points at one mixing ratio, in decreasing order of alpha.

    Attributes
    ----------
    l1_ratio : float
    alpha_max : float
        The smallest alpha at which every penalised coefficient is zero; inf for ridge.
    alphas : ndarray of shape (K,)
        The last may be 0.
    sparse_coefs : scipy.sparse.csr_array of shape (K, p)
        In the user's units, with sorted indices and no stored zeros.
    intercepts, objectives, deviance_ratios, n_iter : ndarray of shape (K,)
    kkt_residuals, kkt_thresholds, converged : ndarray of shape (K,)
        Each point's optimality residual, the level it had to reach, and whether it did.
    degrees_of_freedom : ndarray of shape (K,) or None
        Effective degrees of freedom, intercept apart. None until they have been computed.
    """

    l1_ratio: float
    alpha_max: float
    alphas: Floats
    sparse_coefs: sparse.csr_array
    intercepts: Floats
    objectives: Floats
    deviance_ratios: Floats
    n_iter: Indices
    kkt_residuals: Floats
    kkt_thresholds: Floats
    converged: Mask
    degrees_of_freedom: Floats | None = None

    @property
    def n_active(self) -> Indices:
        """The number of non-zero coefficients at each point."""
        return np.diff(self.sparse_coefs.indptr)

    def active(self, point: int) -> tuple[Indices, Floats]:
        """Return the features with a non-zero coefficient at a point, and those coefficients."""
        coefs = self.sparse_coefs
        entries = slice(*coefs.indptr[point : point + 2])
        return coefs.indices[entries].astype(np.intp, copy=False), coefs.data[entries]


@dataclass(frozen=True, eq=False)
class Curve:
    """Held-out loss along one path. Lower is always better.

    Attributes
    ----------
    metric : str
        Words for an axis label, such as "mean squared error" or "1 − AUC".
    fold_losses : ndarray of shape (folds, K)
    mean_loss, standard_error : ndarray of shape (K,)
    """

    metric: str
    fold_losses: Floats
    mean_loss: Floats
    standard_error: Floats

    @property
    def minimum(self) -> int:
        """The point with the least loss."""
        return int(np.argmin(self.mean_loss))

    @property
    def ceiling(self) -> float:
        """The least loss plus its standard error."""
        return float(self.mean_loss[self.minimum] + self.standard_error[self.minimum])

    @property
    def one_standard_error(self) -> int:
        """The point with the largest alpha whose loss is at most `ceiling`."""
        return int(np.argmax(self.mean_loss <= self.ceiling))


@dataclass(frozen=True, eq=False)
class Study:
    """Everything in one result: what figures, the explorer and saved files are made from.

    Attributes
    ----------
    kind : {"path", "sweep", "cv"}
        Whether `fit_path`, `fit_sweep` or `cross_validate` made it.
    description : Description
    paths : tuple of PathRecord
        One per mixing ratio, in the order the user gave. Their grids may differ in length.
    curves : tuple of Curve
        One per path after cross-validation, and otherwise none.
    """

    kind: Literal["path", "sweep", "cv"]
    description: Description
    paths: tuple[PathRecord, ...]
    curves: tuple[Curve, ...] = ()

    @property
    def minimum(self) -> tuple[int, int]:
        """The (path, point) with the least held-out loss."""
        best = int(np.argmin([curve.mean_loss.min() for curve in self.curves]))
        return best, self.curves[best].minimum

    @property
    def one_standard_error(self) -> tuple[int, int]:
        """The sparsest (path, point) within one standard error of the overall best.

        Each path offers its largest alpha within that limit. Ties go to the lower loss.
        """
        ceiling = self.curves[self.minimum[0]].ceiling
        offers = [
            (self.paths[i].n_active[point], curve.mean_loss[point], i, int(point))
            for i, curve in enumerate(self.curves)
            for point in np.flatnonzero(curve.mean_loss <= ceiling)[:1]
        ]
        return min(offers)[2:]

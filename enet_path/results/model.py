"""One fitted model."""

import os
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from enet_path import ratios
from enet_path.families import Family
from enet_path.inputs import options
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.arrays import as_offset
from enet_path.inputs.response import read_response
from enet_path.inputs.tables import make_frame
from enet_path.records import Description, Floats, Indices, ModelRecord, PathRecord, Study
from enet_path.resampling.measures import explained
from enet_path.results import storage, summary
from enet_path.results.assessment import Assessment
from enet_path.results.coefficients import coefficient_table
from enet_path.results.prediction import predict
from enet_path.results.source import Source, require
from enet_path.runtime import parallel
from enet_path.runtime.warn import warn
from enet_path.selection import separation
from enet_path.solver.problem import restricted


class ConvergenceWarning(UserWarning):
    """Some points did not reach the tolerance. They are flagged in `converged`."""


# The estimators use a subclass, which scikit-learn's filter catches too.
convergence_category = ContextVar("convergence_category", default=ConvergenceWarning)


def warn_unconverged(paths: Iterable[PathRecord], others: Iterable[float] = ()) -> None:
    """Give one warning that names the paths' unconverged alphas and any others, if any."""
    alphas = [alpha for path in paths for alpha in path.alphas[~path.converged].tolist()]
    if alphas := [*alphas, *others]:
        distinct = sorted(set(alphas), reverse=True)
        shown = ", ".join(f"{alpha:.4g}" for alpha in distinct[:8])
        more = f" and {len(distinct) - 8} more" if len(distinct) > 8 else ""
        message = f"no convergence at alpha = {shown}{more}; raise max_iter or tol"
        warn(convergence_category.get()(message))


def read_only(array: np.ndarray) -> np.ndarray:
    """Return a view that cannot be written through."""
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The model at one penalty.

    Attributes
    ----------
    alpha, l1_ratio, intercept : float
    coef : ndarray of shape (p,)
        In the user's units.
    active_set : ndarray
        The features with a non-zero coefficient.
    kkt_residual : float
        The largest violation of optimality over all features. It is NaN for an interpolated
        model, and that of the unpenalised refit for a relaxed one.
    converged : bool
    response_scale : float or None
        What `enet_path.ratios` needs to say what `l1_ratio` amounts to.
    """

    alpha: float
    l1_ratio: float
    intercept: float
    active_set: Indices
    kkt_residual: float
    converged: bool
    description: Description
    _values: Floats
    _source: Source | None = None
    _remark: str = ""
    response_scale: float | None = None

    @classmethod
    def _of(
        cls, record: PathRecord, point: int, whole: "Study | Model", source: Source | None
    ) -> "Model":
        """Return a point of a path that was solved on the same data as `whole`."""
        features, values = record.active(point)
        return cls(
            float(record.alphas[point]),
            record.l1_ratio,
            float(record.intercepts[point]),
            read_only(features),
            float(record.kkt_residuals[point]),
            bool(record.converged[point]),
            whole.description,
            values.copy(),
            source,
            response_scale=whole.response_scale,
        )

    @classmethod
    def _from(cls, saved: ModelRecord) -> "Model":
        fields: dict[str, Any] = saved._asdict() | {"active_set": read_only(saved.active_set)}
        return cls(_values=fields.pop("values"), _remark=fields.pop("remark"), **fields)

    @cached_property
    def coef(self) -> Floats:
        """The coefficients, in the user's units."""
        coef = np.zeros(self.description.n_features)
        coef[self.active_set] = self._values
        return read_only(coef)

    @property
    def standardized_coef(self) -> Floats:
        """The change in the linear predictor per standard deviation of each feature."""
        return self.coef * self.description.feature_sds

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The names of all p features."""
        return self.description.feature_names

    @property
    def n_active(self) -> int:
        """The number of non-zero coefficients."""
        return len(self.active_set)

    @property
    def required_columns(self) -> tuple[str, ...] | None:
        """The columns that `predict` needs of a table, or None if the fit had no names."""
        columns = self.description.expected_columns
        return None if columns is None else columns.behind(self.active_set)[0].names

    def predict(
        self,
        X: Any,
        kind: str = "mean",
        offset: Any = None,
        *,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> np.ndarray:
        """Predict new rows.

        Parameters
        ----------
        X : array, sparse matrix or table of n rows
            A table's columns are matched by name, and only the `required_columns` are read.
        kind : {"mean", "linear", "class"}
            The expected response, the linear predictor, or a binomial label.
        offset : float or array of shape (n,), optional
            Required if the fit had one.
        unseen : {"warn", "error", "ignore"}
            What to do about a level that the fit never saw. Unless it is refused, it has no effect
            of its own: against a reference level, it counts as the column's average.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.

        Returns
        -------
        ndarray of shape (n,)
        """
        parts = self._values, self.active_set, [0, self.n_active]
        coefs = sparse.csr_array(parts, shape=(1, self.description.n_features))
        intercepts = np.array([self.intercept])
        return predict(self.description, coefs, intercepts, X, kind, offset, unseen, n_jobs)[:, 0]

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        *,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> float:
        """Return the share of deviance explained on these rows: R² for the Gaussian family.

        The baseline is the best constant for these rows, added to the offset if there is one.
        """
        family, rows = self._new_rows(X, y, sample_weight, offset, unseen, n_jobs)
        return explained(family, **rows)

    def assess(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        *,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> Assessment:
        """Return the measures that suit the family, on rows that the fit should not have seen."""
        family, rows = self._new_rows(X, y, sample_weight, offset, unseen, n_jobs)
        return Assessment._of("Assessment on new rows", self.description, family, **rows)

    def _new_rows(
        self, X: Any, y: Any, sample_weight: Any, offset: Any, unseen: str, n_jobs: int | None
    ) -> tuple[Family, dict[str, Floats]]:
        require_aligned(X=X, y=y, sample_weight=sample_weight, offset=offset)
        linear = self.predict(X, "linear", offset, unseen=unseen, n_jobs=n_jobs)
        known, n = self.description, len(linear)
        response, weights, _ = read_response(known.distribution, y, sample_weight, n, known.classes)
        rows = {"y": response.y, "weights": weights, "offset": as_offset(offset, n)}
        return response.family, rows | {"linear": linear}

    def relax(self, gamma: float = 0.0, *, n_jobs: int | None = None) -> "Model":
        """Refit the active features without a penalty, which undoes their shrinkage.

        Parameters
        ----------
        gamma : float
            The share of the penalised coefficients in the blend: 0 gives the pure refit, and 1
            this model. Bounds still apply.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.

        Returns
        -------
        Model

        Raises
        ------
        ValueError
            If the features outnumber the rows, or separate rows that all share one outcome.
        """
        gamma = options.number(gamma, "gamma", 1)
        with parallel.limit(n_jobs):
            return self._relaxed(self._refit(), gamma)

    def _relaxed(self, refit: "Model", gamma: float) -> "Model":
        blend = self._blend(refit, 1 - gamma, f"relaxed with gamma = {gamma:g}")
        return replace(blend, kkt_residual=refit.kkt_residual, converged=refit.converged)

    def _refit(self) -> "Model":
        problem, settings = require(self._source, "relax()")
        if self.n_active + self.description.fit_intercept > len(problem.y):
            raise ValueError(
                f"{self.n_active:,} active features cannot be refitted on {len(problem.y):,} rows; "
                "choose a sparser model"
            )
        record = Source(restricted(problem, self.active_set), settings).walk(1.0).run(np.zeros(1))
        if len(found := separation.separating(problem.data, record, 0)):
            raise ValueError(
                f"the refit has no penalty, and {separation.explain(found, self.description)}; "
                "choose a sparser model, or exclude such features with a penalty_factor of inf"
            )
        warn_unconverged([record])
        return Model._of(record, 0, self, None)

    def _blend(self, other: "Model", share: float, remark: str) -> "Model":
        """Return this model moved a share of the way to another."""
        coef = (1 - share) * self.coef + share * other.coef
        return replace(
            self,
            intercept=(1 - share) * self.intercept + share * other.intercept,
            active_set=read_only(np.flatnonzero(coef)),
            _values=coef[coef != 0],
            _remark=remark,
        )

    def to_frame(self, backend: str | None = None, *, zeros: bool = False) -> Any:
        """Return the intercept and the non-zero coefficients as a table.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, optional
            By default the first of these that is installed.
        zeros : bool
            Give a row to every feature.

        Returns
        -------
        table
            With the columns `feature`, `coefficient` and `per_sd`, and those of these that apply:
            `odds_ratio` or `rate_ratio`; `class`, the one modelled; and for a level, `n_rows` and
            the `reference` that it is measured against.
        """
        shown = np.arange(self.description.n_features) if zeros else self.active_set
        table = coefficient_table(self.description, self.intercept, shown, self.coef[shown])
        return make_frame(table, backend)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write this model alone to an `.npz` file, from which `load` returns it."""
        storage.write(self._record(), file)

    def plot(self, kind: str = "effects", **options: Any) -> Any:
        """Draw a figure.

        Parameters
        ----------
        kind : {"effects", "profile"}
            Named effects in order of size, or coefficients against their features' positions.
        **options
            Such as `ax`, `units` and `file`; see `enet_path.plots.draw_model`.
        """
        from enet_path.plots import draw_model

        return draw_model(self._record(), kind, **options)

    def _record(self) -> ModelRecord:
        fields = vars(self) | {"values": self._values, "remark": self._remark}
        return ModelRecord._make(fields[name] for name in ModelRecord._fields)

    def __copy__(self) -> "Model":
        return self  # Copying by way of `__getstate__` would lose the data.

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in self.__dict__.items() if k != "coef"} | {"_source": None}

    def __repr__(self) -> str:
        known, name = self.description, ratios.describe(self.l1_ratio, self.response_scale)
        title = ", ".join(filter(None, [f"Model at alpha = {self.alpha:.6g}", name, self._remark]))
        verdict = f"optimality residual {self.kkt_residual:.1e}"
        size = f"{self.n_active:,} of {known.n_features:,} features"
        lines = [title, f"{size}; {verdict if self.converged else 'NOT CERTIFIED'}"]
        table = summary.coefficients(known, self.intercept, self.active_set, self._values)
        return "\n".join([*lines, *summary.modelled_class(known), "", *table])

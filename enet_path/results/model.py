"""One fitted model."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.coefficients import model_table
from enet_path.families import Family
from enet_path.inputs import options
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.response import read_offset, read_response
from enet_path.inputs.strata import match_strata
from enet_path.inputs.tables import make_frame
from enet_path.records import Baseline, Description, Floats, Indices, ModelRecord, PathRecord, Study
from enet_path.records.arrays import read_only
from enet_path.resampling.measures import explained
from enet_path.results import storage, summary
from enet_path.results.assessment import Assessment
from enet_path.results.convergence import warn_unconverged
from enet_path.results.prediction import predict
from enet_path.results.source import Source, require, require_strata
from enet_path.results.survival import baseline_at, can_give_baselines, read_times, require_survival
from enet_path.runtime import memory, parallel
from enet_path.selection import separation
from enet_path.solver.problem import restricted

_PRIVATE = {"values": "_values", "remark": "_remark", "baseline": "_baseline"}  # Of a ModelRecord.


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The model at one penalty.

    Attributes
    ----------
    alpha, l1_ratio : float
    intercept : float, or ndarray of shape (C,) for C classes or responses
    coef : ndarray of shape (p,) or (C, p)
        In the user's units.
    active_set : ndarray
        The features with any non-zero coefficient.
    kkt_residual : float
        The largest violation of optimality over all features. It is NaN for an interpolated
        model, and that of the unpenalised refit for a relaxed one.
    converged : bool
    response_scale : float or None
        What `enet_path.ratios` needs to say what `l1_ratio` amounts to.
    """

    alpha: float
    l1_ratio: float
    intercept: Any
    active_set: Indices
    kkt_residual: float
    converged: bool
    description: Description
    _values: Floats
    _source: Source | None = None
    _remark: str = ""
    response_scale: float | None = None
    _baseline: Baseline | None = None

    def __post_init__(self) -> None:
        vars(self)["active_set"] = read_only(self.active_set)
        if self.description.output_names:
            vars(self)["intercept"] = read_only(self.intercept)

    @classmethod
    def _of(
        cls, record: PathRecord, point: int, whole: "Study | Model", source: Source | None
    ) -> "Model":
        """Return a point of a path that was solved on the same data as `whole`."""
        return cls._from(
            ModelRecord.at(record, point, whole.description, whole.response_scale), source
        )

    @classmethod
    def _from(cls, record: ModelRecord, source: Source | None = None) -> "Model":
        fields = {_PRIVATE.get(name, name): value for name, value in record._asdict().items()}
        return cls(_source=source, **fields)

    @cached_property
    def coef(self) -> Floats:
        """The coefficients, in the user's units."""
        coef = np.zeros((*self.description.output_shape, self.description.n_features))
        coef[..., self.active_set] = self._values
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
    def classes(self) -> np.ndarray | None:
        """The labels of y, if it has any. A binomial model gives the probability of the second."""
        classes = self.description.classes
        return None if classes is None else read_only(classes)

    @property
    def output_names(self) -> tuple[str, ...]:
        """The names of the C classes or responses, if there are several outputs."""
        return self.description.output_names

    @property
    def n_active(self) -> int:
        """The number of features with any non-zero coefficient."""
        return len(self.active_set)

    @property
    def active_groups(self) -> tuple[str, ...]:
        """The names of the groups in the model. Without `feature_groups`, each feature is one."""
        known = self.description
        if known.feature_groups is None:
            return tuple(map(known.name, self.active_set.tolist()))
        return tuple(known.group_names[g] for g in np.unique(known.feature_groups[self.active_set]))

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
            The expected response, the linear predictor, or the likeliest class. For classes the
            mean is a probability, and for a Cox model it is the relative risk, exp(linear).
        offset : float or array of shape (n,) or (n, C), optional
            Required if the fit had one.
        unseen : {"warn", "error", "ignore"}
            What to do about a level that the fit never saw. Unless it is refused, it has no effect
            of its own: against a reference level, it counts as the column's average.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.

        Returns
        -------
        ndarray of shape (n,), or (n, C) for the means or linear predictors of C outputs
        """
        point = self._sparse_coefs(), np.array([self.intercept])
        return predict(self.description, *point, X, kind, offset, unseen, n_jobs)[..., 0]

    def _sparse_coefs(self) -> sparse.csr_array:
        """Return the coefficients as a path of one point holds them."""
        count, p = self.description.n_outputs, self.description.n_features
        coordinates = (p * np.arange(count)[:, None] + self.active_set).ravel()
        parts = self._values.ravel(), coordinates, [0, len(coordinates)]
        return sparse.csr_array(parts, shape=(1, count * p))

    def survival(
        self,
        X: Any,
        times: Any = None,
        *,
        strata: Any = None,
        offset: Any = None,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> Floats:
        """Return a Cox model's probability that each new row survives beyond each time.

        A row keeps its features throughout. Its curve falls at the training rows' event times, and
        stays level after the last.

        Parameters
        ----------
        X, offset, unseen, n_jobs
            As in `predict`.
        times : float or sequence of floats, optional
            In any order. By default, `event_times`.
        strata : label, or array of n labels, optional
            Required if the fit had strata.

        Returns
        -------
        ndarray of shape (n, times)
        """
        require_survival(self.description, "survival()")
        require_aligned(X=X, offset=offset, strata=strata)
        with parallel.limit(n_jobs):
            times = self.event_times if times is None else read_times(times)
            linear = self.predict(X, "linear", offset, unseen=unseen, n_jobs=n_jobs)
            codes = match_strata(strata, self.description.strata, len(linear))
            what = f"an array of {len(linear):,} × {len(times):,} probabilities"
            memory.require(24 * len(linear) * len(times), what, "ask for fewer rows or times")
            return self._hazard.survival(0, linear, times, codes)

    @property
    def event_times(self) -> Floats:
        """The distinct times at which a Cox model's training rows had events, in order."""
        require_survival(self.description, "event_times")
        return np.unique(self._hazard.times)

    @cached_property
    def _hazard(self) -> Baseline:
        purpose = "a survival curve without a saved baseline hazard"
        return self._baseline or baseline_at(require(self._source, purpose), self._sparse_coefs())

    def _kept_baseline(self) -> Baseline | None:
        """Return the baseline hazard, if any, for a copy that will not have the data."""
        known = self._baseline or vars(self).get("_hazard")
        return known or (
            self._hazard if can_give_baselines(self.description, self._source) else None
        )

    def score(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        *,
        strata: Any = None,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> float:
        """Return the share of deviance explained on these rows: R² for the Gaussian family.

        The baseline is the best constant for these rows, added to the offset if there is one.
        Several responses are pooled, so each counts in proportion to its variance.
        """
        family, rows = self._new_rows(X, y, sample_weight, offset, strata, unseen, n_jobs)
        return explained(family, **rows)

    def assess(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        *,
        strata: Any = None,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> Assessment:
        """Return the measures that suit the family, on rows that the fit should not have seen."""
        family, rows = self._new_rows(X, y, sample_weight, offset, strata, unseen, n_jobs)
        return Assessment._of("Assessment on new rows", self.description, family, **rows)

    def _new_rows(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        offset: Any,
        strata: Any,
        unseen: str,
        n_jobs: int | None,
    ) -> tuple[Family, dict[str, Floats]]:
        """Return the family, and the rows as it takes them."""
        require_aligned(X=X, y=y, sample_weight=sample_weight, offset=offset, strata=strata)
        require_strata(known := self.description, strata)
        linear = self.predict(X, "linear", offset, unseen=unseen, n_jobs=n_jobs)
        n, family, outputs = len(linear), known.distribution, known.output_names
        strata = [strata] * n if np.isscalar(strata) else strata
        response, weights, _ = read_response(
            family, y, sample_weight, n, known.classes, strata, outputs
        )
        if (given := response.family.n_outputs(response.y)) != known.n_outputs:
            raise ValueError(f"y must have the fit's {known.n_outputs} column(s), but has {given}")
        offset = read_offset(offset, n, family, outputs)
        return response.family, {
            "y": response.y,
            "weights": weights,
            "offset": offset,
            "linear": linear.T,
        }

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
            refit = self._refit()
        blend = self._blend(refit, 1 - gamma, summary.relaxed(gamma))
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

        def between(ours: Any, theirs: Any) -> Any:
            return (1 - share) * ours + share * theirs

        coef, baseline = between(self.coef, other.coef), None
        active_set = np.flatnonzero(np.atleast_2d(coef).any(axis=0))
        if (
            self._baseline and other._baseline and not self._source
        ):  # The data would give it exactly.
            log_hazards = between(self._baseline.log_hazards, other._baseline.log_hazards)
            baseline = self._baseline._replace(log_hazards=log_hazards)
        return replace(
            self,
            intercept=between(self.intercept, other.intercept),
            active_set=active_set,
            _values=coef[..., active_set],
            _remark=remark,
            _baseline=baseline,
        )

    def to_frame(self, backend: str | None = None, *, zeros: bool = False) -> Any:
        """Return the intercept and the non-zero coefficients as a table, output by output.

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
            a ratio such as `odds_ratio` or `hazard_ratio`; the `class` or `response` that is
            modelled; `group`; and for a level, `n_rows` and the `reference` that it is measured
            against. A Cox model has no intercept.
        """
        return make_frame(model_table(self._record(), zeros), backend)

    def save(
        self, file: str | os.PathLike[str], *, survival: bool = True, n_jobs: int | None = None
    ) -> None:
        """Write this model alone to an `.npz` file, from which `load` returns it.

        Parameters
        ----------
        file : str or path
        survival : bool
            For a Cox model, store the distinct event times and the baseline hazard, which
            `survival` needs.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.
        """
        with parallel.limit(n_jobs):
            baseline = self._kept_baseline() if options.flag(survival, "survival") else None
        storage.write(self._record()._replace(baseline=baseline), file)

    def plot(self, kind: str | None = "effects", **options: Any) -> Any:
        """Draw a figure.

        Parameters
        ----------
        kind : {"effects", "profile", "survival"}
            Named effects in order of size, coefficients against their features' positions, or a
            Cox model's survival curves for the rows `X`.
        **options
            Such as `ax`, `units` and `file`; see `enet_path.plots.draw_model`.
        """
        from enet_path.plots import draw_model

        return draw_model(self._record(), kind, self._risks, **options)

    def _risks(self, X: Any, strata: Any, offset: Any) -> tuple[Baseline, Floats, Indices]:
        """Return the baseline hazard, and the linear predictors and strata of rows to draw."""
        require_survival(self.description, "the 'survival' figure")
        if X is None:
            raise ValueError("the 'survival' figure needs the rows to draw curves for, as X=")
        require_aligned(X=X, offset=offset, strata=strata)
        linear = self.predict(X, "linear", offset)
        return self._hazard, linear, match_strata(strata, self.description.strata, len(linear))

    def _record(self) -> ModelRecord:
        return ModelRecord._make(getattr(self, _PRIVATE.get(k, k)) for k in ModelRecord._fields)

    def __copy__(self) -> "Model":
        return self  # Copying by way of `__reduce__` would lose the data.

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._from, (self._record()._replace(baseline=self._kept_baseline()),)

    def __repr__(self) -> str:
        return summary.model(self._record())

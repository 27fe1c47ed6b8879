"""The regularization path."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from enet_path.inputs import options
from enet_path.records import Floats, Indices, Mask, PathRecord
from enet_path.records.arrays import read_only
from enet_path.results import summary
from enet_path.results.base import Result
from enet_path.results.convergence import warn_unconverged
from enet_path.results.model import Model
from enet_path.results.prediction import predict
from enet_path.results.source import require
from enet_path.runtime import memory, parallel
from enet_path.runtime.progress import Progress
from enet_path.selection.criteria import CRITERIA, Criterion
from enet_path.selection.events import Event, find_events
from enet_path.selection.freedom import freedom_cost, hat_matrices
from enet_path.selection.search import point_with_size, with_norm, with_size
from enet_path.solver.paths import solve_at
from enet_path.solver.walk import Walk

QUICK = 0.02  # Seconds within which choosing by a criterion may as well count at every point.


class RegularizationPath(Result):
    """Models at K decreasing values of alpha and one mixing ratio, each with its certificate."""

    @property
    def _record(self) -> PathRecord:
        return self.study.paths[0]

    @property
    def l1_ratio(self) -> float:
        """The mixing ratio: 1 is the lasso and 0 is ridge."""
        return self._record.l1_ratio

    @property
    def alpha_max(self) -> float:
        """The smallest alpha at which every penalised coefficient is zero; inf for ridge."""
        return self._record.alpha_max

    @property
    def alphas(self) -> Floats:
        """The penalty strengths, in decreasing order."""
        return read_only(self._record.alphas)

    @cached_property
    def coefs(self) -> Floats:
        """The (K, p) or (K, C, p) coefficients in the user's units, built on first use."""
        return read_only(self._dense())

    @property
    def standardized_coefs(self) -> Floats:
        """The changes in the linear predictor per standard deviation of each feature."""
        coefs = self._dense()
        coefs *= self.study.description.feature_sds
        return coefs

    @property
    def sparse_coefs(self) -> sparse.csr_array:
        """The coefficients as a sparse array of shape (K, p), or (K, C·p) output by output."""
        coefs = self._record.sparse_coefs
        parts = tuple(map(read_only, (coefs.data, coefs.indices, coefs.indptr)))
        return sparse.csr_array(parts, shape=coefs.shape)

    @property
    def intercepts(self) -> Floats:
        """The intercept at each point: (K,), or (K, C) for several outputs."""
        return read_only(self._record.intercepts)

    @cached_property
    def active_sets(self) -> tuple[Indices, ...]:
        """The features with a non-zero coefficient at each point."""
        coefs = self._record.by_feature
        return tuple(np.split(read_only(coefs.indices), coefs.indptr[1:-1]))

    @property
    def n_active(self) -> Indices:
        """The number of features with a non-zero coefficient at each point."""
        return self._record.n_active

    @property
    def kkt_residuals(self) -> Floats:
        """The largest violation of optimality over all features, at each point."""
        return read_only(self._record.kkt_residuals)

    @property
    def kkt_thresholds(self) -> Floats:
        """The level that each point's residual had to reach."""
        return read_only(self._record.kkt_thresholds)

    @property
    def converged(self) -> Mask:
        """Whether each point is certified."""
        return read_only(self._record.converged)

    @property
    def n_iter(self) -> Indices:
        """The solver's rounds at each point; 0 where its first guess was already optimal."""
        return read_only(self._record.n_iter)

    @property
    def objectives(self) -> Floats:
        """The loss plus the penalty at each point."""
        return read_only(self._record.objectives)

    @property
    def deviance_ratios(self) -> Floats:
        """The share of the featureless model's deviance explained: R² for the Gaussian family."""
        return read_only(self._record.deviance_ratios)

    @property
    def degrees_of_freedom(self) -> Floats:
        """The effective degrees of freedom at each point, intercept apart."""
        return np.array(self._with_freedom().paths[0].degrees_of_freedom)

    def predict(
        self,
        X: Any,
        kind: str = "mean",
        offset: Any = None,
        *,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ) -> np.ndarray:
        """Return what `Model.predict` does at every point, along a last axis of length K."""
        coefs, intercepts = self._record.sparse_coefs, self._record.intercepts
        return predict(self.study.description, coefs, intercepts, X, kind, offset, unseen, n_jobs)

    def at(self, alpha: float, *, interpolate: bool = False, n_jobs: int | None = None) -> Model:
        """Return the model at `alpha`, solved and certified there, on or off the grid.

        Parameters
        ----------
        alpha : float
        interpolate : bool
            Blend the two neighbouring points instead. That needs no data, but is not certified.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.

        Raises
        ------
        ValueError
            If X has changed since the fit, or is needed but was not saved.
        """
        alpha, record = options.number(alpha, "alpha"), self._record
        above = int(np.count_nonzero(record.alphas >= alpha))
        with parallel.limit(n_jobs):
            if above and record.alphas[above - 1] == alpha:
                return self._model(record, above - 1)
            if not interpolate:
                return self._solved(solve_at(self._walk("an alpha off the grid"), record, alpha))
        if above in (0, len(record.alphas)):
            raise ValueError(f"alpha={alpha:g} lies outside the grid, so it cannot be interpolated")
        upper, lower = self._model(record, above - 1), self._model(record, above)
        share = (upper.alpha - alpha) / (upper.alpha - lower.alpha)
        blend = upper._blend(lower, share, "interpolated")
        return replace(blend, alpha=alpha, kkt_residual=np.nan, converged=False)

    def select(
        self,
        rule: str | None = None,
        *,
        n_features: int | None = None,
        l1_norm: float | None = None,
        gamma: float = 0.5,
        n_jobs: int | None = None,
    ) -> Model:
        """Choose a model, in exactly one of three ways.

        Parameters
        ----------
        rule : {"aic", "bic", "ebic"}
            The grid point with the least `criterion`.
        n_features : int
            A model of this size: the best fit in the first stretch of the grid that has it, or
            else a point solved between those of the grid, or past its end.
        l1_norm : float
            The model that spends this budget, measured as the penalty measures it.
        gamma : float
            The extended BIC's weight on the number of candidate features.
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.

        Returns
        -------
        Model
        """
        if sum(choice is not None for choice in (rule, n_features, l1_norm)) != 1:
            raise TypeError("select() takes exactly one of a rule, n_features and l1_norm")
        with parallel.limit(n_jobs):
            if rule is not None:
                return self._model(self._record, self._least(self._criterion(rule, gamma)))
            if n_features is not None:
                return self._of_size(options.count(n_features, "n_features", 0))
            budget = options.number(l1_norm, "l1_norm")
            walk = self._walk("a model of a given L1 norm")
            return self._solved(with_norm(walk, self._record, self.study.description, budget))

    def criterion(self, rule: str, *, gamma: float = 0.5, n_jobs: int | None = None) -> Floats:
        """Return "aic", "bic" or "ebic" at each point, up to a constant. Lower is better."""
        with parallel.limit(n_jobs):
            return self._criterion(rule, gamma).values(self.degrees_of_freedom)

    def events(self, *, n_jobs: int | None = None) -> list[Event]:
        """Return who enters and leaves, from `alpha_max` to the last alpha, at their exact alphas.

        Parameters
        ----------
        n_jobs : int, optional
            The most threads to use, as in `fit_path`.

        Returns
        -------
        list of Event
            Named tuples of `alpha`, `feature` (the name) and `kind` ("enter" or "leave").
        """
        with parallel.limit(n_jobs):
            return list(self._events)

    @cached_property
    def _events(self) -> list[Event]:
        name = self.study.description.name
        source = require(self._source, "events()")
        with Progress(len(self.alphas), None) as progress:
            found = find_events(*source, self.l1_ratio, self._record.alphas, progress)
        return [
            Event(float(alpha), name(j), "enter" if enters else "leave")
            for alpha, j, enters in found
        ]

    def _criterion(self, rule: str, gamma: float) -> Criterion:
        if str(rule).lower() not in CRITERIA:
            hint = "; 'min' and '1se' need cross_validate" if rule in ("min", "1se") else ""
            raise ValueError(f"rule must be 'aic', 'bic' or 'ebic', not {rule!r}{hint}")
        gamma = options.number(gamma, "gamma", 1)
        return Criterion(rule.lower(), self.study.description, self._record, gamma)

    def _least(self, criterion: Criterion) -> int:
        record, known = self._record, self.study.description
        is_known = record.degrees_of_freedom is not None or self.l1_ratio in self._freedom
        if is_known or self._source is None or freedom_cost(record, known) <= QUICK:
            return int(criterion.values(self.degrees_of_freedom).argmin())
        source = require(self._source, "a criterion", reads_x=not self._holds_gram)
        with Progress(len(self), None) as progress:
            return criterion.least(hat_matrices(source.problem, record), progress)

    def _of_size(self, size: int) -> Model:
        if size > (p := self.study.description.n_features):
            raise ValueError(f"no model has {size:,} features, since X has only {p:,}")
        if (point := point_with_size(self._record, size)) is not None:
            return self._model(self._record, point)
        walk = self._walk(f"a model of {size:,} features, which the grid lacks,")
        return self._solved(with_size(walk, self._record, size))

    def _dense(self) -> Floats:
        shape = *self._record.intercepts.shape, self._record.n_features
        what = f"a dense {' × '.join(f'{length:,}' for length in shape)} array"
        memory.require(8 * math.prod(shape), what, "use sparse_coefs")
        return self._record.sparse_coefs.toarray().reshape(shape)

    def _model(self, record: PathRecord, point: int) -> Model:
        return Model._of(record, point, self.study, self._source)

    def _walk(self, purpose: str) -> Walk:
        return require(self._source, purpose).walk(self.l1_ratio)

    def _solved(self, record: PathRecord) -> Model:
        warn_unconverged([record])
        return self._model(record, 0)

    def __len__(self) -> int:
        return len(self._record.alphas)

    def __repr__(self) -> str:
        return summary.path(self.study)

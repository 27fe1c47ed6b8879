"""Estimators for survival times."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from enet_path import Model
from enet_path.estimators.base import PenalizedModel, without_data
from enet_path.estimators.constructors import constructor
from enet_path.estimators.likelihood import AtOnePenalty, CrossValidated
from enet_path.families import Cox


class _Cox(PenalizedModel):
    fit_intercept = False
    ties: str

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @property
    def _family(self) -> Cox:
        return Cox(self.ties)

    def _check_response(self, y: Any) -> Any:
        """Leave y's several forms to the engine. scikit-learn says that it is required."""
        return super()._check_response(y) if y is None else y

    def _take(self, model: Model) -> None:
        super()._take(model)
        self._model = without_data(model)
        self.event_times_ = self._model.event_times

    def predict(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return each row's risk score, its log relative hazard. A higher one fails sooner."""
        return self._linear_predictor(X, offset)

    def predict_survival(
        self, X: Any, times: Any = None, offset: Any = None, strata: Any = None
    ) -> np.ndarray:
        """Return each row's probability of surviving beyond each time, with shape (n, times).

        The times are by default `event_times_`. A fit that had `strata` needs them here.
        """
        check_is_fitted(self)
        options: dict[str, Any] = {"unseen": self.unseen, "n_jobs": self.n_jobs}
        return self._model.survival(self._rows(X), times, strata=strata, offset=offset, **options)

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None, strata: Any = None
    ) -> float:
        """Return Harrell's concordance, or NaN if no two rows can be compared."""
        check_is_fitted(self)
        options: dict[str, Any] = {"strata": strata, "unseen": self.unseen, "n_jobs": self.n_jobs}
        report = self._model.assess(self._rows(X), y, sample_weight, offset, **options)
        return report.metrics["concordance"]


class CoxNet(_Cox, AtOnePenalty):
    """Cox's proportional hazards, with an elastic-net penalty.

    The other parameters are those of `PoissonNet`, less `fit_intercept`.

    Parameters
    ----------
    ties : {"efron", "breslow"}, default="efron"
        The rule for events at the same time.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
        Log hazard ratios.
    event_times_ : ndarray
        The distinct times of the training rows' events.
    l1_ratio_, n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """

    __init__ = constructor(AtOnePenalty, without=["fit_intercept"], ties="efron")

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None, strata: Any = None
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y : array or table of shape (n, 2) or (n, 3), or scikit-survival's structured array
            The columns (time, event) or (start, stop, event).
        sample_weight, offset : array of shape (n,), optional
        strata : array of shape (n,), optional
            Rows with the same label share a baseline hazard.
        """
        return self._fit(X, y, sample_weight=sample_weight, offset=offset, strata=strata)


class CoxNetCV(_Cox, CrossValidated):
    """`CoxNet` at a cross-validated penalty.

    It has `ties`, and the parameters and added attributes of `PoissonNetCV`, less `fit_intercept`.
    The metric is "deviance" or "concordance", and a count of folds spreads the events evenly.
    """

    __init__ = constructor(CrossValidated, without=["fit_intercept"], ties="efron")

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        groups: Any = None,
        strata: Any = None,
        **metadata: Any,
    ) -> Self:
        """Cross-validate, and keep the chosen model of the full data.

        Parameters
        ----------
        X, y, sample_weight, offset, strata
            As in `CoxNet.fit`.
        groups : array of shape (n,), optional
            Rows of one group, such as a subject's, stay in one fold.
        **metadata
            For the splitter, if scikit-learn's metadata routing is enabled.
        """
        vectors = {"sample_weight": sample_weight, "offset": offset, "strata": strata}
        return self._fit(X, y, metadata, groups=groups, **vectors)

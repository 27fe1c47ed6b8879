"""The parameters and `fit` of estimators that have no namesake in scikit-learn.

An estimator is one of these two classes, after a class that sets `_family` and predicts.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import check_random_state

from enet_path.estimators.base import PenalizedModel
from enet_path.estimators.cross_validated import CrossValidatedModel
from enet_path.solver.problem import MAX_ITER


class _Likelihood(PenalizedModel):
    @property
    def penalty(self) -> str:
        """The word "l1", "l2" or "elasticnet", by which `SelectFromModel` recognises a lasso."""
        ratio = getattr(self, "l1_ratio_", self.l1_ratio)
        return (
            "l1" if np.array_equal(ratio, 1) else "l2" if np.array_equal(ratio, 0) else "elasticnet"
        )


class AtOnePenalty(_Likelihood):
    """A fit at one given penalty."""

    alpha: float

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        l1_ratio: float | str = "balanced",
        fit_intercept: bool = True,
        standardize: bool = True,
        penalty_factor: Any = None,
        feature_groups: Any = None,
        adaptive: bool = False,
        impute: bool = False,
        unseen: str = "warn",
        positive: bool = False,
        warm_start: bool = False,
        tol: float = 1e-8,
        max_iter: int = MAX_ITER,
        n_jobs: int | None = None,
    ):
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y, sample_weight : array of shape (n,)
        offset : array of shape (n,), or (n, classes) for more than two classes, optional
            Added to the linear predictor. Prediction then needs an offset too.
        """
        return self._fit(X, y, sample_weight=sample_weight, offset=offset)

    def _fit(self, X: Any, y: Any, **vectors: Any) -> Self:
        X, y = self._check_training_data(X, y, **vectors)
        with self._fitting():
            self._fit_at(X, y, self.alpha, self._warm_start(), **vectors)
        return self


class CrossValidated(_Likelihood, CrossValidatedModel):
    """A fit at the penalty that shuffled folds choose."""

    repeats: int
    metric: Any
    random_state: Any

    def __init__(
        self,
        *,
        l1_ratio: Any = "balanced",
        alphas: Any = 100,
        eps: float | None = None,
        cv: Any = None,
        repeats: int = 1,
        metric: Any = "deviance",
        rule: str = "min",
        relax: bool = False,
        fit_intercept: bool = True,
        standardize: bool = True,
        penalty_factor: Any = None,
        feature_groups: Any = None,
        adaptive: bool = False,
        impute: bool = False,
        unseen: str = "warn",
        positive: bool = False,
        tol: float = 1e-8,
        max_iter: int = MAX_ITER,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ):
        self._store(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        groups: Any = None,
        **metadata: Any,
    ) -> Self:
        """Cross-validate, and keep the chosen model of the full data.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y, sample_weight : array of shape (n,)
        offset : array of shape (n,), or (n, classes) for more than two classes, optional
            Added to the linear predictor. Prediction then needs an offset too.
        groups : array of shape (n,), optional
            Rows of one group stay in one fold.
        **metadata
            For the splitter, if scikit-learn's metadata routing is enabled.
        """
        return self._fit(X, y, metadata, sample_weight=sample_weight, offset=offset, groups=groups)

    def _fit(self, X: Any, y: Any, metadata: dict[str, Any], **vectors: Any) -> Self:
        X, y = self._check_training_data(X, y, **vectors)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = vectors | self._folds(X, y, vectors, metadata)
        options |= {"metric": self.metric, "repeats": self.repeats, "seed": seed}
        with self._fitting():
            losses = self._cross_validate(X, y, **options)
        self._relax()
        self.loss_path_ = losses if len(losses) > 1 else losses[0]
        return self

    def _default_folds(self, y: np.ndarray) -> int:
        rarest = np.unique(y, return_counts=True)[1].min() if is_classifier(self) else len(y)
        return int(np.clip(rarest, 2, 5))

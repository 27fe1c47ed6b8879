"""Several responses that share their features, with scikit-learn's parameters and defaults."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from enet_path import Model
from enet_path.estimators.constructors import constructor
from enet_path.estimators.gaussian import ElasticNet, Lasso
from enet_path.estimators.gaussian_cv import ElasticNetCV, LassoCV
from enet_path.estimators.least_squares import LeastSquares

SINGLE_TASK_ONLY = "positive", "precompute"


class _MultiTask(LeastSquares):
    positive = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags

    def _check_response(self, y: Any) -> np.ndarray:
        y = super()._check_response(y)
        if y.ndim == 1:
            single = type(self).__name__.removeprefix("MultiTask")
            raise ValueError(f"y must have a column for each response; for one, use {single}")
        return y

    def _take(self, model: Model) -> None:
        super()._take(model)
        self.coef_, self.intercept_ = np.atleast_2d(self.coef_), np.atleast_1d(self.intercept_)

    def predict(self, X: Any) -> np.ndarray:
        """Predict every response for each row, with shape (n, responses)."""
        return super().predict(X).reshape(-1, len(self.coef_))


class MultiTaskElasticNet(_MultiTask, ElasticNet):
    """`ElasticNet` for responses that share their features; a replacement for scikit-learn's.

    The lasso part of the penalty is on the norm of each feature's coefficients, so that a feature
    enters for every response at once. The parameters are those of `ElasticNet`, less `positive`
    and `precompute`.

    Attributes
    ----------
    coef_ : ndarray of shape (responses, p)
    intercept_ : ndarray of shape (responses,)
    l1_ratio_, n_iter_, dual_gap_, kkt_residual_
        One number each, for the whole fit.
    """

    __init__ = constructor(ElasticNet, without=SINGLE_TASK_ONLY)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # type: ignore[override]
        """Fit the columns of y together.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y : array of shape (n, responses)
        sample_weight : float or array of shape (n,), optional
        """
        X, y = self._check_training_data(X, y, sample_weight=sample_weight)
        with self._fitting():
            self._fit_with_gap(X, y, sample_weight, self._warm_start())
        return self


class MultiTaskLasso(MultiTaskElasticNet):
    """`MultiTaskElasticNet` with ``l1_ratio=1``; a replacement for scikit-learn's."""

    l1_ratio = 1.0
    __init__ = constructor(Lasso, without=SINGLE_TASK_ONLY)


class MultiTaskElasticNetCV(_MultiTask, ElasticNetCV):
    """`MultiTaskElasticNet` at a cross-validated penalty; a replacement for scikit-learn's.

    The parameters and added attributes are those of `ElasticNetCV`, less `positive` and
    `precompute`. `mse_path_` is averaged over the responses.
    """

    __init__ = constructor(ElasticNetCV, without=SINGLE_TASK_ONLY)


class MultiTaskLassoCV(_MultiTask, LassoCV):
    """`MultiTaskElasticNetCV` with ``l1_ratio=1``; a replacement for scikit-learn's."""

    __init__ = constructor(LassoCV, without=SINGLE_TASK_ONLY)

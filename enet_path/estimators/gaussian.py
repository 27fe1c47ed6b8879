"""`ElasticNet` and `Lasso`, with scikit-learn's parameters and defaults."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import MultiOutputMixin
from sklearn.utils.metadata_routing import UNUSED

from enet_path.estimators.least_squares import LeastSquares


class ElasticNet(MultiOutputMixin, LeastSquares):
    """Least squares with an elastic-net penalty; a replacement for scikit-learn's.

    Parameters
    ----------
    alpha : float, default=1.0
        The strength of the penalty.
    l1_ratio : float, default=0.5
        From 1 (lasso) to 0 (ridge).
    fit_intercept : bool, default=True
    max_iter : int, default=1000
    tol : float, default=1e-4
        The relative optimality residual must reach ``tol / 100``.
    warm_start : bool, default=False
        Start from the last fit's coefficients.
    positive : bool, default=False
        Allow no negative coefficient.
    standardize : bool, default=False
        Penalise coefficients per standard deviation. `coef_` stays in the units of X.
    penalty_factor : array of shape (p,) or dict, optional
        Multiplies each feature's penalty: 0 leaves it unpenalised, and inf excludes it.
    precompute, copy_X, random_state, selection
        Accepted and ignored. The solver picks its own method and never writes to X.

    Attributes
    ----------
    coef_ : ndarray of shape (p,), or (responses, p) if y has several columns
    intercept_, n_iter_, dual_gap_, kkt_residual_
        One number, or one for each response.
    feature_names_ : ndarray of shape (p,)
    n_features_in_, feature_names_in_, sparse_coef_
        As in scikit-learn.
    """

    alpha: float
    __metadata_request__fit: ClassVar = {"check_input": UNUSED}

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        precompute: Any = False,
        max_iter: int = 1000,
        copy_X: bool = True,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
    ):
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """Fit each column of y separately.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y : array of shape (n,) or (n, responses)
        sample_weight : float or array of shape (n,), optional
        check_input : bool
            Ignored: inputs are always checked.
        """
        X, y = self._check_training_data(X, y, multi_output=True)
        weights = None if np.isscalar(sample_weight) else sample_weight
        responses = y.reshape(len(y), -1).T
        starts = self._warm_start()
        if starts is not None and len(starts) != len(responses):
            raise ValueError("with warm_start, y must have as many columns as in the last fit")
        fits = []
        for k, response in enumerate(responses):
            start = None if starts is None else starts[k]
            self._adopt(self._solve(X, response, self.alpha, start, sample_weight=weights))
            self.dual_gap_ = self._duality_gap(X, response, weights, self.alpha, self.l1_ratio)
            fits.append(
                (self.coef_, self.intercept_, self.dual_gap_, self.kkt_residual_, self.n_iter_)
            )
        if len(fits) > 1:
            *arrays, n_iter = map(np.array, zip(*fits, strict=True))
            self.coef_, self.intercept_, self.dual_gap_, self.kkt_residual_ = arrays
            self.n_iter_ = n_iter.tolist()
        elif y.ndim == 2:
            self.intercept_ = np.array([self.intercept_])
        return self


class Lasso(ElasticNet):
    """Least squares with an L1 penalty; a replacement for scikit-learn's.

    This is `ElasticNet` with ``l1_ratio=1``, and has its other parameters and attributes.
    """

    l1_ratio = 1.0

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        precompute: Any = False,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        warm_start: bool = False,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
    ):
        self._store(locals())

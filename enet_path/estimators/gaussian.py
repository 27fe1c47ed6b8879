"""`ElasticNet` and `Lasso`, with scikit-learn's parameters and defaults."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import MultiOutputMixin
from sklearn.utils.metadata_routing import UNUSED

import enet_path
from enet_path.estimators.cross_validated import read_grid
from enet_path.estimators.duality import duality_gaps
from enet_path.estimators.least_squares import LeastSquares

_OF_EACH_RESPONSE = "coef_", "intercept_", "l1_ratio_", "dual_gap_", "kkt_residual_", "n_iter_"


class ElasticNet(MultiOutputMixin, LeastSquares):
    """Least squares with an elastic-net penalty; a replacement for scikit-learn's.

    Parameters
    ----------
    alpha : float, default=1.0
        The strength of the penalty.
    l1_ratio : float or "balanced", default=0.5
        From 1 (lasso) to 0 (ridge). "balanced" is half-way whatever the units of y.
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
    feature_groups : array of shape (p,), dict of lists of features, or "columns", optional
        Features that enter together, as in `fit_path`.
    adaptive : bool, default=False
        Divide the factors by the sizes of a ridge fit's coefficients, as in `fit_path`.
    impute : bool, default=False
        Give a missing number its column's mean, and make a missing category a level.
    unseen : {"warn", "error", "ignore"}, default="warn"
        What `predict` does about a level that the fit never saw, which has no effect of its own.
    n_jobs : int, optional
        The most threads to use, as in `fit_path`.
    precompute, copy_X, random_state, selection
        Accepted and ignored. The solver picks its own method and never writes to X.

    Attributes
    ----------
    coef_ : ndarray of shape (p,), or (responses, p) if y has several columns
    intercept_, l1_ratio_, n_iter_, dual_gap_, kkt_residual_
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
        feature_groups: Any = None,
        adaptive: bool = False,
        impute: bool = False,
        unseen: str = "warn",
        n_jobs: int | None = None,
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
        X, y = self._check_training_data(X, y, sample_weight=sample_weight)
        responses = y.reshape(len(y), -1).T
        starts = self._warm_start()
        if starts is not None and len(starts) != len(responses):
            raise ValueError("with warm_start, y must have as many columns as in the last fit")
        fits = []
        with self._fitting():
            for k, response in enumerate(responses):
                start = None if starts is None else starts[[k]]
                self._fit_with_gap(X, response, sample_weight, start)
                fits.append([getattr(self, name) for name in _OF_EACH_RESPONSE])
        if len(fits) > 1:
            for name, values in zip(_OF_EACH_RESPONSE, zip(*fits, strict=True), strict=True):
                setattr(self, name, list(values) if name == "n_iter_" else np.array(values))
        elif y.ndim == 2:
            self.intercept_ = np.array([self.intercept_])
        return self

    def _fit_with_gap(self, X: Any, y: np.ndarray, sample_weight: Any, start: Any) -> None:
        weights = None if np.isscalar(sample_weight) else sample_weight
        self._fit_at(X, y, self.alpha, start, sample_weight=weights)
        self.dual_gap_ = self._duality_gap(X, y, weights, self.alpha)

    @staticmethod
    def path(
        X: Any,
        y: Any,
        *,
        l1_ratio: float = 0.5,
        eps: float = 1e-3,
        alphas: Any = None,
        n_alphas: int = 100,
        coef_init: Any = None,
        sample_weight: Any = None,
        return_n_iter: bool = False,
        verbose: int = False,
        Xy: Any = None,
        check_input: bool = True,
        **parameters: Any,
    ) -> tuple[Any, ...]:
        """Compute a path without an intercept, as scikit-learn's `enet_path` does.

        Parameters
        ----------
        X, y, sample_weight
            As in `fit`, but the columns of y share their features.
        l1_ratio, eps, alphas, verbose
            As in `ElasticNetCV`.
        n_alphas : int, default=100
            The size of the grid, if `alphas` is not given.
        coef_init : array of shape (p,) or (responses, p), optional
            Where to start.
        return_n_iter : bool, default=False
        Xy, check_input
            Accepted and ignored.
        **parameters
            Those of `ElasticNet`, such as `positive` and `tol`.

        Returns
        -------
        alphas : ndarray of shape (K,)
        coefs : ndarray of shape (p, K), or (responses, p, K) if y has columns
        dual_gaps : ndarray of shape (K,)
        n_iters : list of int, if `return_n_iter`
        """
        model = ElasticNet(l1_ratio=l1_ratio, fit_intercept=False, **parameters)
        X, y = model._check_training_data(X, y, sample_weight=sample_weight)
        if coef_init is not None and y.shape[1:] == (1,):
            coef_init = np.ravel(coef_init)
        grid, copies = read_grid(n_alphas if alphas is None else alphas, eps)
        options: dict[str, Any] = model._options() | grid | {"progress": bool(verbose)}
        with model._fitting():
            path = enet_path.fit_path(X, y, sample_weight=sample_weight, start=coef_init, **options)
            gaps = duality_gaps(
                path.study.description,
                X,
                y,
                sample_weight,
                coefs=path.coefs,
                intercepts=path.intercepts,
                alphas=path.alphas,
                l1_ratio=path.l1_ratio,
            )
        coefs = np.moveaxis(path.coefs, 0, -1).reshape(*y.shape[1:], -1, len(path.alphas))
        found = [np.repeat(each, copies, axis=-1) for each in (path.alphas, coefs, gaps)]
        n_iters = np.repeat(path.n_iter + 1, copies).tolist()
        return (*found, n_iters) if return_n_iter else tuple(found)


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
        feature_groups: Any = None,
        adaptive: bool = False,
        impute: bool = False,
        unseen: str = "warn",
        n_jobs: int | None = None,
    ):
        self._store(locals())

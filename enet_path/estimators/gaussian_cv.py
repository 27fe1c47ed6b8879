"""`ElasticNetCV` and `LassoCV`, with scikit-learn's parameters and defaults."""

from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.model_selection import check_cv

from enet_path.estimators.cross_validated import CrossValidatedModel
from enet_path.estimators.gaussian import ElasticNet
from enet_path.estimators.least_squares import LeastSquares


class ElasticNetCV(LeastSquares, CrossValidatedModel):
    """`ElasticNet` at a cross-validated penalty; a replacement for scikit-learn's.

    Parameters
    ----------
    l1_ratio : float, sequence of float, "balanced" or "all", default=0.5
        The mixing ratios to try, from 1 (lasso) to 0 (ridge). The words suit any units of y.
    eps : float or None, default=1e-3
        The grid's last alpha over its first. None gives the grid of `cross_validate`, which
        reaches a nearly unpenalised fit whatever the units of y.
    alphas : int or array, default=100
        The size of the grid, or the grid itself.
    cv : int, splitter or iterable of index pairs, optional
        As in scikit-learn: by default five consecutive blocks of rows.
    rule : {"min", "1se"}, default="min"
        Take the least loss, or the sparsest model within one standard error of it.
    relax : bool, default=False
        Also tune how far to undo the shrinkage, as in `cross_validate`.
    verbose : bool or int, default=0
        Show a progress bar.
    fit_intercept, max_iter, tol, positive, n_jobs
        As in `ElasticNet`.
    standardize, penalty_factor, feature_groups, adaptive, impute, unseen
        As in `ElasticNet`.
    precompute, copy_X, random_state, selection
        Accepted and ignored.

    Attributes
    ----------
    alpha_, l1_ratio_ : float
        The chosen penalty.
    gamma_ : float
        The penalised fit's share of `coef_`, which is 1 unless `relax` is set.
    alphas_ : ndarray of shape (alphas,) or (ratios, alphas)
    mse_path_ : ndarray of shape (alphas, folds) or (ratios, alphas, folds)
        Axes of length one are dropped.
    path_ : RegularizationPath
        The full-data path at the chosen ratio.
    result_
        All that `cross_validate` returned, with its ``plot``, ``explore`` and ``save``.
        Neither this nor `path_` holds X: call their ``with_data`` to solve new points.
    coef_, intercept_, n_iter_, dual_gap_, kkt_residual_, feature_names_
        As in `ElasticNet`, for the chosen model. The gap and residual are from before any relaxing.
    """

    verbose: int
    path = staticmethod(ElasticNet.path)

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        eps: float | None = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        cv: Any = None,
        copy_X: bool = True,
        verbose: int = 0,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
        feature_groups: Any = None,
        adaptive: bool = False,
        impute: bool = False,
        unseen: str = "warn",
        rule: str = "min",
        relax: bool = False,
    ):
        self._store(locals())

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **metadata: Any
    ) -> Self:
        """Cross-validate, and keep the chosen model of the full data.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y : array of shape (n,), or (n, responses) for the multi-task estimators
        sample_weight : float or array of shape (n,), optional
        groups : array of shape (n,), optional
            Rows of one group stay in one fold.
        **metadata
            For the splitter, if scikit-learn's metadata routing is enabled.
        """
        weights = None if np.isscalar(sample_weight) else sample_weight
        vectors = {"sample_weight": weights, "groups": groups}
        X, y = self._check_training_data(X, y, **vectors)
        options = vectors | self._folds(X, y, vectors, metadata)
        # scikit-learn's folds for a count would ignore the groups.
        if isinstance(options["folds"], Integral) and groups is None:
            options["folds"] = check_cv(options["folds"])
        with self._fitting():
            losses = self._cross_validate(X, y, progress=bool(self.verbose), **options)
            self.dual_gap_ = self._duality_gap(X, y, weights, self.alpha_)
        self._relax()
        self.mse_path_ = losses.squeeze()
        return self

    def _choose(self) -> tuple[int, int]:
        if self.rule != "min" or self.relax:
            return super()._choose()
        # scikit-learn counts every fold equally, where the engine weighs each by its size.
        losses = [curve.fold_losses.mean(axis=0) for curve in self.result_.study.curves]
        best = int(np.argmin([loss.min() for loss in losses]))
        return best, int(losses[best].argmin())


class LassoCV(ElasticNetCV):
    """`Lasso` at a cross-validated penalty; a replacement for scikit-learn's.

    This is `ElasticNetCV` with ``l1_ratio=1``, and has its other parameters and attributes.
    """

    l1_ratio = 1.0
    path = staticmethod(partial(ElasticNet.path, l1_ratio=1.0))

    def __init__(
        self,
        *,
        eps: float | None = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        copy_X: bool = True,
        cv: Any = None,
        verbose: int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
        standardize: bool = False,
        penalty_factor: Any = None,
        feature_groups: Any = None,
        adaptive: bool = False,
        impute: bool = False,
        unseen: str = "warn",
        rule: str = "min",
        relax: bool = False,
    ):
        self._store(locals())

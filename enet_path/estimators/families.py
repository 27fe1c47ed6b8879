"""Estimators for yes/no and count responses."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.metrics import accuracy_score, d2_tweedie_score
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets

from enet_path.estimators.base import CrossValidatedModel, PenalizedModel
from enet_path.solver.problem import MAX_ITER


class _AtOnePenalty(PenalizedModel):
    alpha: float

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        standardize: bool = True,
        penalty_factor: Any = None,
        positive: bool = False,
        warm_start: bool = False,
        tol: float = 1e-8,
        max_iter: int = MAX_ITER,
    ):
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y, sample_weight : array of shape (n,)
        offset : array of shape (n,), optional
            Added to the linear predictor. Prediction then needs an offset too.
        """
        X, y = self._check_training_data(X, y)
        starts = self._warm_start()
        start = None if starts is None else starts[0]
        self._adopt(
            self._solve(X, y, self.alpha, start, sample_weight=sample_weight, offset=offset)
        )
        return self


class _CrossValidated(CrossValidatedModel):
    metric: Any
    random_state: Any

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        alphas: Any = 100,
        eps: float | None = None,
        cv: Any = None,
        metric: Any = "deviance",
        rule: str = "min",
        fit_intercept: bool = True,
        standardize: bool = True,
        penalty_factor: Any = None,
        positive: bool = False,
        tol: float = 1e-8,
        max_iter: int = MAX_ITER,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ):
        self._store(locals())

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None, groups: Any = None
    ) -> Self:
        """Cross-validate, and keep the chosen model of the full data.

        Parameters
        ----------
        X : array, sparse matrix or table of shape (n, p)
        y, sample_weight : array of shape (n,)
        offset : array of shape (n,), optional
            Added to the linear predictor. Prediction then needs an offset too.
        groups : array of shape (n,), optional
            Rows of one group stay in one fold.
        """
        X, y = self._check_training_data(X, y)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        folds = self.cv
        if folds is None:
            rarest = np.unique(y, return_counts=True)[1].min() if is_classifier(self) else len(y)
            folds = int(np.clip(rarest, 2, 5))
        vectors = {"sample_weight": sample_weight, "offset": offset, "groups": groups}
        self.loss_path_ = self._cross_validate(
            X, y, folds=folds, metric=self.metric, seed=seed, **vectors
        )
        return self


class _Logistic(ClassifierMixin, PenalizedModel):
    _family = "binomial"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _check_training_data(self, X: Any, y: Any, **checks: bool) -> tuple[Any, np.ndarray]:
        X, y = super()._check_training_data(X, y, **checks)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported, but y has {len(self.classes_)} "
                "classes. Wrap the estimator in OneVsRestClassifier."
            )
        return X, y

    def decision_function(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the log odds of ``classes_[1]`` for each row."""
        return self._linear_predictor(X, offset)

    def predict(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the more probable class for each row."""
        second = self.decision_function(X, offset) > 0
        return self.classes_[second.astype(int)]

    def predict_proba(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the probabilities of both classes, with shape (n, 2)."""
        return expit(np.outer(self.decision_function(X, offset), [-1, 1]))

    def predict_log_proba(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the logarithm of `predict_proba`, without underflow."""
        return log_expit(np.outer(self.decision_function(X, offset), [-1, 1]))

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """Return the share of rows that `predict` gets right."""
        return accuracy_score(y, self.predict(X, offset), sample_weight=sample_weight)


class _Poisson(RegressorMixin, PenalizedModel):
    _family = "poisson"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def predict(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the expected count for each row."""
        return np.exp(self._linear_predictor(X, offset))

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """Return D², the share of the Poisson deviance about the mean of y that is explained."""
        return d2_tweedie_score(y, self.predict(X, offset), sample_weight=sample_weight, power=1)


class LogisticNet(_Logistic, _AtOnePenalty):
    """Logistic regression for two classes, with an elastic-net penalty.

    Parameters
    ----------
    alpha : float, default=0.01
        The strength of the penalty, which is added to the mean negative log-likelihood.
    l1_ratio, fit_intercept, standardize, penalty_factor, tol, max_iter
        As in `fit_path`. Features are standardised by default, and `tol` is 1e-8.
    positive : bool, default=False
        Allow no negative coefficient.
    warm_start : bool, default=False
        Start from the last fit's coefficients.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    coef_ : ndarray of shape (1, p)
    intercept_ : ndarray of shape (1,)
    n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """


class LogisticNetCV(_Logistic, _CrossValidated):
    """`LogisticNet` at a cross-validated penalty.

    Parameters
    ----------
    l1_ratio, alphas, eps, rule, n_jobs
        As in `ElasticNetCV`, but the default grid is that of `cross_validate`.
    cv : int, splitter or iterable of index pairs, optional
        A count gives shuffled folds, stratified by class. The default is five, or as many as the
        rarer class has rows if that is fewer.
    metric : {"deviance", "auc", "error", "mse", "mae"} or callable, default="deviance"
    random_state : int, RandomState or None, default=0
        Seeds the folds.
    fit_intercept, standardize, penalty_factor, positive, tol, max_iter
        As in `LogisticNet`.

    Attributes
    ----------
    loss_path_ : ndarray of shape (alphas, folds) or (ratios, alphas, folds)
    alpha_, l1_ratio_, alphas_, path_, result_
        As in `ElasticNetCV`. The chosen model has the attributes of `LogisticNet`.
    """


class PoissonNet(_Poisson, _AtOnePenalty):
    """Poisson regression for counts, with a log link and an elastic-net penalty.

    The parameters are those of `LogisticNet`. For rates, give log exposure as the offset.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
    intercept_, n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """


class PoissonNetCV(_Poisson, _CrossValidated):
    """`PoissonNet` at a cross-validated penalty.

    The parameters and added attributes are those of `LogisticNetCV`. The metric can be
    "deviance", "mse", "mae" or a callable.
    """

"""Estimators for yes/no and count responses."""

from typing import Any

import numpy as np
from scipy.special import expit, log_expit
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, d2_tweedie_score
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from enet_path.estimators.base import PenalizedModel
from enet_path.estimators.likelihood import AtOnePenalty, CrossValidated
from enet_path.inputs.alignment import require_aligned


class _Logistic(ClassifierMixin, PenalizedModel):
    _family = "binomial"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _check_response(self, y: Any) -> np.ndarray:
        y = super()._check_response(y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)  # Sorted even if y declares an order: scorers assume so.
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported, but y has {len(self.classes_)} "
                "classes. Wrap the estimator in OneVsRestClassifier."
            )
        return y

    def _adopt(self, path: Any, point: int = 0) -> None:
        super()._adopt(path, point)
        self.coef_, self.intercept_ = self.coef_[np.newaxis], np.array([self.intercept_])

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
        require_aligned(X=X, y=y, sample_weight=sample_weight)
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
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        return d2_tweedie_score(y, self.predict(X, offset), sample_weight=sample_weight, power=1)


class LogisticNet(_Logistic, AtOnePenalty):
    """Logistic regression for two classes, with an elastic-net penalty.

    Parameters
    ----------
    alpha : float, default=0.01
        The strength of the penalty, which is added to the mean negative log-likelihood.
    l1_ratio, fit_intercept, standardize, penalty_factor, adaptive, impute, tol, max_iter, n_jobs
        As in `fit_path`, with its defaults, except that `tol` is 1e-8.
    unseen : {"warn", "error", "ignore"}, default="warn"
        As in `ElasticNet`.
    positive : bool, default=False
        Allow no negative coefficient.
    warm_start : bool, default=False
        Start from the last fit's coefficients.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    coef_ : ndarray of shape (1, p)
    intercept_ : ndarray of shape (1,)
    l1_ratio_, n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """


class LogisticNetCV(_Logistic, CrossValidated):
    """`LogisticNet` at a cross-validated penalty.

    Parameters
    ----------
    l1_ratio, alphas, eps, rule, relax
        As in `ElasticNetCV`, but the default ratio and grid are those of `cross_validate`.
    cv : int, splitter or iterable of index pairs, optional
        A count gives shuffled folds, stratified by class. The default is five, or as many as the
        rarer class has rows if that is fewer.
    repeats : int, default=1
        Shuffles of the rows, if `cv` is a count.
    metric : {"deviance", "auc", "error", "mse", "mae"} or callable, default="deviance"
    n_jobs : int, optional
    random_state : int, RandomState or None, default=0
        Seeds the folds.
    fit_intercept, standardize, penalty_factor, positive, adaptive, impute, unseen, tol, max_iter
        As in `LogisticNet`.

    Attributes
    ----------
    loss_path_ : ndarray of shape (alphas, folds) or (ratios, alphas, folds)
    alpha_, l1_ratio_, gamma_, alphas_, path_, result_
        As in `ElasticNetCV`. The chosen model has the attributes of `LogisticNet`.
    """


class PoissonNet(_Poisson, AtOnePenalty):
    """Poisson regression for counts, with a log link and an elastic-net penalty.

    The parameters are those of `LogisticNet`. For rates, give log exposure as the offset.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
    intercept_, l1_ratio_, n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """


class PoissonNetCV(_Poisson, CrossValidated):
    """`PoissonNet` at a cross-validated penalty.

    The parameters and added attributes are those of `LogisticNetCV`. The metric can be
    "deviance", "mse", "mae" or a callable.
    """

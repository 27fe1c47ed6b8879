"""Estimators for two or more classes."""

from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets

from enet_path import Model
from enet_path.estimators.base import PenalizedModel
from enet_path.estimators.constructors import constructor
from enet_path.estimators.likelihood import AtOnePenalty, CrossValidated
from enet_path.inputs.alignment import require_aligned
from enet_path.inputs.order import in_order


class _Logistic(ClassifierMixin, PenalizedModel):
    joint: bool

    @property
    def _family(self) -> str:
        return "multinomial" if len(self.classes_) > 2 else "binomial"

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"joint": self.joint}

    def _check_response(self, y: Any) -> np.ndarray:
        y = super()._check_response(y)
        check_classification_targets(y)
        # Sorted even if y declares an order: scorers assume so.
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = self.classes_.tolist()
        return y if in_order(labels) == labels else codes  # The engine would put "2" before "10".

    def _take(self, model: Model) -> None:
        super()._take(model)
        self.coef_, self.intercept_ = np.atleast_2d(self.coef_), np.atleast_1d(self.intercept_)

    def decision_function(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the log odds of ``classes_[1]``, or with more classes a score for each of them."""
        return self._linear_predictor(X, offset)

    def _class_scores(self, X: Any, offset: Any) -> np.ndarray:
        """Return each class's log probability, but for a constant in each row."""
        scores = self.decision_function(X, offset)
        return scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores])

    def predict(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the most probable class for each row."""
        places = self._class_scores(X, offset).argmax(axis=1)
        return self.classes_[places]

    def predict_proba(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the probability of each of `classes_`, with shape (n, classes)."""
        return softmax(self._class_scores(X, offset), axis=1)

    def predict_log_proba(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the logarithm of `predict_proba`, without underflow."""
        return log_softmax(self._class_scores(X, offset), axis=1)

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """Return the share of rows that `predict` gets right."""
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        return accuracy_score(y, self.predict(X, offset), sample_weight=sample_weight)


class LogisticNet(_Logistic, AtOnePenalty):
    """Logistic regression, multinomial for more than two classes, with an elastic-net penalty.

    Parameters
    ----------
    alpha : float, default=0.01
        The strength of the penalty, which is added to the mean negative log-likelihood.
    l1_ratio, fit_intercept, standardize, penalty_factor, feature_groups, adaptive, impute, n_jobs
        As in `fit_path`, with its defaults.
    tol, max_iter
        As in `fit_path`, except that `tol` is 1e-8.
    joint : bool, default=True
        With more than two classes, whether a feature enters for all of them at once. False gives
        the penalty of scikit-learn's `LogisticRegression`.
    unseen : {"warn", "error", "ignore"}, default="warn"
        As in `ElasticNet`.
    positive : bool, default=False
        Allow no negative coefficient.
    warm_start : bool, default=False
        Start from the last fit's coefficients.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    coef_ : ndarray of shape (1, p) for two classes, or else (classes, p)
    intercept_ : ndarray of shape (1,) or (classes,)
    l1_ratio_, n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """

    __init__ = constructor(AtOnePenalty, joint=True)


class LogisticNetCV(_Logistic, CrossValidated):
    """`LogisticNet` at a cross-validated penalty.

    Parameters
    ----------
    l1_ratio, alphas, eps, rule, relax
        As in `ElasticNetCV`, but the default ratio and grid are those of `cross_validate`.
    cv : int, splitter or iterable of index pairs, optional
        A count gives shuffled folds, stratified by class. The default is five, or as many as the
        rarest class has rows if that is fewer.
    repeats : int, default=1
        Shuffles of the rows, if `cv` is a count.
    metric : {"deviance", "auc", "error", "mse", "mae"} or callable, default="deviance"
    n_jobs : int, optional
    random_state : int, RandomState or None, default=0
        Seeds the folds.
    fit_intercept, standardize, penalty_factor, feature_groups, joint, positive
        As in `LogisticNet`.
    adaptive, impute, unseen, tol, max_iter
        As in `LogisticNet`.

    Attributes
    ----------
    loss_path_ : ndarray of shape (alphas, folds) or (ratios, alphas, folds)
    alpha_, l1_ratio_, gamma_, alphas_, path_, result_
        As in `ElasticNetCV`. The chosen model has the attributes of `LogisticNet`.
    """

    __init__ = constructor(CrossValidated, joint=True)

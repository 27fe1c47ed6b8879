"""Estimators for counts and amounts, which have a log link."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import d2_tweedie_score
from sklearn.utils import Tags

from enet_path.estimators.base import PenalizedModel
from enet_path.estimators.constructors import constructor
from enet_path.estimators.likelihood import AtOnePenalty, CrossValidated
from enet_path.families import Poisson, Tweedie
from enet_path.inputs.alignment import require_aligned


class _LogLink(RegressorMixin, PenalizedModel):
    power: float  # The variance is proportional to this power of the mean.

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def predict(self, X: Any, offset: Any = None) -> np.ndarray:
        """Return the expected count or amount for each row."""
        return np.exp(self._linear_predictor(X, offset))

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """Return D², the share of the deviance about the mean of y that is explained."""
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        predicted = self.predict(X, offset)
        return d2_tweedie_score(y, predicted, sample_weight=sample_weight, power=self.power)


class _Poisson(_LogLink):
    _family = Poisson()
    power = 1


class _Tweedie(_LogLink):
    @property
    def _family(self) -> Tweedie:
        return Tweedie(self.power)


class PoissonNet(_Poisson, AtOnePenalty):
    """Poisson regression for counts, with a log link and an elastic-net penalty.

    The parameters are those of `LogisticNet`, less `joint`. For rates, give log exposure as the
    offset.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
    intercept_, l1_ratio_, n_iter_, kkt_residual_, feature_names_
        As in `ElasticNet`.
    """


class PoissonNetCV(_Poisson, CrossValidated):
    """`PoissonNet` at a cross-validated penalty.

    The parameters and added attributes are those of `LogisticNetCV`, less `joint`. The metric can
    be "deviance", "mse", "mae" or a callable.
    """


class TweedieNet(_Tweedie, AtOnePenalty):
    """Regression for amounts such as costs or claims, with a log link and an elastic-net penalty.

    The attributes, and all the other parameters, are those of `PoissonNet`.

    Parameters
    ----------
    power : float, default=1.5
        The variance is proportional to this power of the mean. It runs from 1, which is Poisson
        regression, to 2, which is gamma regression and allows no zeros.
    """

    __init__ = constructor(AtOnePenalty, power=1.5)


class TweedieNetCV(_Tweedie, CrossValidated):
    """`TweedieNet` at a cross-validated penalty.

    It has `power`, which is not tuned, and the parameters and attributes of `PoissonNetCV`.
    """

    __init__ = constructor(CrossValidated, power=1.5)

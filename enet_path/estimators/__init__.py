"""scikit-learn estimators: thin layers over `fit_path` and `cross_validate`."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("the estimators need scikit-learn: pip install 'enet-path[sklearn]'")

from enet_path.estimators.cox import CoxNet, CoxNetCV
from enet_path.estimators.gaussian import ElasticNet, Lasso
from enet_path.estimators.gaussian_cv import ElasticNetCV, LassoCV
from enet_path.estimators.log_link import PoissonNet, PoissonNetCV, TweedieNet, TweedieNetCV
from enet_path.estimators.logistic import LogisticNet, LogisticNetCV
from enet_path.estimators.multi_task import (
    MultiTaskElasticNet,
    MultiTaskElasticNetCV,
    MultiTaskLasso,
    MultiTaskLassoCV,
)

__all__ = [
    "CoxNet",
    "CoxNetCV",
    "ElasticNet",
    "ElasticNetCV",
    "Lasso",
    "LassoCV",
    "LogisticNet",
    "LogisticNetCV",
    "MultiTaskElasticNet",
    "MultiTaskElasticNetCV",
    "MultiTaskLasso",
    "MultiTaskLassoCV",
    "PoissonNet",
    "PoissonNetCV",
    "TweedieNet",
    "TweedieNetCV",
]

"""scikit-learn estimators: thin layers over `fit_path` and `cross_validate`."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("the estimators need scikit-learn: pip install 'enet-path[sklearn]'")

from enet_path.estimators.families import LogisticNet, LogisticNetCV, PoissonNet, PoissonNetCV
from enet_path.estimators.gaussian import ElasticNet, Lasso
from enet_path.estimators.gaussian_cv import ElasticNetCV, LassoCV

__all__ = [
    "ElasticNet",
    "ElasticNetCV",
    "Lasso",
    "LassoCV",
    "LogisticNet",
    "LogisticNetCV",
    "PoissonNet",
    "PoissonNetCV",
]

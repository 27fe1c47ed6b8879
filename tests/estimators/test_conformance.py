import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from enet_path import estimators


def as_survival(y):
    """The checks make a y of one column. Take it for times, and censor the longest."""
    if y is None or (times := np.asarray(y)).ndim != 1 or not times.size:
        return y
    return np.column_stack([times, (times < times.max()) | (times == times.min())])


class OnOneColumn:
    def _check_response(self, y):
        return super()._check_response(as_survival(y))

    def score(self, X, y, sample_weight=None):
        return super().score(X, as_survival(y), sample_weight)


class CoxNet(OnOneColumn, estimators.CoxNet):
    pass


class CoxNetCV(OnOneColumn, estimators.CoxNetCV):
    pass


CLASSES = {name: getattr(estimators, name) for name in estimators.__all__}
CLASSES |= {"CoxNet": CoxNet, "CoxNetCV": CoxNetCV}
ESTIMATORS = [make() for make in CLASSES.values()] + [
    CoxNet(ties="breslow"),
    CoxNetCV(ties="breslow"),
]


def expected_failures(estimator):
    if getattr(estimator, "ties", None) != "efron":
        return {}
    reason = "Efron's rule counts a repeated event as a tie, which a weight is not"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures, xfail_strict=True)
def test_scikit_learns_checks(estimator, check):
    check(estimator)

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from enet_path import estimators


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
@parametrize_with_checks([getattr(estimators, name)() for name in estimators.__all__])
def test_scikit_learns_checks(estimator, check):
    check(estimator)

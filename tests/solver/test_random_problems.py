import pytest

from tests import fuzz


@pytest.mark.parametrize("seed", range(300))
def test_a_random_problem_is_certified_or_clearly_refused(seed):
    assert fuzz.check(seed) in fuzz.SOUND, fuzz.describe(seed)

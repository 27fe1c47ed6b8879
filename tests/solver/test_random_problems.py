import pytest

from tests import fuzz

ONCE_FAILED = 355, 373, 506, 513, 568, 737, 803, 1376, 1567, 2393, 2845, 15006, 16144, 19414, 31215


@pytest.mark.parametrize("seed", [*range(300), *ONCE_FAILED])
def test_a_random_problem_is_certified_or_clearly_refused(seed):
    assert fuzz.check(seed) in fuzz.SOUND, fuzz.describe(seed)


@pytest.mark.parametrize("seed", [*range(40), 1790, 1916])
def test_a_large_random_problem_is_certified_or_clearly_refused(seed):
    assert fuzz.check(seed, large=True) in fuzz.SOUND, fuzz.describe(seed, large=True)

import pytest

from tests import fuzz

HARD = 355, 373, 506, 513, 568, 737, 803, 1376, 1567, 2393, 2845, 15006, 16144, 19414, 31215


def assert_sound(seed, **kind):
    assert fuzz.check(seed, **kind) in fuzz.SOUND, fuzz.describe(seed, **kind)


@pytest.mark.parametrize("seed", [*range(150), *HARD])
def test_a_basic_problem_is_certified_or_clearly_refused(seed):
    assert_sound(seed, basic=True)


@pytest.mark.parametrize("seed", [*range(120), 360, 3586, 4457, 5738, 10073, 11022, 12151])
def test_any_model_is_certified_or_clearly_refused(seed):
    assert_sound(seed)


@pytest.mark.parametrize("seed", [*range(16), 1790, 1916])
def test_a_large_basic_problem_is_certified_or_clearly_refused(seed):
    assert_sound(seed, basic=True, large=True)


@pytest.mark.parametrize("seed", range(4))
def test_any_large_model_is_certified_or_clearly_refused(seed):
    assert_sound(seed, large=True)


@pytest.mark.parametrize("seed", [20905, 24255, 26894])
def test_huge_effects_that_cancel_are_kept_without_a_penalty(seed):
    assert fuzz.check(seed) == "certified", fuzz.describe(seed)

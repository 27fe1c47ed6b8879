import pytest

from tests import fuzz

HARD = 355, 373, 506, 513, 568, 737, 803, 1376, 1567, 2393, 2845, 15006, 16144, 19414, 31215
LAX = pytest.mark.xfail(reason="a group's rounding floor is too high")
STALLS = pytest.mark.xfail(reason="the solver stalls", run=False)


def seeds(numbers, marks):
    return [pytest.param(seed, marks=marks.get(seed, ())) for seed in numbers]


def assert_sound(seed, **kind):
    assert fuzz.check(seed, **kind) in fuzz.SOUND, fuzz.describe(seed, **kind)


@pytest.mark.parametrize("seed", [*range(150), *HARD])
def test_a_basic_problem_is_certified_or_clearly_refused(seed):
    assert_sound(seed, basic=True)


@pytest.mark.parametrize("seed", seeds(range(120), {24: LAX, 28: LAX, 64: STALLS, 72: STALLS}))
def test_any_model_is_certified_or_clearly_refused(seed):
    assert_sound(seed)


@pytest.mark.parametrize("seed", seeds([*range(16), 1790, 1916], {13: STALLS, 1790: STALLS}))
def test_a_large_basic_problem_is_certified_or_clearly_refused(seed):
    assert_sound(seed, basic=True, large=True)


@pytest.mark.parametrize("seed", seeds(range(10), {4: STALLS}))
def test_any_large_model_is_certified_or_clearly_refused(seed):
    assert_sound(seed, large=True)

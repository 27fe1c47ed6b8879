"""The exponential and the logarithm of lanes, right to a few units in the last place."""

import math

from enet_path.kernels.compiler.jit import inlined
from enet_path.kernels.compiler.lanes import Lanes, binary_exponent, power_of_two, spread, where

LN2, ROOT2 = math.log(2), math.sqrt(2)
LARGEST_EXPONENT = 700.0  # Its exponential is near the largest double.

# Series, from the last term that a double can hold down to the first.
_EXP_TERMS = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_LOG_TERMS = tuple(2 / k for k in range(19, 0, -2))


@inlined
def _polynomial(terms: tuple[float, ...], x: Lanes) -> Lanes:
    """Sum the odd and the even powers side by side, which halves the wait for the result."""
    square, odd, even = x * x, spread(terms[0]), spread(terms[1])
    for k in range(1, len(terms) // 2):
        odd, even = odd * square + terms[2 * k], even * square + terms[2 * k + 1]
    return odd * x + even


@inlined
def exp(x: Lanes) -> Lanes:
    """Return eˣ, with x held within ±LARGEST_EXPONENT."""
    x = min(max(x, -LARGEST_EXPONENT), LARGEST_EXPONENT)
    doublings = round(x * (1 / LN2))
    return _polynomial(_EXP_TERMS, x - doublings * LN2) * power_of_two(doublings)


@inlined
def _log_ratio(s: Lanes) -> Lanes:
    """Return log((1 + s) / (1 − s)), for a ratio within a factor √2 of one."""
    return _polynomial(_LOG_TERMS, s * s) * s


@inlined
def log(x: Lanes) -> Lanes:
    """Return the logarithm of a positive number."""
    doublings = binary_exponent(x * ROOT2)
    rest = x * power_of_two(-doublings)
    return doublings * LN2 + _log_ratio((rest - 1) / (rest + 1))


@inlined
def log1p(x: Lanes) -> Lanes:
    """Return log(1 + x) for x from 0 to 1, however small."""
    halved = x > ROOT2 - 1
    return halved * LN2 + _log_ratio((x - halved) / (x + 2 + halved))


@inlined
def logistic(linear: Lanes, y: float) -> tuple[Lanes, Lanes, Lanes]:
    """Return log(1 + exp(linear)) − y · linear, and its two derivatives.

    They go by way of the less likely class, whose probability keeps its precision when tiny.
    """
    odds = exp(-abs(linear))
    likelier = 1 / (1 + odds)
    rarer, miss = odds * likelier, where(linear > 0, 1 - y, -y)
    return log1p(odds) + miss * linear, miss + where(linear > 0, -rarer, rarer), rarer * likelier

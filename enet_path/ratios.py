"""Mixing ratios that suit the response, and the words for them.

The lasso term of the penalty grows with y's units and the ridge term with their square. So a ratio
r does for a response of scale s what odds of r / (1 − r) / s would do for one of scale 1. The
ladder …, 0.01, 0.1, 0.5, 0.9, 0.99, … multiplies those odds by about ten at each rung.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

WORDS = "balanced", "all"
LARGE_SCALE = 30  # Below this, the ratios that people type still do roughly what they expect.
RIDGE_IN_EFFECT = -2  # Rungs from the balanced one.
_MEANINGS = {
    -2: "ridge in effect",
    -1: "mostly ridge for this y",
    0: "half-way for this y",
    1: "mostly lasso for this y",
    2: "lasso in effect",
}

_questioning = ContextVar("questioning", default=True)


class RatioWarning(UserWarning):
    """The response is in such large units that the given mixing ratio is ridge in effect."""


def rung(height: int) -> float:
    """Return the ratio so many rungs above 0.5. From 17 up, the nearest double is 1."""
    if height == 0:
        return 0.5
    return float("0." + "9" * height if height > 0 else f"1e{height}")


def balanced(scale: float) -> float:
    """Return the ratio that is half-way between lasso and ridge for a response of this scale."""
    return rung(_balanced_height(scale))


def spread(scale: float) -> tuple[float, ...]:
    """Return ratios that run evenly from lasso to ridge for a response of this scale."""
    middle = _balanced_height(scale)
    return tuple(dict.fromkeys([1.0, *(rung(middle + step) for step in (1, 0, -1, -2)), 0.0]))


def resolve(asked: Iterable[float | str], scale: float) -> tuple[float, ...]:
    """Replace "balanced" and "all" with their numbers, and give each ratio once."""
    found: list[float] = []
    for ratio in asked:
        if isinstance(ratio, str):
            found += spread(scale) if ratio == "all" else [balanced(scale)]
        else:
            found.append(ratio)
    return tuple(dict.fromkeys(found))


def place(fitted: Sequence[float], asked: float | str, scale: float | None) -> int | None:
    """Find a ratio, or "balanced", among the fitted ones. 0.3 finds 0.30000000000000004."""
    if isinstance(asked, str):
        if asked != "balanced" or scale is None:
            return None
        asked = balanced(scale)
    gaps = [abs(ratio - asked) for ratio in fitted]
    return gaps.index(min(gaps)) if min(gaps) <= 1e-12 * asked else None


def spell(ratio: float) -> str:
    """Write a ratio briefly, but never round 0.9999999 to 1."""
    if not 0.9 < ratio < 1:
        return f"{ratio:g}"
    nines = int(-math.log10(1 - ratio))
    return repr(round(float(ratio), nines + 5))


def meaning(ratio: float, scale: float | None) -> str:
    """Say what a ratio amounts to. Between the two ends that needs the response's scale."""
    if ratio in (0, 1):
        return "lasso" if ratio else "ridge"
    if scale is None:
        return ""
    return _MEANINGS[max(min(_MEANINGS), min(_rungs_from_balance(ratio, scale), max(_MEANINGS)))]


def describe(ratio: float, scale: float | None = None, symbol: str = "l1_ratio") -> str:
    """Name a penalty: "lasso", "ridge", or as in "l1_ratio = 0.99, half-way for this y"."""
    words = meaning(ratio, scale)
    if ratio in (0, 1):
        return words
    return f"{symbol} = {spell(ratio)}" + (f", {words}" if words else "")


def objection(ratios: Iterable[float], scale: float) -> RatioWarning | None:
    """Return a warning if ratios that look like a mixture are all ridge in effect."""
    largest = max((ratio for ratio in ratios if ratio < 1), default=0.0)
    if scale <= LARGE_SCALE or largest < rung(-1) or not _questioning.get():
        return None
    if _rungs_from_balance(largest, scale) > RIDGE_IN_EFFECT:
        return None
    return RatioWarning(
        f"l1_ratio={spell(largest)} is ridge in effect for a y of scale {scale:,.0f}, because the "
        f"ridge term grows faster with y's units; for a half-way mixture use "
        f"l1_ratio={spell(balanced(scale))}, which is what 'balanced' gives"
    )


@contextmanager
def unquestioned() -> Iterator[None]:
    """Let the calls in this block take any ratio without a `RatioWarning`."""
    token = _questioning.set(False)
    try:
        yield
    finally:
        _questioning.reset(token)


def _balanced_height(scale: float) -> int:
    return round(math.log10(scale))


def _rungs_from_balance(ratio: float, scale: float) -> int:
    return round(math.log10(ratio / (1 - ratio))) - _balanced_height(scale)

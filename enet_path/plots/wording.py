"""The words on the figures."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from enet_path.records import Description

NAME_WIDTH = 28


def number(value: float, digits: int = 3) -> str:
    """Write some significant digits, in positional notation where that is short."""
    rounded = float(f"{value:.{digits}g}")
    if 1000 <= rounded < 1e6 and rounded.is_integer():
        return f"{rounded:,.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{rounded:g}").replace("-", "−")


def counted(count: int, singular: str, plural: str) -> str:
    """Write a count with the words that agree with it."""
    return f"{count:,} {singular if count == 1 else plural}"


def ratio_name(l1_ratio: float) -> str:
    """Name the penalty that a mixing ratio gives."""
    return {1.0: "lasso", 0.0: "ridge"}.get(l1_ratio, f"elastic net, r = {l1_ratio:g}")


def coefficient_label(description: Description, units: str) -> str:
    """Say what a coefficient measures, for this family and in these units."""
    response = shorten(description.target or "y", 18)
    if description.family == "binomial":
        response = "log-odds"
        if description.class_names:
            positive = f"{description.target or 'y'} = {description.class_names[1]}"
            response += f" of {shorten(positive, 18)}"
    elif description.family == "poisson":
        response = f"log-mean of {response}"
    return f"change in {response}\nper {'SD' if units == 'sd' else 'unit'} of the feature"


def shorten(text: str, width: int) -> str:
    """Fit text on one line of `width` columns by dropping its middle: names differ at the ends."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if _fitting(text, width) == len(text):
        return text
    head, tail = _fitting(text, width // 2), _fitting(text[::-1], (width - 1) // 2)
    return f"{text[:head]}…{text[-tail:]}"


def feature_labels(
    description: Description, features: Iterable[int], width: int, *, wrap: bool
) -> list[str]:
    """Name features in `width` columns, on two lines if `wrap`. No two get the same label."""
    labels = {j: shorten(description.name(j), 2 * width if wrap else width) for j in features}
    uses = Counter(labels.values())
    distinct = [label if uses[label] == 1 else f"{label} [{j}]" for j, label in labels.items()]
    return [_two_lines(label, width) if wrap else label for label in distinct]


def _two_lines(text: str, width: int) -> str:
    if _fitting(text, width) == len(text):
        return text
    middle = len(text) // 2
    breaks = [match.end() for match in re.finditer(r"[ _=:/…-]", text)]
    even = [cut for cut in breaks if max(cut, len(text) - cut) <= width + 3]
    cut = min(even, key=lambda cut: abs(cut - middle), default=middle)
    return f"{text[:cut].rstrip()}\n{text[cut:]}"


def _fitting(text: str, width: int) -> int:
    """Count the leading characters that fit in `width` columns. East Asian ones take two."""
    widths = (1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
    return sum(total <= width for total in accumulate(widths))

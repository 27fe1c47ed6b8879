"""The words that the figures and the explorer share."""

import math
import re
import unicodedata
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from enet_path import ratios
from enet_path.records import Description, Floats

CHOSEN, ONE_SE, MINIMUM = "chosen", "one standard error", "minimum"
ALPHA_AXIS = "penalty α (strong → weak)"
N_ACTIVE, FREEDOM = "non-zero coefficients", "effective degrees of freedom"
TARGET_WIDTH, CLASS_WIDTH = 18, 40
FEW_ROWS = 10  # The usual rule of thumb for the rows that one coefficient needs.
# Losses that are better known by their complement.
_COMPLEMENTS = {"error rate": "accuracy"}


def number(value: float, digits: int = 3) -> str:
    """Write some significant digits, in positional notation where that is short."""
    rounded = float(f"{value:.{digits}g}")
    if 1000 <= abs(rounded) < 1e6 and rounded.is_integer():
        return f"{rounded:,.0f}".replace("-", "−")
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{rounded:.{max(digits, 6)}g}").replace("-", "−")


def figures(value: float) -> str:
    """Write three significant digits, and keep the trailing zeros among them."""
    words = number(value)
    return f"{value:#.3g}".rstrip(".").replace("-", "−") if 1e-4 <= abs(value) < 100 else words


def counted(count: int, singular: str, plural: str) -> str:
    """Write a count with the words that agree with it."""
    return f"{count:,} {singular if count == 1 else plural}"


def shorten(text: str, width: int) -> str:
    """Fit text on one line of `width` columns by dropping its middle: names differ at the ends."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if fitting(text, width) == len(text):
        return text
    head, tail = fitting(text, width // 2), fitting(text[::-1], (width - 1) // 2)
    return f"{text[:head]}…{text[-tail:]}"


def fitting(text: str, width: int) -> int:
    """Count the leading characters that fit in `width` columns. East Asian ones take two."""
    widths = (1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
    return sum(total <= width for total in accumulate(widths))


def ratio_name(l1_ratio: float, scale: float | None = None) -> str:
    """Name the penalty that a mixing ratio gives, and what it amounts to for y's `scale`."""
    words = ratios.describe(l1_ratio, scale, symbol="r")
    return words if l1_ratio in (0, 1) else f"elastic net, {words}"


def effect_ratio(coefficient: float) -> str:
    """Write exp(coefficient) with digits enough to tell it from 1, and without overflowing."""
    decades = coefficient / math.log(10)
    if abs(decades) > 300:
        return f"{10 ** (decades % 1):.1f}e{math.floor(decades)}".replace("-", "−")
    if 0 < abs(coefficient) < 1:
        decimals = min(max(3, 1 - math.floor(math.log10(abs(coefficient)))), 12)
        return f"{math.exp(coefficient):.{decimals}f}"
    return figures(math.exp(coefficient)) if coefficient else "1"


def response(description: Description, output: int | None = None) -> str:
    """Name what is modelled, such as "ill = yes". A long target never costs the class its name.

    Of several outputs this names one, or else all of them.
    """
    target, names = shorten(description.target or "y", TARGET_WIDTH), description.output_names
    if not names:
        return " = ".join([target, *(shorten(c, CLASS_WIDTH) for c in description.class_names[1:])])
    if output is None:
        return f"each {description.output_noun}"
    name = shorten(names[output], CLASS_WIDTH)
    return name if description.classes is None else f"{target} = {name}"


def output_heading(description: Description, output: int) -> str:
    """Name one of several outputs. A class that is only a number says what it is of."""
    name = description.output_names[output]
    return name if any(map(str.isalpha, name)) else response(description, output)


def outputs(description: Description, count: int) -> str:
    """Write a number of outputs, as in "4 classes"."""
    plural = "responses" if description.classes is None else "classes"
    return counted(count, description.output_noun, plural)


def rarity(description: Description, feature: int) -> str:
    """Count the rows of a level that too few have for its effect to be trusted, or give ""."""
    level = description.level(feature)
    n_rows = level.n_rows if level else None
    return counted(n_rows, "row", "rows") if n_rows and n_rows < FEW_ROWS else ""


def linear_predictor(description: Description, output: int | None = None) -> str:
    """Name what the coefficients add up to, such as "log-odds of ill = yes"."""
    return description.distribution.predictor_name(response(description, output))


def per_unit(units: str) -> str:
    """Say how much of a feature an effect is for. `units` is "sd" or "original"."""
    return f"per {'SD' if units == 'sd' else 'unit'} of the feature"


def coefficient_label(description: Description, units: str, output: int | None = None) -> str:
    """Say on two lines what a coefficient measures, for this family and in these units."""
    return f"change in {linear_predictor(description, output)}\n{per_unit(units)}"


def fit_label(description: Description) -> str:
    """Name the share of the deviance that a model explains."""
    name = description.distribution.fit_name
    return name if name.endswith("explained") else f"variance explained ({name})"


class Score(NamedTuple):
    """How a held-out loss is shown: as itself, or as the `complement` that readers know."""

    name: str
    complement: bool

    @classmethod
    def of(cls, metric: str) -> "Score":
        """Turn "1 − AUC" into AUC, and likewise concordance and accuracy."""
        name = _COMPLEMENTS.get(metric, metric.removeprefix("1 − "))
        return cls(name, name != metric)

    @property
    def label(self) -> str:
        """The words for an axis."""
        return f"held-out {shorten(self.name, 26)}"

    @property
    def best(self) -> str:
        """The word for the point with the least loss."""
        return "maximum" if self.complement else MINIMUM

    @property
    def at_grid_end(self) -> str:
        """The caution for a search that may have stopped too soon."""
        return f"the {self.best} is at the grid's last point"

    def values(self, losses: Floats | float) -> Floats:
        """Convert losses to this score. It is its own inverse."""
        return np.asarray(1 - losses if self.complement else losses)

"""Fit features' names into the room that a figure has for them."""

import re
from collections import Counter
from collections.abc import Iterable

from enet_path.plots.roster import Roster
from enet_path.wording import fitting, shorten

NAME_WIDTH = 28
# Inches across a typical character of small type.
CHARACTER = 0.066


def labels_for(roster: Roster, members: Iterable[int], width: int, *, wrap: bool) -> list[str]:
    """Name members in `width` columns, on two lines if `wrap`. No two get the same label."""
    names = {j: shorten(roster.name(j), 2 * width if wrap else width) for j in members}
    uses = Counter(names.values())
    labels = []
    for j, name in names.items():
        label = name if uses[name] == 1 else f"{name} [{j}]"
        if wrap:
            label = _two_lines(label, width)
        labels.append(f"{label} ({remark})" if (remark := roster.remark(j)) else label)
    return labels


def _two_lines(text: str, width: int) -> str:
    if fitting(text, width) == len(text):
        return text
    middle = len(text) // 2
    breaks = [match.end() for match in re.finditer(r"[ _=:/…-]", text)]
    even = [cut for cut in breaks if max(cut, len(text) - cut) <= width + 3]
    cut = min(even, key=lambda cut: abs(cut - middle), default=middle)
    return f"{text[:cut].rstrip()}\n{text[cut:]}"

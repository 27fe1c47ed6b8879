"""Match names as people type them to the real ones."""

from collections.abc import Sequence
from difflib import get_close_matches

from enet_path.inputs.columns import fold, listing


def columns_named(
    typed: Sequence[str], names: Sequence[str], where: object = "the data", noun: str = "column"
) -> list[str]:
    """Find the columns in a flag's values, each a name or names separated by commas."""
    asked = []
    for text in typed:
        is_one = "," not in text or fold(text) in map(fold, names)
        asked += [text] if is_one else [part.strip() for part in text.split(",")]
    return find_names(asked, names, where, noun)


def find_names(
    asked: Sequence[str], names: Sequence[str], where: object, noun: str = "column"
) -> list[str]:
    """Match names as typed to the real ones: exactly, or else whatever their letter case."""
    exact = set(names)
    if exact.issuperset(asked):
        return list(asked)
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(fold(name), []).append(name)
    matches = {a: [a] if a in exact else alike.get(fold(a), []) for a in asked}
    if absent := [name for name, found in matches.items() if not found]:
        close = get_close_matches(fold(absent[0]), alike, n=1, cutoff=0.75)
        hint = f"It has {listing(names)}."
        if close and alike[close[0]][0] not in asked:
            hint = f"Did you mean {alike[close[0]][0]!r}?"
        raise ValueError(f"{where} has no {noun} {listing(absent)}. {hint}")
    for name, found in matches.items():
        if len(found) > 1:
            raise ValueError(f"{name!r} could be any of {listing(found)}; type it exactly")
    return [matches[name][0] for name in asked]

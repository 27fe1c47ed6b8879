"""Formatting shared by the benchmarks, each of which prints Markdown."""

from statistics import geometric_mean


def duration(seconds):
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms"


def factor(ratio):
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:,.0f}×"


def overall(ratios):
    if not ratios:
        return "No peer finished."
    return f"Geometric mean **{factor(geometric_mean(ratios))}**, least {factor(min(ratios))}."


def header(*names, text=1):
    """Start a table whose first `text` columns are words, and the rest numbers."""
    row(*names)
    print("|" + "---|" * text + "--:|" * (len(names) - text), flush=True)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

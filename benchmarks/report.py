"""Formatting shared by the benchmarks, each of which prints Markdown."""

import math


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms"


def factor(ratio):
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:,.0f}×"


def geometric_mean(values):
    return math.exp(sum(map(math.log, values)) / len(values))


def header(*names):
    row(*names)
    print("|---|" + "--:|" * (len(names) - 1), flush=True)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

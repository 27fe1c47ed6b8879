"""The part of a saved file that holds baseline hazards."""

from typing import Any

import numpy as np

from enet_path.records import Baseline, Description
from enet_path.results.storage.checks import Arrays, checked_array, require_valid


def baseline_parts(baseline: Baseline | None, folder: str) -> dict[str, Any]:
    """Return the arrays of some points' baseline hazards. A file's all share their times."""
    if baseline is None:
        return {}
    return {
        "event_times": baseline.times,
        "event_strata": baseline.strata,
        f"{folder}/log_hazards": baseline.log_hazards,
    }


def read_baseline(arrays: Arrays, folder: str, count: int, known: Description) -> Baseline | None:
    """Read the baseline hazards of `count` points, if they were saved."""
    if f"{folder}/log_hazards" not in arrays:
        return None
    size = len(arrays["event_times"])
    times = checked_array(arrays, "event_times", (size,))
    strata = checked_array(arrays, "event_strata", (size,), np.intp)
    log_hazards = checked_array(arrays, f"{folder}/log_hazards", (count, size))
    require_valid(known.distribution.has_risk_sets and size, "event_times")
    fenced = np.concatenate([[0], strata, [max(len(known.strata) - 1, 0)]])
    require_valid((np.diff(fenced) >= 0).all(), "event_strata")
    is_within = np.diff(strata) == 0
    require_valid(np.isfinite(times).all() and (np.diff(times)[is_within] > 0).all(), "event_times")
    require_valid(np.isfinite(log_hazards).all(), "log_hazards")
    require_valid(not ((log_hazards[:, 1:] < log_hazards[:, :-1]) & is_within).any(), "log_hazards")
    return Baseline(times, strata, log_hazards)

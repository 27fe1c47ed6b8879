"""From the options that say which points to solve, and how well, to a plan."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from enet_path import ratios
from enet_path.inputs import options as check
from enet_path.inputs.data import read_start
from enet_path.solver.paths import Plan
from enet_path.solver.problem import Data, Settings
from enet_path.solver.walk import Start

_FROM_GLMNET = {
    "lambda": "alphas",
    "lambda_": "alphas",
    "nlambda": "n_alphas",
    "weights": "sample_weight",
    "nfolds": "folds",
    "foldid": "folds",
}


def read_plan(asked: tuple[float | str, ...], options: Mapping[str, Any]) -> Plan:
    """Check the options that say which points to solve, and how well."""
    alphas, min_ratio, most = options["alphas"], options["alpha_min_ratio"], options["max_features"]
    if min_ratio is not None:
        min_ratio = check.number(min_ratio, "alpha_min_ratio", 1, ends=False)
    settings = Settings(
        check.number(options["tol"], "tol", 1),
        check.count(options["max_iter"], "max_iter"),
        None if most is None else check.count(most, "max_features", 0),
    )
    return Plan(
        asked,
        None if alphas is None else check.alphas(alphas),
        check.count(options["n_alphas"], "n_alphas", 1, check.MAX_ALPHAS),
        min_ratio,
        settings,
    )


def read_ratio(given: Any) -> tuple[float | str, ...]:
    """Return the one mixing ratio of a path, in the form that `read_ratios` gives."""
    if np.ndim(given) or given == "all":
        raise TypeError(f"l1_ratio must be one ratio, not {given!r}; fit_sweep takes several")
    return read_ratios(given, "l1_ratio")


def read_ratios(given: Any, argument: str) -> tuple[float | str, ...]:
    """Return one or more distinct mixing ratios, each a number or a word that stands for some."""
    found: list[float | str] = []
    for ratio in np.ravel(np.array(given, dtype=object)).tolist():
        if isinstance(ratio, str) and ratio not in ratios.WORDS:
            raise TypeError(f"{argument} must be a number, 'balanced' or 'all', not {ratio!r}")
        found.append(ratio if isinstance(ratio, str) else check.number(ratio, argument, 1))
    if not found or len(set(found)) < len(found):
        raise ValueError(f"{argument} must hold at least one ratio, and none twice: {given!r}")
    return tuple(found)


def read_warm_start(start: Any, data: Data) -> Start | None:
    """Return the coefficients to start from, unless they are all zero."""
    if start is None or not (coef := read_start(start, data)).any():
        return None
    return Start(0.0, np.flatnonzero(coef), coef[coef != 0])


def option_hint(unknown: str, known: Iterable[str]) -> str:
    """Suggest what was meant by an unknown option."""
    if unknown == "alpha":
        return "; give penalty strengths as 'alphas', and glmnet's alpha as 'l1_ratio'"
    close = get_close_matches(_FROM_GLMNET.get(unknown, unknown), sorted(known), 1)
    return f"; did you mean {close[0]!r}?" if close else ""

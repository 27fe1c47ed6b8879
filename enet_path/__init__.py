"""Fast, certified elastic-net regularization paths."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from enet_path.fitting import cross_validate, fit_path, fit_sweep, stability_selection
    from enet_path.inputs.levels import UnseenLevelWarning
    from enet_path.ratios import RatioWarning
    from enet_path.results.assessment import Assessment
    from enet_path.results.collections import CrossValidation, Sweep, load
    from enet_path.results.convergence import ConvergenceWarning
    from enet_path.results.model import Model
    from enet_path.results.path import RegularizationPath
    from enet_path.results.stability import StabilitySelection
    from enet_path.runtime.memory import TooLargeError
    from enet_path.selection.separation import SeparationWarning

__version__ = "0.1.0"
__all__ = [
    "Assessment",
    "ConvergenceWarning",
    "CrossValidation",
    "Model",
    "RatioWarning",
    "RegularizationPath",
    "SeparationWarning",
    "StabilitySelection",
    "Sweep",
    "TooLargeError",
    "UnseenLevelWarning",
    "cross_validate",
    "fit_path",
    "fit_sweep",
    "load",
    "stability_selection",
]

_MODULES = (
    "ratios",
    "runtime.memory",
    "inputs.levels",
    "selection.separation",
    "results.convergence",
    "results.model",
    "results.path",
    "results.collections",
    "fitting",
)


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command can answer `--help` without loading Numba."""
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return globals().setdefault(name, found)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

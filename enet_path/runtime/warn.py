"""Warnings that point at the user's own line, however deep in the package they arise."""

import sys
import warnings
from traceback import walk_stack


def warn(warning: Warning) -> None:
    """Issue a warning from the line that first called the package."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe())]
    outermost = max(depth for depth, name in enumerate(modules) if name.startswith("enet_path."))
    warnings.warn(warning, stacklevel=outermost + 2)

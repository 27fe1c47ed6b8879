"""The explorer: one offline HTML page for picking the penalty by eye."""

from enet_path.explorer.page import Explorer, explore

__all__ = ["Explorer", "explore"]

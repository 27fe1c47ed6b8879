"""Saving and loading results."""

from enet_path.results.storage.file import read, write

__all__ = ["read", "write"]

"""Survival times, fitted by Cox's partial likelihood."""

from enet_path.families.cox.family import Cox

__all__ = ["Cox"]

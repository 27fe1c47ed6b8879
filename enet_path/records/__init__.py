"""Plain, immutable records of what a fit found. They hold no training rows."""

from enet_path.records.arrays import Floats, Indices, Mask
from enet_path.records.baseline import Baseline
from enet_path.records.description import Column, Columns, Description, Level, label
from enet_path.records.model import ModelRecord
from enet_path.records.path import PathRecord
from enet_path.records.resampled import GAMMAS, Relaxation, Stability, Unpenalised
from enet_path.records.study import Curve, Study

__all__ = [
    "GAMMAS",
    "Baseline",
    "Column",
    "Columns",
    "Curve",
    "Description",
    "Floats",
    "Indices",
    "Level",
    "Mask",
    "ModelRecord",
    "PathRecord",
    "Relaxation",
    "Stability",
    "Study",
    "Unpenalised",
    "label",
]

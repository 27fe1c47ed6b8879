"""The saved file: one versioned `.npz` without pickles. docs/file-format.md describes it."""

import json
import os
import zipfile
import zlib
from dataclasses import replace
from tokenize import TokenError
from typing import Any

import numpy as np

from enet_path.records import Description, ModelRecord, Study
from enet_path.results.storage.checks import Arrays, require_valid
from enet_path.results.storage.description import description_parts, read_description
from enet_path.results.storage.model import model_parts, read_model
from enet_path.results.storage.paths import curve_parts, path_parts, read_curve, read_path
from enet_path.results.storage.resampled import (
    read_relaxation,
    read_stability,
    relaxation_parts,
    stability_parts,
)
from enet_path.runtime import memory
from enet_path.runtime.atomic import replacing

FORMAT = "enet_path"
VERSION = 2

_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError),
    *(OSError, EOFError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error),
)


def write(saved: Study | ModelRecord, file: str | os.PathLike[str]) -> None:
    """Save a study or a model. If that fails, any earlier file is left as it was."""
    header, arrays = description_parts(saved.description)
    entries, parts = _study_parts(saved) if isinstance(saved, Study) else model_parts(saved)
    header |= {"format": FORMAT, "version": VERSION, "response_scale": saved.response_scale}
    arrays |= parts | {"header": np.frombuffer(json.dumps(header | entries).encode(), np.uint8)}
    present: dict[str, Any] = {name: array for name, array in arrays.items() if array is not None}
    with replacing(file) as draft, draft.open("wb") as stream:
        np.savez(stream, **present)


def _study_parts(study: Study) -> tuple[dict[str, Any], dict[str, Any]]:
    header = {
        "kind": "stability" if study.stability else study.kind,
        "adaptive": study.is_adaptive,
        "l1_ratios": [record.l1_ratio for record in study.paths],
        "metric": study.curves[0].metric if study.curves else None,
        "scheme": study.curves[0].scheme if study.curves else None,
    }
    arrays: dict[str, Any] = {}
    for number, record in enumerate(study.paths):
        arrays |= path_parts(record, str(number))
    for number, curve in enumerate(study.curves):
        arrays |= curve_parts(curve, str(number))
        if curve.relaxation:
            arrays |= relaxation_parts(curve.relaxation, f"{number}/relaxed")
    if study.stability:
        arrays |= stability_parts(study.stability)
    return header, arrays


def read(file: str | os.PathLike[str]) -> Study | ModelRecord:
    """Read a study or a model, checking all that later code relies on."""
    with open(file, "rb") as stream:
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            memory.require(2 * size, f"reading {file}")
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError("its header names another format")
                if header["version"] <= VERSION:
                    return _contents(header, arrays)
        except memory.TooLargeError:
            raise
        except (*_DAMAGE, MemoryError) as error:
            message = f"{file} is damaged, or is not a saved enet_path result ({error})"
            raise ValueError(message) from None
    raise ValueError(f"{file} has format version {header['version']}; upgrade enet_path to read it")


def _contents(header: dict[str, Any], arrays: Arrays) -> Study | ModelRecord:
    scale = header.get("response_scale")
    require_valid(scale is None or 0 < scale < np.inf, "response_scale")
    reader = read_model if header["kind"] == "model" else _study
    return reader(header, arrays, read_description(header, arrays), scale)


def _study(
    header: dict[str, Any], arrays: Arrays, description: Description, scale: float | None
) -> Study:
    is_stability, ratios = header["kind"] == "stability", header["l1_ratios"]
    kind: Any = "path" if is_stability else header["kind"]
    require_valid(kind in ("path", "sweep", "cv"), "kind")
    require_valid(
        len(set(ratios)) == len(ratios) >= 1 and all(0 <= r <= 1 for r in ratios), "l1_ratios"
    )
    require_valid(kind != "path" or len(ratios) == 1, "l1_ratios")
    paths = [read_path(arrays, str(i), float(r), description) for i, r in enumerate(ratios)]
    numbers = range(len(paths) if kind == "cv" else 0)
    words = str(header["metric"]), str(header.get("scheme") or "")
    curves = [
        replace(
            read_curve(arrays, str(i), paths[i], *words),
            relaxation=read_relaxation(arrays, f"{i}/relaxed", paths[i], description),
        )
        for i in numbers
    ]
    stability = read_stability(arrays, paths[0]) if is_stability else None
    is_adaptive = bool(header.get("adaptive"))
    return Study(kind, description, tuple(paths), tuple(curves), scale, is_adaptive, stability)

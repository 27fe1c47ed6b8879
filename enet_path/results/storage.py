"""The saved file: one versioned `.npz` without pickles. docs/file-format.md describes it."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from tokenize import TokenError
from typing import Any

import numpy as np
from scipy import sparse

from .. import memory
from ..atomic import replacing
from ..families import FAMILIES
from ..records import Column, Curve, Description, PathRecord, Study

FORMAT = "enet_path"
VERSION = 1

_SETTINGS = {
    "family": str,
    "n_samples": int,
    "standardize": bool,
    "fit_intercept": bool,
    "has_offset": bool,
    "tol": float,
}
_PER_FEATURE = "feature_sds", "penalty_factor", "lower", "upper"
_PER_POINT = {
    "alphas": float,
    "intercepts": float,
    "objectives": float,
    "deviance_ratios": float,
    "n_iter": np.intp,
    "kkt_residuals": float,
    "kkt_thresholds": float,
    "converged": bool,
    "degrees_of_freedom": float,
}
_OPTIONAL = "lower", "upper", "degrees_of_freedom"
_CURVE = "fold_losses", "mean_loss", "standard_error"
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError),
    *(OSError, EOFError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error),
)


def write(study: Study, file: str | os.PathLike[str]) -> None:
    """Save a study. If that fails, any earlier file is left as it was."""
    known = study.description
    header = {"format": FORMAT, "version": VERSION, "kind": study.kind}
    header |= {name: getattr(known, name) for name in _SETTINGS}
    header |= {
        "feature_names": known.given_names,
        "columns": known.columns,
        "target": known.target,
        "l1_ratios": [record.l1_ratio for record in study.paths],
        "metric": study.curves[0].metric if study.curves else None,
    }
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays |= {name: getattr(known, name) for name in (*_PER_FEATURE, "classes")}
    for number, record in enumerate(study.paths):
        parts = {name: getattr(record, name) for name in ("alpha_max", *_PER_POINT)}
        parts |= {
            name: getattr(record.sparse_coefs, name) for name in ("data", "indices", "indptr")
        }
        parts |= {name: getattr(study.curves[number], name) for name in _CURVE if study.curves}
        arrays |= {f"{number}/{name}": array for name, array in parts.items()}
    present: dict[str, Any] = {name: array for name, array in arrays.items() if array is not None}
    with replacing(file) as draft, draft.open("wb") as stream:
        np.savez(stream, **present)


def read(file: str | os.PathLike[str]) -> Study:
    """Read a study, checking all that later code relies on."""
    with open(file, "rb") as stream:
        try:
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
                size = sum(member.file_size for member in arrays.zip.infolist())
                memory.require(2 * size, f"reading {file}")
                header = json.loads(arrays["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError("its header names another format")
                if header["version"] <= VERSION:
                    return _study(header, arrays)
        except memory.TooLargeError:
            raise
        except (*_DAMAGE, MemoryError) as error:
            raise ValueError(
                f"{file} is damaged, or is not a saved enet_path result ({error})"
            ) from None
    raise ValueError(f"{file} has format version {header['version']}; upgrade enet_path to read it")


def _array(
    arrays: Mapping[str, np.ndarray], name: str, shape: tuple[int, ...], dtype: type = float
) -> Any:
    if name not in arrays and name.endswith(_OPTIONAL):
        return None
    array = arrays[name].astype(dtype, casting="same_kind", copy=False)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, not {shape}")
    return array


def _study(header: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Study:
    p = len(arrays["feature_sds"])
    names, columns = header["feature_names"], header["columns"]
    description = Description(
        **{name: kind(header[name]) for name, kind in _SETTINGS.items()},
        **{name: _array(arrays, name, (p,)) for name in _PER_FEATURE},
        given_names=None if names is None else tuple(map(str, names)),
        columns=None if columns is None else tuple(Column(a, b, tuple(c)) for a, b, c in columns),
        target=header["target"],
        classes=arrays["classes"].reshape(2) if header["family"] == "binomial" else None,
    )
    kind, ratios = header["kind"], header["l1_ratios"]
    if kind not in ("path", "sweep", "cv") or description.family not in FAMILIES or not ratios:
        raise ValueError("its header is not understood")
    if names is not None and len(names) != p:
        raise ValueError("the number of names is not the number of features")

    paths, curves = [], []
    for number, l1_ratio in enumerate(ratios):
        count = len(arrays[f"{number}/alphas"])
        points = {k: _array(arrays, f"{number}/{k}", (count,), t) for k, t in _PER_POINT.items()}
        parts = tuple(arrays[f"{number}/{name}"] for name in ("data", "indices", "indptr"))
        coefs = sparse.csr_array(parts, shape=(count, p), dtype=float)
        coefs.check_format(full_check=True)
        alpha_max = float(_array(arrays, f"{number}/alpha_max", ()))
        paths.append(PathRecord(float(l1_ratio), alpha_max, sparse_coefs=coefs, **points))
        if kind == "cv":
            shapes = (len(arrays[f"{number}/fold_losses"]), count), (count,), (count,)
            losses = (
                _array(arrays, f"{number}/{k}", s) for k, s in zip(_CURVE, shapes, strict=True)
            )
            curves.append(Curve(str(header["metric"]), *losses))
    return Study(kind, description, tuple(paths), tuple(curves))

"""The saved file: one versioned `.npz` without pickles. docs/file-format.md describes it."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from enet_path import memory
from enet_path.atomic import replacing
from enet_path.families import FAMILIES
from enet_path.records import Column, Columns, Curve, Description, PathRecord, Study

Arrays = Mapping[str, np.ndarray]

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
_PER_POINT: dict[str, DTypeLike] = {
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
_CSR = "data", "indices", "indptr"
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
        "columns": None if known.columns is None else list(known.columns),
        "target": known.target,
        "l1_ratios": [record.l1_ratio for record in study.paths],
        "metric": study.curves[0].metric if study.curves else None,
    }
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays |= {name: getattr(known, name) for name in (*_PER_FEATURE, "classes")}
    for number, record in enumerate(study.paths):
        parts = {name: getattr(record, name) for name in ("alpha_max", *_PER_POINT)}
        parts |= {name: getattr(record.sparse_coefs, name) for name in _CSR}
        parts |= {name: getattr(study.curves[number], name) for name in _CURVE if study.curves}
        arrays |= {f"{number}/{name}": array for name, array in parts.items()}
    present: dict[str, Any] = {name: array for name, array in arrays.items() if array is not None}
    with replacing(file) as draft, draft.open("wb") as stream:
        np.savez(stream, **present)


def read(file: str | os.PathLike[str]) -> Study:
    """Read a study, checking all that later code relies on."""
    with open(file, "rb") as stream:
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            memory.require(2 * size, f"reading {file}")
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError("its header names another format")
                if header["version"] <= VERSION:
                    return _study(header, arrays)
        except memory.TooLargeError:
            raise
        except (*_DAMAGE, MemoryError) as error:
            message = f"{file} is damaged, or is not a saved enet_path result ({error})"
            raise ValueError(message) from None
    raise ValueError(f"{file} has format version {header['version']}; upgrade enet_path to read it")


def _study(header: dict[str, Any], arrays: Arrays) -> Study:
    kind, ratios, description = header["kind"], header["l1_ratios"], _description(header, arrays)
    _check(kind in ("path", "sweep", "cv"), "kind")
    _check(len(set(ratios)) == len(ratios) >= 1 and all(0 <= r <= 1 for r in ratios), "l1_ratios")
    _check(kind != "path" or len(ratios) == 1, "l1_ratios")
    paths = [_path(arrays, i, float(r), description.n_features) for i, r in enumerate(ratios)]
    numbers = range(len(paths) if kind == "cv" else 0)
    curves = [_curve(arrays, i, str(header["metric"]), len(paths[i].alphas)) for i in numbers]
    return Study(kind, description, tuple(paths), tuple(curves))


def _description(header: dict[str, Any], arrays: Arrays) -> Description:
    p = len(arrays["feature_sds"])
    names, columns, target = header["feature_names"], header["columns"], header["target"]
    if names is not None:
        names = tuple(map(str, names))
    if columns is not None:
        columns = Columns.of(Column(str(a), b, tuple(map(str, c))) for a, b, c in columns)
    known = Description(
        **{name: kind(header[name]) for name, kind in _SETTINGS.items()},
        **{name: _array(arrays, name, (p,)) for name in _PER_FEATURE},
        given_names=names,
        columns=columns,
        target=None if target is None else str(target),
        classes=arrays["classes"].reshape(2) if header["family"] == "binomial" else None,
    )
    _check(known.family in FAMILIES, "family")
    _check(known.n_samples > 0, "n_samples")
    _check(p > 0 and np.isfinite(known.feature_sds).all(), "feature_sds")
    _check(names is None or len(names) == p, "feature_names")
    _check(columns is None or columns.starts[-1] == p, "columns")
    return known


def _path(arrays: Arrays, number: int, l1_ratio: float, p: int) -> PathRecord:
    count = len(arrays[f"{number}/alphas"])
    points = {k: _array(arrays, f"{number}/{k}", (count,), t) for k, t in _PER_POINT.items()}
    parts = tuple(arrays[f"{number}/{name}"] for name in _CSR)
    coefs = sparse.csr_array(parts, shape=(count, p), dtype=float)
    coefs.check_format(full_check=True)
    _check(coefs.has_canonical_format and np.isfinite(coefs.data).all(), "coefficients")
    alphas = points["alphas"]
    _check(np.isfinite(alphas).all() and alphas[-1] >= 0 and (np.diff(alphas) <= 0).all(), "alphas")
    _check(np.isfinite(points["intercepts"]).all(), "intercepts")
    alpha_max = float(_array(arrays, f"{number}/alpha_max", ()))
    return PathRecord(l1_ratio, alpha_max, sparse_coefs=coefs, **points)


def _curve(arrays: Arrays, number: int, metric: str, count: int) -> Curve:
    shapes = (len(arrays[f"{number}/fold_losses"]), count), (count,), (count,)
    losses = [_array(arrays, f"{number}/{k}", s) for k, s in zip(_CURVE, shapes, strict=True)]
    _check(all(np.isfinite(each).all() for each in losses), "losses")
    return Curve(metric, *losses)


def _array(arrays: Arrays, name: str, shape: tuple[int, ...], dtype: DTypeLike = float) -> Any:
    if name not in arrays and name.endswith(_OPTIONAL):
        return None
    array = arrays[name].astype(dtype, casting="same_kind", copy=False)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, not {shape}")
    return array


def _check(sound: object, name: str) -> None:
    if not sound:
        raise ValueError(f"invalid {name}")

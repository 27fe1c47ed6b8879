"""The part of a saved file that describes the data and the model."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from enet_path.families import FAMILIES
from enet_path.records import Column, Columns, Description
from enet_path.records.description import Kind
from enet_path.results.storage.checks import Arrays, checked_array, checked_names, require_valid

_SETTINGS = {
    "n_samples": int,
    "standardize": bool,
    "fit_intercept": bool,
    "has_offset": bool,
    "tol": float,
}
_PER_FEATURE = "feature_sds", "penalty_factor", "lower", "upper", "fill_values"
_MODEL = "output_names", "joint", "group_names", "strata", "n_events"  # New in version 2.


def description_parts(known: Description) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header's entries and the arrays."""
    header = {name: getattr(known, name) for name in (*_SETTINGS, *_MODEL)}
    header |= {
        "family": known.family,
        "family_parameters": asdict(known.distribution),
        "n_trials": known.n_trials,
        "feature_names": known.given_names,
        "columns": None if known.columns is None else list(known.columns),
        "target": known.target,
    }
    return header, {
        name: getattr(known, name) for name in (*_PER_FEATURE, "feature_groups", "classes")
    }


def read_description(header: dict[str, Any], arrays: Arrays) -> Description:
    """Read what `description_parts` gave."""
    p = len(arrays["feature_sds"])
    names, columns, target = header["feature_names"], header["columns"], header["target"]
    if names is not None:
        names = tuple(map(str, names))
    if columns is not None:
        columns = Columns.of(_read_column(*fields) for fields in columns)
    require_valid(header["family"] in FAMILIES, "family")
    family = FAMILIES[header["family"]](**header.get("family_parameters", {}))
    if header["version"] > 1:  # No default may stand in for one.
        require_valid(
            header["family_parameters"].keys() == asdict(family).keys(), "family_parameters"
        )
    n_trials = header.get("n_trials")
    known = Description(
        family,
        n_trials=None if n_trials is None else int(n_trials),
        **{name: kind(header[name]) for name, kind in _SETTINGS.items()},
        **{name: checked_array(arrays, name, (p,)) for name in _PER_FEATURE},
        output_names=checked_names(header, "output_names"),
        group_names=checked_names(header, "group_names"),
        strata=checked_names(header, "strata"),
        n_events=header.get("n_events"),
        joint=header.get("joint", True),
        feature_groups=checked_array(arrays, "feature_groups", (p,), np.intp),
        given_names=names,
        columns=columns,
        target=None if target is None else str(target),
        classes=arrays["classes"].reshape(family.n_classes) if family.n_classes else None,
    )
    require_valid(known.n_samples > 0, "n_samples")
    require_valid(p > 0 and np.isfinite(known.feature_sds).all(), "feature_sds")
    require_valid(names is None or len(names) == p, "feature_names")
    require_valid(columns is None or columns.starts[-1] == p, "columns")
    require_valid(known.fill_values is None or np.isfinite(known.fill_values).all(), "fill_values")
    _check_model(known)
    return known


def _check_model(known: Description) -> None:
    """Check that the outputs, groups and strata suit the family and one another."""
    family, outputs, groups = known.distribution, known.output_names, known.feature_groups
    require_valid(family.has_classes == (len(set(known.class_names)) >= 2), "classes")
    if family.is_symmetric:
        require_valid(outputs == known.class_names, "output_names")
    else:
        require_valid(not outputs or (family.is_quadratic and len(outputs) > 1), "output_names")
    require_valid(isinstance(known.joint, bool), "joint")
    require_valid(family.has_risk_sets == (known.n_events is not None), "n_events")
    require_valid(known.n_events is None or 1 <= known.n_events <= known.n_samples, "n_events")
    codes = [] if groups is None else np.unique(groups).tolist()
    require_valid(codes == list(range(len(known.group_names))), "feature_groups or group_names")
    require_valid(family.has_risk_sets or not known.strata, "strata")
    require_valid(len(set(known.strata)) == len(known.strata), "strata")


def _read_column(
    name: Any, kind: Any, levels: Any, counts: Any = (), reference: Any = False, shares: Any = ()
) -> Column:
    """Read a column's fields, of which version 1 has the first three."""
    column = Column(
        str(name),
        kind,
        tuple(map(str, levels)),
        tuple(map(int, counts)),
        bool(reference),
        tuple(map(float, shares)),
    )
    require_valid(kind in get_args(Kind), "columns")
    require_valid(bool(column.coded_levels) == (kind == "categorical"), "columns")
    require_valid({len(counts), len(shares)} <= {0, len(levels)}, "columns")
    require_valid(all(0 <= share < np.inf for share in column.shares), "columns")
    return column

"""The short text that results print as."""

from collections.abc import Sequence

import numpy as np

from ..inputs.tables import describe_encoding
from ..records import Description, Floats, Indices, PathRecord, Study

_ROWS = 8
_COEFFICIENTS = 15


def penalty_name(l1_ratio: float) -> str:
    """Name a mixing ratio."""
    return {1.0: "lasso", 0.0: "ridge"}.get(l1_ratio, f"l1_ratio = {l1_ratio:g}")


def _table(
    header: Sequence[str], rows: Sequence[Sequence[str]], text_column: int = -1
) -> list[str]:
    """Align numbers to the right, and one column of text to the left."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = [">"] * len(header)
    aligns[text_column] = "<"
    return [
        "  "
        + "  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, aligns, widths, strict=True)).rstrip()
        for line in lines
    ]


def _name(description: Description, feature: int) -> str:
    """Return a name that is short and cannot move the terminal's cursor."""
    name = "".join(c if c.isprintable() else repr(c)[1:-1] for c in description.name(feature))
    return name if len(name) <= 32 else name[:31] + "…"


def _fit_name(description: Description) -> str:
    return "R²" if description.family == "gaussian" else "deviance explained"


def _heading(title: str, study: Study) -> list[str]:
    known = study.description
    target = f" for {known.target!r}" if known.target else ""
    family = "" if known.family == "gaussian" else f", {known.family}"
    lines = [f"{title}{target}{family}: {known.n_samples:,} rows × {known.n_features:,} features"]
    if known.classes is not None:
        lines.append(
            "Models the probability of {1!r} against {0!r}".format(*known.classes.tolist())
        )
    lines += describe_encoding(known.columns) if known.columns else []
    converged = np.concatenate([record.converged for record in study.paths])
    if converged.all():
        worst = max(record.kkt_residuals.max() for record in study.paths)
        verdict = f"All {len(converged):,} points certified optimal (tol {known.tol:g}; largest residual {worst:.1e})"
    else:
        verdict = f"{np.sum(~converged):,} of {len(converged):,} points DID NOT CONVERGE"
    return [*lines, verdict, ""]


def _largest(description: Description, columns: Indices, values: Floats, count: int) -> Indices:
    """Return the places of the largest effects per standard deviation."""
    return np.argsort(-np.abs(values) * description.feature_sds[columns], kind="stable")[:count]


def _point(record: PathRecord, point: int) -> list[str]:
    fit = (
        max(record.deviance_ratios[point], 0)
        if record.deviance_ratios[point] > -1e-9
        else record.deviance_ratios[point]
    )
    return [f"{record.alphas[point]:.4g}", f"{record.n_active[point]:,}", f"{fit:.3f}"]


def path(study: Study) -> str:
    """Summarise one path by a few of its points."""
    known, record = study.description, study.paths[0]
    coefs, rows = record.sparse_coefs, []
    for point in np.unique(np.linspace(0, len(record.alphas) - 1, _ROWS).round().astype(int)):
        span = slice(*coefs.indptr[point : point + 2])
        columns = coefs.indices[span]
        largest = columns[_largest(known, columns, coefs.data[span], 3)]
        rows.append([*_point(record, point), ", ".join(_name(known, j) for j in largest)])
    title = f"Regularization path ({penalty_name(record.l1_ratio)})"
    header = ["alpha", "features", _fit_name(known), "largest effects"]
    return "\n".join(_heading(title, study) + _table(header, rows))


def sweep(study: Study) -> str:
    """Summarise each path of a sweep by its ends."""
    header = ["l1_ratio", "first alpha", "last alpha", "features", _fit_name(study.description)]
    rows = [[f"{r.l1_ratio:g}", f"{r.alphas[0]:.4g}", *_point(r, -1)] for r in study.paths]
    return "\n".join(_heading(f"Sweep of {len(rows)} paths", study) + _table(header, rows, 0))


def cross_validation(study: Study) -> str:
    """Summarise each ratio by its least loss and its one-standard-error choice."""
    rows = []
    for number, (record, curve) in enumerate(zip(study.paths, study.curves, strict=True)):
        chosen = {"min": study.minimum, "1se": study.one_standard_error}
        own = {"min": (number, curve.minimum), "1se": (number, curve.one_standard_error)}
        if chosen["1se"][0] == number:
            own["1se"] = chosen["1se"]
        for rule, place in own.items():
            loss = f"{curve.mean_loss[place[1]]:.5g} ± {curve.standard_error[place[1]]:.2g}"
            note = f"{rule}  ← chosen" if place == chosen[rule] and len(study.paths) > 1 else rule
            rows.append([f"{record.l1_ratio:g}", *_point(record, place[1])[:2], loss, note])
    curve = study.curves[0]
    header = ["l1_ratio", "alpha", "features", curve.metric, "rule"]
    title = f"{len(curve.fold_losses)}-fold cross-validation"
    return "\n".join(_heading(title, study) + _table(header, rows))


def coefficients(
    description: Description, intercept: float, columns: Indices, values: Floats
) -> list[str]:
    """Tabulate the largest coefficients."""
    rows = [["(intercept)", f"{intercept:.6g}", ""]] if description.fit_intercept else []
    for place in _largest(description, columns, values, _COEFFICIENTS):
        j, value = columns[place], values[place]
        rows.append(
            [_name(description, j), f"{value:.6g}", f"{value * description.feature_sds[j]:.4g}"]
        )
    rest = len(columns) - _COEFFICIENTS
    return _table(["feature", "coefficient", "per SD"], rows, 0) + [f"  … and {rest:,} more"] * (
        rest > 0
    )

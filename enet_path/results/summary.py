"""The short text that results print as."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from enet_path import ratios
from enet_path.effects import ends_at_minimum, largest, peaks
from enet_path.inputs.columns import listing
from enet_path.inputs.tables import describe_encoding
from enet_path.records import Description, Floats, Indices, ModelRecord, PathRecord, Study

_ROWS = 8
_RUNNERS_UP = 3
_COEFFICIENTS = 15
_OUTPUTS = 6  # More columns of coefficients would not fit on a line.


def _about(known: Description) -> list[str]:
    """Say in a line each what the outputs, groups and strata are, if there are any."""
    lines = []
    if known.output_names:
        what = "responses" if known.classes is None else "classes"
        how = "share their features" if known.joint else "each choose their own features"
        lines.append(f"{known.n_outputs:,} {what}, which {how}: {listing(known.output_names)}")
    elif known.class_names:
        other, modelled = known.class_names
        lines.append(f"Models the probability of {modelled!r} against {other!r}")
    if known.group_names:
        lines.append(f"Features enter in groups, of which there are {len(known.group_names):,}")
    if known.strata:
        lines.append(f"A baseline hazard for each stratum: {listing(known.strata)}")
    return list(map(_printable, lines))


def relaxed(gamma: float) -> str:
    """Say how a relaxed model came from a point of its path."""
    return f"relaxed with gamma = {gamma:g}"


def _family(known: Description) -> str:
    """Name the family with its parameters, but for those of classes, which `_about` covers."""
    parameters = {} if known.distribution.has_classes else asdict(known.distribution)
    settings = ", ".join(f"{name}={value!r}" for name, value in parameters.items())
    return known.family + f" ({settings})" * bool(settings)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = -1) -> list[str]:
    """Align numbers to the right, and one column to the left."""
    lines = [header, *rows]
    formats = [f">{max(map(len, column))}" for column in zip(*lines, strict=True)]
    formats[left] = formats[left].replace(">", "<")
    return ["  " + "  ".join(map(format, line, formats)).rstrip() for line in lines]


def _printable(text: str) -> str:
    """Keep the user's text from moving the terminal's cursor."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _short(text: str, width: int = 32) -> str:
    text = _printable(text)
    return text if len(text) <= width else text[: width - 1] + "…"


def _name(description: Description, feature: int) -> str:
    return _short(description.name(feature))


def _with_error(value: float, error: float) -> str:
    """Write an error to two digits, and the value to the same place."""
    if np.isnan(error):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"
    if not (1e-6 <= error <= 10 * abs(value) and abs(value) < 1e9):
        return f"{value:.4g} ± {error:.2g}"
    decimals = max(0, 1 - int(np.floor(np.log10(error))))
    return f"{value:,.{decimals}f} ± {error:,.{decimals}f}"


def _heading(title: str, study: Study) -> list[str]:
    known = study.description
    target = f" for {known.target!r}" if known.target else ""
    family = "" if known.distribution.is_quadratic else f", {_family(known)}"
    shape = f"{known.n_samples:,} rows × {known.n_features:,} features"
    encoding = map(_printable, describe_encoding(known.columns)) if known.columns else ()
    converged = np.concatenate([record.converged for record in study.paths])
    if converged.all():
        points = f"All {len(converged):,} points" if len(converged) > 1 else "One point,"
        verdict = f"{points} certified optimal (tol {known.tol:g})"
        floors = (record.at_floor for record in study.paths if record.at_floor is not None)
        if floored := sum(map(np.count_nonzero, floors)):
            verdict += f", {floored:,} of them only to the rounding floor, which lies above tol"
    else:
        verdict = f"{np.sum(~converged):,} of {len(converged):,} points DID NOT CONVERGE"
    if study.is_adaptive:
        verdict = f"Adaptive: the penalty factors come from a ridge fit\n{verdict}"
    return [f"{title}{target}{family}: {shape}", *_about(known), *encoding, verdict, ""]


def _point(record: PathRecord, point: int) -> list[str]:
    fit = record.deviance_ratios[point]
    return [f"{record.alphas[point]:.4g}", f"{record.n_active[point]:,}", f"{fit:z.3f}"]


def _ratio(study: Study, record: PathRecord) -> str:
    meaning = ratios.meaning(record.l1_ratio, study.response_scale)
    return ratios.spell(record.l1_ratio) + (f" ({meaning})" if meaning else "")


def path(study: Study) -> str:
    """Summarise one path by a few of its points."""
    known, record, rows = study.description, study.paths[0], []
    for point in np.unique(np.linspace(0, len(record.alphas) - 1, _ROWS).round().astype(int)):
        leaders = largest([peaks(record, known.feature_sds, [point])], 3)
        rows.append([*_point(record, point), ", ".join(_name(known, j) for j in leaders)])
    title = f"Regularization path ({ratios.describe(record.l1_ratio, study.response_scale)})"
    header = ["alpha", "features", known.distribution.fit_name, "largest effects"]
    return "\n".join(_heading(title, study) + _table(header, rows))


def sweep(study: Study) -> str:
    """Summarise each path of a sweep by its ends."""
    header = [
        "l1_ratio",
        "first alpha",
        "last alpha",
        "features",
        study.description.distribution.fit_name,
    ]
    rows = [[_ratio(study, r), f"{r.alphas[0]:.4g}", *_point(r, -1)] for r in study.paths]
    return "\n".join(_heading(f"Sweep of {len(rows)} paths", study) + _table(header, rows, 0))


def cross_validation(study: Study) -> str:
    """Summarise each ratio by its own choices, and then the choices among all the ratios."""
    first, several = study.curves[0], len(study.paths) > 1
    rules = ["min", "1se"] if first.has_standard_error else ["min"]
    rows = [
        _choice(study, number, curve.minimum if rule == "min" else curve.one_standard_error, rule)
        for number, curve in enumerate(study.curves)
        for rule in rules
    ]
    overall = [_choice(study, *study.choice(rule), rule) for rule in rules if several]
    gamma = ["gamma"] if first.relaxation else []
    header = ["l1_ratio", "alpha", "features", *gamma, _printable(first.metric), "rule"]
    lines = _table(header, rows + overall, 0)
    if several:
        lines[-len(overall) : -len(overall)] = ["", "Over all ratios:"]
    notes = _cross_validation_notes(study)
    return "\n".join(_heading(_printable(first.scheme), study) + lines + [""] * bool(notes) + notes)


def _choice(study: Study, number: int, point: int, rule: str) -> list[str]:
    record, curve = study.paths[number], study.curves[number]
    loss = _with_error(curve.mean_loss[point], curve.standard_error[point])
    gamma = [f"{curve.gamma(point):g}"] if curve.relaxation else []
    return [_ratio(study, record), *_point(record, point)[:2], *gamma, loss, rule]


def _cross_validation_notes(study: Study) -> list[str]:
    number, point = study.minimum
    curve, notes = study.curves[number], []
    if not curve.has_standard_error:
        notes.append("One split gives no standard error, and so no 1se model.")
    elif len(study.paths) > 1:
        limit = _with_error(curve.ceiling, np.nan)
        notes.append(f"That 1se is the sparsest of each ratio's first model with a loss ≤ {limit}.")
    if any(map(curve.is_tied, (point, curve.one_standard_error))):
        notes.append("Among the points that tie, the held-out deviance decided.")
    if ends_at_minimum(study.paths[number], curve):
        notes.append("The least loss is at the grid's last point; a smaller alpha may do better.")
    return notes


def stability(study: Study, count: int, ranked: Indices, peaks: Floats, threshold: float) -> str:
    """List the features that subsamples chose most often."""
    stable = int(np.count_nonzero(peaks >= threshold))
    shown = min(max(stable + _RUNNERS_UP, _ROWS), _COEFFICIENTS)
    rows = [
        [_name(study.description, feature), f"{peak:.2f}", "stable" * bool(peak >= threshold)]
        for feature, peak in zip(ranked[:shown], peaks, strict=False)
    ]
    lines = _heading(f"Stability selection on {count:,} halves", study)
    lines += _table(["feature", "frequency", ""], rows, 0)
    lines += [f"  … and {stable - shown:,} more that are stable"] * (stable > shown)
    verdict = f"Stable (frequency at least {threshold:g}): {stable:,}. Expected false: at most 1."
    return "\n".join([*lines, "", verdict])


def assessment(
    title: str, known: Description, n: int, measures: dict[str, tuple[str, float]]
) -> str:
    """Tabulate the measures of some predictions."""
    target = f" for {known.target!r}" if known.target else ""
    rows = [[words, _with_error(value, np.nan)] for words, value in measures.values()]
    table = _table(["measure", "value"], rows, 0)
    return "\n".join([f"{title}{target}: {n:,} predictions", *_about(known), "", *table])


def model(record: ModelRecord) -> str:
    """Summarise a model by its largest coefficients."""
    known, name = record.description, ratios.describe(record.l1_ratio, record.response_scale)
    title = ", ".join(filter(None, [f"Model at alpha = {record.alpha:.6g}", name, record.remark]))
    verdict = f"optimality residual {record.kkt_residual:.1e}"
    size = f"{len(record.active_set):,} of {known.n_features:,} features"
    lines = [title, f"{size}; {verdict if record.converged else 'NOT CERTIFIED'}"]
    return "\n".join([*lines, *_about(known), "", *_coefficients(record)])


def _coefficients(record: ModelRecord) -> list[str]:
    known, values = record.description, np.atleast_2d(record.values)
    effects = values * known.feature_sds[record.active_set]
    shown = np.argsort(-np.linalg.norm(effects, axis=0), kind="stable")[:_COEFFICIENTS]
    table = [["feature", "(intercept)", *(_name(known, j) for j in record.active_set[shown])]]
    headings = [_short(name, 12) for name in known.output_names[:_OUTPUTS]] or ["coefficient"]
    spec = ".4g" if known.output_names else ".6g"
    for heading, intercept, coefs in zip(
        headings, np.ravel(record.intercept), values, strict=False
    ):
        table.append([heading, *(format(value, spec) for value in (intercept, *coefs[shown]))])
    if not known.output_names:
        table.append(["per SD", "", *(f"{effect:.4g}" for effect in effects[0, shown])])
    if known.distribution.has_risk_sets:  # Such models are reported by their ratios.
        with np.errstate(over="ignore"):
            cells = (f"{ratio:.4g}" for ratio in np.exp(values[0, shown]))
        table.append([str(known.distribution.ratio_name), "", *cells])
    header, intercepts, *rows = zip(*table, strict=True)
    lines = _table(header, [intercepts] * known.fit_intercept + rows, 0)
    if (rest := len(record.active_set) - len(shown)) > 0:
        lines.append(f"  … and {rest:,} more")
    if known.n_outputs > _OUTPUTS:
        lines.append(f"  The first {_OUTPUTS} of {known.n_outputs:,} columns; to_frame() has all")
    return lines

"""From a saved fit and the flags under "which model" to one model."""

from argparse import Namespace
from typing import Any

import enet_path
from enet_path import Model, StabilitySelection, ratios
from enet_path.cli.arguments import flag, given
from enet_path.cli.output import remark
from enet_path.inputs.columns import listing
from enet_path.records import Study

SIZES = ("n_features", "l1_norm")
CHOICES = ("select", "alpha", *SIZES)
VALIDATED = ("1se", "min")
STABILITY_OPTIONS = ("expected_false", "threshold")


def load(arguments: Namespace) -> Any:
    """Read the saved file, and give it any training data that the flags name."""
    result = enet_path.load(arguments.fit)
    if not isinstance(result, StabilitySelection):
        refuse_flags(arguments, f"{arguments.fit} is no stability selection", *STABILITY_OPTIONS)
    if arguments.data and not isinstance(result, Model):
        return _with_data(result, arguments)
    return result


def choose(result: Any, arguments: Namespace) -> Model:
    """Return the model that the flags ask for, and say which it is."""
    if isinstance(result, Model):
        refuse_flags(arguments, f"{arguments.fit} holds one model", *CHOICES, "l1_ratio", "data")
        model, rule = result, None
    else:
        rule = arguments.select or (None if given(arguments, *CHOICES) else "1se")
        model = _choose_from(result, rule, arguments)
    remark(
        f"Model: alpha {model.alpha:.6g}, l1 ratio {ratios.spell(model.l1_ratio)}, "
        f"{model.n_active:,} of {model.description.n_features:,} features"
        + (f" (chosen by {rule})." if rule else ".")
    )
    return model


def refuse_flags(arguments: Namespace, reason: str, *names: str) -> None:
    """Raise an error if any of some flags was given."""
    for name in given(arguments, *names):
        raise ValueError(f"{reason}, so {flag(name)} has no use")


def place_to_show(result: Any, arguments: Namespace) -> dict[str, float]:
    """Return the `alpha` and `l1_ratio` that a figure or page should show, if the flags say."""
    if given(arguments, "select", *SIZES):
        model = choose(result, arguments)
        return {"alpha": model.alpha, "l1_ratio": model.l1_ratio}
    place = given(arguments, "alpha")
    if arguments.l1_ratio is not None:
        place["l1_ratio"] = _fitted_ratio(result.study, arguments.l1_ratio)
    return place


def _fitted_ratio(study: Study, asked: float | str) -> float:
    """Return the fitted ratio that --l1-ratio means."""
    fitted = [path.l1_ratio for path in study.paths]
    if (place := ratios.place(fitted, asked, study.response_scale)) is None:
        shown = asked if isinstance(asked, str) else ratios.spell(asked)
        raise ValueError(f"this fit has no --l1-ratio {shown}, only {_offered(study)}")
    return fitted[place]


def _choose_from(result: Any, rule: str | None, arguments: Namespace) -> Model:
    if isinstance(result, StabilitySelection):
        if rule in VALIDATED:
            raise ValueError(
                f"{arguments.fit} holds a stability selection, which chooses no model. Choose one "
                "on its path with --alpha A or --n-features K, or list its features with select."
            )
        result = result.path
    study, size = result.study, given(arguments, *SIZES)
    if rule in VALIDATED and not study.curves:
        raise ValueError(
            "this fit was not cross-validated. Choose a model with --select bic, --n-features K "
            "or --alpha A, or fit again with --cv 10."
        )
    if rule == "1se" and not study.curves[0].has_standard_error:
        raise ValueError("this fit has one validation split, so no 1se model; pass --select min")
    ratio = None
    if arguments.l1_ratio is not None:
        ratio = _fitted_ratio(study, arguments.l1_ratio)
    elif size or len(study.paths) == 1:
        ratio = max(path.l1_ratio for path in study.paths)  # The lasso's has the most sizes.
    elif rule not in VALIDATED:
        offered = _offered(study)
        raise ValueError(f"this fit has several ratios, so choose one with --l1-ratio: {offered}")

    if ratio is not None and study.kind != "path":
        result = result[ratio]
    if rule in VALIDATED:
        return result.select(rule)
    path = result.path if study.kind == "cv" else result
    if arguments.alpha is not None:
        return path.at(arguments.alpha)
    return path.select(rule) if rule else path.select(**size)


def _offered(study: Study) -> str:
    return listing((ratios.spell(path.l1_ratio) for path in study.paths), quote=False, limit=20)


def _with_data(result: Any, arguments: Namespace) -> Any:
    from enet_path.cli import data, roles

    about = result.study.description
    sources = roles.sources_like(about, arguments.data, arguments)
    columns = about.expected_columns
    # The fit can have had no incomplete rows, and it checks that the rest are its own.
    rows = data.read_like(
        about, columns and columns.names, arguments.data, sources, arguments, drop_missing=True
    )
    vectors = roles.as_options(rows.vectors, rows.X.shape[0], about.distribution, arguments)
    return result.with_data(rows.X, **vectors)

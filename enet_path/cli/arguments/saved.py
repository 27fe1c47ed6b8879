"""The flags of the commands that read a saved fit."""

from argparse import ArgumentParser
from pathlib import Path

from enet_path.cli.arguments.shared import (
    FIGURE_FORMATS,
    FORMATS,
    NAMES,
    SWITCH_OFF,
    Add,
    add_conventions,
    add_jobs,
    add_no_survival,
    add_output,
    add_roles,
)
from enet_path.cli.arguments.values import numbers, ratio

FIGURES = (
    *("path", "panels", "outputs", "loss", "active", "profile", "optimality"),
    *("effects", "survival", "stability"),
)
ASSESSMENT_FIGURES = ("predictions", "calibration", "roc", "confusion", "survival")
OF_DATA = "Those of --data. The target is by default the fit's."


def plot(parser: ArgumentParser) -> None:
    """Declare `plot`."""
    _saved_fit(parser)
    add_output(parser, "FILE", "the figure: .pdf, .png or .svg", required=True)
    add = parser.add_argument
    add("--format", choices=FIGURE_FORMATS, help="for a name like /dev/stdout, with no ending")
    usual = "default: path; panels for several ratios without --cv; effects for one model"
    add("--kind", choices=FIGURES, help=usual)
    _shown(add, "draw this class or response, not the norm over all; --kind outputs takes several")
    add("--by", choices=("group", "feature"), help="draw each group's norm, or each feature")
    add("--x", choices=("alpha", "l1_norm", "deviance", "df"), help="the horizontal axis")
    add("--units", choices=("sd", "original"), help="per standard deviation (default) or per unit")
    add(
        "--highlight",
        action="append",
        metavar="NAMES",
        help="the features or groups to name",
    )
    add("--n-labels", type=int, metavar="K", help="how many features to name otherwise")
    whole = "show all of a cross-validation, not only where its choice is made"
    add("--no-trim", dest="trim", **SWITCH_OFF, help=whole)
    columns = "Those of --data. --rows needs any --strata and --offset."
    _choice(parser, "the model to draw, or to mark on its ratio's path", columns)
    _stable_features(parser)
    add = parser.add_argument_group("for survival curves").add_argument
    add("--rows", dest="new", type=Path, metavar="FILE", help="the rows whose curves to draw")
    add("--label", metavar="COLUMN", help="a name for each row's curve")
    add("--drop-missing", action="store_true", help="leave out rows that have missing values")


def explore(parser: ArgumentParser) -> None:
    """Declare `explore`."""
    _saved_fit(parser)
    add_output(parser, "FILE", "the page, such as pick.html; it needs no network", required=True)
    size = "leave out small coefficients to stay under this size (default: 5; inf keeps all)"
    parser.add_argument("--max-megabytes", type=float, metavar="M", help=size)
    _shown(parser.add_argument, "the class or response to open on")
    _choice(parser, "the model to open on")
    _stable_features(parser)


def select(parser: ArgumentParser) -> None:
    """Declare `select`."""
    _saved_fit(parser)
    add_output(parser, "FILE", "save the model here, for coef, predict, assess and plot")
    add_no_survival(parser.add_argument)
    _choice(parser)
    _stable_features(parser)


def coef(parser: ArgumentParser) -> None:
    """Declare `coef`."""
    _saved_fit(parser)
    add_output(parser, "FILE", "write here instead of to standard output")
    parser.add_argument("--all", action="store_true", help="list zero coefficients too")
    _choice(parser)


def predict(parser: ArgumentParser) -> None:
    """Declare `predict`."""
    _new_rows(parser, "leave incomplete rows without a prediction")
    add_output(parser, "FILE", "write here instead of to standard output")
    add = parser.add_argument
    kinds = "the mean, probability or relative risk (default), the linear predictor, the class, "
    kinds += "or a survival curve"
    add("--kind", choices=("mean", "linear", "class", "survival"), help=kinds)
    times = "give survival beyond these times (default: every event time)"
    add("--times", type=numbers, metavar="T[,T...]", help=times)
    add("--keep", **NAMES, help="columns to copy beside the predictions, such as an identifier")
    _choice(parser, columns="Those of --data. NEW needs any --offset, and for survival --strata.")


def assess(parser: ArgumentParser) -> None:
    """Declare `assess`."""
    parser.epilog = "Without new rows, use nested cross-validation: enet-path fit --assess."
    _new_rows(parser, "leave out rows that have missing values")
    add_output(parser, "FILE", "also write the measures here, as CSV")
    figure = "draw the predictions against what was observed"
    parser.add_argument("--plot", dest="figure", type=Path, metavar="FILE", help=figure)
    parser.add_argument("--kind", choices=ASSESSMENT_FIGURES, help="default: what suits the family")
    _choice(parser, columns="Those of NEW, and of any --data. The target is by default the fit's.")


def _new_rows(parser: ArgumentParser, dropping: str) -> None:
    _saved_fit(parser)
    add = parser.add_argument
    add("new", type=Path, metavar="NEW", help=f"{FORMATS}; columns are matched by name")
    add("--drop-missing", action="store_true", help=dropping)
    levels = "for a level that the fit never saw: no effect, with a warning (default) or not"
    add("--unseen", choices=("warn", "error", "ignore"), default="warn", help=levels)


def _shown(add: Add, text: str) -> None:
    add("--class", "--response", dest="shown", action="append", metavar="NAME", help=text)


def _stable_features(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("for a stability selection").add_argument
    bound = "the bound on the expected number of false features (default: 1)"
    add("--expected-false", type=float, metavar="E", help=bound)
    add("--threshold", type=float, metavar="F", help="the frequency to reach (default: 0.75)")


def _saved_fit(parser: ArgumentParser) -> None:
    parser.add_argument("fit", type=Path, metavar="FIT", help="a file written by `enet-path fit`")


def _choice(
    parser: ArgumentParser,
    title: str = "which model",
    columns: str = OF_DATA,
) -> None:
    group = parser.add_argument_group(title, "After cross-validation the default is 1se.")
    add = group.add_mutually_exclusive_group().add_argument
    rules = "within one standard error of the least held-out loss, at it, or by a criterion"
    add("--select", choices=("1se", "min", "aic", "bic", "ebic"), help=rules)
    add("--alpha", type=float, metavar="A", help="at this penalty strength")
    add("--n-features", type=int, metavar="K", help="with K features")
    add("--l1-norm", type=float, metavar="T", help="with this L1 norm")
    group.add_argument("--l1-ratio", type=ratio, metavar="R", help="on this ratio's path")

    add = parser.add_argument_group(
        "training data", "A saved fit has no rows. A model between its points needs them again."
    ).add_argument
    add("--data", type=Path, metavar="FILE", help="the file that was fitted")
    add_jobs(add)
    add_roles(parser.add_argument_group("columns", columns).add_argument)
    add_conventions(parser)

"""The command's flags and help. A flag that is not given leaves the library's default alone."""

import argparse
import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

EXAMPLES = """examples:
  enet-path demo
  enet-path fit data.csv --target y --l1-ratio all --cv 10 -o fit.npz
  enet-path plot fit.npz -o path.pdf
  enet-path explore fit.npz -o pick.html
  enet-path coef fit.npz --select 1se
  enet-path predict fit.npz new.csv --select 1se

Run `enet-path COMMAND --help` for a command's options."""

FORMATS = "a table (CSV, TSV, Parquet, xlsx) or a matrix (.npy, .npz, .mtx)"
FIGURE_FORMATS = ("pdf", "png", "svg")
# A list flag can be repeated, and each value can hold several names.
NAMES: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAMES"}
SETTING: dict[str, Any] = {"action": "append", "default": [], "metavar": "[NAME=]VALUE"}


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        """Exit with status 2."""
        self.exit(2, f"enet-path: error: {message} (see `{self.prog} --help`)\n")


def build_parser() -> Parser:
    """Return the parser for all commands."""
    parser = Parser(
        prog="enet-path",
        description="Fit certified elastic-net paths, draw them, choose a model and predict.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, declare, summary in (
        ("demo", _demo, "fit the diabetes data, and write a figure and an explorer"),
        ("fit", _fit, "fit a path to a file, save it and print a summary"),
        ("plot", _plot, "draw a saved fit or model"),
        ("explore", _explore, "write a web page for choosing a model"),
        ("select", _select, "print one model, and save it alone"),
        ("coef", _coef, "print one model's coefficients as CSV"),
        ("predict", _predict, "print one model's predictions as CSV"),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        declare(
            commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        )
    return parser


def numbers(text: str) -> list[float]:
    """Parse numbers separated by commas."""
    return [float(part) for part in text.split(",")]


def ratio(text: str) -> float | str:
    """Parse one mixing ratio."""
    return text if text == "balanced" else float(text)


def ratios(text: str) -> list[float | str]:
    """Parse mixing ratios separated by commas."""
    return [part if part == "all" else ratio(part) for part in map(str.strip, text.split(","))]


def encoding(name: str) -> str:
    """Check the name of a text encoding."""
    try:
        "".encode(name)  # Some codecs are not for text.
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError:
        raise ValueError(name) from None


def _demo(parser: Parser) -> None:
    _output(parser, "FOLDER", "where to write (default: demo)", default=Path("demo"))


def _fit(parser: Parser) -> None:
    parser.usage = "%(prog)s DATA --target COLUMN -o FILE [options]"
    parser.add_argument("data", type=Path, metavar="DATA", help=FORMATS)
    _output(parser, "FILE", "where to save the fit, such as fit.npz", required=True)

    add = parser.add_argument_group(
        "columns",
        "Every column with no other role is a feature. NAMES are separated by commas. With a "
        "matrix, a COLUMN is a file of one value a row, FILE:NAME, or an array in the same .npz.",
    ).add_argument
    response = "the response, or FAILURES,SUCCESSES for counts of trials"
    add("-t", "--target", required=True, metavar="COLUMN", help=response)
    add("--weights", metavar="COLUMN", help="a weight for each row")
    add("--offset", metavar="COLUMN", help="added to the linear predictor, such as log exposure")
    add("--drop", **NAMES, help="columns to leave out")
    add("--categorical", **NAMES, help="columns whose values are labels, whatever they look like")
    add("--drop-missing", action="store_true", help="leave out rows that have missing values")
    add("--impute", action="store_true", help="fill gaps with the mean, or make them a level")
    add("--feature-names", metavar="FILE", help="the names of a matrix's columns, one a line")

    add = parser.add_argument_group("model").add_argument
    families = ("gaussian", "binomial", "poisson")
    kinds = "for a measurement (default), two classes, or counts"
    add("--family", choices=families, default="gaussian", help=kinds)
    add("--positive", metavar="CLASS", help="the class to model (default: the last in order)")
    mixing = "1 is lasso, 0 ridge, balanced (default) half-way for this y, and all is six of them"
    add("--l1-ratio", type=ratios, default=["balanced"], metavar="R[,R...]", help=mixing)
    add("--unpenalized", **NAMES, help="features that are always in the model")
    add("--penalty-factor", **SETTING, help="scale a feature's penalty")
    reweighted = "penalise each feature less the larger it is in a ridge fit"
    add("--adaptive", action="store_true", help=reweighted)
    add("--lower", **SETTING, help="a lower bound on one coefficient or all, such as 0")
    add("--upper", **SETTING, help="an upper bound on one coefficient or all")
    switch: dict[str, Any] = {"action": "store_false", "default": None}
    add("--no-standardize", dest="standardize", **switch, help="penalise in the data's own units")
    add("--no-intercept", dest="fit_intercept", **switch, help="fix the intercept at 0")

    add = parser.add_argument_group("path").add_argument
    add("--alphas", "--alpha", type=numbers, metavar="A[,A...]", help="your own penalty strengths")
    add("--n-alphas", type=int, metavar="K", help="points on the automatic grid (default: 100)")
    add("--alpha-min-ratio", type=float, metavar="F", help="its last alpha over its first")
    add("--max-features", type=int, metavar="K", help="stop before more than K features are in")
    add("--tol", type=float, help="relative optimality residual to reach (default: 1e-6)")
    add("--max-iter", type=int, metavar="N", help="most iterations at each point")
    bar = "show a progress bar (default: in a terminal, if the fit is long)"
    add("--progress", action=argparse.BooleanOptionalAction, help=bar)
    _jobs(add)

    add = parser.add_argument_group("cross-validation", "Any of these turns it on.").add_argument
    add("--cv", type=int, metavar="K", help="number of folds (default: 10)")
    add("--folds", metavar="COLUMN", help="each row's fold")
    add("--groups", metavar="COLUMN", help="rows of one group stay in one fold")
    metrics = ("mse", "mae", "deviance", "auc", "error")
    add("--metric", choices=metrics, help="held-out loss (default: mse if Gaussian, else deviance)")
    add("--seed", type=int, metavar="N", help="for shuffling rows into folds (default: 0)")
    add("--repeats", type=int, metavar="N", help="shuffles to average over (default: 1)")
    add("--relax", action="store_true", default=None, help="also tune how much shrinkage to undo")
    _conventions(parser)


def _plot(parser: Parser) -> None:
    _saved_fit(parser)
    _output(parser, "FILE", "the figure: .pdf, .png or .svg", required=True)
    add = parser.add_argument
    add("--format", choices=FIGURE_FORMATS, help="for a name like /dev/stdout, with no ending")
    kinds = ("path", "panels", "loss", "active", "profile", "optimality", "effects")
    usual = "default: path; panels for several ratios without --cv; effects for one model"
    add("--kind", choices=kinds, help=usual)
    add("--x", choices=("alpha", "l1_norm", "deviance", "df"), help="the horizontal axis")
    add("--units", choices=("sd", "original"), help="per standard deviation (default) or per unit")
    add("--highlight", **NAMES, help="the features to name, separated by commas")
    add("--n-labels", type=int, metavar="K", help="how many features to name otherwise")
    whole = "show all of a cross-validation, not only where its choice is made"
    add("--no-trim", dest="trim", action="store_false", default=None, help=whole)
    _choice(parser, "the model to draw, or to mark on its ratio's path", solves=False)


def _explore(parser: Parser) -> None:
    _saved_fit(parser)
    _output(parser, "FILE", "the page, such as pick.html; it needs no network", required=True)
    size = "leave out small coefficients to stay under this size (default: 5; inf keeps all)"
    parser.add_argument("--max-megabytes", type=float, metavar="M", help=size)
    _choice(parser, "the model to open on", solves=False)


def _select(parser: Parser) -> None:
    _saved_fit(parser)
    _output(parser, "FILE", "save the model here, for coef, predict and plot")
    _training_offset(parser)
    _choice(parser)


def _coef(parser: Parser) -> None:
    _saved_fit(parser)
    _output(parser, "FILE", "write here instead of to standard output")
    parser.add_argument("--all", action="store_true", help="list zero coefficients too")
    _training_offset(parser)
    _choice(parser)


def _predict(parser: Parser) -> None:
    _saved_fit(parser)
    add = parser.add_argument
    add("new", type=Path, metavar="NEW", help=f"{FORMATS}; columns are matched by name")
    _output(parser, "FILE", "write here instead of to standard output")
    kinds = "the mean or probability (default), the linear predictor, or the class"
    add("--kind", choices=("mean", "linear", "class"), default="mean", help=kinds)
    add("--offset", metavar="COLUMN", help="the offset, if the fit had one")
    add("--keep", **NAMES, help="columns to copy beside the predictions, such as an identifier")
    add("--drop-missing", action="store_true", help="leave incomplete rows without a prediction")
    levels = "for a level that the fit never saw: no effect, with a warning (default) or not"
    add("--unseen", choices=("warn", "error", "ignore"), default="warn", help=levels)
    _choice(parser)


def _saved_fit(parser: Parser) -> None:
    parser.add_argument("fit", type=Path, metavar="FIT", help="a file written by `enet-path fit`")


def _training_offset(parser: Parser) -> None:
    parser.add_argument("--offset", metavar="COLUMN", help="the offset in --data, if there was one")


def _jobs(add: Callable[..., object]) -> None:
    threads = "most threads to use; -1 is every core (default: the environment's limit)"
    add("--jobs", dest="n_jobs", type=int, metavar="N", help=threads)


def _output(parser: Parser, metavar: str, text: str, **settings: Any) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar=metavar, help=text, **settings)


def _choice(parser: Parser, title: str = "which model", solves: bool = True) -> None:
    group = parser.add_argument_group(title, "After cross-validation the default is 1se.")
    add = group.add_mutually_exclusive_group().add_argument
    rules = "within one standard error of the least held-out loss, at it, or by a criterion"
    add("--select", choices=("1se", "min", "aic", "bic", "ebic"), help=rules)
    add("--alpha", type=float, metavar="A", help="at this penalty strength")
    add("--n-features", type=int, metavar="K", help="with K features")
    add("--l1-norm", type=float, metavar="T", help="with this L1 norm")
    group.add_argument("--l1-ratio", type=ratio, metavar="R", help="on this ratio's path")
    if not solves:
        return

    add = parser.add_argument_group(
        "training data", "A saved fit has no rows. A model between its points needs them again."
    ).add_argument
    add("--data", type=Path, metavar="FILE", help="the file that was fitted")
    add("-t", "--target", metavar="COLUMN", help="its response, if it is a matrix")
    add("--weights", metavar="COLUMN", help="its weights, if there were any")
    _jobs(add)
    _conventions(parser)


def _conventions(parser: Parser) -> None:
    add = parser.add_argument_group("reading files", "These are seldom needed.").add_argument
    add("--decimal", choices=("point", "comma"), help="the decimal mark, if the file is ambiguous")
    add("--encoding", type=encoding, metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    words = "what marks a missing value besides an empty cell (default: NA, NaN, NULL and the like)"
    add("--missing", type=lambda text: text.split(","), metavar="WORDS", help=words)
    add("--sheet", metavar="NAME", help="the sheet of a workbook")


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return the values of those of the named flags that were given."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}

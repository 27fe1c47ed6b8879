"""The flags of the commands that fit."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from enet_path.cli.arguments.shared import (
    FORMATS,
    NAMES,
    SETTING,
    SWITCH_OFF,
    add_conventions,
    add_jobs,
    add_no_survival,
    add_output,
    add_roles,
)
from enet_path.cli.arguments.values import family, numbers, ratio, ratios

METRICS = ("mse", "mae", "deviance", "auc", "error", "concordance")


def fit(parser: ArgumentParser) -> None:
    """Declare `fit`."""
    _files(parser, "fit.npz")
    add_no_survival(parser.add_argument)
    _columns(parser)
    _model(parser, several_ratios=True)
    _path(parser)

    add = parser.add_argument_group("cross-validation", "Any of these turns it on.").add_argument
    add("--cv", type=int, metavar="K", help="number of folds (default: 10)")
    add("--folds", metavar="COLUMN", help="each row's fold")
    add("--groups", metavar="COLUMN", help="rows of one group stay in one fold")
    add("--metric", choices=METRICS, help="held-out loss (default: mse if Gaussian, else deviance)")
    add("--seed", type=int, metavar="N", help="for shuffling rows into folds (default: 0)")
    add("--repeats", type=int, metavar="N", help="shuffles to average over (default: 1)")
    add("--relax", action="store_true", default=None, help="also tune how much shrinkage to undo")

    add = parser.add_argument_group("trusting the choice", "These cross-validate too.").add_argument
    nested = "measure the whole choice by nested cross-validation"
    add("--assess", action="store_true", help=nested)
    add("--assess-plot", dest="figure", type=Path, metavar="FILE", help="and draw the result")
    held_out = "write each row's prediction from the fold that held it out, as CSV"
    add("--held-out", type=Path, metavar="FILE", help=held_out)
    add("--keep", **NAMES, help="columns to copy beside those predictions, such as an identifier")
    add("--select", choices=("1se", "min"), help="the rule that both follow (default: 1se)")
    add_conventions(parser)


def stability(parser: ArgumentParser) -> None:
    """Declare `stability`."""
    _files(parser, "stable.npz")
    add = parser.add_argument_group("subsamples").add_argument
    add("--n-subsamples", type=int, metavar="N", help="an even number of halves (default: 100)")
    add("--groups", metavar="COLUMN", help="rows of one group stay in one half")
    add("--seed", type=int, metavar="N", help="for drawing the halves (default: 0)")
    _columns(parser)
    _model(parser, several_ratios=False)
    _path(parser)
    add_conventions(parser)


def _files(parser: ArgumentParser, example: str) -> None:
    parser.usage = "%(prog)s DATA (--target Y | --time T --event E) -o FILE [options]"
    parser.add_argument("data", type=Path, metavar="DATA", help=FORMATS)
    add_output(parser, "FILE", f"where to save the result, such as {example}", required=True)


def _columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "columns",
        "Every column with no other role is a feature. NAMES are separated by commas. With a "
        "matrix, a COLUMN is a file of one value a row, FILE:NAME, or an array in the same .npz.",
    ).add_argument
    add_roles(add)
    add("--drop", **NAMES, help="columns to leave out")
    add("--categorical", **NAMES, help="columns whose values are labels, whatever they look like")
    add("--drop-missing", action="store_true", help="leave out rows that have missing values")
    add("--impute", action="store_true", help="fill gaps with the mean, or make them a level")
    add("--feature-names", metavar="FILE", help="the names of a matrix's columns, one a line")


def _model(parser: ArgumentParser, several_ratios: bool) -> None:
    add = parser.add_argument_group("model").add_argument
    kinds = (
        "gaussian (default) for measurements; binomial or multinomial for classes; poisson or "
        "negative_binomial for counts; gamma or tweedie for amounts; cox (default with --time)"
    )
    add("--family", type=family, metavar="NAME", help=kinds)
    add("--positive", metavar="CLASS", help="binomial: the class to model (default: the last)")
    spread = "negative_binomial: the variance is mean + mean^2 / THETA (default: 1)"
    add("--theta", type=float, help=spread)
    add("--power", type=float, help="tweedie: from 1, Poisson, to 2, gamma (default: 1.5)")
    add("--ties", choices=("efron", "breslow"), help="cox: the rule for ties (default: efron)")
    mixing = "1 is lasso, 0 ridge, balanced (default) half-way for this y"
    if several_ratios:
        mixing += ", and all is six of them"
        add("--l1-ratio", type=ratios, default=["balanced"], metavar="R[,R...]", help=mixing)
    else:
        add("--l1-ratio", type=ratio, default="balanced", metavar="R", help=mixing)
    grouped = (
        "features that enter together: NAME=A,B,C for one group, columns for the levels of each "
        "categorical column, or a file with the headings feature and group"
    )
    add("--feature-groups", action="append", default=[], metavar="GROUPS", help=grouped)
    apart = "let each class or response choose its own features"
    add("--no-joint", dest="joint", **SWITCH_OFF, help=apart)
    add("--unpenalized", **NAMES, help="features or groups that are always in the model")
    add("--penalty-factor", **SETTING, help="scale a feature's penalty")
    reweighted = "penalise each feature less the larger it is in a ridge fit"
    add("--adaptive", action="store_true", help=reweighted)
    add("--lower", **SETTING, help="a lower bound on one coefficient or all, such as 0")
    add("--upper", **SETTING, help="an upper bound on one coefficient or all")
    add("--no-standardize", dest="standardize", **SWITCH_OFF, help="penalise in the data's units")
    add("--no-intercept", dest="fit_intercept", **SWITCH_OFF, help="fix the intercept at 0")


def _path(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("path").add_argument
    add("--alphas", "--alpha", type=numbers, metavar="A[,A...]", help="your own penalty strengths")
    add("--n-alphas", type=int, metavar="K", help="points on the automatic grid (default: 100)")
    add("--alpha-min-ratio", type=float, metavar="F", help="its last alpha over its first")
    add("--max-features", type=int, metavar="K", help="stop before more than K features are in")
    add("--tol", type=float, help="relative optimality residual to reach (default: 1e-6)")
    add("--max-iter", type=int, metavar="N", help="most iterations at each point")
    bar = "show a progress bar (default: in a terminal, if the fit is long)"
    add("--progress", action=BooleanOptionalAction, help=bar)
    add_jobs(add)

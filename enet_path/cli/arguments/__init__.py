"""The command's flags and help. A flag that is not given leaves the library's default alone."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from enet_path.cli.arguments import fitting, saved
from enet_path.cli.arguments.shared import FIGURE_FORMATS, add_output

__all__ = ["FIGURE_FORMATS", "build_parser", "flag", "given"]

EXAMPLES = """examples:
  enet-path demo
  enet-path fit data.csv --target y --l1-ratio all --cv 10 -o fit.npz
  enet-path plot fit.npz -o path.pdf
  enet-path explore fit.npz -o pick.html
  enet-path coef fit.npz --select 1se
  enet-path predict fit.npz new.csv --select 1se
  enet-path assess fit.npz test.csv --select 1se
  enet-path fit trial.csv --time days --event died --cv 10 -o cox.npz

Run `enet-path COMMAND --help` for a command's options."""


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
        ("fit", fitting.fit, "fit a path to a file, save it and print a summary"),
        ("plot", saved.plot, "draw a saved fit or model"),
        ("explore", saved.explore, "write a web page for choosing a model"),
        ("select", saved.select, "print one model, and save it alone; or list stable features"),
        ("coef", saved.coef, "print one model's coefficients as CSV"),
        ("predict", saved.predict, "print one model's predictions as CSV"),
        ("assess", saved.assess, "measure how well one model predicts new rows"),
        (
            "stability",
            fitting.stability,
            "count how often halves of the rows choose each feature",
        ),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        declare(
            commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        )
    return parser


def _demo(parser: argparse.ArgumentParser) -> None:
    add_output(parser, "FOLDER", "where to write (default: demo)", default=Path("demo"))


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return the values of those of the named flags that were given."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def flag(name: str) -> str:
    """Return the flag that sets an option."""
    return f"--{name.replace('_', '-')}"

"""Run benchmarks, and put their tables into docs/performance.md: `make bench PARTS="..."`."""

import argparse
import io
import re
import sys
import time
import traceback
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.heat import Inputs
from enet_path import RatioWarning

PAGE = Path(__file__).parents[1] / "docs/performance.md"
PARTS = {
    "defaults": "defaults:hard",
    "gaussian": "race:gaussian",
    "families": "race:families",
    "models": "race:models",
    "fresh-families": "race:fresh_families",
    "fresh-models": "race:fresh_models",
    "variations": "defaults:variations",
    "survey": "defaults:survey",
    "costs": "costs:ratios",
    "memory": "costs:memory",
    "cox": "costs:cox",
    "estimators": "costs:against_scikit_learn",
    "start-up": "start_up:main",
    "held-out": "race:held_out",
    "tight": "race:tight",
    "folds": "race:folds",
    "resampling": "resampling:main",
    "large": "large:main",
    "command": "command:main",
    "figures": "figures:main",
    "explorer": "explorer:main",
}


class Echo(io.StringIO):
    def write(self, text):
        print(text, end="", file=sys.__stdout__, flush=True)
        return super().write(text)


def run(part, inputs):
    with redirect_stdout(Echo()) as table:
        resolve_name(f"benchmarks.{PARTS[part]}")(inputs)
    if not inputs.is_trial:
        before, after = re.split(rf"(?s)<!-- {part} -->.*?<!-- end -->", PAGE.read_text())
        PAGE.write_text(f"{before}<!-- {part} -->\n{table.getvalue().strip()}\n<!-- end -->{after}")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seed", type=int, default=100, help="of the freshly drawn problems")
    trial = parser.add_argument_group("a trial run, which leaves the page as it is")
    trial.add_argument("--size", type=float, default=1.0, help="scale the synthetic rows")
    trial.add_argument("--only", nargs="+", default=(), help="race just these problems")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is named {unknown.pop()!r}; they are {', '.join(PARTS)}")

    warnings.simplefilter("ignore", RatioWarning)  # Two problems ask for such a ratio on purpose.
    failed = []
    for part in arguments.parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        start = time.perf_counter()
        try:
            run(part, Inputs(arguments.seed, arguments.size, tuple(arguments.only)))
        except Exception:  # The other parts are still worth having.
            traceback.print_exc()
            failed.append(part)
        print(f"\n({part} took {time.perf_counter() - start:.0f} s)", flush=True)
    if failed:
        sys.exit(f"These parts failed, and their tables are as they were: {', '.join(failed)}")


main()

"""The races of default calls: raw data, and each package's own grid, scaling and tolerance."""

import sys
from collections import defaultdict
from contextlib import redirect_stdout
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import peers
from benchmarks.heat import Heat, Outcome
from benchmarks.problems import SUITES, drawn, everyday
from benchmarks.race import describe
from benchmarks.report import duration, factor, header, overall, row

SHORTFALL = 0.01  # A path may not win by ending before it fits as well as glmnet's.
SIZES = 0.4, 1.5
WORST_ROWS = 5
EXTRAS = {
    "sample_weight": "weights",
    "penalty_factor": "factors",
    "lower": "bounds",
    "offset": "offset",
    "folds": "ten folds",
}


class Call(NamedTuple):
    name: str
    data: str
    outcome: Outcome | None  # None if our fit failed.

    @property
    def is_raced(self):
        return bool(self.outcome and self.outcome.peer)

    @property
    def is_deep(self):
        return self.outcome.explained >= self.outcome.peer.explained - SHORTFALL

    def show(self):
        if self.outcome is None:
            return row(self.name, self.data, "", "**failed**", "", "", "")
        ours, peer = self.outcome, self.outcome.peer
        explained = f"{ours.explained:.3f}" + " **not certified**" * (not ours.is_certified)
        if peer is None:
            return row(self.name, self.data, "no answer", duration(ours.seconds), "", explained, "")
        times = duration(peer.seconds), duration(ours.seconds)
        explained += " **short**" * (not self.is_deep)
        row(self.name, self.data, *times, f"{peer.explained:.3f}", explained, factor(ours.speed_up))


def start_table():
    header("Call", "Data", "glmnet", "Ours", "Its last fit", "Our last fit", "Speed-up", text=2)


def race(named_problems, limit=peers.TIME_LIMIT):
    """Print each call's row as it ends, and return the calls."""
    if "glmnet" in peers.absent():
        raise RuntimeError("glmnet is not installed; run `make peers`")
    start_table()
    calls = []
    for name, problem in named_problems:
        with peers.written(problem) as folder:
            heat = Heat(problem, folder)
            outcome = heat.final(heat.scout([peers.Entrant("glmnet")], limit))
        extras = [word for option, word in EXTRAS.items() if option in problem.options]
        calls.append(Call(name, ", ".join([describe(problem), *extras]), outcome))
        calls[-1].show()
    return calls


def conclude(calls):
    raced = [call for call in calls if call.is_raced]
    ratios = [call.outcome.speed_up for call in raced]
    print(f"\n{overall(ratios)} Slower on {sum(ratio < 1 for ratio in ratios)} of {len(raced)}.")
    fitted = [call for call in calls if call.outcome]
    faults = {
        "Failed": [call for call in calls if not call.outcome],
        "Not certified": [call for call in fitted if not call.outcome.is_certified],
        "Ending short of glmnet's fit": [call for call in raced if not call.is_deep],
    }
    if not any(faults.values()):
        print(f"Every path is certified, and reaches glmnet's last fit less {SHORTFALL}.")
    unanswered = [call for call in fitted if not call.is_raced]
    for what, which in (
        faults | {"Left out, as glmnet failed or took too long": unanswered}
    ).items():
        if which:
            print(f"{what}: {', '.join(call.name for call in which)}.")


def summarise(heading, groups):
    """Print a line for each group of calls, and then the worst calls of all."""
    header(heading, "Calls", "Geometric mean", "Least", "Greatest")
    for title, calls in groups.items():
        if ratios := [call.outcome.speed_up for call in calls if call.is_raced]:
            row(title, len(ratios), *(factor(of(ratios)) for of in (geometric_mean, min, max)))
    calls = [call for group in groups.values() for call in group]
    conclude(calls)
    print("\nThose with the least lead:\n")
    start_table()
    raced = [call for call in calls if call.is_raced]
    for call in sorted(raced, key=lambda call: call.outcome.speed_up)[:WORST_ROWS]:
        call.show()


def hard(inputs):
    conclude(race(inputs.each(SUITES["defaults"])))


def variations(inputs):
    groups = {}
    with redirect_stdout(sys.stderr):  # Every row is shown, but only the summary is kept.
        for seed, size in enumerate(SIZES, inputs.seed):
            groups[f"× {size}, seed {seed}"] = race(inputs.each(everyday.SYNTHETIC, seed, size))
    summarise("Rows", groups)


def survey(inputs):
    groups = defaultdict(list)
    with redirect_stdout(sys.stderr):
        for call in race(inputs.each(SUITES["survey"], inputs.seed), limit=8):
            groups[drawn.SURVEYED[call.name]].append(call)
    summarise(f"Model, seed {inputs.seed}", groups)

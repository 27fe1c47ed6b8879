"""One problem's contest: find the fastest peer, then time it and enet_path by turns."""

import sys
import traceback
from typing import NamedTuple

from benchmarks import peers, problems
from benchmarks.entrant import best_time
from benchmarks.judge import Judge

ROUND = 0.2  # Seconds of repeats at each turn.
TURN_LIMITS = 0.5, 1.5  # A peer gets one more turn for each of these times that it is under.
CLOSE = 1.3  # Within the machine's drift of the best.


class Inputs(NamedTuple):
    """The seed of fresh problems and, for a trial run, a scale for the rows and a few names."""

    seed: int
    size: float = 1.0
    only: tuple[str, ...] = ()

    @property
    def is_trial(self):
        return self.size != 1 or bool(self.only)

    def each(self, names, seed=0, size=1.0):
        for name in names:
            if self.only and name not in self.only:
                continue
            try:
                yield name, problems.make(name, seed, size * self.size)
            except FileNotFoundError:
                print(f"Skipped {name}: no data in {problems.DATA}.", file=sys.stderr)


class Outcome(NamedTuple):
    """Our time, residual, certificate and last share of deviance, and the best peer's run."""

    seconds: float
    residual: float
    is_certified: bool
    explained: float
    peer: peers.Run | None

    @property
    def speed_up(self):
        return self.peer.seconds / self.seconds


def fastest(*runs):
    return min(filter(None, runs), key=lambda run: run.seconds, default=None)


class Heat:
    def __init__(self, problem, folder):
        self.problem, self.folder, self.judge = problem, folder, Judge(problem)

    def run(self, entrant, **timing):
        return peers.run(self.problem, self.folder, entrant, self.judge.stride, **timing)

    def challenge(self, entrant, best, limit=peers.TIME_LIMIT):
        """Run a peer, for only as long as it could still beat the `best` so far."""
        if best is None:
            return self.run(entrant, limit=limit)
        patience = min(1, CLOSE * best.seconds + ROUND)
        # The second of grace is cheaper than starting a killed peer again.
        return self.run(entrant, limit=patience + CLOSE * best.seconds + 1, patience=patience)

    def scout(self, entrants, limit=peers.TIME_LIMIT):
        """Return the runs of the fastest entrant and of those close behind it."""
        runs = []
        for entrant in entrants:
            runs += filter(None, [self.challenge(entrant, fastest(*runs), limit)])
        return [run for run in runs if run.seconds <= CLOSE * fastest(*runs).seconds]

    def final(self, finalists):
        """Time both sides by turns, since the machine's speed drifts. Return None if ours fails."""
        try:
            result = self.problem.fit()  # It loads or compiles the kernels.
        except Exception:
            return traceback.print_exc()
        best, times = fastest(*finalists), []
        turns = sum(best.seconds < limit for limit in TURN_LIMITS) if best else 0
        timing = {"budget": ROUND, "patience": ROUND}
        for _ in range(turns):
            best = fastest(best, *(self.run(run.entrant, **timing) for run in finalists))
            finalists = [best]
            times.append(best_time(self.problem.fit, **timing)[0])
        seconds = min(times or [best_time(self.problem.fit, **timing)[0]])
        path = result.path if "folds" in self.problem.options else result
        if best and self.problem.alphas is None:
            best = best._replace(explained=self.judge.explained(best, path))
        return Outcome(seconds, *self.judge.verify(path), path.deviance_ratios[-1], best)

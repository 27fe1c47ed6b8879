"""Race the peers: `python -m benchmarks.race [race | tight | held-out | families | folds]`."""

import sys
from pathlib import Path

from benchmarks import peers, problems
from benchmarks.report import duration, factor, geometric_mean, header, row

CHART = Path(__file__).parents[1] / "docs/images/race.png"
TIGHT = 1e-4
WARM_UP = 0.3
LADDERS = {
    "glmnet": [1e-10, 1e-12, 1e-14, 1e-16, 1e-18, 1e-20],
    "adelie": [1e-10, 1e-12, 1e-14, 1e-16, 1e-18, 1e-20],
    "scikit-learn": [1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12],
    "celer": [1e-7, 1e-9, 1e-11, 1e-13],
    "svd": [0],
}
START_UP = {"skglm": 20}  # Seconds allowed for loading and compiling; by default 5.


def each_problem(names):
    for name in names:
        try:
            problem = problems.make(name)
        except FileNotFoundError:
            print(f"Skipped {name}: no data in {problems.DATA}.", file=sys.stderr)
            continue
        with peers.written(problem) as folder:
            yield name, problem, folder


def fastest(runs):
    return min(filter(None, runs), key=lambda run: run.seconds, default=None)


def challenge(problem, folder, best, entrant, setting, tol=0.0, limit=peers.TIME_LIMIT):
    """Run a peer, for only as long as it could still beat the `best` so far."""
    if best is None:
        return peers.run(problem, folder, entrant, setting, tol, limit)
    limit = min(limit, START_UP.get(entrant, 5) + 6 * best.seconds)
    return peers.run(problem, folder, entrant, setting, tol, limit, 1.5 * best.seconds)


def at_defaults(problem, folder):
    best = None
    for entrant, setting in peers.entrants(problem):
        best = fastest([best, challenge(problem, folder, best, entrant, setting)])
    return best


def tightened(problem, folder):
    """Tighten each peer until its residual is small enough, or it can no longer win."""
    best = None
    for entrant, setting in peers.entrants(problem):
        for tol in LADDERS.get(entrant, ()):
            # One cold run tells the residual, and the time to within its warm-up.
            limit = min(peers.TIME_LIMIT, 4 + 1.5 * best.seconds) if best else peers.TIME_LIMIT
            run = peers.run(problem, folder, entrant, setting, tol, limit, hopeless=0)
            if run is None or (best and run.seconds > best.seconds + WARM_UP):
                break
            if run.residual <= TIGHT:
                again = run.seconds < 3 and peers.run(problem, folder, entrant, setting, tol)
                best = fastest([best, run, again])
                break
    return best


def cross_validating(problem, folder):
    n, p = problem.X.shape
    glmnet = "glmnet", "cv-covariance" if n > 4 * p else "cv-naive"
    best = None
    for entrant, setting in [("scikit-learn", "cv"), glmnet][:: 1 if n > 4 * p else -1]:
        if entrant not in peers.absent():
            best = fastest([best, challenge(problem, folder, best, entrant, setting, limit=90)])
    return best


def table(names, find_peer, setting=""):
    """Print a row for each problem, and return (name, peer's run, our run) for each."""
    judged = setting != "cv"
    header(
        "Problem", "Fastest peer", "Its time", "Its residual", "Ours", "Our residual", "Speed-up"
    )
    results = []
    for name, problem, folder in each_problem(names):
        ours = peers.run(problem, folder, "enet_path", setting, limit=90)
        peer = find_peer(problem, folder)
        if peer and peer.seconds < 1:  # Time both again, back to back: the machine's speed drifts.
            peer = fastest([peer, peers.run(problem, folder, peer.entrant, peer.setting, peer.tol)])
            ours = fastest([ours, peers.run(problem, folder, "enet_path", setting)])
        if ours is None or not ours.residual <= 1e-6:
            raise RuntimeError(f"enet_path did not solve {name}: {ours}")
        own = duration(ours.seconds), f"{ours.residual:.0e}"
        if peer is None:
            row(name, "none in time", "", "", *own, "")
            continue
        theirs = duration(peer.seconds), f"{peer.residual:.1g}" if judged else ""
        row(name, peer.entrant, *theirs, *own, factor(peer.seconds / ours.seconds))
        results.append((name, peer, ours))
    if ratios := [peer.seconds / ours.seconds for _, peer, ours in results]:
        print(
            f"\nGeometric mean **{factor(geometric_mean(ratios))}**, least {factor(min(ratios))}."
        )
    if peers.absent():
        print(f"\nNot installed, so left out: {', '.join(peers.absent())}.")
    return results


def chart(results):
    from matplotlib.figure import Figure

    results = sorted(results, key=lambda result: result[1].seconds / result[2].seconds)
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    ax = figure.subplots()
    for y, (_, peer, ours) in enumerate(results):
        ax.plot([ours.seconds, peer.seconds], [y, y], color="0.8", zorder=1)
        for run, text, side in (
            (ours, factor(peer.seconds / ours.seconds), -1),
            (peer, peer.entrant, 1),
        ):
            align = {"ha": "left" if side > 0 else "right", "va": "center", "fontsize": 8}
            ax.annotate(text, (run.seconds, y), (7 * side, 0), textcoords="offset points", **align)
    for place, label, colour in (
        (2, "enet_path, certified to 10⁻⁶", "#0072B2"),
        (1, "fastest peer, at its default tolerance", "#D55E00"),
    ):
        ax.scatter([r[place].seconds for r in results], range(len(results)), c=colour, label=label)
    ax.set(xscale="log", xlabel="time for a path of 100 penalties")
    ax.xaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    ax.set_yticks(range(len(results)), [name for name, *_ in results])
    ax.margins(x=0.14)
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(CHART, dpi=130)


def main(part="race"):
    if part == "race":
        if results := table(problems.RACE, at_defaults):
            chart(results)
    elif part == "tight":
        table([name for name in problems.RACE if name not in ("reviews", "sparse")], tightened)
    elif part == "folds":
        table(["genes", "genotypes", "tall", "wide", "sparse"], cross_validating, "cv")
    else:
        table({"held-out": problems.HELD_OUT, "families": problems.FAMILIES}[part], at_defaults)


if __name__ == "__main__":
    main(*sys.argv[1:])

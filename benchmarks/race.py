"""The races on shared grids, each against whichever peer is fastest on the problem."""

from functools import partial

from benchmarks import chart, peers
from benchmarks.heat import CLOSE, Heat, fastest
from benchmarks.problems import SUITES
from benchmarks.report import duration, factor, header, overall, row

TIGHT = 1e-4
LADDERS = {
    "glmnet": [1e-10, 1e-12, 1e-14, 1e-16, 1e-18, 1e-20],
    "adelie": [1e-10, 1e-12, 1e-14, 1e-16, 1e-18, 1e-20],
    "scikit-learn": [1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12],
    "celer": [1e-7, 1e-9, 1e-11, 1e-13],
}


def at_defaults(heat):
    return heat.scout(peers.entrants(heat.problem))


def tightened(heat):
    """Tighten each peer until its residual is small enough, or it can no longer win."""
    best = None
    for entrant in peers.entrants(heat.problem):
        for tol in LADDERS.get(entrant.peer, ()):
            run = heat.challenge(entrant._replace(tol=tol), best, limit=5)
            if run is None or (best and run.seconds > CLOSE * best.seconds):
                break
            if heat.judge.residual(run) <= TIGHT:
                best = fastest(best, run)
                break
    return [best] if best else []


def describe(problem):
    (n, p), options = problem.X.shape, problem.options
    model = [problem.family] * (problem.family != "gaussian")
    if problem.family == "multinomial":
        model = [f"{len(set(problem.y))} classes" + " apart" * ("joint" in options)]
    elif problem.family == "gaussian" and problem.y.ndim == 2:
        model = [f"{problem.y.shape[1]} responses"]
    if "feature_groups" in options:
        model.append(f"groups of {sum(options['feature_groups'] == 0)}")
    if problem.l1_ratio is not None:
        model.append(f"r = {problem.l1_ratio}")
    return ", ".join([f"{n:,} × {p:,}", problem.about, *model])


def table(named_problems, find_peers=at_defaults):
    """Print a row for each problem, and return the outcomes of those that a peer finished."""
    theirs, ours = ("Fastest peer", "Its time", "Its residual"), ("Ours", "Our residual")
    header("Problem", "Data", *theirs, *ours, "Speed-up", text=3)
    outcomes = {}
    for name, problem in named_problems:
        with peers.written(problem) as folder:
            heat = Heat(problem, folder)
            outcome = heat.final(find_peers(heat))
        if outcome is None:
            row(name, describe(problem), "", "", "", "**failed**", "", "")
            continue
        warning = "" if outcome.is_certified else " **not certified**"
        ours = duration(outcome.seconds), f"{outcome.residual:.0e}{warning}"
        if (peer := outcome.peer) is None:
            row(name, describe(problem), "none in time", "", "", *ours, "")
            continue
        residual = "" if "folds" in problem.options else f"{heat.judge.residual(peer):.1g}"
        theirs = peer.entrant.peer, duration(peer.seconds), residual
        row(name, describe(problem), *theirs, *ours, factor(outcome.speed_up))
        outcomes[name] = outcome
    print(f"\n{overall([outcome.speed_up for outcome in outcomes.values()])}")
    if peers.absent():
        print(f"\nNot installed, so left out: {', '.join(peers.absent())}.")
    return outcomes


def fixed(suite, inputs):
    return table(inputs.each(SUITES[suite]))


def fresh(suite, inputs):
    print(f"Drawn with seed {inputs.seed}.\n")
    table(inputs.each(SUITES[suite], inputs.seed))


held_out, families, models = (partial(fixed, name) for name in ("held-out", "families", "models"))
fresh_families, fresh_models = partial(fresh, "fresh-families"), partial(fresh, "fresh-models")


def gaussian(inputs):
    outcomes = fixed("gaussian", inputs)
    if outcomes and not inputs.is_trial:
        chart.draw(outcomes)


def tight(inputs):
    table(inputs.each(["small", "genes", "spectra", "near-ridge", "wide"]), tightened)


def folds(inputs):
    named = inputs.each(["genes", "genotypes", "tall", "wide", "sparse"])
    table((name, problem.changed(folds=10)) for name, problem in named)

"""The picture of the Gaussian race."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.report import duration, factor

CHART = Path(__file__).parents[1] / "docs/images/race.png"


def draw(outcomes):
    names = sorted(outcomes, key=lambda name: outcomes[name].speed_up)
    results = [(name, outcomes[name].peer, outcomes[name]) for name in names]
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    ax = figure.subplots()
    for y, (_, peer, ours) in enumerate(results):
        ax.plot([ours.seconds, peer.seconds], [y, y], color="0.8", zorder=1)
        for run, text, side in (
            (ours, factor(ours.speed_up), -1),
            (peer, peer.entrant.peer, 1),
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

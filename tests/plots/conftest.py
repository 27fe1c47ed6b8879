"""Made-up results whose every number is known, and a proof-reader for figures."""

import itertools
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from scipy import sparse

from enet_path import plots
from enet_path.families.gaussian import Gaussian
from enet_path.records import Curve, Description, PathRecord, Study

mpl.use("agg")

KINDS = tuple(kind for kind in plots.KINDS if kind != "outputs")  # Those of one output.


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def orthogonal_path(effects, sds, l1_ratio, alphas):
    """The elastic net on an orthonormal design, in closed form."""
    shrunk = np.maximum(np.abs(effects) - alphas[:, None] * l1_ratio, 0) * np.sign(effects)
    coefs = shrunk / (1 + alphas[:, None] * (1 - l1_ratio))
    total, zeros = 1 + effects @ effects, np.zeros(len(alphas))
    thresholds = 1e-6 * np.maximum(alphas, 1e-6)
    return PathRecord(
        l1_ratio=l1_ratio,
        alpha_max=alphas[0],
        alphas=alphas,
        sparse_coefs=sparse.csr_array(coefs / sds),
        intercepts=zeros,
        objectives=zeros,
        deviance_ratios=(effects @ effects - ((effects - coefs) ** 2).sum(axis=1)) / total,
        n_iter=zeros.astype(int),
        kkt_residuals=thresholds / 100 * coefs.any(axis=1),
        kkt_thresholds=thresholds,
        converged=zeros == 0,
        degrees_of_freedom=(coefs != 0).sum(axis=1) / (1 + alphas * (1 - l1_ratio)),
    )


def valley(n_points, depth):
    """A loss curve with its minimum half-way along."""
    mean = 2 - depth + 4 * depth * (np.linspace(0, 1, n_points) - 0.5) ** 2
    return Curve("mean squared error", mean[None], mean, np.full(n_points, 0.1))


@pytest.fixture(scope="session")
def make_study():
    def make(effects=None, ratios=(1.0,), alphas=None, cv=False, **described):
        if effects is None:
            effects = 3 * (-0.8) ** np.arange(30)
        effects = np.asarray(effects, dtype=float)
        p = len(effects)
        alphas = np.geomspace(3, 0.03, 41) if alphas is None else np.asarray(alphas, dtype=float)
        sds = np.arange(1.0, p + 1)
        description = Description(Gaussian(), 100, sds, np.ones(p), True, True, False, 1e-6)
        paths = tuple(orthogonal_path(effects, sds, r, alphas / (r or 0.1)) for r in ratios)
        curves = tuple(valley(len(alphas), 1 + 0.02 * i) for i in range(len(ratios)) if cv)
        kind = "cv" if cv else "sweep" if len(ratios) > 1 else "path"
        return Study(kind, replace(description, **described), paths, curves)

    return make


@pytest.fixture(scope="session")
def drawn():
    return lambda ax, gid: [artist for artist in ax.get_children() if artist.get_gid() == gid]


@pytest.fixture(scope="session")
def proofread():
    """Render a figure, check every label that was really drawn, and return their words."""

    def check(figure):
        drawn, draw = {}, Text.draw

        def record(text, renderer):
            draw(text, renderer)
            if text.get_visible() and text.get_text().strip():
                drawn[id(text)] = text.get_text(), text.get_window_extent(renderer).frozen()

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Text, "draw", record)
            FigureCanvasAgg(figure).draw()
        page = figure.bbox.padded(1)
        for words, box in drawn.values():
            assert page.contains(*box.min) and page.contains(*box.max), f"{words!r} is cut off"
        for (one, box), (other, next_box) in itertools.combinations(drawn.values(), 2):
            assert not box.padded(-0.5).overlaps(next_box), f"{one!r} overlaps {other!r}"
        return [words for words, _ in drawn.values()]

    return check

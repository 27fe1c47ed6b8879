"""Labels neither overlap nor leave the figure, whatever is drawn and wherever."""

import matplotlib as mpl
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager, pyplot

from enet_path.plots import draw
from enet_path.plots.margin import spread
from tests.plots.conftest import KINDS

LONG_NAMES = tuple(
    f"percentage of households with {'very ' * (j % 9)}low income in district {j}"
    for j in range(30)
)
AWKWARD = {
    "long names": {"given_names": LONG_NAMES, "target": LONG_NAMES[8]},
    "one feature": {"effects": [2.0]},
    "nothing active": {"effects": np.zeros(5), "ratios": (1.0, 0.5)},
    "one point": {"alphas": [0.5]},
    "only alpha zero": {"alphas": [0.0]},
    "down to alpha zero": {"alphas": [*np.geomspace(3, 0.01, 20), 0]},
    "huge units": {"effects": [3e9, -1e9], "alphas": np.geomspace(3e9, 1e-3, 30)},
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_results(make_study, proofread, case, kind):
    study = make_study(**{"ratios": (1.0, 0.0), "cv": True} | AWKWARD[case])
    assert proofread(draw(study, kind))


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
@pytest.mark.parametrize("kind", ["path", "active", "loss", "profile"])
def test_on_the_users_axes(make_study, proofread, kind, layout):
    figure, (ax, neighbour) = pyplot.subplots(1, 2, figsize=(11, 5), layout=layout)
    study = make_study(ratios=(1.0, 0.5), cv=True, given_names=LONG_NAMES)
    assert draw(study, kind, ax=ax) is figure
    proofread(figure)
    assert ax.get_tightbbox().x1 <= neighbour.bbox.x0
    assert not neighbour.has_data()


def test_names_follow_resizing_and_zooming(make_study, proofread):
    figure = draw(make_study(np.linspace(3, 2.9, 10)))
    figure.set_size_inches(3.4, 2.2)
    figure.axes[0].set(xlim=(3, 1), ylim=(0, 2.5))
    assert {f"x{j}" for j in range(10)} <= set(proofread(figure))
    assert figure.axes[0].child_axes[0].get_xlim() == (3, 1)


def test_many_highlights_are_all_named(make_study, proofread):
    study = make_study(np.linspace(3, 1, 45))
    assert set(study.description.feature_names) <= set(proofread(draw(study, highlight=range(45))))


@pytest.mark.parametrize("count", [4, 5])
def test_rows_of_panels(make_study, proofread, count):
    figure = draw(make_study(ratios=np.linspace(1, 0, count)))
    assert len(figure.axes) == count
    assert "x0" in proofread(figure)


def test_large_type(make_study, proofread):
    with mpl.rc_context({"font.size": 16}):
        assert "x0" in proofread(draw(make_study(cv=True), alpha=1.0))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["path", "active"])
def test_names_stay_text(make_study, proofread, kind):
    names = ("<script>", "$x_1$", "_hidden", "=1+1", r"$\frac{$", "50% & more")
    study = make_study(np.linspace(3, 1, 6), given_names=names, target=r"$\cost$")
    assert set(names) <= set(proofread(draw(study, kind)))


@pytest.mark.filterwarnings("error")  # matplotlib warns of every glyph it cannot find
@pytest.mark.parametrize("kind", ["path", "active"])
def test_chinese_names_find_a_font(make_study, proofread, kind, tmp_path):
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no Chinese font is installed")
    study = make_study([3, 2], given_names=("基因", "b"), target="产量")
    assert "基因" in proofread(draw(study, kind, file=tmp_path / "figure.pdf"))


def test_shortened_names_stay_distinct(make_study, proofread):
    names = tuple(f"{'a' * 40}{j}{'z' * 40}" for j in range(3))
    words = proofread(draw(make_study([3, 2, 1], given_names=names)))
    assert len({text for text in words if text.startswith("aaa")}) == 3


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-50, 150), st.floats(1, 8)), min_size=1, max_size=12))
def test_spread_keeps_boxes_apart_in_order_and_in_bounds(boxes):
    targets, heights = np.transpose(boxes)
    order = np.argsort(targets, kind="stable")
    centres = spread(targets, heights, 0, 100)
    edges = np.column_stack([centres - heights / 2, centres + heights / 2])[order]
    assert np.all(np.diff([0, *edges.ravel(), 100]) >= -1e-9)


def test_spread_moves_only_what_it_must():
    centres = spread(np.array([50.0, 10, 50, 90]), np.full(4, 4.0), 0, 100)
    assert centres.tolist() == [48, 10, 52, 90]


@pytest.mark.parametrize("kind", ["path", "panels", "active"])
def test_no_names(make_study, proofread, kind):
    assert "x0" not in proofread(draw(make_study(), kind, n_labels=0))

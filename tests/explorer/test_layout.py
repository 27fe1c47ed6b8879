"""The page at other sizes, in the dark, in a notebook, and on degenerate paths."""

from itertools import combinations

import numpy as np
import pytest

from enet_path import cross_validate, fit_path
from enet_path.datasets import load_diabetes

X, y, _ = load_diabetes()

DEGENERATE = {
    "one point": lambda: cross_validate(X, y, alphas=[1.0], folds=3),
    "only zero": lambda: fit_path(X, y, alphas=[0.0]),
    "ends at zero": lambda: cross_validate(X, y, alphas=[10, 1, 0], folds=3),
    "one feature": lambda: fit_path(X[:, 2:3], y, fit_intercept=False),
    "nothing active": lambda: cross_validate(X, y, l1_ratio=1, alphas=[1e4, 1e3], folds=3),
    "constant response": lambda: cross_validate(X, np.ones_like(y), folds=3),
}


def assert_text_is_legible(page):
    boxes = page.locator("#drawing text").evaluate_all(
        "els => els.map(el => ({ text: el.textContent, ...el.getBoundingClientRect().toJSON() }))"
    )
    frame = page.locator("#chart").evaluate("chart => chart.getBoundingClientRect().toJSON()")
    assert len(boxes) > 5
    for box in boxes:
        assert frame["left"] - 1 <= box["left"] <= box["right"] <= frame["right"] + 1, box
        assert frame["top"] - 1 <= box["top"] <= box["bottom"] <= frame["bottom"] + 1, box
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) <= 1, (a, b)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("width", [340, 760, 1400])
def test_long_names_neither_overlap_nor_overflow(visit, width):
    names = [f"concentration_in_serum_{'W' * 8 * j}_{j}" for j in range(10)]
    visitor = visit(
        cross_validate(X, y, l1_ratio=[1, 0], folds=3, feature_names=names), width=width
    )
    for ratio in (1, 0):
        visitor.choose_ratio(ratio)
        assert_text_is_legible(visitor.page)
    assert len(set(visitor.texts(".label"))) == (0 if width < 400 else 10)


@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_paths_draw_and_step(visit, case):
    result = DEGENERATE[case]()
    (path,) = result.study.paths
    visitor = visit(result)
    visitor.press("End")
    assert visitor.alpha == path.alphas[-1]
    assert len(visitor.rows) == path.n_active[-1]
    visitor.page.mouse.click(*visitor.pixel(0))
    assert visitor.alpha == path.alphas[0]
    assert "NaN" not in visitor.page.inner_html("main")
    assert_text_is_legible(visitor.page)


def test_a_large_unpenalised_feature_does_not_set_the_scale(visit):
    visitor = visit(fit_path(X, y + 1000 * X[:, 0], l1_ratio=1, penalty_factor={"x0": 0}))
    assert "1 off the scale" in visitor.text("#legend")
    assert next(iter(visitor.rows)) == "x0"
    visitor.search("x0")
    panel = visitor.page.locator(".pickable").bounding_box()
    heights = [dot.bounding_box()["y"] - panel["y"] for dot in visitor.page.locator(".dot").all()]
    assert 0 < min(heights) < max(heights) < panel["height"]
    assert np.ptp(heights) > panel["height"] / 5
    assert_text_is_legible(visitor.page)


def test_the_page_follows_the_colour_scheme(visit, cv):
    page = visit(cv).page
    for scheme, is_light in [("dark", False), ("light", True)]:
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
        assert (int(red) > 128) == is_light


def test_it_works_inside_a_notebooks_frame(visit, cv):
    visitor = visit(cv[1].path, width=900, inline=True)
    frame = visitor.page
    visitor.press("End")
    frame.click("#copy-python")
    assert visitor.clipboard() == f"path.at({cv[1].path.alphas[-1]})"
    for button, words in [("#download", "bmi"), ("#save", f"alpha={cv[1].path.alphas[-1]}")]:
        with frame.page.expect_download() as event:
            frame.click(button)
        assert words in event.value.path().read_text(encoding="utf-8")
    assert frame.page.evaluate("document.querySelector('iframe').contentDocument") is None


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_the_frame_shows_the_whole_page_at_any_width(visit, family):
    labels = np.where(y > 140, "in remission", "not in remission")
    if family == "multinomial":
        labels[y > 220] = "lost"
    cv = cross_validate(X, labels, family=family, l1_ratio="all", n_alphas=5, folds=3)
    visitor = visit(cv, inline=True, source="fit.npz")
    frame = visitor.page
    frame.click("#pin")
    visitor.ask("#typed-alpha", 0.0123)
    assert frame.is_visible("#note")
    for width in (380, 539, 540, 572, 720, 899, 900, 1300):
        frame.page.set_viewport_size({"width": width, "height": 768})
        frame.wait_for_function(f"() => innerWidth === {width}")
        sizes = frame.locator("html").evaluate("root => [root.scrollWidth, root.scrollHeight]")
        assert sizes == frame.evaluate("[innerWidth, innerHeight]")

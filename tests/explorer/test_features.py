"""Finding, hovering and comparing features, whatever they are called."""

import numpy as np
import pandas as pd
import pytest

from enet_path import fit_path
from enet_path.datasets import load_diabetes

HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<!--",
    "$x_1$ ${style} $script",
    "_hidden",
    "__proto__",
    "基因",
    'a "quoted", name\nof two lines',
    "&amp; \\u0041 (.*",
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "+4",
    "\t=5",
]


def story(visitor, name):
    visitor.search(name)
    return visitor.texts(".story")[0]


def test_search_finds_any_feature(visit, wide):
    path, visitor = wide[1], visit(wide)
    never = np.flatnonzero(~path.coefs.any(axis=0))[0]
    assert next(iter(visitor.search(f" X{never} "))) == f"x{never}"
    assert story(visitor, f"x{never}") == "never enters"
    assert story(visitor, "x2999") == "excluded"
    assert set(visitor.search("299")) == {name for name in path.feature_names if "299" in name}
    assert visitor.search("nothing") == {}
    assert "No feature" in visitor.text("#count")


def test_search_says_where_a_feature_enters_leaves_and_returns(visit):
    X, y, names = load_diabetes()
    path = fit_path(X, y, l1_ratio=1, n_alphas=200, alpha_min_ratio=1e-4, feature_names=names)
    visitor = visit(path)
    # On the diabetes data the seventh feature leaves the lasso and returns (Efron et al. 2004).
    for feature, verbs in [(2, ["enters"]), (6, ["enters", "leaves", "returns"])]:
        changes = np.flatnonzero(np.diff(path.coefs[:, feature] != 0)) + 1
        alphas = path.alphas[changes]
        events = [f"{verb} by α = {alpha:#.4g}" for verb, alpha in zip(verbs, alphas, strict=True)]
        for key in ("Home", "End"):
            visitor.press(key)
            assert story(visitor, names[feature]) == ", ".join([*events, "stays to the end"])
        visitor.page.get_by_role("button", name=events[-1]).click()
        assert visitor.alpha == alphas[-1]


def test_hovering_links_curve_and_row(visit, cv):
    visitor = visit(cv)
    page = visitor.page
    page.locator("#rows tr", has_text="bmi").hover()
    assert visitor.text("#overlay .tip").startswith("bmi")
    on_curve = page.locator("#overlay .focus").evaluate(
        """curve => {
            const { x, y } = curve.getPointAtLength(0.7 * curve.getTotalLength())
                .matrixTransform(curve.getScreenCTM());
            return [x, y];
        }"""
    )
    page.hover("h1")
    assert visitor.texts(".focus, .focused") == []
    visitor.press("Home")  # where bmi has no row of its own
    page.mouse.move(*on_curve)
    assert visitor.texts(".focused bdi") == ["bmi"]


def test_a_pin_shows_the_whole_difference(visit, wide):
    path, visitor = wide[1], visit(wide, max_megabytes=0.25)

    def names(section):
        return set(visitor.texts(f"[data-section={section}] bdi"))

    visitor.press("Home", "Shift+ArrowRight", "Shift+ArrowRight")
    visitor.page.click("#pin")
    before = {f"x{j}" for j in path.active_sets[20]}
    for key, point, least_dropped in [("End", -1, 1), ("Home", 0, 10)]:
        visitor.press(key)
        after = {f"x{j}" for j in path.active_sets[point]}
        assert len(before - after) >= least_dropped
        assert names("added") == after - before
        assert names("dropped") == before - after
        assert names("kept") == before & after
        for name, (_, *cells) in visitor.rows.items():
            effects = path.standardized_coefs[[point, 20], int(name[1:])]
            assert list(map(visitor.parse, cells)) == pytest.approx(effects, rel=1e-3)
    # The names are all there even where the page holds only some of the coefficients.
    visitor.choose_ratio(0)
    assert visitor.texts(".section")[:2] == [f"Added: {2999 - len(before):,}", "Dropped: 0"]
    assert visitor.text("#count") == f"2,999 features: {2999 - len(before):,} added, 0 dropped."
    while visitor.page.is_visible("[data-more=added]"):
        visitor.page.click("[data-more=added]")
    assert names("added") == {f"x{j}" for j in range(2999)} - before
    visitor.page.click("#pin")
    assert visitor.texts(".section, .pinned-value") == []


def test_a_pin_shows_both_fits_and_the_way_back(visit, cv):
    visitor = visit(cv, l1_ratio=1, alpha=cv[1].alphas[10])
    visitor.page.click("#pin")
    assert visitor.page.is_disabled("#back")
    visitor.choose_ratio(0.5)
    visitor.press("End")
    for prefix, part, point in [("#pinned-", cv[1], 10), ("#", cv[0.5], -1)]:
        shown = [visitor.number(prefix + name) for name in ("alpha", "n-active", "fit", "loss")]
        series = part.alphas, part.path.n_active, part.path.deviance_ratios, part.mean_loss
        assert shown == pytest.approx([values[point] for values in series], rel=1e-3)
    visitor.page.click("#back")
    assert (visitor.alpha, visitor.number("#ratio")) == (cv[1].alphas[10], 1)


def test_hostile_names_stay_text(visit):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((50, len(HOSTILE)))
    y = pd.Series(X @ np.linspace(3, 1, len(HOSTILE)), name=HOSTILE[0])
    visitor = visit(fit_path(X, y, l1_ratio=1, feature_names=HOSTILE), source=HOSTILE[1])
    visitor.press("Home")
    visitor.page.click("#pin")
    visitor.press("End")
    assert set(visitor.rows) == set(HOSTILE)
    assert visitor.text("h1").endswith(HOSTILE[0])
    assert "基因" in visitor.texts(".label")
    assert visitor.page.locator("main script, img").count() == 0
    cells = [row[0] for row in visitor.download()[2:]]
    assert cells == HOSTILE[:-5] + [f"'{name}" for name in HOSTILE[-5:]]
    assert list(visitor.search("(.*")) == ["&amp; \\u0041 (.*"]

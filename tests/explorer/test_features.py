"""Finding, hovering and comparing features, whatever they are called."""

import numpy as np
import pandas as pd

from enet_path import fit_path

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


def test_search_says_where_a_feature_stands(visit, wide):
    path, visitor = wide[1], visit(wide)
    visitor.press("Home", "Shift+ArrowRight")
    active = path.coefs != 0
    never = np.flatnonzero(~active.any(axis=0))[0]
    later = np.flatnonzero(active[-1] & ~active[:11].any(axis=0))[0]

    found = visitor.search(f" X{never} ")
    assert next(iter(found.items())) == (f"x{never}", ["never enters"])
    assert visitor.search("x2999") == {"x2999": ["excluded"]}
    words, alpha = visitor.search(f"x{later}")[f"x{later}"][0].split(" = ")
    assert words == "enters by α"
    assert float(alpha) == float(f"{path.alphas[active[:, later].argmax()]:.4g}")
    assert set(visitor.search("299")) == {name for name in path.feature_names if "299" in name}
    assert visitor.search("nothing") == {}
    assert "No feature" in visitor.text("#count")

    visitor.press("End")
    gone = np.flatnonzero(active.any(axis=0) & ~active[-1])[0]
    assert visitor.search(f"x{gone}")[f"x{gone}"][0].startswith("has left by")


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


def test_a_pin_shows_what_is_added_and_dropped(visit, wide):
    path, visitor = wide[1], visit(wide, max_megabytes=0.25)
    visitor.press("Home", "Shift+ArrowRight", "Shift+ArrowRight")
    visitor.page.click("#pin")
    visitor.press("End")
    before, after = ({f"x{j}" for j in path.active_sets[point]} for point in (20, -1))
    assert before - after
    assert set(visitor.texts("#rows th:has(.added) bdi")) == after - before
    assert set(visitor.texts("#rows th:has(.dropped) bdi")) == before - after
    # The counts are right even where the page holds only some of the coefficients.
    visitor.choose_ratio(0)
    assert visitor.texts("#comparison b") == [f"Adds {2999 - len(before):,}", "Drops 0"]
    visitor.page.click("#pin")
    assert visitor.texts("#comparison *, .added, .dropped") == []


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

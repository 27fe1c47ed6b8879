"""Moving the cursor: by pointer, keys, buttons and ratio."""

import numpy as np
import pytest

from enet_path import fit_path
from enet_path.datasets import load_diabetes


def nearest_alpha(alphas, share):
    wanted = (1 - share) * np.log(alphas[0]) + share * np.log(alphas[-1])
    return alphas[np.argmin(np.abs(np.log(alphas) - wanted))]


@pytest.mark.parametrize("panel", [0, 1])
def test_a_drag_in_either_panel_snaps_to_solved_points(visit, cv, panel):
    visitor = visit(cv)
    visitor.choose_ratio(1)
    alphas, mouse = cv[1].path.alphas, visitor.page.mouse
    mouse.move(*visitor.pixel(0.2, panel))
    mouse.down()
    assert visitor.alpha == nearest_alpha(alphas, 0.2)
    for share in (0.37, 0.9, 1.3, 0.61):
        mouse.move(*visitor.pixel(share, panel), steps=3)
        assert visitor.alpha == nearest_alpha(alphas, share)
    mouse.up()
    mouse.move(*visitor.pixel(0.1, panel))
    assert visitor.alpha == nearest_alpha(alphas, 0.61)


def test_a_tap_a_sideways_drag_and_the_step_buttons_pick_on_a_phone(visit, cv):
    visitor, alphas = visit(cv[1].path, phone=True), cv[1].alphas
    visitor.page.touchscreen.tap(*visitor.pixel(2 / 3))
    assert visitor.alpha == nearest_alpha(alphas, 2 / 3)
    point = list(alphas).index(visitor.alpha)
    for button, step in [("#weaker", 1), ("#weaker", 2), ("#stronger", 1)]:
        visitor.page.tap(button)
        assert visitor.alpha == alphas[point + step]
    visitor.touch((visitor.pixel(0.8), visitor.pixel(1 / 3)))
    assert visitor.alpha == nearest_alpha(alphas, 1 / 3)


@pytest.mark.parametrize("gesture", ["swipe", "slanted swipe", "pinch"])
def test_scrolling_and_zooming_on_a_phone_pick_nothing(visit, cv, gesture):
    visitor = visit(cv, phone=True)
    before, (x, y) = visitor.alpha, visitor.pixel(0.7)
    fingers, effect = {
        "swipe": ([((x, y), (x, y - 200))], "scrollY > 50"),
        "slanted swipe": ([((x, y), (x - 90, y - 200))], "scrollY > 50"),
        "pinch": (
            [((x - 20, y), (x - 120, y)), ((x + 20, y), (x + 90, y))],
            "visualViewport.scale > 1.2",
        ),
    }[gesture]
    visitor.touch(*fingers)
    visitor.page.wait_for_function(f"() => {effect}")
    assert visitor.alpha == before


@pytest.mark.parametrize("phone", [False, True])
def test_an_axis_title_picks_nothing(visit, cv, phone):
    visitor = visit(cv, phone=phone)
    before, titles = visitor.alpha, visitor.page.locator(".axis-title").all()
    assert len(titles) == 4
    for title in titles:
        title.tap() if phone else title.click()
        assert visitor.alpha == before


def test_keys_step_and_stop_at_the_ends(visit, cv):
    visitor = visit(cv)
    visitor.choose_ratio(1)
    for keys, point in [
        (["Home", "ArrowLeft"], 0),
        (["ArrowRight", "ArrowRight"], 2),
        (["Shift+ArrowRight", "ArrowLeft"], 11),
        (["End", "ArrowRight"], -1),
    ]:
        visitor.press(*keys)
        assert visitor.alpha == cv[1].path.alphas[point]
    visitor.page.press("#search", "ArrowLeft")
    assert visitor.alpha == cv[1].path.alphas[-1]
    visitor.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp")
    assert visitor.number("#ratio") == 0.5


def test_buttons_jump_to_the_models_that_the_library_selects(visit, cv):
    visitor = visit(cv)

    def is_at(model):
        return (visitor.alpha, visitor.number("#ratio")) == (model.alpha, model.l1_ratio)

    assert is_at(cv.select("1se"))
    for rule in ("min", "1se"):
        visitor.choose_ratio(0)
        visitor.page.click(f"#local-{rule}")
        assert is_at(cv[0].select(rule))
        visitor.page.click(f"#overall-{rule}")
        assert is_at(cv.select(rule))
    visitor.choose_ratio(1)
    for size in np.unique(cv[1].path.n_active):
        visitor.ask("#size", size)
        assert is_at(cv[1].path.select(n_features=int(size)))


def test_a_size_that_no_point_has_is_reported_beside_the_field_with_its_line(visit):
    X, y, _ = load_diabetes()
    path = fit_path(X, y, l1_ratio=1, alphas=[30, 1e-3])
    assert list(path.n_active) == [2, 10]
    visitor = visit(path, width=700, inline=True)
    for size in (6, 1):
        visitor.ask("#size", size)
        assert "This one has 2" in visitor.text("#note")
        assert visitor.alpha == 30
        assert len(eval(visitor.text("#note code"), {"path": path}).active_set) == size
    field, note = (visitor.page.locator(part).bounding_box() for part in ("#size", "#note"))
    assert 0 <= note["y"] - field["y"] - field["height"] < 20
    visitor.press("End")
    assert not visitor.page.is_visible("#note")
    for nonsense in ("", "2.5", "-1", "11", "six"):
        visitor.ask("#size", nonsense)
        assert visitor.text("#note") == "Give a whole number from 0 to 10."
        assert visitor.alpha == 1e-3


def test_alpha_can_be_typed(visit):
    X, y, _ = load_diabetes()
    path = fit_path(X, y, l1_ratio=1, alphas=[30, 10 / 3, 0.5, 0])
    visitor = visit(path)
    for typed, alpha in [("3.333", 10 / 3), (" 0,5 ", 0.5), ("0", 0), ("3e1", 30)]:
        visitor.ask("#typed-alpha", typed)
        assert (visitor.alpha, visitor.text("#note")) == (alpha, "")
    for nonsense in ("", "-1", "1,500", "Infinity", "α"):
        visitor.ask("#typed-alpha", nonsense)
        assert visitor.alpha == 30
        assert visitor.text("#note").startswith("Give α")
    visitor.ask("#typed-alpha", 2)
    assert visitor.alpha == 10 / 3
    assert eval(visitor.text("#note code"), {"path": path}).alpha == 2


def test_changing_the_ratio_keeps_the_fit_and_does_not_drift(visit, cv):
    visitor = visit(cv)
    visitor.choose_ratio(1)
    visitor.press("Home", "Shift+ArrowRight")
    fit = cv[1].path.deviance_ratios[10]
    for ratio in (0, 0.5, 0, 1):
        visitor.choose_ratio(ratio)
        path = cv[ratio].path
        assert visitor.alpha == path.alphas[np.argmin(np.abs(path.deviance_ratios - fit))]

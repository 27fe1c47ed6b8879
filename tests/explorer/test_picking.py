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


def test_a_tap_picks_on_a_phone(visit, cv):
    visitor = visit(cv[1].path, width=360, context={"has_touch": True, "is_mobile": True})
    visitor.page.touchscreen.tap(*visitor.pixel(2 / 3))
    assert visitor.alpha == nearest_alpha(cv[1].path.alphas, 2 / 3)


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
        visitor.page.fill("#size", str(size))
        visitor.page.press("#size", "Enter")
        assert is_at(cv[1].path.select(n_features=int(size)))


def test_a_size_that_no_point_has_is_reported(visit):
    X, y, _ = load_diabetes()
    path = fit_path(X, y, l1_ratio=1, alphas=[30, 1e-3])
    assert list(path.n_active) == [2, 10]
    visitor = visit(path)
    for size, words in [(6, "This one has 2"), (1, "more than 1 feature")]:
        visitor.page.fill("#size", str(size))
        visitor.page.click("#go")
        assert words in visitor.text("#message")
        assert visitor.alpha == 30


def test_changing_the_ratio_keeps_the_fit_and_does_not_drift(visit, cv):
    visitor = visit(cv)
    visitor.choose_ratio(1)
    visitor.press("Home", "Shift+ArrowRight")
    fit = cv[1].path.deviance_ratios[10]
    for ratio in (0, 0.5, 0, 1):
        visitor.choose_ratio(ratio)
        path = cv[ratio].path
        assert visitor.alpha == path.alphas[np.argmin(np.abs(path.deviance_ratios - fit))]

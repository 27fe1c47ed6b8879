"""What the page says about classes, ratios and the held-out loss."""

import numpy as np
import pytest

from enet_path import cross_validate, fit_sweep
from enet_path.datasets import load_diabetes
from enet_path.effects import named_features
from enet_path.palette import PALETTE

X, y, _ = load_diabetes()


def test_both_classes_are_named_in_full_on_a_phone(visit):
    labels = np.where(y > 140, "not in remission", "in remission")
    cv = cross_validate(X, labels, family="binomial", metric="auc", n_alphas=10, folds=3)
    visitor = visit(cv, phone=True)
    assert "of “not in remission” against “in remission”" in visitor.text("header")
    assert "log-odds of y = not in remission" in visitor.text("#quantity")
    for title in visitor.texts(".axis-title"):
        assert "remission" not in title or "not in remission" in title
    assert "Held-out AUC" in visitor.texts("dt")
    visitor.page.tap("#local-min")
    assert visitor.number("#loss") == pytest.approx(1 - cv.mean_loss.min(), abs=1e-4)


def test_ratios_have_no_floating_point_noise(visit):
    sweep = fit_sweep(X, y, l1_ratios=np.linspace(0, 1, 11), n_alphas=3)
    visitor = visit(sweep, source="fit.npz")
    assert visitor.texts("#ratios button") == ["0", *(f"0.{i}" for i in range(1, 10)), "1"]
    visitor.choose_ratio(0.3)
    assert visitor.text("#command").endswith("--l1-ratio 0.3")
    assert "0.30000" not in visitor.page.inner_html("main") + visitor.page.evaluate("location.hash")


def test_ratios_say_what_they_amount_to_and_are_never_rounded_to_one(visit):
    meanings = {1: "lasso", 0.9999999: "lasso in effect", 0.99999: "half-way for this y"}
    meanings |= {0.5: "ridge in effect"}
    visitor = visit(fit_sweep(X, 1000 * y, l1_ratios=list(meanings), n_alphas=3))
    for ratio, meaning in meanings.items():
        visitor.choose_ratio(ratio)
        assert visitor.text("dd:has(#ratio)") == f"{ratio} {meaning}"
        assert visitor.text("#python").startswith(f"sweep[{ratio}]")


@pytest.mark.parametrize(("last", "warns"), [(10, True), (0, False)])
def test_a_least_loss_at_the_grids_end_is_pointed_out(visit, last, warns):
    cv = cross_validate(X, y, l1_ratio=1, alphas=[40, 20, last], folds=3)
    assert cv.select("min").alpha == last
    assert ("last point" in visit(cv).text("#caution")) == warns


def test_a_validation_without_a_standard_error_offers_only_the_minimum(visit):
    split = np.arange(300), np.arange(300, 442)
    cv = cross_validate(X, y, l1_ratio=[1, 0], folds=[split], n_alphas=20)
    visitor = visit(cv)
    assert visitor.alpha == cv.select("min").alpha
    assert "no standard error" in visitor.text("#caution")
    shown = visitor.page.inner_text("main") + visitor.page.inner_html("#chart")
    assert [word for word in ("1 SE", "±", "NaN") if word in shown] == []
    visitor.choose_ratio(0)
    visitor.page.click("#local-min")
    assert visitor.alpha == cv[0].select("min").alpha


def test_names_and_colours_are_those_of_the_figures(visit, wide):
    read = """leaders => leaders.map(leader => [
        leader.nextSibling.textContent, getComputedStyle(leader).stroke
    ])"""
    shown = dict(visit(wide).page.locator(".leader").evaluate_all(read))
    colours = [f"rgb{tuple(bytes.fromhex(colour[1:]))}" for colour in PALETTE]
    assert shown == dict(zip((f"x{j}" for j in named_features(wide.study)), colours, strict=True))

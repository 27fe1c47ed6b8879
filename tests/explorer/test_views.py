"""Several outputs, groups, survival and stability: each view shows what the library found."""

import numpy as np
import pandas as pd
import pytest

from enet_path import cross_validate, fit_path, fit_sweep, stability_selection

CLASSES = ["<b>a</b> & #1", "=b", "view"]
GROUPS = {"lipids": ["x0", "x1"], "noise": ["x6", "x7", "x8"], "site": ["site"]}

rng = np.random.default_rng(0)
X = rng.standard_normal((150, 12))
signal = X[:, :3] * [2, -2, 2] + rng.standard_normal((150, 3))
X *= rng.uniform(0.1, 10, 12)
labels = np.array(CLASSES)[signal.argmax(axis=1)]
survival = np.c_[np.exp(signal[:, 0] + signal[:, 1] / 2), rng.random(150) < 0.7]


@pytest.fixture(scope="module")
def classes():
    options = {"family": "multinomial", "joint": False, "n_alphas": 12, "alpha_min_ratio": 0.05}
    return cross_validate(X, labels, l1_ratio=[1, 0.5], folds=3, **options)


def exact(visitor, column):
    """One column of the table with all its digits, as {name: value} in the order shown."""
    read = """(rows, column) => rows.map(row => [
        row.querySelector("bdi").textContent, Number(row.children[column].title),
    ])"""
    headings = [text.replace("\xa0", " ") for text in visitor.texts("#headings th")]
    rows = visitor.page.locator("#rows tr[data-feature]")
    return dict(rows.evaluate_all(read, headings.index(column)))


def nonzero(values, names=None):
    return {names[j] if names else f"x{j}": values[j] for j in np.flatnonzero(values)}


def assert_ranked(shown, expected):
    assert shown == pytest.approx(expected, rel=1e-14, abs=0)
    sizes = np.abs(list(shown.values()))
    assert len(sizes) > 0
    assert np.all(np.diff(sizes) <= 0)


def show(visitor, label):
    visitor.page.select_option("#view", label=label)


def shown_view(visitor):
    return visitor.text("#view option:checked")


def test_each_class_and_the_norm_over_them_equal_the_library(visit, classes):
    visitor, model = visit(classes), classes.select("1se")
    effects = model.standardized_coef
    assert visitor.texts("#view option") == ["All classes", *(f"Class {c}" for c in CLASSES)]
    assert_ranked(exact(visitor, "Norm per SD"), nonzero(np.linalg.norm(effects, axis=0)))
    for j in model.active_set:
        c = np.abs(effects[:, j]).argmax()
        assert visitor.rows[f"x{j}"][1] == f"{CLASSES[c]}\xa0{'↑' if effects[c, j] > 0 else '↓'}"
    for c, name in enumerate(CLASSES):
        show(visitor, f"Class {name}")
        assert f"log-odds of y = {name}" in visitor.text("#quantity")
        assert_ranked(exact(visitor, "Per SD"), nonzero(effects[c]))
        assert exact(visitor, "Per unit") == nonzero(model.coef[c])
        intercept = visitor.page.get_attribute("#intercept td[title]", "title")
        assert float(intercept) == model.intercept[c]
        assert visitor.number("#n-active") == model.n_active > len(visitor.rows)
    visitor.assert_downloads(model)


def test_the_output_is_kept_in_the_address_and_in_a_saved_copy(visit, classes, tmp_path):
    visitor = visit(classes, output="view")
    assert shown_view(visitor) == "Class view"
    assert visitor.alpha == classes.select("1se").alpha
    visitor.choose_ratio(1)
    visitor.page.click("#pin")
    visitor.press("End")
    for label in ("All classes", f"Class {CLASSES[0]}"):
        show(visitor, label)
        before = visitor.rows, visitor.text("#readout")
        visitor.open(visitor.page.url)
        assert (shown_view(visitor), visitor.rows, visitor.text("#readout")) == (label, *before)
    with visitor.page.expect_download() as event:
        visitor.page.click("#save")
    event.value.save_as(copy := tmp_path / "copy.html")
    visitor.open(copy.as_uri())
    assert (shown_view(visitor), visitor.rows) == (label, before[0])
    visitor.open(copy.as_uri() + "#output=absent")
    assert "does not have" in visitor.text("#note")


def test_an_output_that_the_fit_lacks_is_refused(classes, cv):
    with pytest.raises(ValueError, match=r"no class 'c'.*'=b', 'view'"):
        classes.explore(output="c")
    with pytest.raises(ValueError, match="several classes or responses"):
        cv.explore(output=0)


def test_the_pin_the_ratio_and_the_search_outlast_a_change_of_view(visit, classes):
    visitor = visit(classes, l1_ratio=1, alpha=classes[1].alphas[2])
    visitor.page.click("#pin")
    visitor.press("ArrowDown", "End")
    show(visitor, "Class =b")
    before, now = classes[1].path.coefs[2, 1], classes[0.5].path.coefs[-1, 1]
    added = visitor.texts("[data-section=added] bdi")
    assert set(added) == set(nonzero(now)) - set(nonzero(before)) != set()
    visitor.page.click("#back")
    assert (shown_view(visitor), visitor.alpha) == ("Class =b", classes[1].alphas[2])
    visitor.search("x1")
    show(visitor, "All classes")
    assert set(visitor.rows) == {"x1", "x10", "x11"}


def test_relaxed_responses_are_those_that_were_scored(visit):
    Y = pd.DataFrame(signal, columns=["fat", "sugar", "flour"])
    cv = cross_validate(X, Y, l1_ratio=1, folds=3, n_alphas=10, relax=True)
    assert cv.gammas[cv.study.one_standard_error[1]] < 1
    visitor, model = visit(cv, output="sugar"), cv.select("1se")
    assert visitor.text("#quantity") == "Each coefficient is a change in sugar."
    assert_ranked(exact(visitor, "Per SD"), nonzero(model.standardized_coef[1]))
    assert visitor.text("#python") == 'cv.select("1se")'
    visitor.assert_downloads(model)


def test_groups_hazard_ratios_and_concordance_equal_the_library(visit):
    table = pd.DataFrame(X).add_prefix("x").assign(site=labels)
    options = {"feature_groups": GROUPS, "metric": "concordance", "n_alphas": 12, "folds": 3}
    cv = cross_validate(table, survival, family="cox", **options)
    visitor, model = visit(cv), cv.select("min")
    visitor.page.click("#local-min")
    frame = model.to_frame("pandas")
    norms = frame.groupby("group")["per_sd"].apply(np.linalg.norm).to_dict()
    assert_ranked(exact(visitor, "Norm per SD"), norms)
    assert exact(visitor, "Features")["lipids"] == 2
    assert f"{model.n_active} in {len(model.active_groups)} groups" in visitor.text("#readout")
    assert "Held-out concordance" in visitor.texts("dt")
    assert visitor.number("#loss") == pytest.approx(1 - cv.mean_loss.min(), abs=5.01e-5)
    assert f"{survival[:, 1].sum():.0f} events" in visitor.text("#summary")
    assert list(visitor.search("x7")) == ["noise"]

    show(visitor, "Features")
    assert set(visitor.search("noise")) == set(GROUPS["noise"])
    visitor.search("")
    ratios = dict(zip(frame["feature"], frame["hazard_ratio"], strict=True))
    assert exact(visitor, "Hazard ratio per unit") == pytest.approx(ratios, rel=1e-15)
    assert visitor.texts("[data-feature='0'] .tag") == ["in lipids"]
    assert visitor.text("#intercept") == ""
    visitor.assert_downloads(model)
    visitor.open(visitor.page.url)
    assert shown_view(visitor) == "Features"


def test_selection_frequencies_equal_the_library(visit):
    stable = stability_selection(X, labels, family="multinomial", n_subsamples=6, n_alphas=10)
    rule = {"expected_false": 4, "threshold": 0.8}
    visitor = visit(stable, **rule)
    assert set(visitor.texts("#rows th:has(.tag) bdi")) == set(stable.select(**rule)) != set()
    assert f"{len(stable.select(**rule))} stable features" in visitor.text("#legend")
    visitor.ask("#typed-alpha", stable.alphas[2])
    frequencies, model = stable.frequencies[2], eval(visitor.text("#python"), {"stable": stable})
    assert model.alpha == stable.alphas[2]
    assert_ranked(exact(visitor, "Frequency"), nonzero(frequencies))
    assert visitor.number("#n-active") == model.n_active < len(visitor.rows)
    show(visitor, "Class =b")
    assert exact(visitor, "Frequency") == {f"x{j}": frequencies[j] for j in model.active_set}
    visitor.assert_downloads(model)


def test_a_cut_page_of_20_classes_keeps_its_size_and_the_largest_of_each(visit):
    wide = np.random.default_rng(1).standard_normal((40, 400))
    sweep = fit_sweep(wide, np.arange(40) % 20, family="multinomial", l1_ratios=[0], n_alphas=8)
    assert 0.2e6 < len(sweep.explore(max_megabytes=0.3).html.encode()) < 0.3e6
    visitor = visit(sweep, max_megabytes=0.3, output=7)
    visitor.press("End")
    effects = sweep[0].standardized_coefs[-1]
    shown = exact(visitor, "Per SD")
    assert shown == {f"x{j}": effects[7, j] for j in np.argsort(-np.abs(effects[7]))[: len(shown)]}
    assert "of each class are left out" in visitor.text("#omitted")
    assert visitor.page.is_disabled("#download")
    show(visitor, "All classes")
    named = {name: cell for name, (_, cell) in visitor.search("x1").items() if cell != "left out"}
    assert named
    for name, cell in named.items():
        assert int(cell.split()[0]) == np.abs(effects[:, int(name[1:])]).argmax()


def test_a_view_with_nothing_in_it_still_draws(visit):
    path = fit_path(X, labels, family="multinomial", feature_groups=[0, 1] * 6, alphas=[99, 50])
    visitor = visit(path, phone=True)
    for label in visitor.texts("#view option"):
        show(visitor, label)
        assert visitor.rows == {}
        assert visitor.text("#count").startswith("No ")
        assert "NaN" not in visitor.page.inner_html("main")

"""What the page shows, copies and downloads is what the library found."""

import shlex
import subprocess
import sys
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from enet_path import cross_validate, fit_path, fit_sweep
from enet_path.datasets import load_diabetes
from enet_path.explorer import explore


def as_shown(value, digits=4):
    return pytest.approx(value, rel=0.501 * 10 ** (1 - digits), abs=0)


def exact_rows(path, point):
    return [
        [path.feature_names[j], path.coefs[point, j], path.standardized_coefs[point, j]]
        for j in path.active_sets[point]
    ]


def as_floats(rows):
    return [[name, float(coef), float(effect)] for name, coef, effect, *_ in rows]


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_readout_table_and_download_equal_the_library(visit, family):
    X, y, names = load_diabetes()
    y = np.where(y > 140, "worse", "better") if family == "binomial" else y // 10
    cv = cross_validate(
        X, y, l1_ratio=[1, 0.5, 0], folds=3, n_alphas=25, family=family, feature_names=names
    )
    visitor = visit(cv)
    title = {"gaussian": "change in y", "binomial": "odds of y = worse", "poisson": "log-mean"}
    assert title[family] in visitor.text("#quantity")
    fit = "Training R²" if family == "gaussian" else "Training deviance explained"
    assert fit in visitor.texts("dt")
    ratios = {"binomial": ["Odds ratio per unit"], "poisson": ["Rate ratio per unit"]}
    assert visitor.texts("#headings th")[3:] == ratios.get(family, [])
    for ratio, share in zip((1, 0.5, 0), np.random.default_rng(0).uniform(0.2, 1, 3), strict=True):
        visitor.choose_ratio(ratio)
        visitor.page.mouse.click(*visitor.pixel(share))
        path = cv[ratio].path
        point = list(path.alphas).index(visitor.alpha)
        assert visitor.number("#alpha") == as_shown(path.alphas[point])
        assert visitor.number("#n-active") == path.n_active[point]
        assert visitor.number("#fit") == pytest.approx(path.deviance_ratios[point], abs=5.01e-5)
        assert visitor.number("#loss") == as_shown(cv[ratio].mean_loss[point])
        assert visitor.number("#residual") == as_shown(path.kkt_residuals[point], digits=2)
        assert visitor.number("#intercept td[title]") == as_shown(path.intercepts[point])

        expected = exact_rows(path, point)
        shown = [[name, *map(visitor.parse, cells)] for name, cells in visitor.rows.items()]
        by_size = sorted(expected, key=lambda row: -abs(row[2]))
        if family != "gaussian":
            by_size = [[*row, np.exp(row[1])] for row in by_size]
        assert shown == [[name, *map(as_shown, values)] for name, *values in by_size]
        _, intercept, *rows = visitor.download()
        assert float(intercept[1]) == path.intercepts[point]
        assert as_floats(rows) == expected


def test_the_download_is_the_models_table_and_levels_are_explained(visit):
    rng = np.random.default_rng(0)
    site = ["rare", *rng.choice(["north", "south"], 199)]
    X = pd.DataFrame({"age": rng.normal(size=200), "sex": ["=F", "M"] * 100, "site": site})
    y = np.where(rng.normal(size=200) < X["age"] + (X["sex"] == "M"), 'a "case", ill', "Well")
    path = fit_path(X, y, family="binomial", l1_ratio=0, alphas=[0.1])
    visitor = visit(path)
    assert visitor.texts("#rows th:has-text('sex') .tag") == ["against =F"]
    assert visitor.texts("#rows th:has-text('site') .tag") == ["1 row"]
    headings = visitor.assert_downloads(path.at(0.1))
    assert {"odds_ratio", "class", "n_rows", "reference"} < set(headings)


@pytest.mark.parametrize("kind", ["path", "sweep", "cv"])
def test_the_copied_python_reproduces_the_model(visit, kind):
    X, y, _ = load_diabetes()
    y = y * 1e-9  # so that alpha needs an exponent
    result = {
        "path": lambda: fit_path(X, y, l1_ratio=1 / 3),
        "sweep": lambda: fit_sweep(X, y, l1_ratios=(1, 1 / 3)),
        "cv": lambda: cross_validate(X, y, l1_ratio=[1, 1 / 3], folds=3),
    }[kind]()
    visitor = visit(result)
    visitor.press("ArrowDown", "ArrowRight")
    rows = visitor.download()[2:]
    visitor.page.click("#copy-python")
    model = eval(visitor.clipboard(), {kind: result})
    assert model.l1_ratio == 1 / 3
    assert list(model.coef[model.active_set]) == [float(row[1]) for row in rows] != []
    assert not visitor.page.is_visible("#copy-command")


def test_the_copied_command_prints_what_the_page_downloads(visit, cv, tmp_path):
    source = "-my fit's $HOME.npz"
    cv.save(tmp_path / source)
    visitor = visit(cv, source=source)
    visitor.choose_ratio(0.5)
    downloaded = visitor.download()
    visitor.page.click("#copy-command")
    command = visitor.clipboard().replace(
        "enet-path", f"{shlex.quote(sys.executable)} -m enet_path"
    )
    run = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    printed = [line.split(",") for line in run.stdout.splitlines()]
    assert printed[:2] == downloaded[:2], run.stderr
    assert as_floats(printed[2:]) == as_floats(downloaded[2:])


def test_a_relaxed_cross_validation_shows_the_models_that_it_scored(visit, tmp_path):
    X, y, _ = load_diabetes()
    cv = cross_validate(X, y, l1_ratio=[1, 0.99], folds=3, n_alphas=20, relax=True)
    cv.save(source := tmp_path / "fit.npz")
    visitor, curve = visit(cv, source=source), cv.study.curves[0]

    def check(model, data, tolerance):
        exec(visitor.text("#python"), data)
        assert data["model"].coef == pytest.approx(model.coef, rel=tolerance, abs=0)
        expected = [model.intercept, *model.coef[model.active_set]]
        downloaded = [float(row[1]) for row in visitor.download()[1:]]
        assert downloaded == pytest.approx(expected, rel=tolerance, abs=0)

    check(cv.select("1se"), {}, 0)
    assert visitor.text("#command").endswith("--select 1se")
    for ratio in (0.99, 1):
        visitor.choose_ratio(ratio)
        visitor.page.click("#local-1se")
        check(cv[ratio].select("1se"), {}, 0)
    visitor.press("Home", "ArrowRight")
    assert f"γ {curve.gamma(1):g}" in visitor.text("#readout")
    check(cv[1].path.at(cv[1].alphas[1]).relax(curve.gamma(1)), {"X": X, "y": y}, 1e-6)
    assert not visitor.page.is_visible("#command")


def test_unconverged_points_are_flagged(visit, cv):
    study = cv[1].path.study
    (path,) = study.paths
    study = replace(study, paths=(replace(path, converged=path.alphas > 0.1),))
    visitor = visit(SimpleNamespace(explore=partial(explore, study)))
    assert "not converged" in visitor.text("#legend")
    for key, flagged in [("Home", False), ("End", True)]:
        visitor.press(key)
        assert ("not converged" in visitor.text("#readout")) == flagged


def test_a_large_model_downloads_in_full_or_not_at_all(visit, wide):
    whole = visit(wide)
    whole.choose_ratio(0)
    whole.press("End")
    assert whole.text("#omitted") == ""
    assert as_floats(whole.download()[2:]) == exact_rows(wide[0], -1)

    cut = visit(wide, max_megabytes=0.25)
    cut.press("End")
    assert "left out" in cut.text("#omitted")
    assert as_floats(cut.download()[2:]) == exact_rows(wide[1], -1)
    cut.choose_ratio(0)
    cut.press("End")
    assert cut.page.is_disabled("#download")
    assert cut.number("#n-active") == 2999
    while cut.page.is_visible("[data-more]"):
        cut.page.click("[data-more]")
    order = np.argsort(-np.abs(wide[0].standardized_coefs[-1]))
    assert 100 < len(cut.rows) < 2999
    assert list(cut.rows) == [f"x{j}" for j in order[: len(cut.rows)]]
    smallest = f"x{order[-2]}"
    assert cut.search(smallest)[smallest] == ["left out"] * 2

"""A choice outlives the page on which it was made."""

from types import SimpleNamespace

import numpy as np
import pytest

from enet_path import fit_sweep
from enet_path.cli import main
from enet_path.datasets import load_diabetes

X, y, _ = load_diabetes()


def choice(visitor):
    return visitor.alpha, visitor.text("#ratio"), visitor.texts("#pinned-alpha, #pinned-ratio")


def test_the_address_holds_the_choice_and_the_pin(visit, cv):
    visitor = visit(cv)
    default = choice(visitor)
    visitor.page.click("#pin")
    visitor.choose_ratio(0)
    visitor.press("End", "ArrowLeft")
    chosen, address = choice(visitor), visitor.page.evaluate("location.href")
    assert chosen[:2] == (cv[0].alphas[-2], "0") != default[:2]
    visitor.page.reload()
    visitor.wait()
    assert choice(visitor) == chosen
    visitor.page.mouse.click(*visitor.pixel(0))
    assert f"&alpha={cv[0].alphas[0]}&" in visitor.page.evaluate("location.hash")
    visitor.open(address)
    assert choice(visitor) == chosen


@pytest.mark.parametrize("fragment", ["l1_ratio=0.7&alpha=1", "l1_ratio=1&alpha=<b>"])
def test_an_address_from_another_page_says_so(visit, cv, fragment):
    visitor = visit(cv)
    default = choice(visitor)
    visitor.open(f"{visitor.page.url}#{fragment}")
    assert choice(visitor) == default
    assert visitor.page.is_visible("#note")


def test_a_saved_copy_opens_on_the_choice(visit, cv, tmp_path):
    visitor = visit(cv, l1_ratio=1, alpha=cv[1].alphas[3])
    for ratio in (0.5, 0):  # The second is a copy of a copy.
        visitor.choose_ratio(ratio)
        visitor.press("End")
        rows = visitor.download()
        with visitor.page.expect_download() as event:
            visitor.page.click("#save")
        event.value.save_as(copy := tmp_path / event.value.suggested_filename)
        visitor.open(copy.as_uri())
        assert choice(visitor) == (cv[ratio].alphas[-1], str(ratio), [])
        assert visitor.texts("#ratios button") == ["1", "0.5", "0"]
        assert visitor.download() == rows


def test_explore_opens_on_the_model_asked_for(visit, cv):
    alpha = cv[0.5].alphas[40]
    exact = visit(cv, l1_ratio=0.5, alpha=alpha)
    assert (*choice(exact), exact.text("#note")) == (alpha, "0.5", [], "")
    assert choice(visit(cv, l1_ratio=0)) == (cv[0].select("1se").alpha, "0", [])
    between = visit(cv[0.5].path, alpha=1.01 * alpha)
    assert between.alpha == alpha
    assert "nearest" in between.text("#note")


def test_the_model_asked_for_is_whole_on_an_abridged_page(visit, wide):
    visitor = visit(wide, l1_ratio=0, alpha=wide[0].alphas[7], max_megabytes=0.3)
    assert len(visitor.download()) == 2 + 2999
    visitor.press("End")
    assert visitor.page.is_disabled("#download")


def test_the_copied_python_loads_a_saved_fit(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep = fit_sweep(X, y, l1_ratios=np.linspace(0, 1, 11), n_alphas=3)
    source = 'my "fit\'s" \\n 基因.npz'
    sweep.save(source)
    visitor = visit(sweep, source=source, l1_ratio=0.3, alpha=sweep[0.3].alphas[1])
    visitor.page.click("#copy-python")
    exec(visitor.clipboard(), fresh := {})
    assert np.array_equal(fresh["model"].coef, sweep[0.3].coefs[1])
    visitor.ask("#typed-alpha", 1.5)
    exec(visitor.texts("#note code")[0], fresh := {"X": X, "y": y})
    assert (fresh["model"].alpha, fresh["model"].converged) == (1.5, True)


def test_the_commands_flags_choose_the_model_and_lift_the_cap(visit, wide, tmp_path):
    wide.save(fit := tmp_path / "fit.npz")
    alpha = wide[0].alphas[7]

    def page(megabytes):
        flags = f"--alpha {alpha} --l1-ratio 0 --max-megabytes {megabytes}".split()
        return visit(
            SimpleNamespace(
                explore=lambda file: main(["explore", str(fit), "-o", str(file), *flags])
            )
        )

    assert "--max-megabytes inf" in page(0.25).text("#omitted")
    visitor = page("inf")
    assert (visitor.alpha, visitor.text("#ratio"), visitor.text("#omitted")) == (alpha, "0", "")
    exec(visitor.text("#python"), fresh := {})
    assert np.array_equal(fresh["model"].coef, wide[0].coefs[7])

"""The figures and pages of the new models show what their flags ask for."""

from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import pytest

import enet_path
from enet_path import plots
from enet_path.cli.arguments.saved import ASSESSMENT_FIGURES, FIGURES
from tests.cli.test_commands import X, y
from tests.cli.test_models import FIT, KINDS, write
from tests.cli.test_survival import DATA

TEXT = "{http://www.w3.org/2000/svg}text"


@pytest.fixture
def words(run):
    """Return the text of a figure."""

    def words(line):
        with mpl.rc_context({"svg.fonttype": "none"}):
            run(f"{line} figure.svg")
        return "|".join(text.text or "" for text in ElementTree.parse("figure.svg").iter(TEXT))

    return words


def test_the_help_lists_every_figure():
    assert set(FIGURES) == {*plots.KINDS, *plots.MODEL_KINDS, "stability"}
    assert ASSESSMENT_FIGURES == plots.ASSESSMENT_KINDS


def test_classes(run, words):
    write(KINDS)
    run(f"{FIT} -t kind --family multinomial")
    drawn = words("plot fit.npz --kind outputs --class TOP,=low -o")
    assert "top" in drawn and "=low" in drawn and "mid" not in drawn
    assert "mid" in words("assess fit.npz data.csv --alpha 0.05 --kind confusion --plot")
    run("plot fit.npz --class top,mid -o a.png", error="name one class")
    run("plot fit.npz --class tops -o a.png", error="no class 'tops'. Did you mean 'top'?")


def test_a_page_opens_on_a_class(run):
    write(KINDS)
    run(f"{FIT} -t kind --family multinomial")
    run("explore fit.npz --class Mid -o page.html")
    enet_path.load("fit.npz").explore("expected.html", source="fit.npz", output="mid")
    assert Path("page.html").read_bytes() == Path("expected.html").read_bytes()


def test_groups(run, words):
    write(y.rename("y"))
    run(f"{FIT} -t y --feature-groups physique=age,bmi")
    assert "physique" in words("plot fit.npz --highlight Physique -o")
    assert "site=west" in words("plot fit.npz --by feature --highlight site -o")
    run("plot fit.npz --class a -o a.png", error="for a multinomial fit or several responses")
    run("plot fit.npz --rows data.csv --alpha 0.05 -o a.png", error="need --family cox")


def test_a_model_off_the_grid(run, words):
    write(y.rename("y"))
    run(f"{FIT} -t y")
    line = "plot fit.npz --kind effects --alpha 0.123"
    run(f"{line} -o a.png", error="--data FILE")
    assert "0.123" in words(f"{line} --data data.csv -o")


def test_a_saved_model(run, words):
    enet_path.fit_path(X, y, alphas=[0.05]).at(0.05).save("model.npz")
    drawn = words("plot model.npz --highlight Dose -o")
    assert "dose" in drawn and "bmi" not in drawn
    run("plot model.npz --l1-ratio 1 -o a.png", error="holds one model, so --l1-ratio has no use")


def test_survival_curves(run, words):
    DATA.to_csv("data.csv", index=False)
    DATA[:3].assign(who=["Ann", "$x^2$", "Cy"], age=[0, 1, None]).to_csv("new.csv", index=False)
    run(f"{FIT} --time days --event status --strata site")
    line = "plot fit.npz --alpha 0.05 --rows new.csv --strata site --label who --drop-missing -o"
    drawn = words(line)
    assert "Ann" in drawn and "$x^2$" in drawn and "Cy" not in drawn
    run("plot fit.npz --kind survival -o a.png", error="--rows")

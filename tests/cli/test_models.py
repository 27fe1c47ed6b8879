"""Every family, several outputs and groups, as a user would type them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import enet_path
from enet_path import families
from enet_path.cli.arguments.fitting import METRICS
from enet_path.resampling import metrics
from tests.cli.test_commands import X, table, y

rng = np.random.default_rng(1)
RESPONSES = pd.DataFrame({"u": y, "v": X["bmi"] + rng.normal(size=60)})
KINDS = pd.Series(np.array(["=low", "mid", "top"])[y.rank().astype(int) // 21], name="kind")
COUNTS = pd.Series(1 + rng.poisson(np.exp(X["age"])), name="n")
GRID = {"alphas": [0.3, 0.05]}
FIT = "fit data.csv --alphas 0.3,0.05 -o fit.npz"


def write(*responses):
    pd.concat([X, *responses], axis=1).to_csv("data.csv", index=False)


def test_the_help_lists_all_that_the_library_has(run):
    text = run("fit --help")
    assert all(name in text for name in families.FAMILIES)
    assert set(METRICS) == set(metrics.METRICS)


@pytest.mark.parametrize(
    ("flags", "family"),
    [
        ("gamma", "gamma"),
        ("tweedie --power 1.2", families.Tweedie(1.2)),
        ("negative-binomial --theta 3", families.NegativeBinomial(3)),
    ],
)
def test_families_with_a_log_link(run, flags, family):
    write(COUNTS)
    run(f"{FIT} -t n --family {flags}")
    model = enet_path.fit_path(X, COUNTS, family=family, **GRID).at(0.05)
    predicted = table(run("predict fit.npz data.csv --alpha 0.05"))
    assert_allclose(predicted["prediction"], model.predict(X))


@pytest.mark.parametrize("joint", [True, False])
def test_several_classes(run, joint):
    write(KINDS)
    run(f"{FIT} -t kind --family multinomial {'' if joint else '--no-joint'}")
    model = enet_path.fit_path(X, KINDS, family="multinomial", joint=joint, **GRID).at(0.1)
    chosen = "--alpha 0.1 --data data.csv"
    predicted = table(run(f"predict fit.npz data.csv {chosen}"))
    assert list(predicted) == [f"probability of {name}" for name in ("=low", "mid", "top")]
    assert_allclose(predicted, model.predict(X), atol=1e-6)
    classes = table(run(f"predict fit.npz data.csv {chosen} --kind class"))["prediction"]
    assert classes.tolist() == [name.replace("=", "'=") for name in model.predict(X, "class")]
    coefs = table(run(f"coef fit.npz {chosen} --all")).query("feature != '(intercept)'")
    assert coefs["class"].unique().tolist() == ["'=low", "mid", "top"]
    assert_allclose(coefs["coefficient"], model.coef.ravel(), atol=1e-5)


def test_several_responses_with_an_offset_for_each(run):
    offsets = pd.DataFrame(rng.normal(size=(60, 2)), columns=["a", "b"])
    write(RESPONSES, offsets)
    run(f"{FIT} -t U,V --offset a,b")
    model = enet_path.fit_path(X, RESPONSES, offset=offsets, **GRID).at(0.1)
    new = pd.read_csv("data.csv").assign(id=range(60))
    new.loc[1, "age"] = None
    new.to_csv("new.csv", index=False)
    flags = "--offset a,b --alpha 0.1 --data data.csv --keep id --drop-missing"
    predicted = table(run(f"predict fit.npz new.csv {flags}")).set_index("id")
    assert list(predicted) == ["prediction of u", "prediction of v"]
    expected = model.predict(X, offset=offsets)
    expected[1] = np.nan
    assert_allclose(predicted, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("columns", {"feature_groups": "columns"}),
        ("body=AGE,bmi", {"feature_groups": {"body": ["age", "bmi"]}}),
        ("groups.csv", {"feature_groups": {"body": ["age", "bmi"]}}),
        (
            "groups.csv --feature-groups columns --unpenalized Body",
            {"feature_groups": ["b", "d", "b", "s"], "penalty_factor": {"b": 0}},
        ),
    ],
)
def test_feature_groups(run, flags, options):
    write(y.rename("y"))
    Path("groups.csv").write_text("Group;Feature\nbody;age\n;dose\nbody; BMI\n")
    run(f"{FIT} -t y --feature-groups {flags}")
    expected = enet_path.fit_path(X, y, **GRID, **options)
    assert_allclose(enet_path.load("fit.npz").coefs, expected.coefs, atol=1e-9)
    assert "group" in table(run("coef fit.npz --alpha 0.05"))


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ("", "name the response with --target"),
        ("-t kind", "--family binomial or multinomial"),
        ("-t kind --family binomial --drop n", "use --family multinomial"),
        ("-t n --power 1.5", "--power has no meaning with --family gaussian"),
        ("-t n --family tweedie --power 3", "--power must be between 1 and 2"),
        ("-t n --strata site", "--strata is for --family cox"),
        ("-t kind --family multinomial --lower 0", "--no-joint"),
        ("-t n --feature-groups absent.csv", "NAME=A,B,C, the word columns or a file"),
        ("-t n --feature-groups a=age,n", "has no column 'n'"),
        ("-t n --feature-groups a=age,bmi --feature-groups b=age", "--feature-groups puts 'age'"),
        ("-t n --feature-groups age=dose,bmi --feature-groups columns", "column outside it"),
    ],
)
def test_mistakes(run, flags, error):
    write(KINDS, COUNTS)
    run(f"{FIT} {flags}", error=error)


def test_the_file_of_groups_is_never_written_over(run):
    write(COUNTS)
    Path("groups.csv").write_text("feature,group\nage,a\n")
    run("fit data.csv -t n --feature-groups groups.csv -o groups.csv", error="one of the inputs")


def test_jobs_caps_the_reader(run):
    write(COUNTS)
    pa.set_cpu_count(7)
    run(f"{FIT} -t n --jobs 1")
    assert pa.cpu_count() == 1

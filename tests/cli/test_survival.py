"""Survival tables, as a user would type them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import enet_path
from enet_path.families import Cox
from tests.cli.test_commands import X, table

rng = np.random.default_rng(2)
days, died = np.ceil(20 * rng.exponential(np.exp(-X["age"]))), rng.random(60) < 0.7
entry, ward = np.floor(days * rng.random(60)), rng.choice([1, 2, 10], 60)
DATA = X.assign(days=days, status=died.astype(int))
FIT = "fit data.csv --alphas 0.3,0.05 -o fit.npz"


@pytest.fixture(autouse=True)
def data_file(run):
    DATA.to_csv("data.csv", index=False)


@pytest.fixture(scope="module")
def model():
    return enet_path.fit_path(X, np.c_[days, died], family="cox", alphas=[0.3, 0.05]).at(0.05)


@pytest.mark.parametrize(
    ("status", "flags"),
    [
        (died, "--time Days --event status"),
        (died + 0.0, "--family cox -t days,status"),
        (died + 1.0, "--time days --event status=2"),
        (died + 1, "--time days --event status==2"),
        (~died, "--time days --event status=FALSE"),
        (np.where(died, "Dead", "Alive"), "--time days --event status=dead"),
        (died * (1 + ward % 2), "--time days --event status=1,2"),
    ],
)
def test_ways_to_mark_events(run, model, status, flags):
    DATA.assign(status=status).to_csv("data.csv", index=False)
    run(f"{FIT} {flags}")
    assert "=" not in flags or f"Events: {died.sum()} of 60 rows" in run.remarks
    coefs = table(run("coef fit.npz --alpha 0.05 --all"))
    assert_allclose(coefs["hazard_ratio"], np.exp(model.coef))


def test_risks_and_curves(run, model):
    run(f"{FIT} --time days --event status")
    run("select fit.npz --alpha 0.05 -o model.npz")
    assert_allclose(table(run("predict model.npz data.csv"))["relative risk"], model.predict(X))
    curves = table(run("predict model.npz data.csv --times 30,7.5"))
    assert list(curves) == ["survival at 30", "survival at 7.5"]
    assert_allclose(curves, model.survival(X, [30, 7.5]))
    assert_allclose(table(run("predict model.npz data.csv --kind survival")), model.survival(X))
    run("predict model.npz data.csv --times 3 --kind linear", error="--times is for")
    run("assess model.npz data.csv", error="with --time and --event")


def test_event_times_can_stay_out_of_a_file(run, model):
    run(f"{FIT} --time days --event status --no-survival")
    predict = "predict fit.npz data.csv --alpha 0.05 --times 9"
    run(predict, error="--data FILE")
    curves = table(run(f"{predict} --data data.csv --time days --event status"))
    assert_allclose(curves, model.survival(X, [9]))


def test_starts_strata_and_ties(run):
    DATA.assign(entry=entry, ward=ward).to_csv("data.csv", index=False)
    roles = "--start entry --time days --event status --strata ward"
    run(f"{FIT} {roles} --ties breslow --metric concordance --cv 3")
    y = np.c_[entry, days, died]
    model = enet_path.fit_path(X, y, family=Cox("breslow"), strata=ward, alphas=[0.1]).at(0.1)
    chosen = f"--alpha 0.1 --data data.csv {roles}"
    curves = table(run(f"predict fit.npz data.csv {chosen} --times 10"))
    assert_allclose(curves, model.survival(X, [10], strata=ward), atol=1e-5)
    run(f"assess fit.npz data.csv {chosen} -o report.csv")
    report = pd.read_csv("report.csv").set_index("metric")["value"].to_dict()
    assert report == pytest.approx(dict(model.assess(X, y, strata=ward).metrics), 1e-4)
    run("predict fit.npz data.csv --times 10", error="with --strata")


def test_a_matrix(run):
    np.save("X.npy", numbers := X[["age", "dose"]].to_numpy())
    run("fit X.npy --time data.csv:days --event data.csv:status=1 --alpha 0.1 -o fit.npz")
    expected = enet_path.fit_path(numbers, np.c_[days, died], family="cox", alphas=[0.1])
    assert_allclose(enet_path.load("fit.npz").coefs, expected.coefs)


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ("--time days", "give --event too"),
        ("--time days --event status -t age", "take the place of --target"),
        ("--time days --event status --family gamma", "--time is for --family cox"),
        ("--family cox -t days", "--time and --event"),
        ("--time status --event days", "--event COLUMN=VALUE"),
        ("--time days --event site", "'north', 'south', 'west'"),
        ("--time days --event status=dead", "no row with 'dead', only '0', '1'"),
        ("--time days --event status --metric auc", "'concordance' for --family cox; not 'auc'"),
        ("--time site --event status", "--time needs numbers"),
        ("--start days --time age --event status", "start must come before"),
        ("--time status --event status", "both --time and --event name"),
    ],
)
def test_mistakes(run, flags, error):
    run(f"{FIT} {flags}", error=error)

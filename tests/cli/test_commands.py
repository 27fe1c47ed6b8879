"""The command gives what the library gives, and fails in one line."""

import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import enet_path
from enet_path.cli.wording import in_flags

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(60, 3)), columns=["age", "dose", "bmi"])
X["site"] = rng.choice(["north", "south", "west"], 60)
y = X["age"] - 2 * X["dose"] + (X["site"] == "west") + rng.normal(size=60)
DATA = X.assign(y=y, id=[f"p{i}" for i in range(60)], w=rng.uniform(1, 2, 60), g=np.arange(60) % 7)
FIT = "fit data.csv -t Y --drop id,w --drop g -o fit.npz"


@pytest.fixture(autouse=True)
def data_file(run):
    DATA.to_csv("data.csv", index=False)


def table(text):
    return pd.read_csv(io.StringIO(text), skip_blank_lines=False)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "enet_path", "fit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--target" in done.stdout and "numpy" not in done.stderr


def test_demo(run):
    assert "bmi" in run("demo -o new/demo")
    assert Path("new/demo/diabetes.png").read_bytes().startswith(b"\x89PNG")
    assert enet_path.load("new/demo/diabetes.npz").l1_ratios == (1, 0.999, 0.99, 0.9, 0.5, 0)
    assert Path("new/demo/diabetes.html").read_bytes().startswith(b"<!doctype html>")


def test_from_file_to_predictions(run):
    run("fit data.csv -t y --drop id --weights w --groups g --l1-ratio 1,0.5 --cv 4 -o fit.npz")
    cv = enet_path.cross_validate(
        X, y, l1_ratio=[1, 0.5], folds=4, sample_weight=DATA["w"], groups=DATA["g"].astype(str)
    )
    path = cv[0.5].path
    DATA.iloc[:, ::-1].rename(columns=str.upper).to_csv("new.csv", sep=";", decimal=",")
    for flags, model in {
        "": cv.select("1se"),
        "--select min": cv.select("min"),
        "--select min --l1-ratio 0.5": cv[0.5].select("min"),
        "--select bic --l1-ratio 0.5": path.select("bic"),
        "--n-features 2": cv[1].path.select(n_features=2),
        "--n-features 2 --l1-ratio 0.5": path.select(n_features=2),
        f"--alpha {path.alphas[9]} --l1-ratio 0.5": path.at(path.alphas[9]),
        "--alpha 0.123 --l1-ratio 0.5 --data data.csv --weights w": path.at(0.123),
    }.items():
        coefs = table(run(f"coef fit.npz --all {flags}"))
        assert coefs["feature"].tolist() == ["(intercept)", *path.feature_names]
        assert_allclose(coefs["coefficient"], [model.intercept, *model.coef], atol=1e-6)
        predictions = table(run(f"predict fit.npz new.csv --keep id {flags}"))
        assert predictions["ID"].tolist() == DATA["id"].tolist()
        assert_allclose(predictions["prediction"], model.predict(X), atol=1e-6)
    run("plot fit.npz -o path.svg --highlight AGE,site=west --x df")
    run("explore fit.npz -o pick.html")
    assert "site=west" in Path("path.svg").read_text(encoding="utf-8")
    enet_path.load("fit.npz").explore("expected.html", source="fit.npz")
    assert Path("pick.html").read_bytes() == Path("expected.html").read_bytes()


def test_penalty_flags(run):
    flags = "--unpenalized BMI --penalty-factor site=3 --lower dose=-1 --upper 0.5 --upper age=0.7"
    run(f"{FIT} {flags} --no-standardize --no-intercept --alphas 0.01,1 --l1-ratio 1")
    expected = enet_path.fit_path(
        X,
        y,
        l1_ratio=1,
        alphas=[1, 0.01],
        penalty_factor=[1, 1, 0, 3, 3, 3],
        lower={"dose": -1},
        upper=[0.7, *[0.5] * 5],
        standardize=False,
        fit_intercept=False,
    )
    assert_allclose(enet_path.load("fit.npz").coefs, expected.coefs, atol=1e-6)


@pytest.mark.parametrize("classes", [("no", "yes"), (0, 1), (-1, 1), (False, True)])
def test_classes_come_back_as_written(run, classes):
    labels = np.array(classes)[(y > 0).astype(int)]
    X.assign(y=labels).to_csv("data.csv")
    run("fit data.csv -t y --family binomial --alphas 0.05 -o fit.npz")
    model = enet_path.fit_path(X, labels, family="binomial", alphas=[0.05]).at(0.05)
    predicted = run("predict fit.npz data.csv --alpha 0.05 --kind class").split()[1:]
    assert predicted == [str(classes[int(p > 0.5)]) for p in model.predict(X)]
    probabilities = table(run("predict fit.npz data.csv --alpha 0.05"))
    assert_allclose(probabilities[f"probability of {classes[1]}"], model.predict(X))


def test_counts_with_an_offset(run):
    counts, offset = np.round(np.exp(y / 2)), np.log(DATA["w"])
    X.assign(n=counts, time=offset).to_parquet("data.parquet")
    run("fit data.parquet -t n --family poisson --offset time --alphas 0.1 -o fit.npz")
    model = enet_path.fit_path(X, counts, family="poisson", offset=offset, alphas=[0.1]).at(0.1)
    linear = table(run("predict fit.npz data.parquet --alpha 0.1 --offset time --kind linear"))
    assert_allclose(np.exp(linear["prediction"]), model.predict(X, offset=offset))
    run("predict fit.npz data.parquet --alpha 0.1", error="--offset")


@pytest.mark.parametrize("matrix", ["X.npy", "X.npz"])
def test_matrices(run, matrix):
    genotypes = np.random.default_rng(1).integers(3, size=(60, 3), dtype=np.int8)
    np.save("X.npy", genotypes)
    sparse.save_npz("X.npz", sparse.csr_array(genotypes))
    np.save("w.npy", DATA["w"])
    Path("names.txt").write_text("rs1\nrs2\nrs3\n")
    run(f"fit {matrix} -t data.csv:y --weights w.npy --feature-names names.txt --alphas 0.01 -o f")
    model = enet_path.fit_path(genotypes, y, sample_weight=DATA["w"], alphas=[0.01]).at(0.01)
    pd.DataFrame(genotypes, columns=["rs1", "rs2", "rs3"]).iloc[:, ::-1].to_csv("new.csv")
    for new in (matrix, "new.csv"):
        predictions = table(run(f"predict f {new} --alpha 0.01"))["prediction"]
        assert_allclose(predictions, model.predict(genotypes), atol=1e-6)


def test_missing_values(run):
    DATA.assign(age=X["age"].mask(X.index < 2), y=y.mask(X.index == 5)).to_csv("data.csv")
    run(FIT, error="3 of 60 rows have missing values, in 'age' (2), 'y' (1). Pass --drop-missing")
    run(f"{FIT} --drop-missing --alphas 0.1")
    model = enet_path.fit_path(X.drop([0, 1, 5]), y.drop([0, 1, 5]), alphas=[0.1]).at(0.1)
    run("predict fit.npz data.csv --alpha 0.1", error="--drop-missing")
    run("predict fit.npz data.csv --alpha 0.1 --drop-missing -o out.csv")
    assert_allclose(pd.read_csv("out.csv")["prediction"], [np.nan] * 2 + [*model.predict(X[2:])])


def test_declared_categories_keep_their_spelling(run):
    DATA.assign(g=[f"0{g}" for g in DATA["g"]]).to_csv("data.csv")
    run("fit data.csv -t y --drop id,w --categorical g --alphas 0.1 -o fit.npz")
    assert "g=06" in run("coef fit.npz --alpha 0.1 --all")
    assert len(table(run("predict fit.npz data.csv --alpha 0.1"))) == 60


def test_text_is_inert_in_a_spreadsheet(run):
    X.set_axis(["=1+1", "@x", "基因", "-a"], axis=1).assign(y=y, id="+cmd").to_csv("data.csv")
    run("fit data.csv -t y --drop id --alphas 0.1 -o fit.npz")
    features = table(run("coef fit.npz --alpha 0.1 --all"))["feature"].tolist()
    assert features[1:5] == ["'=1+1", "'@x", "基因", "'-a=north"]
    assert set(table(run("predict fit.npz data.csv --alpha 0.1 --keep id"))["id"]) == {"'+cmd"}


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("fit data.csv -o fit.npz", "--target"),
        ("fit nothing.csv -t y -o fit.npz", "nothing.csv: No such file"),
        ("fit data.csv -t doze -o fit.npz", "Did you mean 'dose'?"),
        ("fit data.csv -t y -o fit.npz", "identifier or free text. Correct it, leave it out"),
        ("fit data.csv -t site --drop id -o fit.npz", "--family binomial"),
        ("fit data.csv -t y -o data.csv", "one of the inputs"),
        ("fit data.csv -t y -o no/fit.npz", "folder does not exist"),
        (f"{FIT} --l1-ratio 2", "--l1-ratio must"),
        (f"{FIT} --l1-ratio half", "--l1-ratio"),
        (f"{FIT} --unpenalized sex", "no column 'sex'"),
        (f"{FIT} --weights site", "--weights needs numbers"),
        (f"{FIT} --cv 3 --folds g", "either --cv or --folds"),
        ("coef data.csv --select bic", "data.csv"),
        ("coef fit.npz", "not cross-validated"),
        ("coef fit.npz --select bic", "--l1-ratio: 1, 0.5"),
        ("coef fit.npz --select bic --l1-ratio 0.3", "only 1, 0.5"),
        ("coef fit.npz --alpha 0.123 --l1-ratio 1", "--data"),
        ("plot fit.npz --kind loss -o loss.png", "a fit with --cv"),
        ("plot fit.npz -o path.docx", "docx"),
    ],
)
def test_errors_are_one_line_and_change_no_file(run, line, error):
    run(f"{FIT} --l1-ratio 1,0.5 --n-alphas 5")
    run(line, error=error)


def test_messages_name_flags_but_leave_the_users_text_alone():
    message = "column 'n_jobs' has gaps; fit with impute=True or family='poisson'"
    assert in_flags(message) == "column 'n_jobs' has gaps; fit with --impute or --family poisson"


def test_a_closed_pipe_is_quiet(run):
    run(f"{FIT} --alphas 0.1")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "enet_path", "coef", "fit.npz", "--alpha", "0.1"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 141 and "Error" not in done.stderr


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("hitters", "-t salary --drop-missing", "Hits"),
        ("crime", "-t ViolentCrimesPerPop --drop state,county,fold --drop-missing", "PctIlleg"),
        ("prostate", "-t lpsa --weights train", "lcavol"),
    ],
)
def test_real_files(run, data_folder, name, flags, expected):
    file = shlex.quote(str(data_folder / f"{name}.csv"))
    run(f"fit {file} {flags} --cv 10 -o fit.npz")
    assert expected in table(run("coef fit.npz"))["feature"].tolist()
    data = pd.read_csv(data_folder / f"{name}.csv")
    predicted = table(run(f"predict fit.npz {file} --drop-missing"))["prediction"]
    assert predicted.corr(data[enet_path.load("fit.npz").study.description.target]) > 0.6

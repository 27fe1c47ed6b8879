"""The defaults give right answers through the command, on tables as people have them."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import enet_path
from enet_path.datasets import load_diabetes

rng = np.random.default_rng(0)
N = 80
X = pd.DataFrame(rng.normal(size=(N, 4)), columns=list("abcd"))
SIGNAL = 2 * X["a"] - X["b"] + rng.normal(size=N)
SEX, SITE = np.resize(["F", "M"], N), np.resize(["north", "south", "west"], N)
ILL = SIGNAL > 0


@pytest.fixture
def fit(run):
    """Fit a table's column y, and return the saved result. Its summary is in `fit.summary`."""

    def fit(frame, flags="", error=None):
        frame.to_csv("data.csv", index=False)
        fit.summary = run(f"fit data.csv -t y -o fit.npz {flags}", error)
        return None if error else enet_path.load("fit.npz")

    return fit


def printed(text):
    return pd.read_csv(io.StringIO(text), skip_blank_lines=False)


def coefs(run, flags="", file="fit.npz"):
    return printed(run(f"coef {file} {flags}")).set_index("feature")


def predictions(run, frame, flags, file="fit.npz"):
    frame.to_csv("new.csv", index=False)
    return printed(run(f"predict {file} new.csv {flags}")).iloc[:, -1]


def diabetes():
    features, y, names = load_diabetes()
    return pd.DataFrame(features, columns=names).assign(y=y)


def test_the_default_model_does_not_depend_on_units(run, fit):
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(N, 150))).add_prefix("g")
    y = wide.iloc[:, :3].sum(axis=1) + np.random.default_rng(2).normal(size=N) / 2
    found = []
    for scale in (1, 100, 10_000):
        fit(wide.assign(y=scale * y), "--cv 5")
        found.append(coefs(run, "--all")["coefficient"] / scale)
    assert found[0][["g0", "g1", "g2"]].min() > 0.5
    assert_allclose(found[1:], [found[0]] * 2, atol=0.03)


def test_all_ratios_run_from_lasso_to_ridge(run, fit):
    assert fit(diabetes(), "--l1-ratio all").l1_ratios == (1, 0.999, 0.99, 0.9, 0.5, 0)
    run("coef fit.npz --select bic --l1-ratio balanced")
    assert "l1 ratio 0.99," in run.remarks
    fit(X.assign(y=1e7 * SIGNAL), "--l1-ratio 1,balanced")
    run("coef fit.npz --select bic", error="--l1-ratio: 1, 0.9999999")


@pytest.mark.filterwarnings("always::enet_path.ratios.RatioWarning")
def test_a_ratio_that_is_ridge_in_effect_is_questioned(run, fit):
    fit(diabetes(), "--l1-ratio 0.5")
    assert "warning: --l1-ratio 0.5 is ridge in effect" in run.remarks
    assert "use --l1-ratio 0.99" in run.remarks


def test_tiny_factors_only_rescale_alpha(fit):
    plain = fit(diabetes(), "--l1-ratio 1 --alphas 1")
    scaled = fit(diabetes(), "--l1-ratio 1 --alphas 1e8 --penalty-factor 1e-8")
    assert_allclose(scaled.coefs, plain.coefs, atol=1e-3)


def test_the_default_grid_of_spectra_meets_the_tolerance(fit):
    waves = np.cumsum(np.cumsum(np.random.default_rng(0).normal(size=(N, 40)), axis=1), axis=1)
    frame = pd.DataFrame(waves + 1e4 * X[["a"]].to_numpy()).add_prefix("w")
    path = fit(frame.assign(y=SIGNAL))
    assert np.all(path.kkt_residuals <= 1e-6 * path.alphas) and "floor" not in fit.summary


def test_two_levels_carry_the_whole_effect(run, fit):
    fit(X.assign(sex=SEX, y=X["a"] + 5 * (SEX == "M")), "--alphas 1e-7")
    row = coefs(run, "--alpha 1e-7").loc["sex=M"]
    assert (row["coefficient"], row["n_rows"], row["reference"]) == (pytest.approx(5), N / 2, "F")


def test_an_unpenalised_column_has_a_reference(fit):
    path = fit(X.assign(site=SITE, y=SIGNAL), "--unpenalized site")
    assert path.feature_names[4:] == ("site=south", "site=west") and path.n_active[0] == 2


def test_a_redundant_level_leaves_no_dust(run, fit):
    fit(X.assign(site=SITE, y=SIGNAL + (SITE == "west")), "--l1-ratio 1 --alphas 0.1,0")
    assert coefs(run, "--alpha 0")["coefficient"].abs().min() > 1e-3


def test_excluded_columns_do_not_change_the_grid(fit):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 100))).add_prefix("n")
    wide = fit(X.join(noise).assign(y=SIGNAL), f"--penalty-factor {','.join(noise)}=inf")
    assert_allclose(wide.alphas, fit(X.assign(y=SIGNAL)).alphas)


def test_a_size_beyond_the_saved_path(run, fit):
    fit(X.join(X.add_suffix("2")).assign(y=SIGNAL), "--l1-ratio 0.5 --max-features 2")
    assert len(coefs(run, "--n-features 6 --data data.csv")) == 1 + 6


@pytest.mark.filterwarnings("always::enet_path.SeparationWarning")
def test_a_separating_feature_is_named(run, fit):
    fit(X.assign(rare=1 * (SIGNAL > 2), y=ILL), "--family binomial --unpenalized rare --n-alphas 3")
    assert "enet-path: warning:" in run.remarks and "'rare'" in run.remarks


def test_repeats_leave_the_standard_error_alone(fit):
    once, often = (fit(X.assign(y=SIGNAL), f"--repeats {k} --n-alphas 5") for k in (1, 8))
    assert 0.6 < often.standard_error[-1] / once.standard_error[-1] < 1.6
    assert "repeated 8 times" in fit.summary


def test_one_split_has_no_standard_error(run):
    enet_path.cross_validate(X, SIGNAL, folds=[(np.arange(60), np.arange(60, N))]).save("fit.npz")
    run("coef fit.npz", error="--select min")
    assert "a" in coefs(run, "--select min").index


def test_ties_in_auc_are_settled_by_deviance(run, fit):
    frame = X.assign(a=X["a"] + 6 * ILL, y=ILL)
    fit(frame, "--family binomial --metric auc --cv 4")
    assert np.ptp(predictions(run, frame, "")) > 0.8 and "tie" in fit.summary


def test_the_summary_explains_the_choice(fit):
    fit(X.assign(y=SIGNAL), "--cv 5 --alphas 2,1.5,1 --l1-ratio 1,0.5")
    assert "grid's last point" in fit.summary and "Over all ratios" in fit.summary


@pytest.mark.parametrize("folds", [f"--cv {N}", "--cv 10", "--folds g", "--groups g --cv 20"])
def test_a_rare_class_can_be_cross_validated(fit, folds):
    frame = X.assign(g=np.arange(N) % 20, y=SIGNAL.rank() > N - 7)
    assert np.isfinite(fit(frame, f"--family binomial --alphas 0.1,0.05 {folds}").mean_loss).all()


def test_a_class_of_one_row_cannot(fit):
    fit(X.assign(y=np.arange(N) == 0), "--family binomial --cv 5", error="cross-validated")


@pytest.mark.parametrize(
    ("flags", "options"), [("--relax", {"relax": True}), ("--adaptive", {"adaptive": True})]
)
def test_relaxed_and_adaptive_fits(run, fit, flags, options):
    fit(X.assign(y=SIGNAL), f"{flags} --cv 4 --n-alphas 10 --jobs -1")
    model = enet_path.cross_validate(X, SIGNAL, folds=4, n_alphas=10, **options).select()
    assert_allclose(predictions(run, X, ""), model.predict(X))


@pytest.mark.filterwarnings("always::enet_path.UnseenLevelWarning")
def test_unseen_levels(run, fit):
    path = fit(X.assign(site=SITE, y=SIGNAL + 3 * (SITE == "west")), "--alphas 0.1")
    expected = path.intercepts[0] + X @ path.coefs[0, :4]
    assert_allclose(predictions(run, X.assign(site="east"), "--alpha 0.1"), expected)
    assert run.remarks.count("warning") == 1 and f"'east' ({N} rows)" in run.remarks
    run("predict fit.npz new.csv --alpha 0.1 --unseen error", error="with --unseen warn")
    X.assign(site="West").to_csv("new.csv")
    run("predict fit.npz new.csv --alpha 0.1", error="where the fit saw 'west'")


def test_unused_columns_are_not_needed(run, fit):
    model = fit(X.assign(y=SIGNAL), "--l1-ratio 1 --alphas 9,1.2").at(1.2)
    assert model.required_columns == ("a",)
    new = X.assign(b=np.nan, c="#REF!").drop(columns="d")
    assert_allclose(predictions(run, new, "--alpha 1.2"), model.predict(X))
    assert_allclose(predictions(run, X[["d"]], "--alpha 9"), [SIGNAL.mean()] * N)


def test_unused_columns_still_show_the_decimal_mark(run, fit):
    model = fit(X.assign(y=SIGNAL), "--l1-ratio 1 --alphas 1.2").at(1.2)
    Path("new.csv").write_text("a;b\n1,234;0,5\n")
    found = printed(run("predict fit.npz new.csv --alpha 1.2"))["prediction"]
    assert_allclose(found, model.intercept + 1.234 * model.coef[0])


def test_imputing(run, fit):
    frame = X.assign(a=X["a"].mask(X.index < 9), site=pd.Series(SITE).mask(X.index > 70), y=SIGNAL)
    fit(frame, error="fit with --impute")
    filled = frame.fillna({"a": frame["a"].mean(), "site": "unknown"})
    expected = fit(filled, "--alphas 0.1").at(0.1).predict(filled)
    assert "site=(missing)" in fit(frame, "--impute --alphas 0.1").feature_names
    assert_allclose(predictions(run, frame, "--alpha 0.1"), expected, atol=1e-5)
    run("coef fit.npz --alpha 0.2 --data data.csv")
    frame["y"] = SIGNAL.mask(X.index == 0)
    fit(frame, "--impute", error="in 'y' (1). Pass --drop-missing to leave those rows out.")
    assert fit(frame, "--impute --drop-missing").study.description.n_samples == N - 1


def test_imputing_a_matrix(run):
    np.savez("a.npz", X=X.mask(X > 2), y=SIGNAL)
    run("fit a.npz -t y -o fit.npz", error="--impute")
    run("fit a.npz -t y --impute --alphas 0.1 -o fit.npz")
    filled = X.mask(X > 2).fillna(X.mask(X > 2).mean())
    expected = enet_path.fit_path(filled, SIGNAL, alphas=[0.1]).coefs
    assert_allclose(enet_path.load("fit.npz").coefs, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("classes", "typed"),
    [(("case", "control"), "case"), (("FALSE", "TRUE"), "FALSE"), ((1.0, 2.0), "1.0")],
)
def test_the_modelled_class_can_be_named(run, fit, classes, typed):
    frame, flags = X.assign(y=np.where(ILL, *classes)), "--family binomial --alphas 0.05"
    usual = fit(frame, flags)
    assert_allclose(fit(frame, f"{flags} --positive {typed}").coefs, -usual.coefs, atol=1e-5)
    table = coefs(run, "--alpha 0.05")
    assert table.loc["a", "odds_ratio"] == pytest.approx(np.exp(table.loc["a", "coefficient"]))
    fit(frame, f"{flags} --positive other", error="is not a class")
    fit(frame, "--positive case", error="--positive has no meaning with --family gaussian")


def test_order_is_declared_or_numeric(run, fit):
    status = pd.Categorical(np.where(ILL, "case", "control"), ["control", "case"], ordered=True)
    X.assign(y=status, dose=np.resize([10, 1, 2], N)).to_parquet("a.parquet")
    summary = run("fit a.parquet -t y --family binomial --categorical dose --alphas 1 -o fit.npz")
    assert "probability of 'case'" in summary
    levels = ("dose=1", "dose=2", "dose=10")
    assert enet_path.load("fit.npz").feature_names[4:] == levels
    frame = X.assign(y=SIGNAL, dose=np.resize([10, 1, 2], N))
    assert fit(frame, "--categorical dose --alphas 1").feature_names[4:] == levels


def test_numeric_levels_mean_the_same_in_python(run, fit):
    dose = np.resize([0.5, 1.0, 2.0], N)
    frame = X.assign(dose=pd.Categorical(dose), y=SIGNAL + 3 * dose)
    model = enet_path.fit_path(frame.drop(columns="y"), frame["y"], alphas=[0.1]).at(0.1)
    model.save("model.npz")
    assert_allclose(predictions(run, frame, "", "model.npz"), model.predict(frame))
    ours = fit(frame, "--categorical dose --alphas 0.1").at(0.1)
    assert_allclose(ours.predict(frame), model.predict(frame), atol=1e-5)


def test_a_missing_label_is_an_error(fit):
    labels = pd.Series(np.where(ILL, "case", "control"), dtype="string").mask(X.index == 3)
    fit(X.assign(y=labels), "--family binomial", error="missing values, in 'y' (1)")


def test_a_repeated_boolean_entry_counts_once(run):
    rows = np.r_[0, :N:2]
    matrix = sparse.coo_array((np.ones(len(rows), bool), (rows, rows % 3)), shape=(N, 3))
    sparse.save_npz("X.npz", matrix)
    np.save("y.npy", SIGNAL)
    run("fit X.npz -t y.npy --alphas 0.01 -o fit.npz")
    expected = enet_path.fit_path(matrix.toarray(), SIGNAL, alphas=[0.01]).coefs
    assert_allclose(enet_path.load("fit.npz").coefs, expected, atol=1e-6)


def test_counts_of_trials_equal_their_rows(run, fit):
    dead = np.random.default_rng(0).binomial(3, 1 / (1 + np.exp(-SIGNAL)))
    rows = X.loc[X.index.repeat(3)].assign(y=(np.arange(3) < dead[:, None]).ravel())
    flags = "--family binomial --alphas 0.1,0.01"
    expected = fit(rows, flags)
    shares = fit(X.assign(y=dead / 3, n=3), f"{flags} --weights n")
    assert_allclose(shares.coefs, expected.coefs, atol=1e-5)
    X.assign(alive=3 - dead, dead=dead).to_csv("counts.csv")
    np.save("X.npy", X)
    for source in ("X.npy -t counts.csv:alive,dead", "counts.csv -t Alive,dead"):
        assert "probability of 'dead'" in run(f"fit {source} {flags} -o fit.npz")
        assert_allclose(enet_path.load("fit.npz").coefs, expected.coefs, atol=1e-5)
    run("coef fit.npz --alpha 0.05 --data counts.csv -t alive,dead")


def test_a_saved_model_stands_alone(run, fit):
    fit(X.assign(y=SIGNAL), "--cv 4 --n-alphas 10")
    assert "Model at alpha" in run("select fit.npz --select min -o model.npz")
    assert run("coef model.npz") == run("coef fit.npz --select min")
    assert run("predict model.npz data.csv") == run("predict fit.npz data.csv --select min")
    run("coef model.npz --select 1se", error="holds one model, so --select has no use")
    run("explore model.npz -o pick.html", error="holds one model")


@pytest.mark.parametrize(
    ("flags", "draw"),
    [
        ("model.npz", lambda cv, file: cv.select().plot(file=file)),
        ("fit.npz --kind effects --select min", lambda cv, file: cv.select("min").plot(file=file)),
        ("fit.npz --kind profile", lambda cv, file: cv.plot("profile", file=file)),
    ],
)
def test_figures_of_a_model(run, fit, flags, draw):
    draw(fit(X.assign(y=SIGNAL), "--cv 4 --n-alphas 10"), "expected.png")
    run("select fit.npz -o model.npz")
    run(f"plot {flags} -o found.png")
    assert Path("found.png").read_bytes() == Path("expected.png").read_bytes()


def test_the_explorer_opens_on_a_choice(run, fit):
    cv = fit(X.assign(y=SIGNAL), "--cv 4 --n-alphas 10 --l1-ratio 1,balanced")
    place = {"alpha": cv[1].select("min").alpha, "l1_ratio": 1}
    cv.explore("expected.html", source="fit.npz", max_megabytes=np.inf, **place)
    for flags in ("--select min", f"--alpha {place['alpha']!r}"):
        run(f"explore fit.npz {flags} --l1-ratio 1 --max-megabytes inf -o found.html")
        assert Path("found.html").read_bytes() == Path("expected.html").read_bytes()
    run("explore fit.npz --max-megabytes 0 -o found.html", error="must be positive")

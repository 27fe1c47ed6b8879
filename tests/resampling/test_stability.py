import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from enet_path import StabilitySelection, fit_path, load, stability_selection
from enet_path.inputs.data import read_data
from enet_path.resampling.dealing import Dealer
from enet_path.resampling.stability import complementary_halves
from tests.synthetic import peak_memory, regression

ROWS = np.arange(80)
QUICK = {"l1_ratio": 1, "n_subsamples": 20, "n_alphas": 15, "alpha_min_ratio": 0.1}


def halves(X, y, count, family="gaussian", groups=None):
    data, labels = read_data(X, y, family=family)
    dealer = Dealer(data, labels.classes, groups, np.random.default_rng(0))
    return np.array([half.counts(len(y)) > 0 for half in complementary_halves(dealer, count)])


@pytest.mark.parametrize("p", [6, 100])
def test_frequencies_and_the_bound_are_those_of_a_loop_over_halves(family, p):
    X, y = regression(80, p, family)
    options = {"family": family, "l1_ratio": 1, "tol": 1e-9}
    stable = stability_selection(X, y, n_subsamples=6, n_alphas=8, alpha_min_ratio=0.1, **options)
    paths = [fit_path(X[h], y[h], alphas=stable.alphas, **options) for h in halves(X, y, 6, family)]
    active = np.array([path.coefs != 0 for path in paths])
    assert_allclose(stable.frequencies, active.mean(axis=0))
    q = np.logical_or.accumulate(active, axis=1).sum(axis=2).mean(axis=0)
    for most, threshold in (1, 0.75), (3, 0.6), (0.2, 0.9):
        bounded = q**2 / ((2 * threshold - 1) * p) <= most
        expected = active.mean(axis=0)[bounded].max(axis=0, initial=0) >= threshold
        found = stable.select(most, threshold=threshold)
        assert set(found) == {f"x{j}" for j in np.flatnonzero(expected)}


def test_halves_are_complementary_and_respect_classes_and_groups():
    X, labels = regression(80, 3)[0], ROWS % 8 == 0
    drawn = halves(X, labels, 20, "binomial")
    assert_array_equal(drawn[::2], ~drawn[1::2])
    assert {(half.sum(), labels[half].sum()) for half in drawn} == {(40, 5)}
    groups = np.sqrt(ROWS).astype(int)  # All of different sizes.
    drawn = halves(X, X[:, 0], 20, groups=groups)
    assert not any(np.isin(groups[half], groups[~half]).any() for half in drawn)
    assert len(np.unique(drawn, axis=0)) > 14


def test_false_features_keep_to_their_bound_and_planted_ones_are_found():
    false = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, noise = rng.standard_normal((100, 150)), rng.standard_normal(100)
        planted = set(stability_selection(X, X[:, :3].sum(axis=1) + noise, **QUICK).select())
        assert planted >= {"x0", "x1", "x2"}
        false.append([len(planted) - 3, len(stability_selection(X, noise, **QUICK).select())])
    assert (np.mean(false, axis=0) <= 1).all()


def test_it_prints_plots_and_saves_and_leaves_out_unpenalised_features(tmp_path):
    X, y = regression(200, 60)
    stable = stability_selection(X, y, penalty_factor={2: 0}, **QUICK)
    stable.save(tmp_path / "stable.npz")
    saved, names = load(tmp_path / "stable.npz"), stable.select()
    assert isinstance(saved, StabilitySelection)
    assert_array_equal(saved.frequencies, stable.frequencies)
    assert (saved.select(), repr(saved)) == (names, repr(stable))
    assert "x0" in names
    assert "x2" not in names
    assert saved.to_frame("pandas").query("stable").feature.tolist() == names
    lines = saved.plot(trim=False, file=tmp_path / "stable.png").axes[0].lines
    drawn = {line.get_label(): line.get_ydata() for line in lines}
    for name in names:
        assert_array_equal(
            np.nan_to_num(drawn[f"{name} (stable)"]), stable.frequencies[:, int(name[1:])]
        )


def test_threads_change_nothing_and_x_is_not_copied():
    X, y = regression(200, 20_000)
    options = QUICK | {"n_subsamples": 4, "alpha_min_ratio": 0.5}
    with peak_memory() as peak:
        alone = stability_selection(X, y, n_jobs=1, **options)
    assert peak.bytes < X.nbytes * 0.6
    assert_array_equal(alone.frequencies, stability_selection(X, y, **options).frequencies)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_subsamples": 5}, "even"),
        ({"l1_ratio": 0}, "ridge"),
        ({"l1_ratio": "all"}, "one ratio"),
        ({"groups": np.zeros(80)}, "different groups"),
        ({"family": "binomial"}, "only one row"),
        ({"n_subsamples": 2}, "above 0.5"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        stability_selection(regression(80, 3)[0], ROWS == 3, **options).select(threshold=0.5)

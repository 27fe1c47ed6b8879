import re
import sys

import pytest

from enet_path import cross_validate, fit_path, fit_sweep
from enet_path.kernels.compiler import cache
from enet_path.runtime import progress
from tests.synthetic import regression

X, y = regression(40, 60)


@pytest.fixture(autouse=True)
def compiled_already(monkeypatch):
    monkeypatch.setattr(cache, "announce_compiling", lambda: None)


@pytest.mark.parametrize(
    ("call", "options", "points"),
    [
        (fit_path, {}, 10),
        (fit_path, {"max_features": 3}, 10),
        (fit_sweep, {"l1_ratios": [1, 0.5, 0]}, 30),
        (cross_validate, {"l1_ratio": [1, 0], "folds": 3, "alpha_min_ratio": 0.1}, 80),
    ],
)
def test_one_bar_counts_every_point(call, options, points, capsys):
    call(X, y, n_alphas=10, progress=True, **options)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert re.findall(r"\d+/\d+", printed.err)[-1] == f"{points}/{points}"


@pytest.mark.parametrize("setting", [None, False])
@pytest.mark.parametrize("long", [True, False])
@pytest.mark.parametrize("watched", [True, False])
def test_by_default_only_long_and_watched_work_shows_it(
    setting, long, watched, capsys, monkeypatch
):
    monkeypatch.setattr(progress, "PATIENCE", 0 if long else 1e9)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    fit_path(X, y, progress=setting)
    assert bool(capsys.readouterr().err) == (setting is None and long and watched)

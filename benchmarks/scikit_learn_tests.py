"""Run scikit-learn's own coordinate-descent tests on our eight namesakes.

    python -m benchmarks.scikit_learn_tests [pytest's options]

The tests are read from the installed package. Only cases that make one of our estimators count.
"""

import ast
import sys
import tempfile
from pathlib import Path

import pytest
import sklearn.linear_model

from enet_path.estimators.base import PenalizedModel

FILES = "test_coordinate_descent.py", "test_sparse_coordinate_descent.py"
SWAP = (
    "from enet_path.estimators import ElasticNet, ElasticNetCV, Lasso, LassoCV, "
    "MultiTaskElasticNet, MultiTaskElasticNetCV, MultiTaskLasso, MultiTaskLassoCV"
)


def with_our_imports(source):
    """Return a test file with our import after its own, so that our names win."""
    imports = [node for node in ast.parse(source).body if isinstance(node, ast.ImportFrom)]
    lines = source.splitlines()
    lines[imports[-1].end_lineno - 1] += f"; {SWAP}"
    return "\n".join(lines)


class Tally:
    """A pytest plugin that keeps the outcome of each case that reaches our classes."""

    def __init__(self):
        self.passed = {}
        self._reached = False

    @pytest.fixture(autouse=True)
    def watch(self, request, monkeypatch):
        store = PenalizedModel._store

        def note(*arguments):
            self._reached = True
            store(*arguments)

        monkeypatch.setattr(PenalizedModel, "_store", note)
        parameters = getattr(request.node, "callspec", None)
        self._reached = any(
            isinstance(value, PenalizedModel)
            for value in (parameters.params.values() if parameters else ())
        )

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and self._reached and not report.skipped:
            self.passed[report.nodeid] = report.passed


def main():
    tests, tally = Path(sklearn.linear_model.__file__).with_name("tests"), Tally()
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            source = (tests / name).read_text(encoding="utf-8")
            Path(folder, name).write_text(with_our_imports(source), encoding="utf-8")
        options = ["-q", "-p", "sklearn.conftest", "--tb=no", "--disable-warnings", *sys.argv[1:]]
        pytest.main([folder, f"--rootdir={folder}", *options], plugins=[tally])
    passed, cases = sum(tally.passed.values()), len(tally.passed)
    print(f"scikit-learn {sklearn.__version__}: {passed} of {cases} cases that reach our classes")


if __name__ == "__main__":
    main()

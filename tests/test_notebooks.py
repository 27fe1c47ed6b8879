"""The notebooks run from top to bottom, and are stored with their figures."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.fixture(autouse=True)
def inline_figures(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)


def execute(notebook, folder):
    return NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()


def pictures(notebook):
    """Count the figures under each cell."""
    return [
        sum("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
        for cell in notebook.cells
    ]


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_notebook_runs_and_has_its_figures_stored(file, tmp_path):
    notebook = nbformat.read(file, as_version=4)
    stored = pictures(notebook)
    assert sum(stored) >= 2
    assert pictures(execute(notebook, tmp_path)) == stored
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]


def test_each_figure_is_displayed_once(tmp_path):
    expected = {
        "import enet_path; path = enet_path.fit_path([[0], [1], [3]], [0, 1, 2])": 0,
        "path.plot(file='before-pyplot-is-imported.png')": 1,
        "path.plot()": 1,
        "figure = path.plot()": 1,
        "figure": 1,
        "for kind in 'path', 'active': path.plot(kind)": 2,
        "path.plot(file='quietly.png');": 0,
    }
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, expected)))
    assert pictures(execute(notebook, tmp_path)) == list(expected.values())

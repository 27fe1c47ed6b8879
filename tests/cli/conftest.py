import shlex
from pathlib import Path

import pytest

from enet_path.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line that must succeed, or must fail with the given words.

    Return its standard output, and leave its standard error in `run.remarks`.
    """
    monkeypatch.chdir(tmp_path)

    def run(line, error=None):
        before = {file: file.read_bytes() for file in Path().iterdir() if file.is_file()}
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        out, run.remarks = capsys.readouterr()
        if error is None:
            assert status == 0, run.remarks
            return out
        assert status and not out
        *remarks, last = run.remarks.splitlines()
        assert last.startswith("enet-path: error: ") and error in last
        assert all(remark.startswith("Model: ") for remark in remarks)
        assert before == {file: file.read_bytes() for file in Path().iterdir()}

    return run

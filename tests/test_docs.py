"""The examples in the manual and in the docstrings run as they are written, and links work."""

import doctest
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def containing(text, files):
    return [
        pytest.param(file, id=file.relative_to(ROOT).as_posix())
        for file in sorted(files)
        if text in file.read_text(encoding="utf-8")
    ]


@pytest.mark.parametrize(
    "page", containing("```python", [ROOT / "README.md", *ROOT.glob("docs/*.md")])
)
def test_the_python_of_a_page_runs_from_top_to_bottom(page, tmp_path):
    script = "\n".join(BLOCK.findall(page.read_text(encoding="utf-8")))
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", containing("](", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]))
def test_every_link_leads_to_a_file_and_its_heading(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("file", containing(">>> ", ROOT.glob("enet_path/**/*.py")))
def test_docstring_examples(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    outcome = doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS)
    assert outcome.attempted > outcome.failed == 0

"""Output goes where other commands would put it, and a killed save leaves no lasting litter."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import enet_path
from enet_path.runtime.atomic import ABANDONED_SECONDS, replacing

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and signals")

FIT = "fit a.csv -t y --alphas 0.1"
STALLED = """
import sys
from enet_path.runtime.atomic import replacing
with replacing(sys.argv[1]) as draft:
    draft.write_text("stalled")
    print(flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def data_file(run):
    Path("a.csv").write_text("x,y\n1,1\n2,3\n3,2\n4,5\n")


def write(file, text):
    with replacing(file) as draft:
        draft.write_text(text)


def stalled(file):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", STALLED, file], **pipes)
    assert process.stdout.readline()
    return process


def test_standard_output_is_added_to(run):
    run(f"{FIT} -o fit.npz")
    Path("log").write_text("earlier\n")
    command = [sys.executable, "-m", "enet_path", "coef", "fit.npz", "--alpha", "0.1"]
    with open("log", "a") as log:
        subprocess.run([*command, "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text() == "earlier\n" + run("coef fit.npz --alpha 0.1")


def test_an_open_stream_keeps_its_position():
    with open("log", "w") as log:
        print("before", file=log, flush=True)
        Path("link").symlink_to(f"/dev/fd/{log.fileno()}")
        write("link", "ours\n")
        print("after", file=log)
    assert Path("log").read_text() == "before\nours\nafter\n"


def test_a_pipe_is_written_to(run):
    os.mkfifo("pipe")
    copy = threading.Thread(
        target=lambda: Path("copy").write_bytes(Path("pipe").read_bytes()), daemon=True
    )
    copy.start()
    run(f"{FIT} -o pipe")
    copy.join()
    assert Path("pipe").is_fifo() and enet_path.load("copy").alphas.tolist() == [0.1]


def test_a_link_gives_the_format_and_stays_a_link(run):
    run("fit a.csv -t y --n-alphas 5 -o fit.npz")
    Path("fig.pdf").symlink_to("stored-by-hash")
    run("plot fit.npz -o fig.pdf")
    assert Path("fig.pdf").is_symlink() and Path("stored-by-hash").read_bytes()[:4] == b"%PDF"
    run("plot fit.npz -o bare", error="--format")
    run("plot fit.npz -o bare --format png")
    assert Path("bare").read_bytes().startswith(b"\x89PNG")


def test_the_next_save_removes_only_abandoned_drafts():
    with stalled("killed") as killed, stalled("slow") as slow:
        killed.kill()
        killed.wait()
        for age, name in ((0, "recent_1"), (2 * ABANDONED_SECONDS, "ancient1")):
            (other := Path(f".writing-00000000-1-{name}")).mkdir()  # From another machine.
            os.utime(other, (other.stat().st_mtime - age,) * 2)
        assert len(list(Path().glob(".*"))) == 4
        write("next", "whole")
        slow.communicate(b"\n")
    assert sorted(os.listdir()) == [".writing-00000000-1-recent_1", "a.csv", "next", "slow"]

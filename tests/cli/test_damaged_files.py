"""Damaged and oversized files are read or refused, in a process with capped memory and time."""

import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import io, sparse

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

READER = """
import json, resource, sys
from pathlib import Path
import psutil
from enet_path.cli.readers import Conventions, Table, is_matrix, read_matrix

def read(file):
    try:
        if is_matrix(file):
            read_matrix(file)
        else:
            table = Table(file, ["y"], Conventions())
            table.take(table.names)
    except (ValueError, MemoryError) as error:
        return str(error)
    return "read"

# The readers' threads reserve address space when they start, so the cap comes after that.
sound, tried = map(Path, sys.argv[1:])
assert {read(file) for file in sound.iterdir()} == {"read"}
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
print(json.dumps({file.name: read(file) for file in tried.iterdir()}))
"""
BANNER = b"%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("sound"), np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(30), "s": rng.choice(["u", "v"], 30), "y": range(30)})
    frame.to_csv(folder / "a.csv")
    frame.to_csv(folder / "a.tsv", sep="\t", encoding="utf-16")
    frame.to_csv(folder / "a.gz")
    frame.to_parquet(folder / "a.parquet")
    frame.to_excel(folder / "a.xlsx", engine="openpyxl")
    X = sparse.random_array((20, 9), density=0.3, format="csc", rng=0)
    np.save(folder / "a.npy", X.toarray())
    sparse.save_npz(folder / "a.npz", X)
    io.mmwrite(folder / "a.mtx", X)
    return folder


def outcomes(sound, folder):
    command = [sys.executable, "-c", READER, sound, folder]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_damaged_files(sound, tmp_path):
    rng = np.random.default_rng(0)
    for file in sorted(sound.iterdir()):
        content = np.frombuffer(file.read_bytes(), dtype=np.uint8)
        for k in range(40):
            damaged = content.copy()
            damaged[rng.integers(len(content), size=2)] = rng.integers(256, size=2)
            damaged.tofile(tmp_path / f"flipped{k}{file.suffix}")
            content[: k * len(content) // 40].tofile(tmp_path / f"cut{k}{file.suffix}")
    (tmp_path / "comma.mtx").write_bytes(BANNER + b"2 2 1\n1 1 1,5\n")
    (tmp_path / "unended.mtx").write_bytes(BANNER + b"2 2 1\n1 1 1.5 ")
    np.save(tmp_path / "pickled.npy", np.array([{}]))
    results = outcomes(sound, tmp_path)
    assert "line 3 is not an entry" in results["comma.mtx"]
    assert results["unended.mtx"] == "read"
    assert "objects" in results["pickled.npy"]
    for name, result in results.items():
        assert result == "read" or name in result or "memory" in result or "column" in result, name
        if name.startswith("cut") and name.endswith((".parquet", ".xlsx", ".npy", ".npz", ".mtx")):
            assert result != "read", name


def test_oversized_files(sound, tmp_path):
    with (tmp_path / "vast.csv").open("wb") as file:
        file.truncate(10**11)
    (tmp_path / "commas.csv").write_bytes(b"y" + b"," * 30_000_000)
    (tmp_path / "spaces.csv").write_bytes(b"y" + b" 1" * 20_000_000)
    (tmp_path / "one cell.csv").write_bytes(b"y\n" + b"1" * 10_000_000)
    (tmp_path / "entries.mtx").write_bytes(BANNER + b"9 9 1000000000000\n1 1 1\n")
    for name in ("inflating.mtx.gz", "inflating.csv.gz"):
        (tmp_path / name).write_bytes(gzip.compress(b"1" * 2**24) * 1000)
    with (tmp_path / "header.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with zipfile.ZipFile(tmp_path / "header.npz", "w") as archive:
        archive.write(tmp_path / "header.npy", "X.npy")
    with zipfile.ZipFile(tmp_path / "inflating.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = 2 * 10**9
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "y", 1, 1
    book.save(tmp_path / "corner.xlsx")
    pq.write_table(pa.table({"y": pa.nulls(5 * 10**7)}), tmp_path / "nulls.parquet")

    results = outcomes(sound, tmp_path)
    for name, message in {
        "vast.csv": "GB of memory",
        "commas.csv": "GB of memory",
        "spaces.csv": "GB of memory",
        "one cell.csv": "line 2",
        "entries.mtx": "GB of memory",
        "inflating.mtx.gz": "GB of memory",
        "inflating.csv.gz": "GB of memory",
        "header.npy": "greater than file size",
        "header.npz": "7.28 TiB",
        "inflating.xlsx": "GB of memory",
        "corner.xlsx": "line 1048576",
        "nulls.parquet": "50,000,000 rows",
    }.items():
        assert message in results[name], name

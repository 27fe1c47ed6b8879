"""Limits on memory and cores, read from control groups laid out as Linux lays them out."""

import math

import pytest

from enet_path import TooLargeError
from enet_path.runtime import cgroups, memory

MB = 10**6
UNLIMITED_IN_VERSION_1 = 9223372036854771712


@pytest.fixture
def system(tmp_path, monkeypatch):
    def lay_out(membership, mounts, files):
        lines = [
            f"36 27 0:32 {root} {tmp_path / folder} rw shared:9 - {kind} cgroup rw,{options}"
            for root, folder, kind, options in mounts
        ]
        for name, text in {"cgroup": membership, "mountinfo": "\n".join(lines), **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(cgroups, "PROCESS", tmp_path)
    return lay_out


def test_no_control_groups(system):
    assert cgroups.free_memory() == cgroups.cores() == math.inf


def test_version_2_with_the_limit_on_a_group_above(system):
    files = {
        "fs/job/step/memory.max": "max",
        "fs/job/step/cpu.max": "max 100000",
        "fs/job/memory.max": 400 * MB,
        "fs/job/memory.current": 350 * MB,
        "fs/job/memory.stat": f"anon {200 * MB}\nactive_file {50 * MB}\ninactive_file {100 * MB}",
        "fs/job/cpu.max": "150000 100000",
        "fs/other/memory.max": 1,
    }
    system("0::/job/step", [("/", "fs", "cgroup2", "nsdelegate")], files)
    assert (cgroups.free_memory(), cgroups.cores()) == (200 * MB, 1.5)
    with pytest.raises(TooLargeError, match=r"0\.3 GB of memory, but 0\.2 GB is free"):
        memory.require(300 * MB, "this")


def test_version_1_under_slurm(system):
    files = {
        "memory/slurm/job/task/memory.limit_in_bytes": UNLIMITED_IN_VERSION_1,
        "memory/slurm/job/memory.limit_in_bytes": 900 * MB,
        "memory/slurm/job/memory.usage_in_bytes": 300 * MB,
        "memory/slurm/job/memory.stat": f"inactive_file 0\ntotal_inactive_file {100 * MB}",
        "cpu/cpu.cfs_quota_us": -1,
        "cpu/cpu.cfs_period_us": 100000,
    }
    mounts = [("/", "memory", "cgroup", "memory"), ("/", "cpu", "cgroup", "cpu,cpuacct")]
    system("4:memory:/slurm/job/task\n2:cpu,cpuacct:/\n0::/", mounts, files)
    assert (cgroups.free_memory(), cgroups.cores()) == (700 * MB, math.inf)


def test_version_1_in_a_container_that_sees_only_its_own_branch(system):
    files = {
        "memory/memory.limit_in_bytes": 500 * MB,
        "memory/memory.usage_in_bytes": 100 * MB,
        "cpu/cpu.cfs_quota_us": 200000,
        "cpu/cpu.cfs_period_us": 100000,
    }
    mounts = [("/docker/1f", "memory", "cgroup", "memory"), ("/docker/1f", "cpu", "cgroup", "cpu")]
    system("4:memory:/docker/1f\n2:cpu:/docker/1f", mounts, files)
    assert (cgroups.free_memory(), cgroups.cores()) == (400 * MB, 2)

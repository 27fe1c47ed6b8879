"""The limits of Linux's control groups, through which containers and Slurm confine a job.

A group is bound by its own limits and by those of every group above it. Elsewhere there are none.
"""

import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PROCESS = Path("/proc/self")

# The files of version 2, then of version 1: the limit, the use, and the prefix of totals in stat.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_CACHED = "active_file", "inactive_file"


def free_memory() -> float:
    """Return the bytes left under the tightest limit. Cached files count as free."""
    free = math.inf
    for group in _groups("memory"):
        for limit_file, use_file, prefix in _MEMORY_FILES:
            if (limit := _read(group / limit_file)).isdecimal():
                stat = dict(map(str.split, _read(group / "memory.stat").splitlines()))
                cached = sum(int(stat.get(prefix + name, 0)) for name in _CACHED)
                free = min(free, int(limit) - int(_read(group / use_file) or 0) + cached)
    return free


def cores() -> float:
    """Return how many cores' worth of time the tightest quota allows."""
    allowed = math.inf
    for group in _groups("cpu"):
        version_1 = (_read(group / f"cpu.cfs_{name}_us") for name in ("quota", "period"))
        quota, period = _read(group / "cpu.max").split() or version_1
        if quota.isdecimal():
            allowed = min(allowed, int(quota) / int(period))
    return allowed


def _groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's groups and of the visible ones above them."""
    own = {}
    for line in _read(PROCESS / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in _read(PROCESS / "mountinfo").splitlines():
        fields = line.split(" ")
        root, mount, kind, options = fields[3], fields[4], fields[-3], fields[-1]
        if kind in own and (kind == "cgroup2" or controller in options.split(",")):
            # A container may have only its own branch of the tree mounted.
            branch = own[kind].relative_to(root if own[kind].is_relative_to(root) else own[kind])
            yield from (Path(mount, group) for group in (branch, *branch.parents))


def _read(file: Path) -> str:
    try:
        return file.read_text(errors="surrogateescape").strip()
    except OSError:
        return ""

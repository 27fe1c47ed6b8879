"""Write a file completely or not at all."""

import os
import platform
import re
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A draft's folder names the machine and the process that are writing it.
DRAFT = re.compile(r"\.writing-(?P<host>[0-9a-f]{8})-(?P<pid>\d{1,9})-\w{8}")
# No save takes this long, so an older draft is abandoned even if another machine began it.
ABANDONED_SECONDS = 24 * 3600
DESCRIPTOR = re.compile(r"/(dev|proc/\d+)/fd/(?P<number>\d+)")
MAX_LINKS = 40  # As in Linux.


@contextmanager
def replacing(file: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path of the same name, which replaces `file` if the block succeeds.

    A link is followed. A pipe, a device or an open stream such as /dev/stdout is written to.
    """
    file = Path(file)
    if file.is_dir():
        raise IsADirectoryError(f"cannot write {file}: it is a folder")
    number = descriptor(file)
    if number is not None or (file.exists() and not file.is_file()):
        with tempfile.TemporaryDirectory() as folder:
            yield (draft := Path(folder, file.name))
            _pour(draft, file if number is None else number)
        return
    target = Path(os.path.realpath(file))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {file}: its folder does not exist")
    _remove_abandoned_drafts(target.parent)
    prefix = f".writing-{_host()}-{os.getpid()}-"
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=prefix) as folder:
        yield (draft := Path(folder, file.name))
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)


def descriptor(file: Path) -> int | None:
    """Return the number of the open stream that a name stands for: 1 for /dev/stdout."""
    for _ in range(MAX_LINKS):
        file = Path(os.path.realpath(file.parent), file.name)
        if match := DESCRIPTOR.fullmatch(str(file)):
            return int(match["number"]) if file.parent.samefile("/dev/fd") else None
        if not file.is_symlink():
            return None
        file = file.parent / file.readlink()
    raise OSError(f"cannot write {file}: it is a link to itself")


def _pour(draft: Path, stream: Path | int) -> None:
    """Copy a draft into a stream. One that is open keeps its position, so a log is added to."""
    if sys.stdout:
        sys.stdout.flush()
    with draft.open("rb") as source, open(stream, "wb", closefd=isinstance(stream, Path)) as sink:
        shutil.copyfileobj(source, sink)


def _host() -> str:
    """Identify the machine, and the container within which process numbers mean the same."""
    container = os.path.realpath("/proc/self/ns/pid").rpartition(":")[2]
    return f"{zlib.crc32((platform.node() + container).encode()):08x}"


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove what killed processes left, but no draft that is still being written."""
    for draft in folder.glob(".writing-*"):
        if match := DRAFT.fullmatch(draft.name):
            import psutil

            with suppress(OSError):  # It may be gone by now, or be another user's.
                killed = match["host"] == _host() and not psutil.pid_exists(int(match["pid"]))
                if killed or time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(draft)

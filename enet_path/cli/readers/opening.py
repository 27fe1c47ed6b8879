"""From a file's name to its bytes or its text."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name, identify_sig_or_bom

from enet_path.runtime.memory import require

DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
PIECE_BYTES = 2**24
# Text is held as bytes, as a string of up to two bytes a character, and as UTF-8.
COPIES_OF_TEXT = 4


def ends(file: Path, *endings: str) -> bool:
    """Tell whether a file's name has one of the endings, in any letter case."""
    return file.name.lower().endswith(endings)


@contextmanager
def reading(file: Path, form: str) -> Iterator[None]:
    """Name the file in whatever a reader raises: a damaged one can provoke anything."""
    file.stat()
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        reason = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read {file} as {form}: {reason}") from None


def read_bytes(file: Path) -> bytes:
    """Return a file's content, decompressed if its name says so."""
    require(COPIES_OF_TEXT * file.stat().st_size, f"reading {file}")
    decompress = DECOMPRESSORS.get(file.suffix.lower())
    pieces = []
    # A pipe or a compressed file tells its size only as it is read.
    with decompress(file) if decompress else file.open("rb") as stream:
        while piece := stream.read(PIECE_BYTES):
            pieces.append(piece)
            size = PIECE_BYTES * len(pieces)
            require((COPIES_OF_TEXT - 1) * size, f"reading the first {size >> 20:,} MB of {file}")
    return b"".join(pieces)


def decode(data: bytes, named: str | None) -> str:
    """Decode strictly: in the encoding that is named or marked, or else the usual one that fits."""
    marked, _ = identify_sig_or_bom(data)
    if marked == "utf_7":  # Its mark is ordinary text.
        marked = None
    if named and marked and not iana_name(named, strict=False).startswith(marked):
        raise ValueError(f"it is marked as {marked.replace('_', '-')}, so leave out --encoding")
    encoding = marked or named or _usual_encoding(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise ValueError(
            f"line {line:,} is not valid {encoding.replace('_', '-')}. "
            "Correct it, or name the file's encoding with --encoding."
        ) from None


def _usual_encoding(data: bytes) -> str:
    # A table has too little prose to judge an encoding by, so only validity is asked about.
    match = from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=["utf_8", "cp1252"], preemptive_behaviour=False
    ).best()
    return match.encoding if match else "utf_8"

"""The ``enet-path`` command. Nothing heavy is imported until the arguments have been read."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from enet_path.cli.arguments import build_parser
from enet_path.cli.wording import in_flags


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    arguments = build_parser().parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _report("warning", message)
            from enet_path.cli import commands

            commands.run(arguments)
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        _report("error", "interrupted")
        return 130
    except OSError as error:
        _report("error", f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError as error:
        _report("error", str(error) or "out of memory")
    except (ValueError, TypeError) as error:
        _report("error", error)
    else:
        return 0
    return 1


def _report(level: str, message: object) -> None:
    """Print one line, without any control characters that came from a file."""
    text = "".join(c if c.isprintable() else " " for c in in_flags(str(message)))
    print(f"enet-path: {level}: {text}", file=sys.stderr)

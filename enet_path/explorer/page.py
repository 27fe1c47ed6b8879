"""Join the template, the styles, the scripts and the numbers into one page."""

import base64
import html
import json
import os
import re
import zlib
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from typing import Any

from enet_path.explorer.abridge import fullest_page
from enet_path.explorer.payload import payload
from enet_path.palette import SHADES
from enet_path.records import Study
from enet_path.runtime.atomic import replacing

# Each script imports only from those before it.
SCRIPTS = (
    "dom",
    "format",
    "study",
    "state",
    "scales",
    "chart",
    "overlay",
    "table",
    "readout",
    "reproduce",
    "controls",
    "main",
)


@dataclass(frozen=True, repr=False)
class Explorer:
    """A self-contained page, which displays inline in a notebook.

    Attributes
    ----------
    html : str
        The whole page.
    file : str or path-like or None
        Where it was written, if anywhere.
    """

    html: str
    file: str | os.PathLike[str] | None = None

    def __repr__(self) -> str:
        size = f"{len(self.html.encode()) / 1000:,.0f} kB"
        if self.file is None:
            return f"<Explorer, {size}: show it in a notebook, or write it with explore(file)>"
        return f"<Explorer, {size}: open {os.fspath(self.file)} in a browser>"

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's styles, keys and scripts apart from the notebook's.
        return (
            '<iframe title="Regularization path explorer" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def explore(
    study: Study,
    file: str | os.PathLike[str] | None = None,
    *,
    source: str | os.PathLike[str] | None = None,
    max_megabytes: float = 5.0,
) -> Explorer:
    """Make the interactive page for a path, a sweep or a cross-validation.

    Parameters
    ----------
    study : Study
    file : str or path-like, optional
        Where to write the page.
    source : str or path-like, optional
        The file in which the result is saved. With it, the page also offers a command line.
    max_megabytes : float, default 5
        To stay under this size, the page leaves out the smallest coefficients of the largest
        models, and says so. It never rounds a number or drops a name. ``inf`` keeps everything.

    Returns
    -------
    Explorer
    """
    if not max_megabytes > 0:
        raise ValueError(f"max_megabytes must be positive, not {max_megabytes}")
    page = fullest_page(study, max_megabytes * 1e6, lambda cut: _fill(payload(study, cut, source)))
    if file is not None:
        with replacing(file) as draft:
            draft.write_bytes(page.encode())
    return Explorer(page, file)


def _fill(numbers: dict[str, Any]) -> str:
    # The user's text enters the page only inside this base64, where it cannot be markup.
    text = json.dumps(numbers, separators=(",", ":"))
    packed = base64.b64encode(zlib.compress(text.encode()))
    # An offline page cannot fetch modules, so they share one scope and need no import lines.
    script = "\n".join(_read(f"{name}.js") for name in SCRIPTS)
    script = re.sub(r"^import [^;]*;\n", "", script, flags=re.MULTILINE)
    template = Template(_read("page.html"))
    style = _read("style.css") + "".join(
        f".colour-{rank} {{ --colour: light-dark({light}, {dark}); }}\n"
        for rank, (light, dark) in enumerate(SHADES)
    )
    return template.substitute(style=style, script=script, study=packed.decode())


def _read(name: str) -> str:
    return (files("enet_path.explorer") / "static" / name).read_text(encoding="utf-8")

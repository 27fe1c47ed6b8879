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
from enet_path.explorer.choice import address, choose
from enet_path.explorer.payload import payload, with_excerpts
from enet_path.explorer.views import Selection, shown_paths, views_of
from enet_path.palette import SHADES
from enet_path.records import Study
from enet_path.runtime.atomic import replacing

# Each script imports only from those before it.
SCRIPTS = (
    "dom",
    "format",
    "decode",
    "path",
    "study",
    "state",
    "scales",
    "chart",
    "overlay",
    "columns",
    "table",
    "readout",
    "reproduce",
    "requests",
    "sharing",
    "gestures",
    "controls",
    "main",
)
# A frame cannot grow to fit its page. So it steps up at the two widths where style.css stacks more.
FRAME_HEIGHT = "max(820px, min((900px - 100cqw) * 1e5, 900px), min((540px - 100cqw) * 1e5, 1400px))"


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
            '<div style="container-type: inline-size; width: 100%">'
            '<iframe title="Regularization path explorer" sandbox="allow-scripts allow-downloads" '
            f'style="display: block; width: 100%; height: {FRAME_HEIGHT}; border: 0" '
            f'srcdoc="{html.escape(self.html)}"></iframe></div>'
        )


def explore(
    study: Study,
    file: str | os.PathLike[str] | None = None,
    *,
    alpha: float | None = None,
    l1_ratio: float | str | None = None,
    output: object = None,
    source: str | os.PathLike[str] | None = None,
    max_megabytes: float = 5.0,
    selection: Selection | None = None,
) -> Explorer:
    """Make the interactive page for a path, a sweep, a cross-validation or stability selection.

    Parameters
    ----------
    study : Study
    file : str or path-like, optional
        Where to write the page.
    alpha : float, optional
        Open on this penalty, or on the nearest solved point, which the page then says.
    l1_ratio : float or "balanced", optional
        Open on this ratio's path. `alpha` needs it if there are several.
    output : label, optional
        Open on the coefficients of this class or response.
    source : str or path-like, optional
        The file in which the result is saved. With it, the copied Python loads that file, and the
        page also offers a command line.
    max_megabytes : float, default 5
        To stay under this size, the page leaves out the smallest coefficients of the largest
        models, and says so. It never rounds a number or drops a name. ``inf`` keeps everything.
    selection : Selection, optional
        The stable features to mark, which the result of `stability_selection` gives.

    Returns
    -------
    Explorer
    """
    if not max_megabytes > 0:
        raise ValueError(f"max_megabytes must be positive, not {max_megabytes}")
    choice = choose(study, alpha, l1_ratio)
    opening, paths = address(study, choice, output), shown_paths(study)
    views = views_of(study, paths, selection)
    common = payload(study, paths, views, selection, source)
    page = fullest_page(
        study,
        views,
        choice,
        max_megabytes * 1e6,
        lambda excerpts: _fill(with_excerpts(common, views, excerpts), opening),
    )
    if file is not None:
        with replacing(file) as draft:
            draft.write_bytes(page.encode())
    return Explorer(page, file)


def _fill(numbers: dict[str, Any], choice: str) -> str:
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
    return template.substitute(
        style=style, script=script, study=packed.decode(), choice=html.escape(choice)
    )


def _read(name: str) -> str:
    return (files("enet_path.explorer") / "static" / name).read_text(encoding="utf-8")

"""Colours and type shared by the figures. Nothing here changes matplotlib's settings."""

import textwrap
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation

from enet_path.wording import counted

# Legend entries: each label, and an artist that looks like what it explains.
Key = dict[str, Artist]

GREY = "#B4B4B4"
ZONE = "#4477AA1A"
ALARM = "#CC3311"
SMALL, NOTE = "small", "x-small"
# Points between a panel and the text in its margin. Leader lines run in this gap.
INDENT = 18
# Points between the lowest name in the margin and a key below it.
KEY_GAP = 12
LETTERS_PER_EM = 2


def ink() -> str:
    """Return the colour of text in the user's style."""
    return mpl.rcParams["text.color"]


def literal(text: Text) -> Text:
    """Make a label show its characters as they are: no TeX, and in a font that has them."""
    text.set_parse_math(False)
    text.set_usetex(False)
    unusual = {ord(character) for character in text.get_text() if not character.isascii()}
    usual = font_manager.findfont(text.get_fontproperties())
    fallbacks = {_family_with(code) for code in unusual if not _has_glyph(usual, code)}
    text.set_fontfamily([*text.get_fontfamily(), *sorted(filter(None, fallbacks))])
    return text


def _has_glyph(font_file: str, code: int) -> bool:
    return font_manager.get_font(font_file).get_char_index(code) != 0


@cache
def _family_with(code: int) -> str | None:
    """Find an installed font for a character, preferably a sans-serif one."""
    # Matplotlib's Last Resort font claims every character, and draws a box for each.
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    fonts.sort(key=lambda font: ("Sans" not in font.name, font.name))
    regular = (font for font in fonts if font.style == "normal" and font.weight == 400)
    return next((font.name for font in regular if _has_glyph(font.fname, code)), None)


def label_side(ax: Axes, words: str, size: str | None = None) -> None:
    """Label the vertical axis, on as many lines as its height calls for."""
    width = max(int(LETTERS_PER_EM * _ems(ax, ax.bbox.height)), 24)
    lines = [textwrap.fill(line, width) for line in words.split("\n")]
    literal(ax.set_ylabel("\n".join(lines), size=size or mpl.rcParams["axes.labelsize"]))


def open_frame(ax: Axes) -> None:
    """Drop the lines above and to the right of a panel, and use small tick labels."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL, which="both", top=False, right=False)


def say_empty(ax: Axes) -> None:
    """Explain a panel with nothing in it."""
    words = ax.text(0.5, 0.6, "every coefficient is zero", transform=ax.transAxes, ha="center")
    words.set(fontsize=SMALL, backgroundcolor=ax.get_facecolor())


def crosses(ax: Axes, x: np.ndarray, y: np.ndarray, **style: Any) -> Key:
    """Cross points that did not converge, and return their key entry."""
    (drawn,) = ax.plot(x, y, "x", color=ALARM, markersize=5, zorder=5, clip_on=False, **style)
    drawn.set_gid("unconverged")
    return {"not converged": drawn}


def note(words: str) -> Key:
    """Return a key entry that is only words."""
    return {words: Line2D([], [], linestyle="")}


def tally(count: int, singular: str, plural: str) -> Key:
    """Return a key entry that is only a count of features, or none if there are none."""
    return note(counted(count, singular, plural)) if count else {}


def margin_key(ax: Axes, entries: Key, *, below: bool = False) -> None:
    """Put a legend in the right margin, where it can cover no curve.

    It hangs from the panel's top, or else from `below` its bottom, clear of any names.
    """
    gap = ScaledTranslation(INDENT / 72, -below * KEY_GAP / 72, ax.figure.dpi_scale_trans)
    anchor = 1, float(not below)
    _add_key(
        ax, entries, loc="upper left", bbox_to_anchor=anchor, bbox_transform=ax.transAxes + gap
    )


def foot_key(ax: Axes, entries: Key) -> None:
    """Put a legend in a row under the label of the horizontal axis."""
    lines = 2.7 + 1.2 * len(ax.get_xlabel().splitlines())
    gap = ScaledTranslation(0, -lines * mpl.rcParams["font.size"] / 72, ax.figure.dpi_scale_trans)
    place = {"bbox_to_anchor": (0.5, 0), "bbox_transform": ax.transAxes + gap}
    columns = min(len(entries), 3 if _ems(ax, ax.bbox.width) > 30 else 2)
    _add_key(ax, entries, _FootLegend, loc="upper center", ncols=columns, **place)


class _FootLegend(Legend):
    """A legend that asks a layout for height alone, so that its width never squeezes the panel."""

    def get_tightbbox(self, renderer: Any = None) -> Bbox:
        box = self.get_window_extent(renderer)
        middle = box.intervalx.mean()
        return Bbox.from_extents(middle - 1, box.y0, middle + 1, box.y1)


def _ems(ax: Axes, pixels: float) -> float:
    return pixels * 72 / ax.figure.dpi / mpl.rcParams["font.size"]


def _add_key(ax: Axes, entries: Key, kind: type[Legend] = Legend, **place: Any) -> None:
    if not entries:
        return
    legend = kind(
        ax,
        list(entries.values()),
        list(entries),
        fontsize=0.75 * mpl.rcParams["font.size"],
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.5,
        handletextpad=0.6,
        labelspacing=0.45,
        **place,
    )
    for text in legend.get_texts():
        literal(text)
    ax.add_artist(legend).set_clip_on(False)

"""Colours and type shared by the figures. Nothing here changes matplotlib's settings."""

import math
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgb
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation

from enet_path.palette import NEGATIVE, POSITIVE
from enet_path.plots.ticks import write_in_full
from enet_path.wording import counted, shorten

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
LETTERS_PER_EM, WORD = 2, 6  # The latter is a typical word's letters.
# A key's type as a share of the usual, and the letters that an entry's symbol and gap take up.
KEY_TYPE, KEY_SYMBOL = 0.75, 9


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


def label_side(ax: Axes, words: str, size: str | None = None, height: float = 0) -> Text:
    """Label the vertical axis, on as many lines as its height, or that in pixels, calls for."""
    width = max(int(LETTERS_PER_EM * _ems(ax, height or ax.bbox.height)), 24)
    lines = [_fill_evenly(line, width) for line in words.split("\n")]
    return literal(ax.set_ylabel("\n".join(lines), size=size or mpl.rcParams["axes.labelsize"]))


def _fill_evenly(words: str, width: int) -> str:
    """Wrap onto as few lines as `width` allows, without leaving a word alone on the last."""
    lines = textwrap.wrap(words, width)
    narrower = textwrap.wrap(words, math.ceil(len(words) / max(len(lines), 1)) + WORD)
    is_better = len(narrower) == len(lines) and all(len(line) <= width for line in narrower)
    return "\n".join(narrower if is_better else lines)


def title_tile(ax: Axes, words: str) -> None:
    """Name one of many small panels."""
    width = max(int(1.7 * _ems(ax, ax.bbox.width)), 12)
    # A fixed height spares matplotlib measuring the panel.
    literal(ax.set_title(shorten(words, width), size=SMALL, weight="bold", loc="left", y=1, pad=4))


def sign_colours(ax: Axes, *, signed: bool = True) -> Colormap:
    """Return colours from negative, or else from zero, to positive. Zero is the panel's own."""
    # The largest shade towards the colour of text, so they stand out on a dark page too.
    ends = [np.add(to_rgb(colour), to_rgb(ink())) / 2 for colour in (NEGATIVE, POSITIVE)]
    shades = [tuple(ends[0]), NEGATIVE, ax.get_facecolor(), POSITIVE, tuple(ends[1])]
    return LinearSegmentedColormap.from_list("signs", shades if signed else shades[2:], N=255)


def colour_bar(
    ax: Axes, scale: ScalarMappable, label: str, extend: str = "neither", width: float = 0.022
) -> Colorbar:
    """Explain a panel's colours in its right margin. `width` is a share of the panel's."""
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1 + width, 0, width, 1)), extend=extend)
    bar.ax.tick_params(labelsize=SMALL)
    write_in_full(bar.ax.yaxis)
    label_side(bar.ax, label, SMALL)
    return bar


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


def corner_key(ax: Axes, entries: Key) -> None:
    """Put a legend in a panel's lower right corner, which its curves leave empty."""
    backing = {"frameon": True, "edgecolor": "none", "facecolor": ax.get_facecolor()}
    place = {"loc": "lower right", "bbox_to_anchor": (0.99, 0.02), "bbox_transform": ax.transAxes}
    _add_key(ax, entries, Legend, **backing, **place)


def foot_key(ax: Axes, entries: Key, across: Sequence[Axes] = ()) -> None:
    """Put a legend in a row under the horizontal axis's label, which may run `across` panels."""
    lines = 2.7 + 1.2 * len(ax.get_xlabel().splitlines())
    if ax.xaxis.majorTicks[0].label1.get_rotation():  # Upright names take more than their line.
        lines += _ems(ax, max(name.get_window_extent().height for name in ax.get_xticklabels())) - 1
    gap = ScaledTranslation(0, -lines * mpl.rcParams["font.size"] / 72, ax.figure.dpi_scale_trans)
    anchor = ax.xaxis.label.get_position()[0], 0
    place = {"bbox_to_anchor": anchor, "bbox_transform": ax.transAxes + gap}
    ems = _ems(ax, Bbox.union([each.bbox for each in across or [ax]]).width)
    columns = 3 if ems > 30 else 2
    letters = sum(max(map(len, label.split("\n"))) + KEY_SYMBOL for label in entries)
    if letters < LETTERS_PER_EM * ems / KEY_TYPE:
        columns = len(entries)
    _add_key(
        ax, entries, _FootLegend, loc="upper center", ncols=min(len(entries), columns), **place
    )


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
    place.setdefault("frameon", False)
    legend = kind(
        ax,
        list(entries.values()),
        list(entries),
        fontsize=KEY_TYPE * mpl.rcParams["font.size"],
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

"""Sheets to draw on, in one style. Margins are set in inches, as automatic layout would triple the time."""

import math
import textwrap
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from varsel.report.text import visible

WIDTH = 7.0  # inches: two columns of a journal
BLUE, ORANGE, GREY, PALE = "#0b5d9b", "#d55e00", "#666666", "#b9c3cc"
PALETTE = (
    BLUE,
    ORANGE,
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#8c6d31",
)  # after Okabe and Ito
MARKERS = "os^Dv<>p"  # so that lines differ in grey too
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": ":", "zorder": 1}
BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1.04)}  # for a legend
MOST_ROWS = 110

_FONT = 8.0
_STYLE = {
    "font.size": _FONT,
    "axes.titlesize": _FONT,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # spares measuring the axes to place it
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "figure.dpi": 150,
    "svg.fonttype": "none",  # the browser's fonts know every script
    "svg.hashsalt": "varsel",  # the same identifiers on every run
}
_STYLING = threading.RLock()


class Plot(NamedTuple):
    figure: Figure
    caption: str


@contextmanager
def styled() -> Iterator[None]:
    """The report's style, whatever the user's is. Theirs is back afterwards."""
    with _STYLING, style.context(["default", _STYLE]):
        yield


def literal(text: str, longest: int = 64) -> str:
    """The user's text, shortened in the middle, and safe from being read as mathematics."""
    text = visible(text)
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
    return text.replace("$", r"\$")


def _inches(text: str) -> float:
    """A generous guess at its width."""
    ems = (1.05 if unicodedata.east_asian_width(c) in "WF" else 0.74 if c.isupper() else 0.6 for c in text)
    return sum(ems) * _FONT / 72


def panels(
    count: int = 1,
    *,
    across: int = 1,
    width: float = WIDTH,
    height: float = 2.4,
    left: float = 0.62,
    right: float = 0.12,
    gap: float = 0.62,
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels. `height` is that of one row of them."""
    down, top, bottom = math.ceil(count / across), 0.24, 0.46
    figure, total = Figure(figsize=(width, height * down)), height * down
    inner = (width - left - right - gap * (across - 1)) / across
    for place in range(count):
        row, column = divmod(place, across)
        x, y = left + column * (inner + gap), total - (row + 1) * height + bottom
        axes = figure.add_axes((x / width, y / total, inner / width, (height - top - bottom) / total))
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    return figure, figure.axes


def labelled_rows(labels: Sequence[str], count: int = 1) -> tuple[Figure, list[Axes]]:
    """Panels side by side with a row for each label, the first on top, at y = 0, 1, 2 ..."""
    texts = [literal(label) for label in labels]
    pitch, widest = min(0.2, 8.2 / len(texts)), max(map(_inches, texts))
    scale = min(1.0, pitch * 62 / _FONT, 3.0 / max(widest, 0.1))
    left = max(widest * scale + 0.2, 1.2)
    figure, sheets = panels(
        count, across=count, height=0.8 + pitch * len(texts), left=left, right=0.3, gap=0.4
    )
    for axes in sheets:
        axes.set(ylim=(len(texts) - 0.4, -0.6), yticks=[])
        axes.spines["left"].set_visible(False)
    first = sheets[0]
    for row, text in enumerate(texts):  # a tick for each would take five times as long
        where = first.get_yaxis_transform()
        first.text(-0.02, row, text, transform=where, ha="right", va="center", fontsize=_FONT * scale)
    return figure, sheets


def dots_with_intervals(axes: Axes, estimates: Sequence[tuple[float, float, float]]) -> None:
    """One (value, low, high) in each of `labelled_rows`."""
    values, lows, highs = zip(*estimates, strict=True)
    axes.hlines(range(len(values)), lows, highs, color=BLUE, linewidth=1)
    axes.plot(values, range(len(values)), "s", color=BLUE, markersize=3.5 if len(values) < 50 else 2)


def share_bars(axes: Axes, shares: Sequence[float], label: str, colors: str | list[str] = BLUE) -> None:
    """One in each of `labelled_rows`."""
    axes.barh(range(len(shares)), shares, height=0.65, color=colors)
    axes.set(xlim=(0, 1), xlabel=label)
    axes.xaxis.set_major_formatter(percentages())


def first_shown(shown: int, total: int) -> str:
    """For a caption."""
    return f" The first {shown} of {total:,} are shown." if shown < total else ""


def add_legend(axes: Axes, lines: Sequence[Artist], labels: Sequence[str], *, beside: bool = True) -> None:
    width = 40 if beside else 22
    legend = axes.legend(lines, ["x"] * len(lines), **(BESIDE if beside else {"loc": "best"}))
    for text, label in zip(legend.get_texts(), labels, strict=True):
        # Set afterwards, as a leading underscore would hide the entry.
        text.set_text(textwrap.fill(literal(label, 2 * width), width + 4))


def line_style(place: int) -> dict[str, Any]:
    return {"color": PALETTE[place % len(PALETTE)], "marker": MARKERS[place % len(MARKERS)]}


def finish_course(axes: Axes, xlabel: str, ylabel: str) -> None:
    """For a score against generations or orders. A nearly flat one is not magnified into noise."""
    low, high = axes.get_ylim()
    margin = max(0.01 * max(abs(low), abs(high)) - (high - low), 0) / 2
    axes.set(xlabel=xlabel, ylabel=ylabel, ylim=(low - margin, high + margin))
    most = 12 if axes.get_xlim()[1] < 14 else 6
    axes.xaxis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def percentages() -> FuncFormatter:
    return FuncFormatter(lambda share, _: f"{100 * share:.6g}")

"""What the plots have in common: their style, their providers' looks, and their way into files."""

import io
import itertools
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from matplotlib import font_manager, style, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from smoking_eval.extraction.report.headline import title
from smoking_eval.extraction.report.names import full_names
from smoking_eval.extraction.summary import ProviderSummary, Summary
from smoking_eval.files.plain import printable
from smoking_eval.run.terminal import plain
from smoking_eval.stats.shares import Score

_MUTED = "#555555"
# The text width of a page, in inches.
_WIDTH = 6.5
_FONT = "DejaVu Sans"  # matplotlib ships it, so plots are alike on every machine
_STYLE = {
    "font.sans-serif": [_FONT, "Arial", "Helvetica"],
    "font.size": 8,
    "text.parse_math": False,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "grid.color": "#e2e2e2",
    "grid.linewidth": 0.6,
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.h_pad": 0.05,
    "savefig.dpi": 300,
    "svg.fonttype": "none",
    "svg.hashsalt": "smoking-eval",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Okabe and Ito's colours, less their yellow, which is faint on white. Shape tells providers apart too.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvPX*<>h"
_LONGEST_NAME = 36
_CAPTION_LINE = 124
# A wider spread of values than this gets a logarithmic axis.
_WIDEST_LINEAR = 30


@dataclass(frozen=True)
class Series:
    """One provider, which looks the same in every plot."""

    label: str
    colour: str
    marker: str
    figures: ProviderSummary


def house_style() -> AbstractContextManager[None]:
    """Sets aside the user's own matplotlib settings, and restores them."""
    return style.context(["default", _STYLE])


def series_of(summary: Summary) -> list[Series]:
    names = full_names(summary.providers)
    looks = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    return [
        Series(_lines(names[spec], _LONGEST_NAME + len("[10] ")), *next(looks), figures)
        for spec, figures in summary.providers.items()
    ]


def new_figure(summary: Summary, height: float, *remarks: str, scores: bool = False) -> Figure:
    """`height` leaves out the caption, which lets a plot be read away from its report."""
    sentences = [f"{title(summary)}.", *remarks]
    names = full_names(summary.providers)
    sentences += [f"{name} is {spec}." for spec, name in names.items() if "..." in name]
    if not summary.finished:
        sentences.insert(0, "UNFINISHED RUN.")
    for spec, provider in summary.providers.items() if scores else ():
        bundled = bool(summary.dataset.bundled)
        if caveat := summary.presentation.caveat(names[spec], provider, bundled=bundled, brief=True):
            sentences.append(caveat)
    caption = _lines(" ".join(sentences), _CAPTION_LINE)
    figure = Figure(figsize=(_WIDTH, height + 0.12 * len(caption.splitlines())), layout="constrained")
    figure.supxlabel(caption, x=0.01, ha="left", fontsize=6.5, color=_MUTED)
    return figure


def amount_axis(axes: Axes, values: Sequence[float], label: str) -> None:
    """An x axis for costs or times: from zero, or logarithmic when they differ by orders of magnitude."""
    least, most = min(values, default=0), max(values, default=0)
    if least > 0 and most > _WIDEST_LINEAR * least:
        axes.set_xscale("log")
        axes.set_xlim(least / 2, most * 2)
        steps = (1, 3) if math.log10(most / least) < 2.5 else (1,)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        label += " (log scale)"
    else:
        axes.set_xlim(0, 1.1 * most or 1)
        axes.xaxis.set_major_locator(
            ticker.MaxNLocator(6, steps=[1, 2, 5, 10]) if most else ticker.FixedLocator([0])
        )
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10f}".rstrip("0").rstrip("."))
    axes.set_xlabel(label)


def score_limits(metrics: Iterable[Score]) -> tuple[float, float]:
    """Percentages from below the lowest interval up to 100, with room for a marker at either end."""
    lowest = min((100 * metric.ci95[0] for metric in metrics if metric.ci95), default=0)
    floor = min(5 * math.floor(lowest / 5), 95)
    room = (100 - floor) / 50
    return floor - room, 100 + room


def render(figure: Figure, kinds: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    # Laid out once: it is most of the time taken, and every format then agrees.
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    for kind in kinds:
        content = io.BytesIO()
        figure.savefig(content, format=kind, metadata=_UNDATED.get(kind))
        yield kind, content.getvalue()


def _lines(text: str, width: int) -> str:
    """A character that the font lacks is spelled out, where it would be an empty box."""
    font = font_manager.get_font(font_manager.findfont(_FONT))
    drawable = (sign if font.get_char_index(ord(sign)) else plain(sign) or " " for sign in printable(text))
    return textwrap.fill("".join(drawable), width)

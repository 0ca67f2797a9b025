"""The plots with a named row for each provider, and its figures written beside it."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from smoking_eval.extraction.report.plots.canvas import (
    Series,
    amount_axis,
    new_figure,
    score_limits,
    series_of,
)
from smoking_eval.extraction.report.remarks import intervals
from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.calls import Cost, Latency
from smoking_eval.run import formats

_PANELS_HEIGHT = 8  # inches, which leaves room on a page for the caption
_FEWEST_PANELS = 2
_LONGEST_TITLE = 40  # characters a line


def accuracy(summary: Summary) -> Figure:
    series = series_of(summary)
    panels = summary.presentation.plotted()
    titles = {metric: textwrap.fill(label, _LONGEST_TITLE) for metric, label in panels.items()}
    each_height = 0.36 + 0.14 * max(title.count("\n") for title in titles.values()) + _rows_height(series)
    remarks = [intervals(summary.clusters, summary.trials)]
    if len(panels) > (most := max(_FEWEST_PANELS, int(_PANELS_HEIGHT / each_height))):
        first, *others = panels
        others.sort(key=lambda metric: min(each.figures.metrics[metric].value or 0 for each in series))
        panels = {metric: panels[metric] for metric in (first, *others[: most - 1])}
        remarks.append(
            f"Of {len(others)} further scores, the {most - 1} lowest are shown; the table has all."
        )
    figure = new_figure(summary, 0.5 + len(panels) * each_height, *remarks, scores=True)
    stack = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, metric in zip(stack, panels, strict=True):
        scores = [each.figures.metrics[metric] for each in series]
        for row, (each, score) in enumerate(zip(series, scores, strict=True)):
            if score.ci95 and score.value is not None:
                _span(axes, row, each, 100 * score.value, [100 * end for end in score.ci95])
        _name_rows(axes, series, [formats.estimate(score) for score in scores])
        axes.set_title(titles[metric], y=1, pad=3)
    stack[-1].set_xlim(score_limits(each.figures.metrics[metric] for each in series for metric in panels))
    stack[-1].set_xlabel("Accuracy, %, with 95% interval")
    return figure


def cost(summary: Summary) -> Figure:
    series = series_of(summary)
    costs = [each.figures.cost for each in series]
    figure = new_figure(
        summary, 0.7 + 1.3 * _rows_height(series), "Cost is for one trial, as first recorded."
    )
    axes = figure.subplots()
    amounts = [each.usd_per_1000 or 0 for each in costs]
    bars = axes.barh(range(len(series)), amounts, height=0.6, color=[each.colour for each in series])
    axes.bar_label(bars, [_price(each) for each in costs], padding=4)
    # A bar's length means nothing on a logarithmic axis, so this one always holds zero.
    amount_axis(axes, [0, *amounts], f"Estimated cost per 1,000 {summary.presentation.unit}s, USD")
    _name_rows(axes, series)
    return figure


def latency(summary: Summary) -> Figure:
    series = series_of(summary)
    times = [each.figures.latency_s for each in series]
    remark = "The marker is the median, and its line runs to the 95th percentile (p95)."
    figure = new_figure(summary, 0.7 + 1.3 * _rows_height(series), remark)
    axes = figure.subplots()
    scale, unit = (1000, "milliseconds") if all((time.p95 or 0) < 0.01 for time in times) else (1, "seconds")
    spans = {
        row: [scale * time.median, scale * time.p95]
        for row, time in enumerate(times)
        if time.median is not None and time.p95 is not None
    }
    for row, span in spans.items():
        _span(axes, row, series[row], span[0], span)
    label = f"Latency per {summary.presentation.unit}, {unit}"
    amount_axis(axes, [end for span in spans.values() for end in span], label)
    _name_rows(axes, series, [_timing(time) for time in times])
    return figure


def _price(cost: Cost) -> str:
    return _as_known(formats.dollars(cost.usd_per_1000), cost.priced, cost.unpriced)


def _timing(time: Latency) -> str:
    written = f"{formats.seconds(time.median)}, p95 {formats.seconds(time.p95)}"
    return _as_known(written, time.timed, time.untimed)


def _as_known(written: str, known: int, unknown: int) -> str:
    if not known:
        return "unknown"
    return f"{written} (from {known:,} of {known + unknown:,})" if unknown else written


def _rows_height(series: Sequence[Series]) -> float:
    return len(series) * (0.05 + 0.13 * max(len(each.label.splitlines()) for each in series))


def _span(axes: Axes, row: int, series: Series, value: float, ends: Sequence[float]) -> None:
    axes.plot(ends, [row, row], color=series.colour, marker="|", markersize=4, linewidth=1.3)
    axes.plot(value, row, color=series.colour, marker=series.marker, clip_on=False)


def _name_rows(axes: Axes, series: Sequence[Series], figures: Sequence[str] = ()) -> None:
    axes.set_ylim(len(series) - 0.4, -0.6)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    beside: dict[str, Any] = {
        "xycoords": ("axes fraction", "data"),
        "textcoords": "offset points",
        "va": "center",
    }
    for row, each in enumerate(series):
        axes.annotate(each.label, (0, row), (-6, 0), ha="right", **beside)
    for row, written in enumerate(figures):
        axes.annotate(written, (1, row), (6, 0), ha="left", **beside)

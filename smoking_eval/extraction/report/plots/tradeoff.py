"""Accuracy against cost."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from smoking_eval.extraction.report.headline import all_fields
from smoking_eval.extraction.report.plots.canvas import (
    Series,
    amount_axis,
    new_figure,
    score_limits,
    series_of,
)
from smoking_eval.extraction.report.remarks import intervals
from smoking_eval.extraction.summary import Summary

_FREE, _PRICED, _UNKNOWN = "No charge", "priced", "Cost unknown"
_LEGEND_LINE = 90  # characters


def accuracy_against_cost(summary: Summary) -> Figure:
    """Zero has no place on a logarithmic axis, nor an unknown cost on any: each gets a strip of its own."""
    series = series_of(summary)
    panels = {
        kind: members
        for kind in (_FREE, _PRICED, _UNKNOWN)
        if (members := [each for each in series if _kind(each) == kind])
    }
    remarks = [intervals(summary.clusters, summary.trials).replace("Brackets hold", "Lines are")]
    if any(each.figures.cost.unpriced for each in panels.get(_PRICED, ())):
        remarks.append("Some requests have no known cost, and are left out of it.")
    columns = max(1, min(len(series), _LEGEND_LINE // (5 + max(len(each.label) for each in series))))
    figure = new_figure(summary, 3.2 + 0.17 * math.ceil(len(series) / columns), *remarks, scores=True)
    widths = [11 if kind == _PRICED else 0.6 + 0.4 * len(members) for kind, members in panels.items()]
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False, width_ratios=widths)[0]
    for axes, (kind, members) in zip(row, panels.items(), strict=True):
        _panel(axes, kind, members, summary.presentation.unit)
        axes.tick_params(left=axes is row[0])
    row[0].set_ylim(score_limits(each.figures.metrics["complete"] for each in series))
    row[0].set_ylabel(f"{all_fields(summary.dataset.fields)} right, %")
    keys = [Line2D([], [], color=each.colour, marker=each.marker, linestyle="") for each in series]
    legend = figure.legend(
        keys, ["-"] * len(series), loc="outside upper center", ncols=columns, handletextpad=0.2
    )
    # Set afterwards, since some releases of matplotlib drop a label that starts with `_`.
    for text, each in zip(legend.get_texts(), series, strict=True):
        text.set_text(each.label)
    return figure


def _kind(series: Series) -> str:
    usd = series.figures.cost.usd_per_1000
    return _UNKNOWN if usd is None else _PRICED if usd else _FREE


def _panel(axes: Axes, kind: str, members: Sequence[Series], unit: str) -> None:
    if kind == _PRICED:
        places = [each.figures.cost.usd_per_1000 or 0 for each in members]
        amount_axis(axes, places, f"Estimated cost per 1,000 {unit}s, USD")
        axes.grid()
    else:
        places = list(range(len(members)))
        axes.set_xlim(-1, len(members))
        axes.set_xticks([(len(members) - 1) / 2], [kind.replace(" ", "\n")])
        axes.tick_params(bottom=False)
        axes.grid(axis="y")
    for place, each in zip(places, members, strict=True):
        score = each.figures.metrics["complete"]
        if score.ci95 and score.value is not None:
            ends = [100 * end for end in score.ci95]
            axes.plot([place, place], ends, color=each.colour, marker="_", markersize=4, linewidth=1.1)
            axes.plot(place, 100 * score.value, color=each.colour, marker=each.marker, clip_on=False)

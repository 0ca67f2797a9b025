"""A cascade's accuracy against its cost, over every threshold."""

import itertools

from matplotlib.figure import Figure

from smoking_eval.extraction.report.cascades import CHOSEN_HERE, threshold_name
from smoking_eval.extraction.report.headline import all_fields
from smoking_eval.extraction.report.plots.canvas import amount_axis, new_figure, series_of
from smoking_eval.extraction.summary import Summary

_LABEL_GAP = 0.12  # of the axis


def accuracy_by_threshold(summary: Summary) -> Figure:
    """Against the share sent on, where costs are unknown or nothing."""
    curves, looks = (
        summary.cascade_curves or [],
        dict(zip(summary.providers, series_of(summary), strict=True)),
    )
    priced = all(curve.points[-1].usd_per_1000 for curve in curves)
    remark = "Numbers are confidence thresholds. Flagged and unanswered notes are sent on at every one."
    figure = new_figure(summary, 3.2 + 0.26 * len(curves), remark, CHOSEN_HERE, scores=True)
    axes = figure.subplots()
    places = [
        [each.usd_per_1000 or 0 if priced else 100 * each.share_sent_on for each in curve.points]
        for curve in curves
    ]
    widest = max(across[-1] for across in places)
    for curve, across, dashes in zip(curves, places, itertools.cycle(("-", "--", ":", "-."))):
        first, then = looks[curve.first], looks[curve.then]
        scores = [100 * each.complete for each in curve.points]
        label = f"From {first.label} to {then.label}"
        axes.plot(across, scores, c=first.colour, ls=dashes, lw=1.1, marker=".", ms=4, label=label)
        labelled = float("inf") if curve is curves[0] else across[-1]  # the curves' ends may meet
        for point, x, y in reversed(list(zip(curve.points, across, scores, strict=True))):
            if labelled - x > _LABEL_GAP * widest:
                labelled = x
                axes.annotate(
                    threshold_name(point), (x, y), (0, 6), textcoords="offset points", size=7, ha="center"
                )
        for spec, provider in summary.providers.items():
            if (route := provider.cascade) and (route.first, route.then) == (curve.first, curve.then):
                index, own = curve.points.index(curve.at(route.threshold)), looks[spec]
                label = f"As run: {own.label}, threshold {route.threshold:g}"
                axes.plot(across[index], scores[index], own.marker, c=own.colour, label=label, clip_on=False)
    for alone in (looks[spec] for spec in dict.fromkeys(curve.first for curve in curves)):
        x = alone.figures.cost.usd_per_1000 or 0 if priced else 0
        y = 100 * (alone.figures.metrics["complete"].value or 0)
        axes.plot(x, y, alone.marker, c=alone.colour, label=f"Alone: {alone.label}", clip_on=False)
    amount_axis(axes, [0, widest], "Estimated cost per 1,000 notes, USD" if priced else "Notes sent on, %")
    axes.set_ylabel(f"{all_fields(summary.dataset.fields)} right, %")
    axes.margins(y=0.12)
    axes.set_yticks([tick for tick in axes.get_yticks()[1:-1] if 0 <= tick <= 100])
    axes.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure

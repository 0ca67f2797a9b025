"""What reports say of cascades."""

import math
from collections.abc import Iterator

from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.report.names import Names
from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.cascades import Point
from smoking_eval.run.formats import dollars, percent

_MOST_ROWS = 12
CHOSEN_HERE = "A threshold that is chosen on these notes will look a little better here than on others."


def routing_lines(summary: Summary, names: Names) -> Iterator[str]:
    task = summary.presentation.scoring.task
    by_note = task.asked is task  # scores of patients have no curve
    for spec, provider in summary.providers.items():
        if route := provider.cascade:
            line = (
                f"Cascade, {names[spec]}: {route.sent_on:,} of {provider.records:,} "
                f"({percent(route.share_sent_on)}) sent on from {route.first} to {route.then}."
            )
            lacking = [f"--provider={each}" for each in (route.first, route.then) if each not in names]
            yield f"{line} To see every threshold, add {' '.join(lacking)}." if lacking and by_note else line


def threshold_name(point: Point) -> str:
    # Rounded down, so that the number can be copied into the configuration.
    return "every note" if point.threshold is None else f"{math.floor(1e4 * point.threshold + 1e-6) / 1e4:g}"


def threshold_tables(summary: Summary, names: Names) -> Iterator[Block]:
    for curve in summary.cascade_curves or ():
        points = curve.points
        shown = [*points[: -1 : math.ceil(len(points) / _MOST_ROWS)], points[-1]]
        rest = " summary.json has every threshold." if len(shown) < len(points) else ""
        yield (
            f"If {names[curve.then]} answered the notes that {names[curve.first]} flags, fails on, or answers"
            f" with a confidence below the threshold. {CHOSEN_HERE}{rest}"
        )
        yield Table(
            ["Threshold, up to", "Sent on", "Every scored field right", "Cost per 1,000 notes"],
            [
                [
                    threshold_name(each),
                    f"{each.sent_on:,} ({percent(each.share_sent_on)})",
                    percent(each.complete),
                    dollars(each.usd_per_1000),
                ]
                for each in shown
            ],
        )

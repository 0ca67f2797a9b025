"""The headline table as plain cells, for the terminal, Markdown and LaTeX to lay out."""

from collections.abc import Sequence

from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.calls import Cost
from smoking_eval.run import formats
from smoking_eval.run.manifest import ProviderWork

Row = list[str]

_COST_AND_LATENCY_ROWS = 3
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def title(summary: Summary) -> str:
    trials = f" x {summary.trials} trials" if summary.trials > 1 else ""
    notes = formats.count(summary.dataset.notes, summary.presentation.unit)
    return f"{summary.dataset.name}: {notes}{trials}, {summary.presentation.scored_on()}"


def some_fields(count: int, kind: str = "") -> str:
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else count} {kind}field{'' if count == 1 else 's'}"


def all_fields(fields: Sequence[str], kind: str = "") -> str:
    if len(fields) == 1:
        return "The scored field"
    return f"Both {kind}fields" if len(fields) == 2 else f"All {some_fields(len(fields), kind)}"


def total_cost(cost: Cost) -> str:
    return f"{'at least ' if cost.priced and cost.unpriced else ''}{formats.dollars(cost.usd)}"


def headline(summary: Summary) -> list[list[Row]]:
    """Sections of rows. A row is a label, then one cell a provider."""
    sections = summary.presentation.metric_sections()
    return [
        *([_score_row(summary, *each) for each in section.items()] for section in sections),
        _cost_and_time(summary),
    ]


def brief_headline(summary: Summary) -> list[list[Row]]:
    """The main scores and those that a gate names, then cost and latency."""
    gated = (gate.metric for gate in (*summary.gates, *summary.gates_set_aside))
    shown = {*summary.presentation.headline_metrics(), *gated}
    scores = [
        _score_row(summary, *each) for each in summary.presentation.labels().items() if each[0] in shown
    ]
    return [scores, _cost_and_time(summary)[:_COST_AND_LATENCY_ROWS]]


def _score_row(summary: Summary, metric: str, label: str) -> Row:
    return [label, *(formats.score(provider.metrics[metric]) for provider in summary.providers.values())]


def columns(sections: list[list[Row]], chosen: Sequence[int]) -> list[list[Row]]:
    """The part of a table that one panel shows."""
    return [[[row[index] for index in chosen] for row in section] for section in sections]


def _cost_and_time(summary: Summary) -> list[Row]:
    providers = list(summary.providers.values())
    costs = [provider.cost for provider in providers]
    times = [provider.latency_s for provider in providers]
    walls = [summary.execution.providers.get(spec, ProviderWork()).wall_s for spec in summary.providers]
    rows = [
        ["Estimated cost", *map(total_cost, costs)],
        [
            f"Cost per 1,000 {summary.presentation.unit}s",
            *(formats.dollars(cost.usd_per_1000) for cost in costs),
        ],
        ["Latency: mean, median, p95", *(formats.seconds(t.mean, t.median, t.p95) for t in times)],
        ["Wall time, this run", *map(formats.seconds, walls)],
    ]
    if len(providers) == 2:
        compared = {
            "Cost ratio": [cost.usd_per_1000 for cost in costs],
            "Latency ratio (mean)": [time.mean for time in times],
        }
        rows += [
            [label, *(formats.multiple(value, min(filter(None, values))) for value in values)]
            for label, values in compared.items()
            if all(values)
        ]
    return rows

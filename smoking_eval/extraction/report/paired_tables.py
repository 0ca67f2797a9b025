"""The paired tests between a run's providers, as tables."""

from collections.abc import Iterator, Sequence

from smoking_eval.extraction.report.blocks import Block, Table
from smoking_eval.extraction.report.headline import all_fields
from smoking_eval.extraction.report.names import Names
from smoking_eval.extraction.report.remarks import test_name
from smoking_eval.extraction.summary import Summary
from smoking_eval.extraction.summary.pairs import PairedTest
from smoking_eval.run import formats

_HEADS = ["A better", "B better", "B - A, points", "p", "Holm p"]
_MOST_PAIRS_IN_FULL = 6


def paired_tables(summary: Summary, names: Names, *, brief: bool) -> Iterator[Block]:
    fields = summary.dataset.fields
    pairs = [pair for pair in summary.comparisons if pair.metrics["complete"].notes]
    if len(pairs) > 1:
        yield f"{all_fields(fields)}, for each pair of providers. Counts are of {summary.presentation.unit}s."
        yield from _table(
            ["A", "B"],
            [([names[pair.first], names[pair.second]], pair.metrics["complete"]) for pair in pairs],
        )
    for pair in pairs if len(pairs) <= (1 if brief else _MOST_PAIRS_IN_FULL) else ():
        tests = pair.metrics
        labels = summary.presentation.labels()
        unit = summary.presentation.unit
        yield f"A is {names[pair.first]}, and B is {names[pair.second]}. Counts are of {unit}s."
        yield from _table(
            ["Metric"], [([label], tests[name]) for name, label in labels.items() if tests[name].notes]
        )


def _table(heads: list[str], tests: Sequence[tuple[list[str], PairedTest]]) -> Iterator[Block]:
    """The test that most rows share is named once."""
    used = [test_name(test) for _, test in tests]
    usual = max(used, key=used.count)
    yield Table([*heads, *_HEADS], [[*labels, *_figures(test)] for labels, test in tests])
    others = [
        f" {' and '.join(labels)}: {name}."
        for (labels, _), name in zip(tests, used, strict=True)
        if name != usual
    ]
    yield f"Test: {usual}.{''.join(others)} A large p does not show that two providers are equal."


def _figures(test: PairedTest) -> list[object]:
    return [
        test.first_better,
        test.second_better,
        formats.change(test.difference, test.ci95),
        formats.p_value(test.p),
        formats.p_value(test.p_holm),
    ]

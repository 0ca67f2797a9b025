"""What `smoking-eval compare` prints."""

import textwrap
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from smoking_eval.extraction.report.headline import Row, all_fields, total_cost
from smoking_eval.extraction.report.remarks import intervals, p_clause, partly_known
from smoking_eval.extraction.summary.changes import Comparison, Pair, PatientChange, Side
from smoking_eval.run import formats
from smoking_eval.run.formats import count
from smoking_eval.run.terminal import table, wrap

_HEADS = ["", "Before", "After", "Change", "Fixed", "Broke", "Holm p"]
_LONGEST_LABEL = 32
_HEADINGS = {"broke": "Broke", "fixed": "Fixed", "mixed": "Still wrong, in other fields"}


def render_comparison(comparison: Comparison) -> str:
    dataset = comparison.dataset
    size = count(dataset.notes, comparison.presentation.unit)
    heading = f"{dataset.name}: {size}, {comparison.presentation.scored_on()}"
    blocks = ["\n".join(map(wrap, [heading, *_context(comparison)]))]
    for pair in comparison.pairs:
        blocks += [
            "\n".join(wrap(_provider(*side)) for side in _sides(pair).items()),
            table(_HEADS, _rows(pair, comparison)),
            "\n".join(map(wrap, _verdict(pair, comparison))),
            *_patients(pair.patients),
        ]
    return "\n\n".join(blocks)


def _sides(pair: Pair) -> dict[str, Side]:
    return {"before": pair.before, "after": pair.after}


def _context(comparison: Comparison) -> Iterator[str]:
    if comparison.changed:
        yield f"Changed between the runs: {', '.join(comparison.changed)}."
    kinds = {pair.after.kind for pair in comparison.pairs}
    if "policy" in comparison.changed and kinds <= comparison.presentation.own_providers.keys():
        named = " or ".join(f"`{kind}`" for kind in sorted(kinds))
        yield f"{named} does not read the policy, so this comparison cannot show what the edit did."
    for side in comparison.unfinished:
        yield f"UNFINISHED: the run {side}. Its missing predictions count as wrong."
    for side, specs in comparison.unpaired.items():
        if specs:
            yield f"Left out, as only the run {side} has them: {', '.join(specs)}."


def _provider(side: str, result: Side) -> str:
    served = f", served by {formats.some(list(result.served_models))}" if result.served_models else ""
    missing = f"; {result.missing:,} missing" if result.missing else ""
    return f"{side.capitalize()}: {result.provider}{served}{missing}"


def _rows(pair: Pair, comparison: Comparison) -> list[list[Row]]:
    scores = [
        [_metric_row(pair, metric, label) for metric, label in section.items()]
        for section in comparison.presentation.metric_sections()
    ]
    old, new = pair.before, pair.after
    amounts: list[tuple[str, float | None, float | None, Callable[[float | None], str]]] = [
        (
            f"Cost per 1,000 {comparison.presentation.unit}s",
            old.cost.usd_per_1000,
            new.cost.usd_per_1000,
            formats.dollars,
        ),
        ("Latency, mean", old.latency_s.mean, new.latency_s.mean, formats.seconds),
        ("Latency, median", old.latency_s.median, new.latency_s.median, formats.seconds),
        ("Latency, p95", old.latency_s.p95, new.latency_s.p95, formats.seconds),
    ]
    # Totals get no ratio: they also differ by the number of trials, and by requests of unknown cost.
    costs = [["Estimated cost", total_cost(old.cost), total_cost(new.cost), "", "", "", ""]]
    for label, before, after, written in amounts:
        costs.append([label, written(before), written(after), formats.multiple(after, before), "", "", ""])
    return [*scores, costs]


def _metric_row(pair: Pair, metric: str, label: str) -> Row:
    test = pair.metrics[metric]
    return [
        textwrap.fill(label, _LONGEST_LABEL),
        *(formats.score(replace(side.metrics[metric], ci95=None)) for side in _sides(pair).values()),
        formats.change(test.difference),
        str(test.second_better),
        str(test.first_better),
        formats.p_value(test.p_holm),
    ]


def _verdict(pair: Pair, comparison: Comparison) -> Iterator[str]:
    test = pair.metrics["complete"]
    if not test.notes:
        yield "No note has a record in both runs."
        return
    before, after = (formats.score(side.metrics["complete"]) for side in _sides(pair).values())
    yield f"{all_fields(comparison.dataset.fields)}: {before} before, {after} after."
    fixed = count(test.second_better, comparison.presentation.unit)
    yield f"{fixed} fixed and {test.first_better:,} broke; {p_clause(test)}."
    yield f"The change is {formats.change(test.difference, test.ci95)} points."
    yield f"Changes in score are in percentage points. {intervals(comparison.clusters)}"
    for name, side in _sides(pair).items():
        yield from partly_known(name, side.cost, side.latency_s)
    fields = [field for patient in pair.patients for field in patient.fields.values()]
    if any(len(set(given)) > 1 for field in fields for given in (field.before, field.after)):
        yield "Where a note's trials disagree, a slash separates their answers."


def _patients(patients: list[PatientChange]) -> Iterator[str]:
    for change, heading in _HEADINGS.items():
        chosen = [patient for patient in patients if patient.change == change]
        lines = [
            wrap(f"{patient.patient_id} {line}", "  ") for patient in chosen for line in _fields(patient)
        ]
        if chosen:
            yield "\n".join([f"{heading} ({len(chosen):,}):", *lines])


def _fields(patient: PatientChange) -> Iterator[str]:
    for name, field in patient.fields.items():
        # One value stands for trials that agree.
        before, after = (
            " / ".join(given[: 1 if len(set(given)) == 1 else None]) for given in (field.before, field.after)
        )
        yield f"{name} {field.change}: {before} -> {after} (expected {field.expected})"
    if not patient.fields:
        yield "has the same errors, spread differently over the trials"

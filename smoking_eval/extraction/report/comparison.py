"""What `smoking-eval compare` prints."""

from collections.abc import Callable, Iterator

from smoking_eval.extraction.report.headline import Row, all_fields, metric_sections, profile
from smoking_eval.extraction.report.remarks import intervals, p_clause, partly_known
from smoking_eval.extraction.report.terminal import table, wrap
from smoking_eval.run import formats
from smoking_eval.run.formats import Json, count

_SIDES = ("before", "after")
_HEADS = ["", "Before", "After", "Change", "Fixed", "Broke", "Holm p"]
_HEADINGS = {"broke": "Broke", "fixed": "Fixed", "mixed": "Still wrong, in other fields"}


def render_comparison(comparison: Json) -> str:
    dataset = comparison["dataset"]
    heading = f"{dataset['name']}: {count(dataset['notes'], 'note')}, {profile(dataset)}"
    blocks = ["\n".join(map(wrap, [heading, *_context(comparison)]))]
    for pair in comparison["pairs"]:
        blocks += [
            "\n".join(wrap(_provider(side, pair[side])) for side in _SIDES),
            table(_HEADS, _rows(pair, dataset["fields"])),
            "\n".join(map(wrap, _verdict(pair, comparison))),
            *_patients(pair["patients"]),
        ]
    return "\n\n".join(blocks)


def _context(comparison: Json) -> Iterator[str]:
    if comparison["changed"]:
        yield f"Changed between the runs: {', '.join(comparison['changed'])}."
    if "policy" in comparison["changed"] and all(
        pair["after"]["kind"] == "rules" for pair in comparison["pairs"]
    ):
        yield "`rules` does not read the policy, so this comparison cannot show what the edit did."
    for side in comparison["unfinished"]:
        yield f"UNFINISHED: the run {side}. Its missing predictions count as wrong."
    for side, specs in comparison["unpaired"].items():
        if specs:
            yield f"Left out, as only the run {side} has them: {', '.join(specs)}."


def _provider(side: str, result: Json) -> str:
    served = f", served by {formats.some(list(result['served_models']))}" if result["served_models"] else ""
    missing = f"; {result['missing']:,} missing" if result["missing"] else ""
    return f"{side.capitalize()}: {result['provider']}{served}{missing}"


def _rows(pair: Json, fields: list[str]) -> list[list[Row]]:
    scores = [
        [_metric_row(pair, metric, label) for metric, label in section.items()]
        for section in metric_sections(fields, pair["metrics"])
    ]
    amounts: list[tuple[str, str, str, Callable[[float | None], str]]] = [
        ("Cost per 1,000 notes", "cost", "usd_per_1000", formats.dollars),
        *((f"Latency, {name}", "latency_s", name, formats.seconds) for name in ("mean", "median", "p95")),
    ]
    # Totals get no ratio: they also differ by the number of trials, and by requests of unknown cost.
    costs = [["Estimated cost", *(formats.total_cost(pair[side]["cost"]) for side in _SIDES), "", "", "", ""]]
    for label, part, name, written in amounts:
        before, after = (pair[side][part][name] for side in _SIDES)
        costs.append([label, written(before), written(after), formats.multiple(after, before), "", "", ""])
    return [*scores, costs]


def _metric_row(pair: Json, metric: str, label: str) -> Row:
    test = pair["metrics"][metric]
    return [
        label,
        *(formats.score({**pair[side]["metrics"][metric], "ci95": None}) for side in _SIDES),
        formats.change(test["difference"]),
        str(test["fixed"]),
        str(test["broke"]),
        formats.p_value(test["p_holm"]),
    ]


def _verdict(pair: Json, comparison: Json) -> Iterator[str]:
    test = pair["metrics"]["complete"]
    if not test["notes"]:
        yield "No note has a record in both runs."
        return
    before, after = (formats.score(pair[side]["metrics"]["complete"]) for side in _SIDES)
    yield f"{all_fields(comparison['dataset']['fields'])}: {before} before, {after} after."
    yield f"{count(test['fixed'], 'note')} fixed and {test['broke']:,} broke; {p_clause(test)}."
    yield f"Changes in score are in percentage points. {intervals(comparison['clusters'])}"
    for side in _SIDES:
        yield from partly_known(side, pair[side])
    fields = [field for patient in pair["patients"] for field in patient["fields"].values()]
    if any(len(set(field[side])) > 1 for field in fields for side in _SIDES):
        yield "Where a note's trials disagree, a slash separates their answers."


def _patients(patients: list[Json]) -> Iterator[str]:
    for change, heading in _HEADINGS.items():
        chosen = [patient for patient in patients if patient["change"] == change]
        lines = [
            wrap(f"{patient['patient_id']} {line}", "  ") for patient in chosen for line in _fields(patient)
        ]
        if chosen:
            yield "\n".join([f"{heading} ({len(chosen):,}):", *lines])


def _fields(patient: Json) -> Iterator[str]:
    for name, field in patient["fields"].items():
        # One value stands for trials that agree.
        before, after = (
            " / ".join(field[side][: 1 if len(set(field[side])) == 1 else None]) for side in _SIDES
        )
        yield f"{name} {field['change']}: {before} -> {after} (expected {field['expected']})"
    if not patient["fields"]:
        yield "has the same errors, spread differently over the trials"

"""What a paper needs beside the scores: who the notes are about, and what models were told."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from smoking_eval.extraction.fields import NumberField, show
from smoking_eval.extraction.report.blocks import Block, Table, Verbatim
from smoking_eval.extraction.report.presentation import Presentation
from smoking_eval.run.folder import Run
from smoking_eval.run.formats import percent
from smoking_eval.run.manifest import Manifest

_MOST_VALUES = 12
_ABSENT = "not given"


def cohort(run: Run, presentation: Presentation) -> Table:
    notes = list({record.patient_id: record for record in run.records}.values())
    total, unit = len(notes), presentation.unit
    rows = [[f"{unit.capitalize()}s", f"{total:,}"]]
    if unit != "patient":
        rows.append(["Patients", f"{len({note.person for note in notes}):,}"])
    rows += _spread("Age", [age for note in notes if (age := note.inputs.get("age")) is not None], total)
    if any(sexes := [note.inputs.get("sex") for note in notes]):
        rows += _counts("Sex", (sex or _ABSENT for sex in sexes), total)
    if years := sorted({visit[:4] for note in notes if (visit := note.inputs.get("encounter_date"))}):
        rows.append(["Visit years", " to ".join(dict.fromkeys((years[0], years[-1])))])
    task = presentation.scoring.task
    for name in (name for name in presentation.scoring.fields if name in task.main_fields):
        given = [value for note in notes if (value := note.key[name]) is not None]
        if task.fields[name].options:
            rows += _counts(name, (show(note.key[name]) for note in notes), total)
        elif given and isinstance(task.fields[name], NumberField):
            rows += _spread(name, [value for value in given if isinstance(value, int | float)], total)
        else:
            rows.append([f"{name}: given", _share(len(given), total)])
    return Table(["Cohort, by the answer key", f"n (% of {unit}s)"], rows)


def _share(number: int, total: int) -> str:
    return f"{number:,} ({percent(number / total if total else None)})"


def _counts(label: str, values: Iterable[str], total: int) -> list[list[str]]:
    counted = sorted(Counter(values).items(), key=lambda each: (-each[1], each[0]))
    if rest := counted[_MOST_VALUES:]:
        counted[_MOST_VALUES:] = [("all others", sum(number for _, number in rest))]
    return [[f"{label}: {value}", _share(number, total)] for value, number in counted]


def _spread(label: str, values: Sequence[float], total: int) -> list[list[str]]:
    if not values:
        return []
    low, median, high = (
        statistics.quantiles(values, method="inclusive") if len(values) > 1 else [values[0]] * 3
    )
    rows = [[f"{label}: median (quartiles)", f"{median:g} ({low:g} to {high:g})"]]
    return rows + [[f"{label}: {_ABSENT}", _share(total - len(values), total)]] * (len(values) < total)


def prompts(manifest: Manifest, presentation: Presentation) -> Iterator[Block]:
    task = presentation.scoring.task.asked
    users: dict[str, list[str]] = {}
    for spec, each in manifest.all_providers.items():
        if each.model:
            users.setdefault((each.policy or manifest.policy).text, []).append(spec)
    for policy, specs in users.items():
        yield f"Instructions to {' and '.join(specs)}:"
        yield Verbatim(task.instructions(policy))
    if users:
        yield (
            "Any labelled examples follow, then the note with its age, sex and visit date, and these"
            " questions. --show-request=ID prints one whole request."
        )
        yield Table(
            ["Field", "Question", "Listed values"],
            [
                [name, field.question, ", ".join(map(show, field.options or ()))]
                for name, field in task.fields.items()
            ],
        )

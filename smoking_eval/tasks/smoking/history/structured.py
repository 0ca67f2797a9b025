"""`--history`: dated rows of structured fields, which count as notes do."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import ReadOptions
from smoking_eval.extraction.dataset.columns import MAPPED, NOTES, Layout
from smoking_eval.extraction.dataset.exports import find_export, patient_files
from smoking_eval.extraction.dataset.ids import id_form, pair_ids
from smoking_eval.extraction.dataset.parts import SheetParts
from smoking_eval.extraction.dataset.patients import Register, open_register
from smoking_eval.extraction.dataset.people import NOBODY
from smoking_eval.extraction.dataset.problems import Tally
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.fields import show
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.task import Task
from smoking_eval.files.plain import one_line
from smoking_eval.files.scratch import Spool, scratch_database
from smoking_eval.run.records import Values
from smoking_eval.tasks.smoking.answer_key import MAX_PACK_YEARS, check_plausible
from smoking_eval.tasks.smoking.fields import CORE_FIELDS, NUMBER_FIELDS, at_stated_precision
from smoking_eval.tasks.smoking.history.finding import Finding, finding_from

RATE, YEARS = "packs_per_day", "years_smoked"
_LIMITS = {RATE: 10, YEARS: 100, **dict.fromkeys(NUMBER_FIELDS, MAX_PACK_YEARS)}
_ALIASES = {RATE: "ppd packs_day packs_a_day", YEARS: "smoking_years years_smoking"}
_NEEDED = (*CORE_FIELDS, RATE)
_SUMMARY = re.compile(r"(grand |sub-? ?)?totals?:?|sum|average|mean", re.IGNORECASE)
_IDS = "CREATE TABLE ids (form TEXT, structured INTEGER, id TEXT, UNIQUE (form, structured, id))"


def history_task(task: Task) -> Task:
    """With the two columns that only a history has, so that --column can name them."""
    amounts = {name: replace(task.fields["pack_years"], name=name) for name in (RATE, YEARS)}
    columns = dataclasses.replace(task.columns, aliases={**task.columns.aliases, **_ALIASES})
    return dataclasses.replace(task, fields={**task.fields, **amounts}, columns=columns)


def stream_history(
    path: Path, notes: Path, options: ReadOptions, warnings: list[str], mapped: set[str]
) -> Iterator[Finding]:
    """`notes` may be an export's folder, whose patients give births and deaths for these rows too.

    `mapped` is given the columns that --column found here.
    """
    task = history_task(options.task)
    layout = Layout((*NOTES.wanted, *task.fields), _NEEDED)
    parts = SheetParts(path, layout, dataclasses.replace(options, task=task))
    sheet = parts.sample
    for name in ("patient_id", "encounter_date"):
        if name not in sheet:
            sheet.complain_of_missing(f"{name} column", name)
    if not any(name in sheet for name in _NEEDED):
        sheet.complain_of_missing("column of smoking history, such as smoking_status", "smoking_status")
    if sheet.refusals:
        raise InputError(*sheet.problems)
    mapped.update(name for name, rank in sheet.ranks.items() if rank == MAPPED)
    warnings += sheet.table.warnings
    if unread := [
        title for title, meaning in zip(sheet.table.header, sheet.meanings, strict=True) if not meaning
    ]:
        listed = len(unread) if options.private else one_line(", ".join(unread), 300)
        warnings.append(f"{path}: columns not read: {listed}; name one as in --column {RATE}=NAME")
    patients = options.patients or (notes if notes.is_dir() and find_export(notes, None).patients else None)
    with open_register(options) as register:
        # Reading the notes says what is wrong with that file.
        register.add_patients(patient_files(patients) if patients else (), named=True)
        for part in parts:
            yield from _findings(part, register, warnings)


def under_the_notes_ids(notes: Iterable[Finding], others: Spool[Finding]) -> Iterator[Finding]:
    """All the findings. A history row whose id a spreadsheet has changed (7 for 007) takes the notes' id."""
    with scratch_database(_IDS) as database:

        def remember(each: Finding) -> Finding:
            row = (id_form(each.patient_id), each.structured, each.patient_id)
            database.execute("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)", row)
            return each

        yield from map(remember, notes)
        for each in others:
            remember(each)
        for each in others:
            alike = database.execute("SELECT * FROM ids WHERE form = ?", (id_form(each.patient_id),))
            noted, listed = sides = list[str](), list[str]()
            for _, structured, name in alike:
                sides[structured].append(name)
            yield replace(each, patient_id=pair_ids(listed, noted).get(each.patient_id, each.patient_id))


def _findings(sheet: Sheet, register: Register, warnings: list[str]) -> Iterator[Finding]:
    rows, ids, inputs, people = _rows(sheet), sheet.ids, sheet.inputs, sheet.people
    numbers = sheet.table.numbers
    summaries = {
        number
        for number, name, day in zip(numbers, ids["patient_id"], inputs["encounter_date"], strict=True)
        if not day and _SUMMARY.fullmatch(name or "")
    }
    if problems := [row for number, row in sorted(sheet.bad_rows.items()) if number not in summaries]:
        raise InputError(*(Tally().add(*problems).lines() if summaries else sheet.problems))
    if summaries:
        warnings.append(
            f"{sheet.table.place(min(summaries))}: rows of totals are no patients, and are not read"
        )
    for index, values in enumerate(rows):
        if numbers[index] in summaries:
            continue
        patient_id = ids["patient_id"][index] or ""
        own, listed = people[index], register.find(patient_id) or NOBODY
        day = inputs["encounter_date"][index]
        note = Note(
            "",
            inputs["age"][index],
            encounter_date=day,
            id=f"history {day or 'undated'}",
            patient_id=patient_id,
            birth_date=listed.birth_date or own.birth_date,
            died=listed.died or own.died,
        )
        pseudonym = f"H{numbers[index]}"
        yield replace(finding_from(note, values), structured=True, pseudonym=pseudonym)


def _rows(sheet: Sheet) -> list[Values]:
    columns = {
        name: sheet.checked(name, *sheet.try_field(name))
        for name in sheet.options.task.fields
        if name in sheet
    }
    for name, most in _LIMITS.items():
        check_plausible(sheet, name, columns.get(name, []), most)
    rows = []
    for index in range(len(sheet)):
        values = {name: column[index] for name, column in columns.items() if column[index] is not None}
        quote = ", ".join(f"{name} {show(value)}" for name, value in values.items())
        rate, years = values.get(RATE), values.get(YEARS)
        if "pack_years" not in values and isinstance(rate, float) and isinstance(years, float) and rate:
            values["pack_years"] = round(rate * years, 2)
        values["quit_date"] = at_stated_precision(values.get("quit_date"), values.get("quit_date_precision"))
        rows.append({**values, "evidence": None if sheet.options.private else quote})
    return rows

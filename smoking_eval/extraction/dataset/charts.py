"""Notes beside an answer key that has a row a patient."""

import dataclasses
from datetime import date
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import ReadOptions
from smoking_eval.extraction.dataset.doubts import unscored_fields
from smoking_eval.extraction.dataset.exports import files_in
from smoking_eval.extraction.dataset.ids import pair_ids
from smoking_eval.extraction.dataset.keys import answers_in, open_key
from smoking_eval.extraction.dataset.matching import complain_of_strays, index_by_id
from smoking_eval.extraction.dataset.streaming import load_notes
from smoking_eval.extraction.notes import Dataset, LabelledNote, Note, Source
from smoking_eval.files.hashing import digest_json, file_digest
from smoking_eval.run.formats import count, some


def load_charts(name: str, source: Path, gold: Path, options: ReadOptions, as_of: date) -> Dataset:
    """Each of its `notes` is a patient's chart up to that date, as one text for reports to show."""
    warnings: list[str] = []
    notes = load_notes(
        source, dataclasses.replace(options, task=options.task.asked, by_patient=True), warnings
    )
    charts: dict[str, list[Note]] = {}
    for note in notes:
        chart = charts.setdefault(note.patient_id, [])
        if _day(note) <= as_of:
            chart.append(note)
    answers = answers_in(open_key(gold, options))
    sheet = answers.sheet
    if "patient_id" not in sheet:
        sheet.require("patient_id")
        raise InputError(*sheet.problems)
    rows = index_by_id(sheet, "patient_id")
    if len(rows) < len(set(sheet.ids.get("note_id", ()))):
        raise InputError(f"{gold}: --per-patient needs an answer key with a row a patient, not a row a note")
    pairs = pair_ids(charts, rows)
    complain_of_strays(sheet, "patient_id", rows, pairs.values(), f"has no note in {source}")
    missing = [patient for patient, chart in charts.items() if chart and patient not in pairs]
    if missing and pairs and options.labelled_only:
        warnings.append(f"{gold} covers {count(len(pairs), 'patient')}, and only those are scored")
    elif missing:
        named = "" if options.private else f": {some(missing)}"
        advice = "; to score only the others, pass --labelled-only" * bool(pairs)
        sheet.complain(f"no row for {count(len(missing), 'patient')} of {source}{named}{advice}")
    if sheet.problems:
        raise InputError(*sheet.problems)
    labelled = []
    for patient in (each for each in charts if each in pairs):
        index = rows[pairs[patient]]
        chart, row = sorted(charts[patient], key=lambda note: (_day(note), note.id)), answers.rows[index]
        text = "\n\n".join(f"[{note.encounter_date or 'undated'}] {note.text}" for note in chart)
        sex = next((note.sex for note in chart if note.sex), None)
        # The answer key's age places the patient in a subgroup. No provider sees this text or that age.
        whole = Note(text, sheet.inputs["age"][index], sex, as_of, patient, patient)
        labelled.append(LabelledNote(whole, row.key, row.accepted, row.audit))
    if later := len(notes) - sum(map(len, charts.values())):
        warnings.append(f"ignored {count(later, 'note')} dated after {as_of}")
    warnings += (
        *sheet.table.warnings,
        *unscored_fields(sheet, answers.fields),
        *answers.warnings(()),
    )
    files = {"notes": source, "patients": options.patients}
    sources = [Source(role, str(path), _hash(path)) for role, path in files.items() if path]
    sources.insert(1, Source("gold", str(gold), sheet.sha256))
    return Dataset(
        name,
        tuple(labelled),
        answers.fields,
        answers.profile,
        tuple(sources),
        tuple(warnings),
        charted=tuple(notes),
        unlabelled=len(missing),
    )


def _day(note: Note) -> date:
    return note.encounter_date or date.min


def _hash(path: Path) -> str:
    if not path.is_dir():
        return file_digest(path)
    return digest_json({each.name: _hash(each) for each in files_in(path, "") if each.is_file()})

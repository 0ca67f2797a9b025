"""The run's answer key as the page holds it, so that a reviewer can correct it and download it whole."""

from collections.abc import Mapping

import msgspec

from smoking_eval.extraction.notes import INPUTS
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.presentation import Presentation
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import file_name
from smoking_eval.run.folder import Run
from smoking_eval.run.records import Json, Record

# With "comment" in its name, it is never taken for a subgroup.
CORRECTIONS = "correction_comment"


def editable_key(
    run: Run, notes: Mapping[str, Record], presentation: Presentation, questions: Mapping[str, Questions]
) -> Json:
    """Column -> its cells, in the order of `notes`, and what `corrections.js` needs to edit them."""
    scoring, dataset, records = presentation.scoring, run.manifest.dataset, notes.values()
    columns: dict[str, list[object]] = {"patient_id": [record.person for record in records]}
    if any(record.person != record.patient_id for record in records):
        columns["note_id"] = list(notes)
    # A folder of .txt files keeps these in its answer key. A work list's age is one of its answers.
    told = [] if dataset.as_of else [_told(record, questions.get(record.patient_id)) for record in records]
    given = [name for name in INPUTS if any(each.get(name) is not None for each in told)]
    columns |= {name: [each.get(name) for each in told] for name in given}
    columns |= {name: [record.key[name] for record in records] for name in scoring.fields}
    accepted = [presentation.accepted_cells(record.accepted) for record in records]
    for rows in (accepted, [record.audit for record in records]):
        for name in dict.fromkeys(name for row in rows for name in row):
            columns.setdefault(name, [row.get(name) for row in rows])
    return {
        "id": digest("\n".join([*(source.sha256 for source in dataset.sources), *scoring.fields, *notes]))[
            :20
        ],
        "file": file_name(f"{scoring.task.name}-key-corrected") + ".csv",
        "form": msgspec.to_builtins(scoring.task.form(scoring.fields)),
        "columns": list(columns.items()),
        "rests_on": [
            (name, on) for name, on in presentation.accepted_from.items() if name not in scoring.fields
        ],
        "free_text": [name for name in scoring.fields if scoring.task.fields[name].free_text],
        "log": CORRECTIONS,
    }


def _told(record: Record, questions: Questions | None) -> Mapping[str, object]:
    """Only what the files gave: more would rename the cassettes of a later run with this answer key."""
    if questions is None:
        return record.inputs
    return {
        name: value for name, value in questions.note.inputs.items() if name not in questions.note.inferred
    }

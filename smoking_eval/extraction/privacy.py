"""Notes and values as `--private` shows them."""

import dataclasses
from collections.abc import Sequence

import msgspec

from smoking_eval.extraction.notes import LabelledNote, Note
from smoking_eval.extraction.task import Task
from smoking_eval.files.hashing import digest
from smoking_eval.run.manifest import Manifest
from smoking_eval.run.records import Record, Value, Values

# The column is free text, so anything else might be a name or a remark.
_PLAIN_SEXES = (None, "female", "male", "unknown")


def dataset_name(manifest: Manifest) -> str:
    """A dataset is named after its file or folder, which may be named after a patient."""
    return "private dataset" if manifest.private and not manifest.dataset.bundled else manifest.dataset.name


def pseudonym(note: Note) -> str:
    return "N" + digest(f"{note.id}\n{note.text}")[:12]


def disguise(notes: Sequence[LabelledNote], cluster_by: str | None) -> list[LabelledNote]:
    """Pseudonyms for ids, and no audit column but the cluster's, whose values become numbers.

    A pseudonym hashes the note with the id. It is the same in every run, and trying every possible record
    number does not undo it.
    """
    people: dict[str, str] = {}
    groups: dict[str, str] = {}
    disguised = []
    for labelled in notes:
        note, audit = labelled.note, {}
        name = pseudonym(note)
        if cluster_by:
            group = labelled.audit[cluster_by]
            audit[cluster_by] = group and groups.setdefault(group, f"group {len(groups) + 1}")
        shown = dataclasses.replace(
            note,
            id=name,
            patient_id=people.setdefault(note.patient_id, name),
            sex=note.sex if note.sex in _PLAIN_SEXES else "other",
        )
        disguised.append(dataclasses.replace(labelled, note=shown, audit=audit))
    return disguised


def hide_text(task: Task, values: Values, note: Note) -> Values:
    """Free text may quote the note, so it becomes a code. Two codes are equal just when the texts match."""
    return {
        name: _code(value, note) if task.fields[name].free_text else value for name, value in values.items()
    }


def hide_record_text(task: Task, record: Record, note: Note) -> Record:
    if not any(field.free_text for field in task.fields.values()):
        return record
    return msgspec.structs.replace(
        record,
        key=hide_text(task, record.key, note),
        raw=record.raw and hide_text(task, record.raw, note),
        prediction=record.prediction and hide_text(task, record.prediction, note),
        options={
            name: [hide_text(task, {name: value}, note)[name] for value in offered]
            for name, offered in record.options.items()
        },
    )


def _code(value: Value, note: Note) -> Value:
    if isinstance(value, list):
        return sorted(str(_code(item, note)) for item in value)
    return "T" + digest(f"{value.casefold()}\n{note.text}")[:12] if isinstance(value, str) else value

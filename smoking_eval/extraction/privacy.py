"""Patients as `--private` shows them."""

import dataclasses
from collections.abc import Sequence

from smoking_eval.extraction.notes import LabelledNote
from smoking_eval.files.hashing import digest
from smoking_eval.run.manifest import Manifest

# The column is free text, so anything else might be a name or a remark.
_PLAIN_SEXES = (None, "female", "male", "unknown")


def dataset_name(manifest: Manifest) -> str:
    """A dataset is named after its file or folder, which may be named after a patient."""
    hidden = manifest.private and not manifest.dataset.bundled
    return "private dataset" if hidden else manifest.dataset.name


def disguise(patients: Sequence[LabelledNote], cluster_by: str | None) -> list[LabelledNote]:
    """Pseudonyms for ids, and no audit column but the cluster's, whose values become numbers.

    A pseudonym hashes the note with the id. It is the same in every run, and trying every possible record
    number does not undo it.
    """
    people: dict[str, str] = {}
    groups: dict[str, str] = {}
    disguised = []
    for patient in patients:
        pseudonym = "N" + digest(f"{patient.id}\n{patient.note.text}")[:12]
        audit = {}
        if cluster_by:
            group = patient.audit[cluster_by]
            audit[cluster_by] = group and groups.setdefault(group, f"group {len(groups) + 1}")
        person = people.setdefault(patient.person, pseudonym)
        note = (
            patient.note
            if patient.note.sex in _PLAIN_SEXES
            else dataclasses.replace(patient.note, sex="other")
        )
        disguised.append(dataclasses.replace(patient, id=pseudonym, person=person, note=note, audit=audit))
    return disguised

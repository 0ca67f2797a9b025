"""Patients as `--private` shows them."""

import dataclasses
from collections.abc import Sequence

from smoking_eval.files.hashing import digest
from smoking_eval.suites.smoking.patients import Patient


def disguise(patients: Sequence[Patient], cluster_by: str | None) -> list[Patient]:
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
        disguised.append(dataclasses.replace(patient, id=pseudonym, person=person, audit=audit))
    return disguised

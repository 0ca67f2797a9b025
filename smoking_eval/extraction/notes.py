"""Notes, and the patients and datasets that pair them with an answer key."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from smoking_eval.tasks.smoking.fields import Values

TEN_FIELDS = "ten_fields"
ACCEPTED_RANGES = "accepted_ranges"
INPUTS = ("age", "sex", "encounter_date")  # what a Note holds beside its text


@dataclass(frozen=True)
class Note:
    """All that a provider may see of a patient."""

    text: str
    age: int | None = None
    sex: str | None = None
    encounter_date: date | None = None


@dataclass(frozen=True)
class LabelledNote:
    """One note with its answers."""

    id: str  # `note_id` where the files have one, else `patient_id`
    person: str  # `patient_id`, which several notes may share
    note: Note
    key: Values  # the scored fields only
    # What else the key accepts: "pack_years" and "quit_year" as [min, max] or None, and each
    # guideline as a list of decisions.
    accepted: dict[str, Any] = field(default_factory=dict)
    audit: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """An input file, or a folder of notes, and the hash of its bytes."""

    role: str  # "notes" or "gold"
    path: str
    sha256: str


@dataclass(frozen=True)
class Dataset:
    name: str
    patients: tuple[LabelledNote, ...]
    fields: tuple[str, ...]  # the scored fields, in the order of FIELDS
    profile: str  # TEN_FIELDS or ACCEPTED_RANGES
    sources: tuple[Source, ...]
    warnings: tuple[str, ...] = ()  # never hold note text or patient ids

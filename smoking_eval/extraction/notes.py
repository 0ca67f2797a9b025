"""Notes, and the datasets that pair them with an answer key."""

from dataclasses import dataclass, field
from datetime import date

from smoking_eval.files import markup
from smoking_eval.run.records import Accepted, Inputs, Values

INPUTS = ("age", "sex", "encounter_date")  # what a provider is told beside the text
UNDATED = "unknown"  # a death with no date


@dataclass(frozen=True)
class Note:
    text: str
    age: int | None = None
    sex: str | None = None
    encounter_date: date | None = None
    id: str = "1"  # `note_id` where the files have one, else `patient_id`
    patient_id: str = "1"  # which several notes may share
    # No provider is told these two.
    birth_date: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD
    died: str | None = None  # such a date, or UNDATED
    # The inputs that the first release left empty. Its recordings are named without them.
    inferred: tuple[str, ...] = ()

    @property
    def readable(self) -> str:
        """The text without markup, which evidence points into. Providers are given the text as it is."""
        return markup.readable(self.text)

    @property
    def inputs(self) -> Inputs:
        visit = self.encounter_date.isoformat() if self.encounter_date else None
        return {"age": self.age, "sex": self.sex, "encounter_date": visit}


@dataclass(frozen=True)
class Patient:
    birth_date: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD
    sex: str | None = None
    died: str | None = None  # such a date, or UNDATED


@dataclass(frozen=True)
class LabelledNote:
    """A note with its row of the answer key, which no provider sees."""

    note: Note
    key: Values  # the scored fields only
    accepted: Accepted = field(default_factory=dict)
    audit: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """An input file, or a folder of notes, and the hash of its bytes."""

    role: str  # "notes", "gold" or "patients"
    path: str
    sha256: str


@dataclass(frozen=True)
class Dataset:
    name: str
    notes: tuple[LabelledNote, ...]
    fields: tuple[str, ...]  # the scored fields, in the task's order
    profile: str  # which kind of answer key it has
    sources: tuple[Source, ...]
    warnings: tuple[str, ...] = ()  # never hold note text or patient ids
    remarks: tuple[str, ...] = ()  # which columns were taken for what, and the like
    charted: tuple[Note, ...] = ()  # under --per-patient, the notes as the files have them
    unlabelled: int = 0  # notes that --labelled-only left out

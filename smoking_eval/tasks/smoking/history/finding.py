"""What one note, or one row of structured history, adds to its patient's history."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

import msgspec
from msgspec.structs import replace

from smoking_eval.extraction.findings import SKIPPED, findings
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.privacy import pseudonym
from smoking_eval.extraction.questions import Questions
from smoking_eval.files.plain import one_line, printable
from smoking_eval.run.records import Prediction, Values

LONGEST_QUOTE = 400


class Total(msgspec.Struct, frozen=True, array_like=True):
    """Pack-years. `value` is the figure to show, and the truth lies from `low` to `high`."""

    value: float
    low: float
    high: float | None  # None for "at least"

    @property
    def top(self) -> float:
        return math.inf if self.high is None else self.high

    def __str__(self) -> str:
        if self.high is None:
            return f"at least {self.low:g}"
        if self.low == self.high:
            return f"{self.value:g}"
        return f"{self.low:g} to {self.high:g}" if self.low else f"at most {self.high:g}"


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    patient_id: str
    note_id: str
    day: date | None = None
    status: str = "unknown"
    total: Total | None = None
    packs_per_day: float | None = None
    quit_date: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD, like the next two
    birth_date: str | None = None
    died: str | None = None  # or notes.UNDATED
    age: int | None = None  # on `day`
    failed: bool = False  # the provider gave no usable answer
    doubts: str = ""  # why the note's own answer needs review
    quote: str = ""
    structured: bool = False  # a row of --history
    pseudonym: str = ""  # under --private, what stands for `note_id`

    @property
    def speaks(self) -> bool:
        """Whether it documents anything about smoking."""
        return self.status != "unknown" or bool(self.total or self.packs_per_day or self.quit_date)

    @property
    def shows_smoking(self) -> bool:
        if self.status in ("current", "former"):
            return True
        return self.status != "never" and bool(self.quit_date or (self.total and self.total.low))

    def __str__(self) -> str:
        return self.note_id if self.structured else f"note {self.note_id} ({self.day or 'undated'})"


def day_of(finding: Finding) -> date:
    """An undated note counts as older than any other."""
    return finding.day or date.min


def finding_of(
    questions: Questions, prediction: Prediction, skipped: bool = False, *, private: bool = False
) -> Finding:
    """The rate and the quote are the note reader's, whichever provider answered."""
    note, found = questions.note, findings(prediction, questions, private=private)
    # Where the export gives no age or date, the note's text may.
    inputs = questions.proposal.inputs or note.inputs
    written = inputs["encounter_date"] or ""
    day = date.fromisoformat(written) if len(written) == len("YYYY-MM-DD") else None
    read = dataclasses.replace(note, age=inputs["age"], encounter_date=day)
    finding = finding_from(read, {**found, **questions.proposal.facts})
    if skipped and finding.quote:
        finding = replace(finding, quote=f"[{SKIPPED}] {finding.quote}")
    return replace(finding, pseudonym=pseudonym(note)) if private else finding


def finding_from(note: Note, values: Values) -> Finding:
    """`values` has the names of `extract`'s columns, and `packs_per_day`."""
    given: dict[str, Any] = values
    known = Finding(
        printable(note.patient_id),
        printable(note.id),
        note.encounter_date,
        birth_date=note.birth_date,
        died=note.died,
        age=note.age,
        quote=one_line(given.get("evidence") or "", LONGEST_QUOTE),
    )
    if "error" in given:
        return replace(known, failed=True)
    status, total = given.get("smoking_status") or "unknown", _total(given)
    # In a note, a rate beside nothing else is likelier to be a relative's than the patient's.
    smoked = status in ("current", "former") or (status == "unknown" and total is not None)
    rated = smoked or (status == "unknown" and not note.text)
    return replace(
        known,
        status=status,
        total=total if smoked else None,
        packs_per_day=(given.get("packs_per_day") or None) if rated else None,
        quit_date=given.get("quit_date") if status in ("former", "unknown") else None,
        doubts=one_line(given.get("review_reasons") or "", LONGEST_QUOTE).replace("; ", ", "),
    )


def lost_note(patient_id: str, place: str) -> Finding:
    """For a patient's row of the export that could not be read."""
    row = place.rpartition(", ")[2]
    return Finding(printable(patient_id), f"in {row}", failed=True, pseudonym=f"unread {row}")


def in_order(given: Iterable[Finding]) -> list[Finding]:
    """Undated first, then by date, and a repeated note once. No trace of the given order is left."""
    distinct: dict[Finding, Finding] = {}
    # Shorter ids first, so that 9 comes before 10.
    ranked = sorted(given, key=lambda each: (day_of(each), len(each.note_id), each.note_id, repr(each)))
    for each in ranked:
        distinct.setdefault(replace(each, note_id="", pseudonym=""), each)
    return list(distinct.values())


def disguised(given: Sequence[Finding]) -> list[Finding]:
    """One patient's findings under their pseudonyms. The patient goes by that of the earliest note."""
    ordered = in_order(given)
    patient = min(ordered, key=lambda each: (each.structured, each.failed and not each.day)).pseudonym
    return [
        replace(each, patient_id=patient, note_id=each.note_id if each.structured else each.pseudonym)
        for each in ordered
    ]


def _total(given: dict[str, Any]) -> Total | None:
    value, kind = given.get("pack_years"), given.get("pack_years_kind")
    lower, upper = given.get("pack_years_lower"), given.get("pack_years_upper")
    if lower is not None and upper is not None:
        low, high = sorted((lower, upper))
        return Total((low + high) / 2 if value is None else value, low, high)
    if value is None:
        value, kind = (upper, "upper_bound") if lower is None else (lower, "lower_bound")
    if value is None:
        return None
    return Total(value, 0.0 if kind == "upper_bound" else value, None if kind == "lower_bound" else value)

"""Every patient's row, from a stream of findings of any length."""

import itertools
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from operator import attrgetter

from smoking_eval.extraction.dataset.problems import BadRow
from smoking_eval.extraction.notes import Note
from smoking_eval.files.scratch import Spool
from smoking_eval.files.sorting import sorted_on_disk
from smoking_eval.run.formats import count
from smoking_eval.tasks.smoking.eligibility import GUIDELINE_TITLES
from smoking_eval.tasks.smoking.history.finding import Finding, disguised, finding_from, lost_note
from smoking_eval.tasks.smoking.history.row import Row, priority, work_list_row


@dataclass
class Counts:
    later: int = 0  # notes and rows of history
    undated: int = 0
    failed: int = 0
    patients: int = 0
    to_review: int = 0
    ageless: int = 0
    without_notes: int = 0
    uspstf2021: Counter[str] = field(default_factory=Counter)
    acs2023: Counter[str] = field(default_factory=Counter)

    def admits(self, day: date | None, as_of: date) -> bool:
        """Whether a note of that day counts. One that does not is tallied."""
        later = day is not None and day > as_of
        self.later += later
        return not later

    def warnings(self, as_of: date) -> Iterator[str]:
        if self.later:
            yield f"Ignored {count(self.later, 'note')} dated after {as_of}, and any patient with no other"
        if self.undated:
            yield f"warning: no date for {count(self.undated, 'note')}; see --column encounter_date=NAME"
        if self.ageless:
            yield f"warning: no age for {count(self.ageless, 'patient')}; give birth dates with --patients"
        if self.failed:
            yield f"warning: no usable answer for {count(self.failed, 'note')}; review_reasons names them"
        if self.without_notes:
            yield f"warning: no note has the id of {count(self.without_notes, 'patient')} in --history"

    def totals(self, as_of: date) -> Iterator[str]:
        for name, decided in zip(GUIDELINE_TITLES.values(), (self.uspstf2021, self.acs2023), strict=True):
            yield (
                f"{name}: {decided['eligible']:,} eligible, {decided['not_eligible']:,} not eligible,"
                f" {decided['insufficient']:,} undecided"
            )
        yield f"{count(self.patients, 'patient')} as of {as_of}, {self.to_review:,} to review"


def work_list(
    findings: Iterable[Finding], as_of: date, counts: Counts, *, private: bool
) -> Generator[Row, None, None]:
    """Most actionable first. `counts` is complete once the rows are out."""
    by_patient = sorted_on_disk(_up_to(as_of, findings, counts), Finding, attrgetter("patient_id"))
    with closing(by_patient):
        yield from sorted_on_disk(_rows(by_patient, as_of, counts, private), Row, priority)


def may_be_screened(note: Note, as_of: date) -> bool:
    """False for a patient whom age or death rules out, whatever the note says."""
    return work_list_row("", [finding_from(note, {})], as_of).acs2023 != "not_eligible"


def noting_losses(rows: Iterable[Note | BadRow], findings: Spool[Finding]) -> Iterator[Note | BadRow]:
    """Passes the rows on. One that could not be read is added to `findings`, to flag its patient."""
    for row in rows:
        if isinstance(row, BadRow) and row.patient_id and not row.empty:
            findings.append(lost_note(row.patient_id, row.place))
        yield row


def _up_to(as_of: date, findings: Iterable[Finding], counts: Counts) -> Iterator[Finding]:
    for each in findings:
        if counts.admits(each.day, as_of):
            counts.undated += each.day is None and not each.failed
            counts.failed += each.failed
            yield each


def _rows(by_patient: Iterable[Finding], as_of: date, counts: Counts, private: bool) -> Iterator[Row]:
    for _, group in itertools.groupby(by_patient, attrgetter("patient_id")):
        findings = list(group)
        findings = disguised(findings) if private else findings
        row = work_list_row(findings[0].patient_id, findings, as_of)
        counts.patients += 1
        counts.to_review += row.needs_review
        counts.without_notes += all(each.structured for each in findings)
        counts.ageless += row.age is None
        counts.uspstf2021[row.uspstf2021] += 1
        counts.acs2023[row.acs2023] += 1
        yield row

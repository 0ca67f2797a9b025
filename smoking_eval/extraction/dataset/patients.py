"""Birth dates, sex and deaths, from tables with a row a patient; and the dates of FHIR encounters."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import ENCOUNTERS, PATIENTS, ReadOptions
from smoking_eval.extraction.dataset.ids import id_form, same_id
from smoking_eval.extraction.dataset.parts import SheetParts
from smoking_eval.extraction.dataset.people import NOBODY, merged, unread_deaths, with_patient
from smoking_eval.extraction.dataset.problems import BadRow, Tally
from smoking_eval.extraction.notes import UNDATED, Note, Patient
from smoking_eval.files import fhir
from smoking_eval.files.scratch import scratch_database
from smoking_eval.files.table import Table
from smoking_eval.run.formats import count

if TYPE_CHECKING:
    import sqlite3

_SCHEMA = """
CREATE TABLE patients (form TEXT, id TEXT, birth TEXT, sex TEXT, died TEXT, PRIMARY KEY (form, id))
WITHOUT ROWID;
CREATE TABLE encounters (id TEXT PRIMARY KEY, day TEXT) WITHOUT ROWID;
"""


class Register:
    """What an export's other files say, looked up on disk however large they are."""

    def __init__(self, stack: ExitStack, options: ReadOptions) -> None:
        self._stack, self._options = stack, options
        self._files: list[Path] = []
        self._has_encounters = False
        self._unlisted = self._rough_ages = 0
        self._doubts = Tally()
        self._warnings: list[str] = []
        self.remarks: list[str] = []

    @cached_property
    def _database(self) -> "sqlite3.Connection":
        """Opened on first use, since most datasets have no such files."""
        return self._stack.enter_context(scratch_database(_SCHEMA))

    def add_patients(self, paths: Sequence[Path], *, named: bool = False) -> None:
        """A file that was only found beside the notes, and not `named`, may be about something else."""
        for path in paths:
            parts = SheetParts(path, PATIENTS, self._options)
            sample = parts.sample
            if not (sample.table.rows or sample.table.unreadable or self._options.patients or named):
                continue
            sample.require_id()
            if not any(name in sample for name in PATIENTS.needed):
                sample.complain_of_missing("column of birth dates, sex or deaths", "birth_date")
            if sample.refusals and not (self._options.patients or named):
                self._warnings.append(f"{path}: not read, since it lacks ids, or birth dates, sex and deaths")
                continue
            self._files.append(path)
            _ = sample.ids, sample.people
            if refusals := sample.refusals + sample.ambiguous_doubts:
                raise InputError(*refusals)
            self.remarks += sample.columns_taken()
            self._warnings += (*sample.table.warnings, *unread_deaths(sample))
            # OMOP's DEATH lists only the dead.
            all_dead = path.name.lower().startswith("death")
            for sheet in parts:
                for index, (name, patient) in enumerate(
                    zip(sheet.ids["patient_id"], sheet.people, strict=True)
                ):
                    try:
                        if name:
                            self._add(name, merged(patient, Patient(died=UNDATED)) if all_dead else patient)
                    except ValueError as error:
                        sheet.doubt(f"the patient {error}; the first is kept", index)
                self._doubts.add(*sheet.bad_rows.values(), *sheet.doubts)

    def add_encounters(self, paths: Sequence[Path]) -> None:
        for sheet in (sheet for path in paths for sheet in SheetParts(path, ENCOUNTERS, self._options)):
            if sheet.table.rows and "patient_id" in sheet and "encounter_date" in sheet:
                self._has_encounters = True
                rows = zip(sheet.cells("patient_id"), sheet.cells("encounter_date"), strict=True)
                self._database.executemany("INSERT OR IGNORE INTO encounters VALUES (?, ?)", rows)

    def date_notes(self, table: Table) -> None:
        """A FHIR note with no period of its own has its encounter's, rather than the day it was indexed."""
        if not self._has_encounters or fhir.VISIT not in table.header:
            return
        visit, at = table.header.index(fhir.VISIT), table.header.index("encounter_date")
        for index, row in enumerate(table.rows):
            for (day,) in self._database.execute("SELECT day FROM encounters WHERE id = ?", (row[visit],)):
                table.rows[index] = [*row[:at], day or row[at], *row[at + 1 :]]

    def require_match(self, ids: Iterable[str | None]) -> None:
        if self._options.patients and not any(name and self.find(name) for name in ids):
            raise InputError(
                f"{self._options.patients}: none of its patients has a note; if another column holds the"
                " ids, pass --column patient_id=NAME"
            )

    def complete(self, note: Note, own: Patient, place: Callable[[], str]) -> Note:
        """The note with what its own row, and the patients' files, say of its patient."""
        listed = self.find(note.patient_id) if self._files else NOBODY
        self._unlisted += listed is None
        try:
            note = with_patient(note, merged(own, listed or NOBODY))
        except ValueError as error:
            cause = f"the patient {error}, so no age is worked out"
            self._doubts.add(BadRow(place(), cause, cause))
            return dataclasses.replace(note, died=own.died or (listed or NOBODY).died)
        self._rough_ages += "age" in note.inferred and len(note.birth_date or "") < len("YYYY-MM-DD")
        return note

    def warnings(self) -> list[str]:
        found = [*self._warnings, *self._doubts.lines()]
        if self._unlisted:
            found.append(f"{self._files[0]}: no row for the patient of {count(self._unlisted, 'note')}")
        if self._rough_ages:
            found.append(
                f"the age in {count(self._rough_ages, 'note')} comes from a birth date with no day, and may"
                " be a year too high"
            )
        return found

    def _add(self, name: str, patient: Patient) -> None:
        row = (id_form(name), name)
        insert = "INTO patients VALUES (?, ?, ?, ?, ?)"
        if not self._database.execute(f"INSERT OR IGNORE {insert}", (*row, *vars(patient).values())).rowcount:
            both = merged(self.find(name) or NOBODY, patient)
            self._database.execute(f"REPLACE {insert}", (*row, *vars(both).values()))

    def find(self, name: str) -> Patient | None:
        if not self._files:
            return None
        rows = self._database.execute("SELECT * FROM patients WHERE form = ?", (id_form(name),)).fetchall()
        for _, listed, *facts in rows:
            if listed == name or (len(rows) == 1 and same_id(listed, name)):
                return Patient(*facts)
        return None


@contextmanager
def open_register(options: ReadOptions) -> Iterator[Register]:
    with ExitStack() as stack:
        yield Register(stack, options)

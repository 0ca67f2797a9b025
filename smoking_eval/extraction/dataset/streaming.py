"""Notes one at a time, in memory that does not grow with their number."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from smoking_eval.errors import InputError, StorageError
from smoking_eval.extraction.dataset.columns import (
    BIRTH_PARTS,
    LIFE,
    MAPPED,
    NOTE,
    NOTE_COLUMNS,
    NOTES,
    ReadOptions,
)
from smoking_eval.extraction.dataset.doubts import unread_columns
from smoking_eval.extraction.dataset.exports import each_name, find_export
from smoking_eval.extraction.dataset.matching import complain_of_duplicate, id_column
from smoking_eval.extraction.dataset.notes import (
    EmptyNoteError,
    and_others,
    no_notes_in,
    note_text,
    read_note_file,
)
from smoking_eval.extraction.dataset.parts import SheetParts
from smoking_eval.extraction.dataset.patients import Register, open_register
from smoking_eval.extraction.dataset.people import NOBODY, unread_deaths
from smoking_eval.extraction.dataset.problems import BadRow, Tally, counted
from smoking_eval.extraction.dataset.redcap import has_rows_by_form
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.dataset.unscored import dataset_notes, lone_note
from smoking_eval.extraction.notes import Note
from smoking_eval.files.plain import one_line
from smoking_eval.files.scratch import scratch_database
from smoking_eval.run.evaluation import Say

if TYPE_CHECKING:
    import sqlite3

Row = Note | BadRow
_SCHEMA = """
CREATE TABLE ids (id TEXT PRIMARY KEY, file INTEGER, number INTEGER) WITHOUT ROWID;
CREATE TABLE names (name BLOB PRIMARY KEY) WITHOUT ROWID;
"""


def _ignore(_: str) -> None:
    pass


def stream_notes(
    source: Path | None, options: ReadOptions, say: Say = _ignore, *, warn: Say | None = None
) -> Iterator[Row]:
    """A table, a folder, one .txt file, or standard input for None.

    This call itself raises InputError for a file that is ambiguous or unreadable as a whole. `say` is told
    which columns were taken, and the warnings too unless there is a `warn`; some come after the last note.
    """
    rows = _Reading(options, say, warn or (lambda line: say(f"warning: {line}"))).rows(source)
    return chain(list(islice(rows, 1)), rows)


def load_notes(source: Path | None, options: ReadOptions, warnings: list[str] | None = None) -> list[Note]:
    """All of `stream_notes` at once. Any bad row is refused."""
    bad = Tally()
    warn = _ignore if warnings is None else warnings.append
    notes = list(good_notes(stream_notes(source, options, warn=warn), bad))
    if bad:
        raise InputError(*bad.lines())
    return notes


def good_notes(rows: Iterator[Row], bad: Tally) -> Iterator[Note]:
    """Adds the others to `bad`, and raises InputError if there are only those."""
    found = False
    for row in rows:
        if isinstance(row, BadRow):
            bad.add(row)
        else:
            found = True
            yield row
    if not found:
        raise InputError(*bad.lines())


class _Reading:
    _register: Register
    _seen: "sqlite3.Connection"

    def __init__(self, options: ReadOptions, say: Say, warn: Say) -> None:
        self._options, self._say, self._warn = options, say, warn
        self._files: list[SheetParts] = []
        self._rows_read = 0

    def rows(self, source: Path | None) -> Iterator[Row]:
        with ExitStack() as stack:
            self._register = stack.enter_context(open_register(self._options))
            self._seen = stack.enter_context(scratch_database(_SCHEMA))
            # A table is read twice, which a pipe does not allow.
            path = _copy(source, stack) if source is None or source.is_fifo() else source
            yield from self._rows(path, str(source) if source else "standard input")
            for warning in self._register.warnings():
                self._warn(warning)

    def _rows(self, path: Path, where: str) -> Iterator[Row]:
        options, register = self._options, self._register
        warnings: list[str] = []
        if path.is_dir():
            path, whole = dataset_notes(path, options, warnings, self._say)
            where = str(path)
        else:
            whole = lone_note(path, where, options, warnings)
        for warning in warnings:
            self._warn(warning)
        if whole and path.is_dir():
            yield from whole
            return
        export = find_export(path, options.patients)
        if whole or not export.notes:
            register.add_patients(export.patients)
            for row in whole or self._text_files(path):
                yield row if isinstance(row, BadRow) else register.complete(row, NOBODY, lambda: where)
            return
        self._files = [self._open(each, where if each == path else str(each)) for each in export.notes]
        samples = {at: file.sample for at, file in zip(export.notes, self._files, strict=True)}
        mixed = [at for at, sample in samples.items() if sample.table.has_patients]
        register.add_patients(export.patients or mixed)
        register.add_patients([at for at, sample in samples.items() if _has_rows_of_people(sample)])
        register.add_encounters(export.encounters)
        yield from self._tables(where)

    def _open(self, path: Path, where: str) -> SheetParts:
        parts = SheetParts(path, NOTES, self._options, where)
        sample = parts.sample
        sample.require(NOTE)
        if self._options.by_patient:
            sample.require("patient_id")
        for ours, theirs in self._options.columns.items():
            # The patients' file may be the one that has it.
            shared = self._options.patients and ours in ("patient_id", "sex")
            shared = shared or ours in self._options.mapped_elsewhere
            if ours in NOTE_COLUMNS and sample.ranks.get(ours) != MAPPED and not shared:
                sample.complain(f"--column {ours}={one_line(theirs)}: there is no such column")
        _ = sample.ids, sample.inputs, sample.read(NOTE, str)
        if sample.refusals:
            raise InputError(*sample.problems)
        return parts

    def _tables(self, where: str) -> Iterator[Row]:
        sheets = chain.from_iterable(self._files)
        self._register.require_match(
            name for sheet in sheets for name in sheet.ids.get("patient_id", sheet.ids.get("note_id", ()))
        )
        first = self._files[0].sample
        for remark in (*first.columns_taken(), *self._register.remarks):
            self._say(remark)
        undated = [] if "encounter_date" in first else unread_columns(first, ["encounter_date"])
        warnings = (warning for file in self._files for warning in file.sample.table.warnings)
        for warning in dict.fromkeys((*warnings, *undated, *unread_deaths(first))):
            self._warn(warning)
        if self._options.to_label and not first.ids:
            self._warn(
                f"{where}: no id column, so notes are numbered from 1, and each counts as a patient. Scoring"
                " needs ids: add a note_id column before labelling, or pass --column note_id=NAME"
            )
        counts: Counter[str] = Counter()
        doubts = Tally()
        for number, file in enumerate(self._files):
            for sheet in file:
                yield from self._notes(sheet, number)
                counts += sheet.table.counts
                doubts.add(*sheet.doubts)
        for remark in counted(where, counts):
            self._say(remark)
        for warning in doubts.lines():
            self._warn(warning)

    def _notes(self, sheet: Sheet, file: int) -> Iterator[Row]:
        self._register.date_notes(sheet.table)
        column = id_column(sheet)
        column = None if self._options.by_patient and column == "patient_id" else column
        start, self._rows_read = self._rows_read + 1, self._rows_read + len(sheet)
        names = sheet.ids[column] if column else [str(start + index) for index in range(len(sheet))]
        people = sheet.ids.get("patient_id", names)
        inputs, patients = sheet.inputs, sheet.people
        if column:
            names = self._distinct(sheet, column, file)
        texts, errors = sheet.try_to_read(NOTE, note_text)
        empty = {at for at, error in errors.items() if isinstance(error, EmptyNoteError)}
        sheet.checked(NOTE, texts, errors)
        bad = sheet.bad_rows
        yield from (bad[number] for number, _ in sheet.table.unreadable)
        new = tuple(name for name in inputs if sheet.is_new(name))
        rows = zip(sheet.table.numbers, texts, *inputs.values(), names, people, patients, strict=True)
        for index, (number, text, age, sex, visit, name, person, patient) in enumerate(rows):
            if row := bad.get(number):
                yield BadRow(row.place, row.cause, row.kind, person, index in empty)
            else:
                note = Note(text, age, sex, visit, name, person, inferred=new)
                yield self._register.complete(note, patient, partial(sheet.place, index))

    def _distinct(self, sheet: Sheet, column: str, file: int) -> list[str | None]:
        """The ids. A repeated one is a problem or, where notes are grouped by patient, told apart."""
        names, numbers = list(sheet.ids[column]), sheet.table.numbers
        rows = [(name, file, number) for name, number in zip(names, numbers, strict=True) if name]
        if self._seen.executemany("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)", rows).rowcount == len(rows):
            return names
        for index, name in enumerate(names):
            for at, number in self._seen.execute("SELECT file, number FROM ids WHERE id = ?", (name,)):
                if (at, number) == (file, numbers[index]):
                    continue
                if self._options.by_patient:
                    names[index] = f"{name} again ({self._rows_read - len(names) + index + 1})"
                else:
                    table = self._files[at].sample.table
                    first = f"{table.unit} {number}" if at == file else table.place(number)
                    complain_of_duplicate(sheet, column, index, first)
        return names

    def _text_files(self, folder: Path) -> Iterator[Row]:
        # Sorted on disk. As bytes, since a file's name need not be valid text.
        names = ((name.encode("utf-8", "surrogatepass"),) for name in each_name(folder, ".txt"))
        if not self._seen.executemany("INSERT INTO names VALUES (?)", names).rowcount:
            raise no_notes_in(folder)
        guessed, first = 0, ""
        for index, (stored,) in enumerate(self._seen.execute("SELECT name FROM names ORDER BY name")):
            warnings: list[str] = []
            file = read_note_file(
                folder / stored.decode("utf-8", "surrogatepass"), index, self._options, warnings
            )
            guessed, first = guessed + len(warnings), first or "".join(warnings)
            if not self._seen.execute(
                "INSERT OR IGNORE INTO ids VALUES (?, 0, 0)", (ascii(file.id),)
            ).rowcount:
                yield file.duplicate
            else:
                yield file.problem or Note(file.text or "", id=file.id, patient_id=file.id)
        if guessed:
            self._warn(and_others(first, guessed))


def _has_rows_of_people(sample: Sheet) -> bool:
    """REDCap gives a record's birth and death once, in a row of another form or event than its notes."""
    has_life = any(name in sample for name in (*LIFE, *BIRTH_PARTS))
    return has_life and "patient_id" in sample and has_rows_by_form(sample)


def _copy(pipe: Path | None, stack: ExitStack) -> Path:
    """Of a pipe or standard input, from which a note by itself has the id 1."""
    try:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / (pipe.name if pipe else "1")
        with path.open("wb") as copy:
            shutil.copyfileobj(stack.enter_context(pipe.open("rb")) if pipe else sys.stdin.buffer, copy)
    except OSError as error:
        raise StorageError(
            f"cannot keep standard input in a temporary file: {error.strerror or error}"
        ) from None
    return path

"""Notes from a table or a folder of text files, before any key is joined to them."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import NOTE, NOTES, ReadOptions
from smoking_eval.extraction.dataset.exports import files_in, find_export
from smoking_eval.extraction.dataset.opening import open_sheets
from smoking_eval.extraction.dataset.patients import open_register
from smoking_eval.extraction.dataset.problems import BadRow, Tally
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.files.hashing import digest, digest_json
from smoking_eval.files.table import Nested
from smoking_eval.files.text import DEFAULT, decode, read_bytes, too_large, unix_lines

MAX_NOTE_CHARACTERS = 1_000_000
MAX_NOTE_BYTES = 4 * MAX_NOTE_CHARACTERS
_NULL_NOTES = ("", "NA", "N/A", "#N/A", "NULL", "null", "nan", "NaN", "\\N")


class EmptyNoteError(ValueError):
    pass


@dataclass
class Notes:
    """Parallel lists, one entry a note. A text is None where it has a problem."""

    where: str
    sha256: str
    texts: list[str | None]
    place: Callable[[int], str]
    sheet: Sheet | None = None
    names: list[str] = field(default_factory=list)  # of the files, for a folder
    file_problems: Tally = field(default_factory=Tally)
    warnings: list[str] = field(default_factory=list)  # about how the files were read

    remarks: list[str] = field(default_factory=list)
    patient_files: list[Path] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return self.sheet.problems if self.sheet is not None else self.file_problems.lines()

    def given(self, name: str, index: int) -> Any:
        return self.sheet.inputs[name][index] if self.sheet is not None else None


def note_text(raw: str) -> str:
    """The same text however the file was saved, so that saving it again changes no request."""
    if len(raw) > MAX_NOTE_CHARACTERS:
        raise ValueError(f"is longer than the limit of {MAX_NOTE_CHARACTERS:,} characters")
    if isinstance(raw, Nested):
        raise ValueError("is a JSON list or object, not text")
    text = unix_lines(raw).replace("\0", "").strip()
    if text in _NULL_NOTES:
        raise EmptyNoteError("is empty")
    if text in ("#NAME?", "#VALUE!", "#REF!", "#UNCALCULATED!"):
        raise ValueError("is a spreadsheet's error, not a note")
    return unicodedata.normalize("NFC", text)


def read_notes(path: Path, options: ReadOptions) -> Notes:
    """To be joined to an answer key, so a table must have ids."""
    export = find_export(path, options.patients)
    if not export.notes:
        notes = _from_folder(path, options)
        notes.patient_files = export.patients
        return notes
    sheet = open_sheets(export.notes, str(path), NOTES, options)
    if export.encounters:
        with open_register(options) as register:
            register.add_encounters(export.encounters)
            register.date_notes(sheet.table)
    sheet.require(NOTE)
    _ = sheet.ids, sheet.inputs  # so that their problems are listed, whatever else stops the load
    texts = sheet.read(NOTE, note_text)
    sheet.require_id()
    return Notes(
        sheet.table.where,
        sheet.sha256,
        texts,
        sheet.place,
        sheet,
        warnings=sheet.table.warnings,
        patient_files=export.patients or (export.notes if sheet.table.has_patients else []),
    )


def file_place(paths: list[Path], index: int, options: ReadOptions) -> str:
    return _place(paths[index], index, options)


def _place(path: Path, index: int, options: ReadOptions) -> str:
    """A file's name is a patient's id."""
    return f"{path.parent}, file {index + 1} by name" if options.private else str(path)


@dataclass
class NoteFile:
    id: str
    place: str
    data: bytes = b""
    text: str | None = None
    problem: BadRow | None = None

    @property
    def duplicate(self) -> BadRow:
        return BadRow(self.place, "another file has the same id", "duplicate")


def read_note_file(path: Path, index: int, options: ReadOptions, warnings: list[str]) -> NoteFile:
    file = NoteFile(unicodedata.normalize("NFC", path.stem).strip(), _place(path, index, options))
    try:
        file.data = read_bytes(path, MAX_NOTE_BYTES)
        file.text = note_text(decode(file.data, file.place, options.encoding, warnings))
    except InputError as error:
        cause = str(error).removeprefix(f"{path}: ").removeprefix(f"{file.place}: ")
        file.problem = BadRow(file.place, cause, cause, file.id)
    except ValueError as error:
        file.problem = BadRow(
            file.place, f"the note {error}", str(error), file.id, isinstance(error, EmptyNoteError)
        )
    return file


def no_notes_in(folder: Path) -> InputError:
    return InputError(f"{folder}: the folder has no .txt files, and no export's table of notes")


def and_others(warning: str, files: int) -> str:
    """One warning for all the files of a folder that earned it."""
    return warning + f" (and {files - 1:,} more in this folder)" * (files > 1)


def _from_folder(folder: Path, options: ReadOptions) -> Notes:
    paths = files_in(folder, ".txt")
    if not paths:
        raise no_notes_in(folder)
    notes = Notes(str(folder), "", [], lambda index: file_place(paths, index, options))
    hashes: dict[str, str] = {}
    size = 0
    for index, path in enumerate(paths):
        file = read_note_file(path, index, options, notes.warnings)
        if file.id in hashes:
            notes.file_problems.add(file.duplicate)
        if file.problem:
            notes.file_problems.add(file.problem)
        if (size := size + len(file.data)) > DEFAULT:
            raise too_large(str(folder), DEFAULT)
        hashes[file.id] = digest(file.data)
        notes.names.append(file.id)
        notes.texts.append(file.text)
    notes.warnings = [and_others(first, len(notes.warnings)) for first in notes.warnings[:1]]
    notes.sha256 = digest_json(hashes)
    return notes

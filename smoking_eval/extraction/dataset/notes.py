"""Notes from a table or a folder of text files, before any key is joined to them."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import NOTE, NOTES, ReadOptions
from smoking_eval.extraction.dataset.sheet import Sheet, open_sheet
from smoking_eval.files.hashing import digest, digest_json
from smoking_eval.files.table import Nested
from smoking_eval.files.text import DEFAULT, decode, read_bytes, too_large, unix_lines

MAX_NOTE_CHARACTERS = 1_000_000
MAX_NOTE_BYTES = 4 * MAX_NOTE_CHARACTERS
_NULL_NOTES = ("", "NA", "N/A", "#N/A", "NULL", "null", "nan", "NaN", "\\N")


@dataclass
class Notes:
    """Parallel lists, one entry a note. A text is None where it has a problem."""

    where: str
    sha256: str
    texts: list[str | None]
    place: Callable[[int], str]
    sheet: Sheet | None = None
    names: list[str] = field(default_factory=list)  # of the files, for a folder
    file_problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about how the files were read

    @property
    def problems(self) -> list[str]:
        return self.sheet.problems if self.sheet is not None else self.file_problems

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
        raise ValueError("is empty")
    if text in ("#NAME?", "#VALUE!", "#REF!", "#UNCALCULATED!"):
        raise ValueError("is a spreadsheet's error, not a note")
    return unicodedata.normalize("NFC", text)


def read_notes(path: Path, options: ReadOptions) -> Notes:
    if path.is_dir():
        return _from_folder(path, options)
    return from_sheet(open_sheet(path, NOTES, options))


def from_sheet(sheet: Sheet) -> Notes:
    if NOTE not in sheet:
        sheet.complain_of_missing(f"{NOTE} column", NOTE)
    _ = sheet.ids, sheet.inputs  # so that their problems are listed, whatever else stops the load
    return Notes(
        sheet.table.where,
        sheet.sha256,
        sheet.read(NOTE, note_text),
        sheet.place,
        sheet,
        warnings=sheet.table.warnings,
    )


def files_in(folder: Path, suffix: str) -> list[Path]:
    """In the order of their names, less the hidden files that editors and macOS leave."""
    try:
        paths = [path for path in folder.iterdir() if path.name.lower().endswith(suffix)]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror or error}") from None
    return sorted(
        (path for path in paths if not path.name.startswith((".", "~$"))), key=lambda path: path.name
    )


def file_place(paths: list[Path], index: int, options: ReadOptions) -> str:
    """A file's name is a patient's id."""
    return f"{paths[index].parent}, file {index + 1} by name" if options.private else str(paths[index])


def _from_folder(folder: Path, options: ReadOptions) -> Notes:
    paths = files_in(folder, ".txt")
    if not paths:
        raise InputError(f"{folder}: the folder has no .txt files")
    notes = Notes(str(folder), "", [], lambda index: file_place(paths, index, options))
    notes.names = [unicodedata.normalize("NFC", path.stem).strip() for path in paths]
    hashes: dict[str, str] = {}
    size = 0
    for index, (path, name) in enumerate(zip(paths, notes.names, strict=True)):
        text = None
        if name in hashes:
            notes.file_problems.append(f"{notes.place(index)}: another file has the same id")
        try:
            data = read_bytes(path, MAX_NOTE_BYTES)
            size += len(data)
            hashes[name] = digest(data)
            text = note_text(decode(data, notes.place(index), options.encoding, notes.warnings))
        except InputError as error:
            notes.file_problems.append(str(error).replace(str(path), notes.place(index)))
        except ValueError as error:
            notes.file_problems.append(f"{notes.place(index)}: the note {error}")
        if size > DEFAULT:
            raise too_large(str(folder), DEFAULT)
        notes.texts.append(text)
    if len(notes.warnings) > 1:
        notes.warnings = [f"{notes.warnings[0]} (and {len(notes.warnings) - 1:,} more in this folder)"]
    notes.sha256 = digest_json(hashes)
    return notes

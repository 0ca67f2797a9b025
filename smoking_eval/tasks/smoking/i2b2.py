"""A folder of i2b2 2014 cardiac risk files, as notes and as a key for `smoking_status`."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import ReadOptions
from smoking_eval.extraction.dataset.exports import files_in
from smoking_eval.extraction.dataset.notes import file_place, note_text
from smoking_eval.extraction.notes import Dataset, LabelledNote, Note, Source
from smoking_eval.files.hashing import digest_json
from smoking_eval.files.plain import one_line
from smoking_eval.suites.i2b2.documents import Document, read_document
from smoking_eval.tasks.smoking.fields import TEN_FIELDS

T = TypeVar("T")
# `ever` cannot settle between current and former, which the policy calls unknown.
_STATUSES = {
    "current": "current",
    "past": "former",
    "ever": "unknown",
    "never": "never",
    "unknown": "unknown",
}
_TAG_COLUMN = "i2b2_status"
_UNTAGGED = "no tag"
_FILE_STEM = re.compile(r"(([0-9]+)-[0-9]{2}).*")
# The corpus shifts its dates far into the future, so any year will do.
_RECORD_DATE = re.compile(r"\s*record date:\s*([0-9]{4}-[0-9]{2}-[0-9]{2})\b", re.IGNORECASE)


def load_i2b2(folder: Path, options: ReadOptions) -> Dataset:
    documents = _read(folder, options, lambda document: _tagged_status(document, options))
    untagged = sum(tag == _UNTAGGED for _, tag in documents)
    if untagged == len(documents):
        raise InputError(f"{folder}: no file has a SMOKER tag; give the gold files of the cardiac risk track")
    labelled = tuple(
        LabelledNote(
            note,
            {"smoking_status": _STATUSES.get(tag, "unknown")},
            audit={_TAG_COLUMN: tag},
        )
        for note, tag in documents
    )
    doubts = {
        "no SMOKER tag": untagged,
        "the SMOKER status ever": sum(tag == "ever" for _, tag in documents),
    }
    warnings = tuple(
        f"{folder}: files with {doubt} are scored as unknown ({count:,} of {len(documents):,})"
        for doubt, count in doubts.items()
        if count
    )
    if current := sum(tag == "current" for _, tag in documents):
        warnings += (
            f'{folder}: i2b2\'s "current" includes recent quitters, who stopped within the past year and whom'
            f" the policy calls former, so a right answer can score as wrong ({current:,} files are current)",
        )
    sources = (
        Source("notes", str(folder), digest_json({note.id: note.text for note, _ in documents})),
        Source("gold", str(folder), digest_json({note.id: tag for note, tag in documents})),
    )
    return Dataset(folder.resolve().name, labelled, ("smoking_status",), TEN_FIELDS, sources, warnings)


def load_i2b2_notes(folder: Path, options: ReadOptions) -> list[Note]:
    """The notes alone, whatever their tags."""
    return [note for note, _ in _read(folder, options, lambda document: None)]


def _read(folder: Path, options: ReadOptions, answer: Callable[[Document], T]) -> list[tuple[Note, T]]:
    paths = files_in(folder, ".xml")
    documents: dict[str, tuple[Note, T]] = {}
    problems = []
    for index, path in enumerate(paths):
        place = file_place(paths, index, options)
        try:
            if not (name := _FILE_STEM.fullmatch(path.stem)):
                raise ValueError("bad file name; write patient and record as in 301-01.xml")
            if name[1] in documents:
                raise ValueError("another file has the same patient and record number")
            document = read_document(path)
            documents[name[1]] = replace(_note(document), id=name[1], patient_id=name[2]), answer(document)
        except InputError as error:
            problems.append(str(error).replace(str(path), place))
        except ValueError as error:
            problems.append(f"{place}: {error}")
    if problems:
        raise InputError(*problems)
    return list(documents.values())


def _note(document: Document) -> Note:
    try:
        text = note_text(document.text)
    except ValueError as error:
        raise ValueError(f"TEXT {error}") from None
    if match := _RECORD_DATE.match(text):
        with contextlib.suppress(ValueError):
            return Note(text, encounter_date=date.fromisoformat(match[1]))
    return Note(text)


def _tagged_status(document: Document, options: ReadOptions) -> str:
    tags = {tag.attributes.get("status", "").strip().lower() for tag in document.tags if tag.name == "SMOKER"}
    if strange := sorted(tags - _STATUSES.keys()):
        shown = "" if options.private else f' "{one_line(strange[0], 60)}"'
        raise ValueError(f"the SMOKER status{shown} is not one of {', '.join(_STATUSES)}")
    if len(tags) > 1:
        raise ValueError(f"the SMOKER tags disagree ({' and '.join(sorted(tags))}); keep one")
    return tags.pop() if tags else _UNTAGGED

"""Notes with no key, from wherever `extract` is pointed."""

import sys
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import (
    IDS,
    MAPPED,
    NOTE,
    NOTE_COLUMNS,
    NOTES,
    ReadOptions,
    Vocabulary,
)
from smoking_eval.extraction.dataset.datasets import find_files
from smoking_eval.extraction.dataset.joining import join
from smoking_eval.extraction.dataset.keys import open_key
from smoking_eval.extraction.dataset.matching import id_column, index_by_id
from smoking_eval.extraction.dataset.notes import Notes, files_in, from_sheet, note_text, read_notes
from smoking_eval.extraction.dataset.sheet import parse_sheet
from smoking_eval.extraction.notes import INPUTS, Note
from smoking_eval.files.delimited import sniff
from smoking_eval.files.formats import ZIP_MAGIC
from smoking_eval.files.json_rows import looks_like_json
from smoking_eval.files.plain import one_line
from smoking_eval.files.text import decode, read_bytes, read_stream


def load_notes(source: Path | None, options: ReadOptions, warnings: list[str] | None = None) -> list[Note]:
    """A table, a folder of .txt files, a dataset folder, one .txt file, or standard input for None."""
    warnings = [] if warnings is None else warnings
    if source is None:
        return _text_or_table(
            read_stream(sys.stdin.buffer, "standard input"), "standard input", "1", options, warnings
        )
    if source.is_dir():
        return _from_folder(source, options, warnings)
    if source.suffix.lower() in (".txt", ".text", ".md", ""):
        return _text_or_table(read_bytes(source), str(source), source.stem, options, warnings)
    return _rows(read_notes(source, options), warnings)


def _from_folder(folder: Path, options: ReadOptions, warnings: list[str]) -> list[Note]:
    notes_path, gold = find_files(folder)
    if (
        not notes_path
        and not files_in(folder, ".txt")
        and (own := options.task.load_folder_notes(folder, options))
    ):
        return own
    notes = read_notes(notes_path or folder, options)
    if not gold:
        return _rows(notes, warnings)
    # The key may hold the age, sex and visit date. Its answers are not read.
    key = open_key(gold, options)
    if notes.sheet is not None:
        notes.sheet.require_id()
    joined = join(notes, key)
    if problems := notes.problems + key.problems:
        raise InputError(*problems)
    warnings += (*notes.warnings, *key.table.warnings)
    return [row for row, _ in joined]


def _text_or_table(
    data: bytes, where: str, name: str, options: ReadOptions, warnings: list[str]
) -> list[Note]:
    if data.startswith(ZIP_MAGIC) or _is_table(decode(data, where, options.encoding), options):
        return _rows(from_sheet(parse_sheet(data, where, NOTES, options)), warnings)
    try:
        return [Note(note_text(decode(data, where, options.encoding, warnings)), id=name, patient_id=name)]
    except ValueError as error:
        raise InputError(f"{where}: the note {error}") from None


def _is_table(text: str, options: ReadOptions) -> bool:
    """A note may well begin "Progress Note" or "MRN | Age | Sex", and is still one note."""
    if looks_like_json(text):
        return True
    vocabulary = Vocabulary(NOTES, options)
    _, rows, index = sniff(text, vocabulary.count)
    names = [name.strip() for name in rows[index][1]] if rows else []
    known = {name: meaning for name in names if (meaning := vocabulary.meaning(name))}
    ours = {meaning[1] for meaning in known.values()}
    if index > 0:
        return NOTE in ours and not ours.isdisjoint(IDS)
    return (NOTE in ours and len(ours) > 1) or any(
        rank == MAPPED or "_" in name.strip("_") or name in ("text", "note", "mrn", "id")
        for name, (rank, _) in known.items()
        if ":" not in name
    )


def _rows(notes: Notes, warnings: list[str]) -> list[Note]:
    warnings += notes.warnings
    sheet = notes.sheet
    names = people = notes.names or [str(index + 1) for index in range(len(notes.texts))]
    if sheet is not None:
        for ours, theirs in sheet.options.columns.items():
            if ours in NOTE_COLUMNS and sheet.ranks.get(ours) != MAPPED:
                sheet.complain(f"--column {ours}={one_line(theirs)}: there is no such column")
        if column := id_column(sheet):
            names = list(index_by_id(sheet, column))
            people = [name or "" for name in sheet.ids.get("patient_id", sheet.ids[column])]
    if notes.problems:
        raise InputError(*notes.problems)
    return [
        Note(
            text or "",
            **{column: notes.given(column, index) for column in INPUTS},
            id=name,
            patient_id=person,
        )
        for index, (name, person, text) in enumerate(zip(names, people, notes.texts, strict=True))
    ]

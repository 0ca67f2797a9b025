"""Notes with no answer key that are read whole: one by itself, or a dataset's."""

from collections.abc import Callable
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import IDS, MAPPED, NOTE, NOTES, ReadOptions, Vocabulary
from smoking_eval.extraction.dataset.datasets import find_files, unused_patients
from smoking_eval.extraction.dataset.exports import each_name
from smoking_eval.extraction.dataset.joining import join
from smoking_eval.extraction.dataset.keys import open_key
from smoking_eval.extraction.dataset.notes import MAX_NOTE_BYTES, note_text, read_notes
from smoking_eval.extraction.notes import Note
from smoking_eval.files import parquet
from smoking_eval.files.delimited import sniff
from smoking_eval.files.formats import ZIP_MAGIC
from smoking_eval.files.json_rows import looks_like_json
from smoking_eval.files.large import first_bytes
from smoking_eval.files.text import decode


def dataset_notes(
    folder: Path, options: ReadOptions, warnings: list[str], say: Callable[[str], None]
) -> tuple[Path, list[Note]]:
    """The folder and its notes, if they need its other files; else where the notes are, and none."""
    notes_path, gold = find_files(folder)
    if (
        not notes_path
        and not any(each_name(folder, ".txt"))
        and (own := options.task.load_folder_notes(folder, options))
    ):
        warnings += unused_patients(folder, options)
        return folder, own
    if not gold or (options.by_patient and notes_path and notes_path.is_file()):
        return notes_path or folder, []
    # The key may hold the age, sex and visit date. Its answers are not read.
    notes, key = read_notes(notes_path or folder, options), open_key(gold, options)
    joined = join(notes, key)
    if problems := notes.problems + key.problems:
        raise InputError(*problems)
    warnings += (*notes.warnings, *key.table.warnings)
    for remark in notes.remarks:
        say(remark)
    return folder, [row for row, _ in joined]


def lone_note(path: Path, where: str, options: ReadOptions, warnings: list[str]) -> list[Note]:
    """The file as one note, or nothing if it is a table."""
    if path.suffix.lower() not in (".txt", ".text", ".md", ""):
        return []
    data = first_bytes(path, where, MAX_NOTE_BYTES + 4)
    # No note is so long, and the table's reader will say what is wrong with it.
    if len(data) > MAX_NOTE_BYTES or data.startswith((ZIP_MAGIC, parquet.MAGIC)):
        return []
    if _is_table(decode(data, where, options.encoding), options):
        return []
    try:
        text = note_text(decode(data, where, options.encoding, warnings))
    except ValueError as error:
        raise InputError(f"{where}: the note {error}") from None
    return [Note(text, id=path.stem, patient_id=path.stem)]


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

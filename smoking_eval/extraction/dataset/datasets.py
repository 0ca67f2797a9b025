"""Notes with their key, from two files or from a folder."""

import dataclasses
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import MAPPED, PATIENTS, ReadOptions, key_layout
from smoking_eval.extraction.dataset.doubts import (
    damaged_notes,
    displaced_answers,
    unread_columns,
    unscored_fields,
)
from smoking_eval.extraction.dataset.exports import other_than_text
from smoking_eval.extraction.dataset.joining import join
from smoking_eval.extraction.dataset.keys import Answers, answers_in, open_key
from smoking_eval.extraction.dataset.notes import Notes, read_notes
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.notes import Dataset, LabelledNote, Source
from smoking_eval.files.hashing import digest_json, file_digest
from smoking_eval.files.plain import one_line

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".csv.gz", ".tsv.gz", ".jsonl.gz")


def load_files(notes: Path, gold: Path, options: ReadOptions) -> Dataset:
    """`notes` is a table or a folder of .txt files, and may be the same file as `gold`."""
    named = notes.resolve().name if notes.is_dir() else Path(notes.name.removesuffix(".gz")).stem
    return _load(named, notes, gold, options)


def load_folder(folder: Path, options: ReadOptions) -> Dataset:
    notes, gold = find_files(folder)
    if notes and gold:
        return _load(folder.resolve().name, notes, gold, options)
    if not notes and not gold and (own := options.task.load_folder(folder, options)):
        return dataclasses.replace(own, warnings=(*own.warnings, *unused_patients(folder, options)))
    others = f", or {options.task.folder_formats}" if options.task.folder_formats else ""
    raise InputError(
        f"{folder}: a dataset folder holds model_inputs.csv and patient_profiles.csv, or notes/*.txt and "
        f"answers.csv{others}; name other files with --notes and --gold"
    )


def unused_patients(folder: Path, options: ReadOptions) -> list[str]:
    return [f"--patients is not read for a folder in the format of {folder}"] if options.patients else []


def find_files(folder: Path) -> tuple[Path | None, Path | None]:
    """The notes and the key of a dataset folder."""
    if not folder.is_dir():
        cause = "this is a file; name it with --notes and --gold" if folder.exists() else "no such folder"
        raise InputError(f"{folder}: {cause}")
    paths = other_than_text(folder)

    def find(*stems: str) -> Path | None:
        for stem in stems:
            found = [path for path in paths if path.name.lower() in [stem + suffix for suffix in _SUFFIXES]]
            if len(found) > 1:
                names = " and ".join(path.name for path in found)
                raise InputError(f"{folder}: both {names} are here; keep one, or use --notes and --gold")
            if found:
                return found[0]
        return None

    texts = next((path for path in paths if path.name.lower() == "notes" and path.is_dir()), None)
    return find("model_inputs") or texts, find("patient_profiles", "answers")


def _load(name: str, notes_path: Path, gold: Path, options: ReadOptions) -> Dataset:
    notes, key = _read_both(notes_path, gold, options)
    joined = join(notes, key)
    visits: list[date | None] = [None] * len(key)
    for note, index in joined:
        visits[index] = note.encounter_date
    key.visit_years = [visit.year if visit else None for visit in visits]
    answers = answers_in(key)
    sheets = [sheet for sheet in (notes.sheet, key) if sheet is not None]
    unknown, unused = _unused_mappings(sheets, options)
    unlabelled = len(notes.texts) - len(joined)
    partial = f"{key.table.where} covers {len(joined):,} of the {len(notes.texts):,} notes"
    if problems := [*unknown, *notes.problems, *key.problems]:
        if unlabelled and len(joined) == len(key) and not (key.problems or options.labelled_only):
            problems.insert(0, f"{partial}; to score only those, pass --labelled-only")
        raise InputError(*dict.fromkeys(problems))
    labelled = []
    for note, index in joined:
        answer = answers.rows[index]
        labelled.append(LabelledNote(note, answer.key, answer.accepted, answer.audit))
    warnings = [
        *unused,
        *[f"{partial}, and only those are scored"] * bool(unlabelled),
        *notes.warnings,
        *key.table.warnings,
        *_doubts(notes, answers, sheets),
        *answers.warnings(visits),
    ]
    sources = [Source("notes", str(notes_path), notes.sha256), Source("gold", str(gold), key.sha256)]
    if files := notes.patient_files:
        sources.append(Source("patients", str(files[0]), digest_json(list(map(file_digest, files)))))
    return Dataset(
        name,
        tuple(labelled),
        answers.fields,
        answers.profile,
        tuple(sources),
        tuple(dict.fromkeys(warnings)),
        tuple(dict.fromkeys(notes.remarks)),
        unlabelled=unlabelled,
    )


def _read_both(notes_path: Path, gold: Path, options: ReadOptions) -> tuple[Notes, Sheet]:
    """One unreadable file does not hide the other's problems."""
    notes = key = None
    try:
        notes = read_notes(notes_path, options)
        problems = list(notes.problems)
    except InputError as error:
        problems = list(error.problems)
    try:
        key = open_key(gold, options)
        if notes is None:
            problems += answers_in(key).sheet.problems
    except InputError as error:
        problems += error.problems
    if notes is None or key is None:
        raise InputError(*dict.fromkeys(problems))
    return notes, key


def _doubts(notes: Notes, answers: Answers, sheets: list[Sheet]) -> Iterator[str]:
    yield from damaged_notes(notes)
    yield from displaced_answers(answers.sheet, answers.fields)
    yield from unscored_fields(answers.sheet, answers.fields)
    if not any("encounter_date" in sheet for sheet in sheets):
        for sheet in sheets:
            yield from unread_columns(sheet, ["encounter_date"])


def _unused_mappings(sheets: list[Sheet], options: ReadOptions) -> tuple[list[str], list[str]]:
    """Problems and warnings. A mapping that no sheet needs may be meant for a file of predictions."""
    problems, warnings = [], []
    for ours, theirs in options.columns.items():
        ranks = [sheet.ranks[ours] for sheet in sheets if ours in sheet]
        in_patients = options.patients and ours in PATIENTS.wanted
        if ours in key_layout(options.task).wanted and not in_patients and MAPPED not in ranks:
            cause = f"--column {ours}={one_line(theirs)}: neither the notes nor the key has that column"
            if ranks:
                warnings.append(f"{cause}, so their own {ours} is read")
            else:
                problems.append(cause)
    return problems, warnings

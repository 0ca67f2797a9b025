"""The files of a FHIR bulk, OMOP, MIMIC or Clarity export, known by their names."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from smoking_eval.errors import InputError

_NOTES = "documentreference|note|hno_note_text|discharge|radiology"
_PATIENTS = "patients?|person|death"


@dataclass(frozen=True)
class Export:
    notes: list[Path]  # tables; none for a folder of .txt files
    patients: list[Path]
    encounters: list[Path]


def find_export(source: Path, patients: Path | None) -> Export:
    """`source` is a table or a folder. `patients` replaces those that the export has."""
    if source.is_dir():
        files = other_than_text(source)
        notes = _named(files, _NOTES)
        if not notes and not any(each_name(source, ".txt")):
            notes = _named(files, "notes|part-.*")
    else:
        notes = [source]
        files = other_than_text(source.parent) if source.is_file() and _named(notes, _NOTES) else []
    encounters = [path for path in _named(files, "encounter") if "json" in path.name.lower()]
    return Export(notes, patient_files(patients) if patients else _named(files, _PATIENTS), encounters)


def patient_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := _named(other_than_text(path), f"{_PATIENTS}|part-.*")):
        raise InputError(f"{path}: the folder has no Patient, patients or person table")
    return found


def files_in(folder: Path, suffix: str) -> list[Path]:
    return [folder / name for name in sorted(each_name(folder, suffix))]


def each_name(folder: Path, suffix: str) -> Iterable[str]:
    """Less the hidden files that editors and macOS leave."""
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.lower().endswith(suffix) and not entry.name.startswith((".", "~$")):
                    yield entry.name
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror or error}") from None


def other_than_text(folder: Path) -> list[Path]:
    """What the folder holds beside its .txt files, of which there may be millions."""
    return sorted(folder / name for name in each_name(folder, "") if not name.lower().endswith(".txt"))


def _named(paths: list[Path], stems: str) -> list[Path]:
    pattern = rf"(\d+[._-])?({stems})([._-]?\d[\d._-]*)?\.(ndjson|jsonl|csv|tsv|parquet)(\.gz)?"
    found = [path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE)]
    found = [path for path in found if path.is_file() and path.stat().st_size]  # a table with no rows
    names = {path.name for path in found}
    return [path for path in found if not (path.suffix == ".gz" and path.stem in names)]  # unzipped beside it

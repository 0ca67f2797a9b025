"""Finds the gold documents, and each system's file for each of them, by file name."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from smoking_eval.errors import InputError

_FILE_NAME = re.compile(r"([0-9]+-[0-9]{2})(.*)\.xml", re.IGNORECASE)
_GOLD_NAME = re.compile(r"[0-9]+-[0-9]{2}(?![0-9]).*")

Files = dict[str, Path]  # by document: "301-01"


class Pairing(NamedTuple):
    gold: Files
    systems: dict[str, Files]  # by name, which is empty for files with nothing after `XXX-YY`
    warnings: list[str]


def pair_files(system_paths: Sequence[Path], gold_path: Path) -> Pairing:
    """Each path is a file or a folder. System files with no gold file are left out, with a warning."""
    problems: list[str] = []
    warnings: list[str] = []
    gold_files = _list(gold_path, problems, warnings)
    system_files = {path: _list(path, problems, warnings) for path in system_paths}
    # Files with names unlike the challenge's are paired by their whole names.
    other_names = {path.stem for path in gold_files if not _GOLD_NAME.fullmatch(path.name)}
    if other_names.isdisjoint(path.stem for files in system_files.values() for path in files):
        other_names = set()
    gold: Files = {}
    for document, suffix, path in _identify(gold_files, other_names, problems):
        if suffix[:1].isdigit():
            problems.append(f"{path}: bad file name; the record's number has two digits, as in 301-01.xml")
        elif gold.setdefault(document, path) is not path:
            problems.append(f"{path}: a second gold file for {document}, after {gold[document].name}")
    # suffix -> folder -> files
    found: dict[str, dict[Path, Files]] = {}
    for system_path in system_paths:
        folder = system_path if os.path.isdir(system_path) else system_path.parent
        for document, suffix, path in _identify(system_files[system_path], other_names, problems):
            files = found.setdefault(suffix, {}).setdefault(folder, {})
            if files.setdefault(document, path) is not path and files[document] != path:
                problems.append(f"{path}: a second file for {document}, after {files[document].name}")
    if problems:
        raise InputError(*problems)

    systems = _name_systems(found)
    for files in systems.values():
        extra = [files.pop(document) for document in sorted(files.keys() - gold.keys())]
        faults = [f"{path}: {gold_path} has no gold file for it" for path in extra]
        if files:
            warnings += [f"{fault}, so it is not scored" for fault in faults]
        else:
            problems += faults
    if problems:
        raise InputError(*problems)
    return Pairing(dict(sorted(gold.items())), systems, warnings)


def _list(path: Path, problems: list[str], warnings: list[str]) -> list[Path]:
    try:
        # Hidden files are an editor's or a file manager's, as are macOS's `._301-01.xml`.
        names = sorted(name for name in os.listdir(path) if not name.startswith("."))
    except NotADirectoryError:
        folder, names = path.parent, [path.name]
    except OSError as error:
        problems.append(f"{path}: cannot be read: {error.strerror or error}")
        return []
    else:
        folder = path
        others = [name for name in names if not name.lower().endswith(".xml")]
        warnings += [f"{path / name}: not an .xml file, so it is not scored" for name in others]
        names = [name for name in names if name.lower().endswith(".xml")]
        if not names:
            problems.append(f"{path}: this folder has no .xml files (subfolders are not searched)")
    return [folder / name for name in names]


def _identify(paths: list[Path], other_names: set[str], problems: list[str]) -> list[tuple[str, str, Path]]:
    """The document, system suffix and path of each file."""
    files = []
    for path in paths:
        if path.stem in other_names:
            files.append((path.stem, "", path))
        elif match := _FILE_NAME.fullmatch(path.name):
            files.append((match[1], match[2], path))
        else:
            problems.append(
                f"{path}: bad file name; give a system's file the name of its gold file, or write patient and"
                " record as in 301-01.xml, or 301-01NAME.xml to name a system"
            )
    return files


def _name_systems(found: dict[str, dict[Path, Files]]) -> dict[str, Files]:
    """One suffix is one system, unless folders repeat a document: then each folder is its own."""
    systems: dict[str, Files] = {}
    for suffix, folders in sorted(found.items()):
        merged = {document: path for files in folders.values() for document, path in files.items()}
        if len(merged) == sum(map(len, folders.values())):
            named = [(suffix, merged)]
        else:
            uses = Counter(folder.name for folder in folders)
            named = []
            for folder, files in folders.items():
                name = folder.name if folder.name and uses[folder.name] == 1 else folder.as_posix()
                named.append((f"{name}/{suffix}" if suffix else name, files))
        for name, files in named:
            if systems.setdefault(name, files) is not files:
                raise InputError(f"{next(iter(files.values()))}: two systems are named {name!r}; rename one")
    return systems

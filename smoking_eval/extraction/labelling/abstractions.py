"""Two abstractors' answer keys, paired note by note."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import Key, ReadOptions, load_abstractor_keys, load_key
from smoking_eval.extraction.dataset.ids import intact, pair_ids
from smoking_eval.extraction.labelling.provenance import column_names, is_unsure
from smoking_eval.extraction.notes import INPUTS, Note
from smoking_eval.extraction.report.page.evidence import quotes
from smoking_eval.files.plain import one_line
from smoking_eval.run.formats import count, some
from smoking_eval.run.records import Values


@dataclass(frozen=True)
class Label:
    """One abstractor's row for one note."""

    values: Values
    by: str
    at: str
    evidence: list[str]
    comment: str
    unsure: bool


@dataclass(frozen=True)
class Paired:
    names: list[str]
    fields: tuple[str, ...]  # those that both answer keys have
    profile: str
    notes: list[tuple[Note, list[Label]]]  # with one label, or with both in the order of `names`
    warnings: list[str]


def load_paired(files: Sequence[Path], options: ReadOptions) -> Paired:
    """From two answer keys, or one export that holds two. The notes have no text yet."""
    columns = column_names(options.task.fields)
    (first_name, first), (second_name, second) = _two_keys(files, options, columns["labelled_by"])
    fields = tuple(name for name in first.fields if name in second.fields)
    partners = pair_ids(first.rows, second.rows)
    if not (fields and partners):
        raise InputError(f"{' and '.join(map(str, files))}: no {'note' if fields else 'field'} is in both")

    def label(key: Key, name: str, abstractor: str) -> Label:
        row = key.rows[name]
        cell = {ours: row.audit.get(column, "") for ours, column in columns.items()}
        values, by = {each: row.key[each] for each in fields}, cell["labelled_by"] or abstractor
        return Label(
            values, by, cell["labelled_at"], quotes(cell), cell["comment"], is_unsure(cell["unsure"])
        )

    notes = []
    for name in first.rows:
        note, labels = _note(first, name), [label(first, name, first_name)]
        if (partner := partners.get(name)) is not None:
            note = _merged(note, _note(second, partner))
            labels.append(label(second, partner, second_name))
        notes.append((note, labels))
    taken = set(partners.values())
    notes += [(_note(second, n), [label(second, n, second_name)]) for n in second.rows if n not in taken]
    warnings = [*first.warnings, *second.warnings, *_left_out(first, second, len(notes) - len(partners))]
    return Paired([first_name, second_name], fields, first.profile, notes, list(dict.fromkeys(warnings)))


def with_text(paired: Paired, notes: Sequence[Note], where: Path) -> Paired:
    by_id = {note.id: note for note in notes}
    ids = [note.id for note, _ in paired.notes]
    pairs = pair_ids(ids, by_id)
    if not pairs and len({note.patient_id for note in notes}) == len(notes):
        by_id = {note.patient_id: note for note in notes}
        pairs = pair_ids(ids, by_id)
    if missing := [one_line(name) for name in ids if name not in pairs]:
        raise InputError(f"{where}: no note for {some(missing)}; name the labelled notes with --notes")
    joined = [(_with_inputs(by_id[pairs[note.id]], note), labels) for note, labels in paired.notes]
    return replace(paired, notes=joined)


def _two_keys(files: Sequence[Path], options: ReadOptions, signature: str) -> list[tuple[str, Key]]:
    if len(files) == 1:
        keys = load_abstractor_keys(files[0], options)
        if len(keys) != 2:
            found = f"it has {len(keys)} abstractors" if keys else "no note in it was answered by two people"
            raise InputError(f"{files[0]}: {found}; give one export with two abstractors, or two answer keys")
        return [(f"abstractor {name}" if name.isdigit() else name, key) for name, key in keys.items()]
    if files[0].resolve() == files[1].resolve():
        raise InputError(f"{files[0]}: it is given twice; name each abstractor's answer key")
    loaded = [load_key(file, None, options) for file in files]
    names = []
    for file, key in zip(files, loaded, strict=True):
        signed = {row.audit.get(signature, "") for row in key.rows.values()}
        names.append(one_line((signed.pop() if len(signed) == 1 else "") or file.stem, 100))
    if names[0] == names[1]:
        names = [f"{name} ({letter})" for name, letter in zip(names, "AB", strict=True)]
    return list(zip(names, loaded, strict=True))


def _note(key: Key, name: str) -> Note:
    inputs = {each: key.inputs[name][each] for each in INPUTS}
    return Note("", **inputs, id=name, patient_id=key.people[name])


def _merged(first: Note, second: Note) -> Note:
    name = intact(first.id, second.id)
    people = [note.patient_id for note in (first, second) if note.patient_id != note.id] or [name]
    return replace(_with_inputs(first, second), id=name, patient_id=intact(people[0], people[-1]))


def _with_inputs(note: Note, other: Note) -> Note:
    lacking: dict[str, Any] = {n: getattr(other, n) for n in INPUTS if getattr(note, n) is None}
    return replace(note, **lacking)


def _left_out(first: Key, second: Key, single: int) -> Iterator[str]:
    if odd := sorted(set(first.fields).symmetric_difference(second.fields)):
        yield f"only one answer key has {some(odd)}: not compared, and not in the final answer key"
    if any(row.accepted for key in (first, second) for row in key.rows.values()):
        yield "accepted ranges and decisions are not compared, and are not in the final answer key"
    if single:
        yield f"{count(single, 'note')} labelled by only one: not compared, but in the final answer key"

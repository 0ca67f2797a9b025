"""Pairs notes with a key's rows, and merges the inputs that either may hold."""

from smoking_eval.extraction.dataset.ids import intact, pair_ids, same_id
from smoking_eval.extraction.dataset.matching import (
    complain_of_no_match,
    complain_of_strays,
    id_column,
    ids_in,
    index_by_id,
)
from smoking_eval.extraction.dataset.notes import Notes
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.notes import INPUTS, Note


def join(notes: Notes, key: Sheet) -> list[tuple[Note, int]]:
    """Each note, with the index of its row in the key. Problems are left with the file that has them."""
    note_column, key_column = _id_columns(notes.sheet, key, notes.names)
    key_rows = index_by_id(key, key_column)
    if notes.sheet is None:
        note_rows = {name: index for index, name in enumerate(notes.names)}
    else:
        note_rows = index_by_id(notes.sheet, note_column)
    if key_column is None or not key_rows or not note_rows:
        return []
    pairs = pair_ids(note_rows, key_rows)
    if not pairs:
        complain_of_no_match(key, key_column, next(iter(key_rows)), next(iter(note_rows)), notes.where)
        return []
    # A row that could not be read is one problem, not also a missing partner.
    if notes.sheet is None or not notes.sheet.table.unreadable:
        complain_of_strays(key, key_column, key_rows, pairs.values(), f"has no note in {notes.where}")
    if not key.table.unreadable:
        cause = f"has no row in {key.table.where}"
        if notes.sheet is not None and note_column:
            complain_of_strays(notes.sheet, note_column, note_rows, pairs, cause)
        else:
            strays = [index for name, index in note_rows.items() if name not in pairs]
            notes.file_problems += [f"{notes.place(index)}: the note {cause}" for index in strays]
    joined = [
        (
            _merge(notes, note_rows[name], key, key_rows[pairs[name]], intact(name, pairs[name])),
            key_rows[pairs[name]],
        )
        for name in note_rows
        if name in pairs
    ]
    # A folder has no order of its own.
    return joined if notes.sheet is not None else sorted(joined, key=lambda pair: pair[1])


def _id_columns(notes: Sheet | None, key: Sheet, names: list[str]) -> tuple[str | None, str | None]:
    """The same column in both files. A file name or a bare `id` goes with whichever it matches."""
    if notes is None:
        return None, id_column(key, names)
    if "note_id" in notes and "note_id" in key:
        return "note_id", "note_id"
    if "patient_id" in notes and "patient_id" in key:
        if key.is_vague("patient_id"):
            return id_column(notes, ids_in(key, "patient_id")), "patient_id"
        if notes.is_vague("patient_id"):
            return "patient_id", id_column(key, ids_in(notes, "patient_id"))
        return "patient_id", "patient_id"
    return id_column(notes), id_column(key)


def _merge(notes: Notes, at: int, key: Sheet, index: int, name: str) -> Note:
    inputs = {}
    for column in INPUTS:
        ours, theirs = notes.given(column, at), key.inputs[column][index]
        if ours is not None and theirs is not None and ours != theirs:
            shown = "" if key.options.private else f", which has {ours}"
            key.complain_of_cell(column, index, f"conflicts with {notes.place(at)}{shown}")
        inputs[column] = theirs if ours is None else ours
    people = [
        person
        for sheet, row in ((notes.sheet, at), (key, index))
        if sheet is not None and len(sheet.ids) == 2 and (person := sheet.ids["patient_id"][row])
    ]
    if len(people) == 2 and not same_id(*people):
        key.complain_of_cell("patient_id", index, f"conflicts with {notes.place(at)}")
    person = intact(people[0], people[-1]) if people else name
    return Note(
        notes.texts[at] or "", **inputs, id=name, patient_id=name if same_id(person, name) else person
    )

"""Pairs notes with a key's rows, and merges the inputs that either may hold."""

from functools import partial

from smoking_eval.extraction.dataset.ids import intact, pair_ids, same_id
from smoking_eval.extraction.dataset.matching import (
    complain_of_no_match,
    complain_of_strays,
    id_column,
    ids_in,
    index_by_id,
)
from smoking_eval.extraction.dataset.notes import Notes
from smoking_eval.extraction.dataset.patients import open_register
from smoking_eval.extraction.dataset.people import NOBODY, merged
from smoking_eval.extraction.dataset.problems import BadRow, Tally, counted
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
    if not key.table.unreadable and not key.options.labelled_only:
        cause = f"has no row in {key.table.where}"
        if notes.sheet is not None and note_column:
            complain_of_strays(notes.sheet, note_column, note_rows, pairs, cause)
        else:
            strays = [index for name, index in note_rows.items() if name not in pairs]
            notes.file_problems.add(*(BadRow(notes.place(at), f"the note {cause}", cause) for at in strays))
    paired = [(name, note_rows[name], key_rows[pairs[name]]) for name in note_rows if name in pairs]
    if notes.sheet is None:  # a folder has no order of its own
        paired.sort(key=lambda pair: pair[2])
    merged_notes = [
        (_merge(notes, at, key, index, intact(name, pairs[name])), at, index) for name, at, index in paired
    ]
    return _with_patients(notes, key, merged_notes)


def _with_patients(notes: Notes, key: Sheet, rows: list[tuple[Note, int, int]]) -> list[tuple[Note, int]]:
    """Adds what is known of each patient, and leaves its remarks and warnings with `notes`."""
    sheets = [sheet for sheet in (notes.sheet, key) if sheet is not None]
    joined = []
    with open_register(key.options) as register:
        register.add_patients(notes.patient_files)
        register.require_match(note.patient_id for note, _, _ in rows)
        for note, at, index in rows:
            own = notes.sheet.people[at] if notes.sheet is not None else NOBODY
            try:
                own = merged(own, key.people[index])
            except ValueError as error:
                key.doubt(f"the patient {error}; that of the notes is used", index)
            joined.append((register.complete(note, own, partial(notes.place, at)), index))
        notes.warnings += (
            *register.warnings(),
            *(line for sheet in sheets for line in Tally().add(*sheet.doubts).lines()),
        )
        told = (
            line
            for sheet in sheets
            for line in (*sheet.columns_taken(), *counted(sheet.table.where, sheet.table.counts))
        )
        notes.remarks += (*told, *register.remarks)
    return joined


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
    inputs, inferred = {}, []
    for column in INPUTS:
        ours, theirs = notes.given(column, at), key.inputs[column][index]
        # A column that the first release did not read gives way to one that it did.
        if notes.sheet is not None and notes.sheet.is_new(column):
            ours, theirs, new = None, ours if theirs is None else theirs, theirs is None or key.is_new(column)
        elif key.is_new(column):
            theirs, new = theirs if ours is None else None, ours is None
        else:
            new = False
        inferred += [column] * new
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
        notes.texts[at] or "",
        **inputs,
        id=name,
        patient_id=name if same_id(person, name) else person,
        inferred=tuple(inferred),
    )

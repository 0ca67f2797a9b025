"""Finds each note's row in a key or a file of predictions."""

from collections.abc import Collection, Iterable

from smoking_eval.suites.smoking.inputs.ids import pair_ids, rounding_hint
from smoking_eval.suites.smoking.inputs.sheet import Sheet


def id_column(sheet: Sheet, ids: Collection[str] = ()) -> str | None:
    """`note_id`, unless there is none or `patient_id` matches more of `ids`."""
    if len(sheet.ids) < 2:
        return next(iter(sheet.ids), None)
    return max(("note_id", "patient_id"), key=lambda name: len(pair_ids(ids, ids_in(sheet, name))))


def ids_in(sheet: Sheet, column: str) -> set[str]:
    return {name for name in sheet.ids[column] if name is not None}


def index_by_id(sheet: Sheet, column: str | None, indexes: Iterable[int] | None = None) -> dict[str, int]:
    """Each id's row, in the file's order. A repeated id is a problem."""
    rows: dict[str, int] = {}
    if column is None:
        return rows
    advice = (
        "; several notes of a patient need a note_id column in each file" if column == "patient_id" else ""
    )
    for index in range(len(sheet)) if indexes is None else indexes:
        name = sheet.ids[column][index]
        if name is not None and (first := rows.setdefault(name, index)) != index:
            cause = f"is a duplicate of {sheet.row(first)}{rounding_hint(name) or advice}"
            sheet.complain_of_cell(column, index, cause)
    return rows


def complain_of_strays(
    sheet: Sheet, column: str, rows: dict[str, int], paired: Iterable[str], cause: str
) -> None:
    known = set(paired)
    for name, index in rows.items():
        if name not in known:
            sheet.complain_of_cell(column, index, cause + rounding_hint(name))

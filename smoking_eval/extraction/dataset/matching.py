"""Finds each note's row in a key or a file of predictions."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from smoking_eval.extraction.dataset.ids import pair_ids, rounding_hint
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.notes import Note
from smoking_eval.files.cells import squeezed
from smoking_eval.files.plain import one_line

T = TypeVar("T")


class Roster(dict[str, T]):
    """Anything by note, with each note's patient: ids 1, 2, 3 alone do not say which of the two they are."""

    def __init__(
        self, items: Mapping[str, T], people: Mapping[str, str], years: Mapping[str, int] | None = None
    ) -> None:
        super().__init__(items)
        self.people = people
        self.years = years or {}  # of each note's visit

    @staticmethod
    def of(notes: Iterable[Note]) -> "Roster[str]":
        facts = [(note.id, note.patient_id, note.encounter_date) for note in notes]
        people = {name: person for name, person, _ in facts}
        return Roster(people, people, {name: day.year for name, _, day in facts if day})


def id_column(sheet: Sheet, ids: Collection[str] = ()) -> str | None:
    """`note_id`, unless there is none or `patient_id` matches more of `ids`."""
    if len(sheet.ids) < 2:
        return next(iter(sheet.ids), None)
    by_note, by_patient = (len(pair_ids(ids, ids_in(sheet, name))) for name in ("note_id", "patient_id"))
    if isinstance(ids, Roster):
        return "patient_id" if by_patient >= by_note and not has_note_ids(ids.people) else "note_id"
    if by_note == by_patient > 0 and sheet.ids["note_id"] != sheet.ids["patient_id"]:
        sheet.complain("note_id and patient_id match the other file's ids equally well; remove one of them")
    return "patient_id" if by_patient > by_note else "note_id"


def has_note_ids(people: Mapping[str, str]) -> bool:
    return any(name != person for name, person in people.items())


def ids_in(sheet: Sheet, column: str) -> set[str]:
    return {name for name in sheet.ids[column] if name is not None}


def index_by_id(sheet: Sheet, column: str | None, indexes: Iterable[int] | None = None) -> dict[str, int]:
    """Each id's row, in the file's order. A repeated id is a problem."""
    rows: dict[str, int] = {}
    if column is None:
        return rows
    for index in range(len(sheet)) if indexes is None else indexes:
        name = sheet.ids[column][index]
        if name is not None and (first := rows.setdefault(name, index)) != index:
            complain_of_duplicate(sheet, column, index, sheet.row(first))
    return rows


def complain_of_duplicate(sheet: Sheet, column: str, index: int, first: str) -> None:
    advice = rounding_hint(sheet.ids[column][index] or "") or _advice_on_duplicates(sheet, column)
    sheet.complain_of_cell(column, index, f"is a duplicate of {first}{advice}")


def lend_visits(sheet: Sheet, ids: Collection[str]) -> None:
    """Two-digit years in a row with no visit date of its own are read against its note's."""
    if not isinstance(ids, Roster) or not ids.years or not (column := id_column(sheet, ids)):
        return
    by_patient = {ids.people[name]: year for name, year in ids.years.items()}
    years = by_patient if column == "patient_id" and not sheet.is_vague(column) else ids.years
    pairs = pair_ids(ids_in(sheet, column), years)
    sheet.visit_years = [
        own or years.get(pairs.get(name or "", ""))
        for own, name in zip(sheet.visit_years, sheet.ids[column], strict=True)
    ]


def _advice_on_duplicates(sheet: Sheet, column: str) -> str:
    titles = set(map(squeezed, sheet.table.header))
    if "line" in titles and column != "note_id":  # as Epic's Clarity stores a long note
        return "; to join a note that is split over rows by LINE, pass --column note_id=NAME"
    if titles & {"provider", "trial"} and "error" in sheet:
        return "; keep the rows of one provider and one trial"
    advice = "; several notes of a patient need a note_id column in each file, or --column note_id=NAME"
    return advice if column == "patient_id" else ""


def complain_of_no_match(sheet: Sheet, column: str, own: str, other: str, where: str) -> None:
    """One problem, where every row would otherwise have the same. `own` and `other` are example ids."""
    title = one_line(sheet.table.header[sheet.positions[column]], 60)
    examples = (
        "" if sheet.options.private else f' (such as "{one_line(own)}" here and "{one_line(other)}" there)'
    )
    advice = rounding_hint(own) or rounding_hint(other)
    advice = advice or f"; if another column holds the ids, pass --column {column}=NAME"
    sheet.complain(f"no {title} matches an id in {where}{examples}{advice}")


def complain_of_strays(
    sheet: Sheet, column: str, rows: dict[str, int], paired: Iterable[str], cause: str
) -> None:
    known = set(paired)
    for name, index in rows.items():
        if name not in known:
            sheet.complain_of_cell(column, index, cause + rounding_hint(name))

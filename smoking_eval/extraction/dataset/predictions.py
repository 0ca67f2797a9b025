"""Predictions that another system saved, for `file:PATH`."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.columns import PREDICTION_COLUMNS, ReadOptions
from smoking_eval.extraction.dataset.ids import pair_ids
from smoking_eval.extraction.dataset.matching import (
    Roster,
    complain_of_no_match,
    complain_of_strays,
    has_note_ids,
    id_column,
    index_by_id,
)
from smoking_eval.extraction.dataset.sheet import Sheet, open_sheet
from smoking_eval.tasks.smoking.fields import FIELDS, Values


@dataclass(frozen=True)
class SavedPrediction:
    values: Values
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    latency_s: float | None = None


def load_predictions(
    path: Path, ids: Collection[str], options: ReadOptions, warnings: list[str] | None = None
) -> dict[str, SavedPrediction]:
    """The predictions by id. A note with no row, or whose row holds no answer, is absent."""
    sheet = open_sheet(path, PREDICTION_COLUMNS, FIELDS, options)
    sheet.require_id()
    if sheet.is_vague("smoking_status") and "error" in sheet:
        sheet.forget("smoking_status")  # it is the status of the call
    if not any(name in sheet for name in (*FIELDS, "error")):
        sheet.complain_of_missing("column of predictions, such as smoking_status", "smoking_status")
    answers = _answers(sheet)
    usage = list(
        zip(
            sheet.read("model", lambda cell: values.tidy(cell) or None),
            sheet.read("input_tokens", values.parse_count),
            sheet.read("output_tokens", values.parse_count),
            sheet.read("usd", lambda cell: values.parse_cost(cell, decimal_commas=sheet.decimal_commas)),
            sheet.read_amounts("latency_s"),
            strict=True,
        )
    )
    column = id_column(sheet, ids)
    # A failed call may be followed by its retry, so only answers count as duplicates.
    answered = [index for index, answer in enumerate(answers) if answer or index in sheet.faulty]
    rows = index_by_id(sheet, column, answered)
    pairs = pair_ids(ids, rows)
    if column == "patient_id" and isinstance(ids, Roster) and not (pairs and sheet.is_vague(column)):
        pairs = _by_patient(sheet, ids.people, rows) or pairs
    if column and rows and ids and not pairs:
        complain_of_no_match(sheet, column, next(iter(rows)), next(iter(ids)), "the dataset")
    elif column:
        complain_of_strays(sheet, column, rows, pairs.values(), "is not in the dataset")
    if sheet.problems:
        raise InputError(*sheet.problems)
    if warnings is not None:
        warnings += sheet.table.warnings
    return {name: SavedPrediction(answers[rows[own]], *usage[rows[own]]) for name, own in pairs.items()}


def _by_patient(sheet: Sheet, people: Mapping[str, str], rows: Collection[str]) -> dict[str, str]:
    """For notes with ids of their own, each one's patient among `rows`. That takes one note a patient."""
    notes = Counter(people.values())
    pairs = pair_ids(notes, rows) if has_note_ids(people) else {}
    if any(notes[person] > 1 for person in pairs):
        sheet.complain_of_missing("note_id column, which several notes of a patient need", "note_id")
    return {name: pairs[person] for name, person in people.items() if person in pairs}


def _answers(sheet: Sheet) -> list[Values]:
    """Each row's values, or none where its nulls stand for a failure and not for an answer."""
    columns = {name: (sheet.cells(name), sheet.read_field(name)) for name in FIELDS if name in sheet}
    errors = sheet.read("error", lambda cell: values.tidy(cell).lower() not in ("", "false", "0"))
    answers: list[Values] = []
    for index, error in enumerate(errors):
        given = {name: parsed[index] for name, (cells, parsed) in columns.items() if cells[index] is not None}
        answer = {name: value for name, value in given.items() if not values.lacks_label(name, value)}
        if all(value is None for value in given.values()) and (error or answer != given):
            answer = {}
        if answer.get("quit_date") and _may_be_padded(sheet, columns["quit_date"][0][index], answer):
            precision = answer.get("quit_date_precision")
            answer["quit_date"] = values.at_stated_precision(answer["quit_date"], precision)
        answers.append(answer)
    return answers


def _may_be_padded(sheet: Sheet, cell: str | None, answer: Values) -> bool:
    """A system that itself wrote 2015-01-01 is scored on that; a spreadsheet that did is undone."""
    return sheet.table.kind == "xlsx" or (cell or "").strip() != answer["quit_date"]

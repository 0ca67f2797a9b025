"""Predictions that another system saved, for `file:PATH`."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from smoking_eval.errors import AmbiguousError, InputError
from smoking_eval.extraction import review
from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.columns import ReadOptions, predictions_layout
from smoking_eval.extraction.dataset.ids import pair_ids
from smoking_eval.extraction.dataset.matching import (
    Roster,
    complain_of_no_match,
    complain_of_strays,
    has_note_ids,
    id_column,
    index_by_id,
    lend_visits,
)
from smoking_eval.extraction.dataset.opening import open_sheet
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.fields import DateField
from smoking_eval.files.cells import tidy
from smoking_eval.run.records import Value, Values


@dataclass(frozen=True)
class SavedPrediction:
    values: Values
    unreadable: dict[str, str]  # field -> where its cell is, and why that is no value
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    latency_s: float | None = None
    review_reasons: list[str] | None = None


def load_predictions(
    path: Path, ids: Collection[str], options: ReadOptions, warnings: list[str] | None = None
) -> dict[str, SavedPrediction]:
    """The predictions by id. A note with no row, or whose row holds no answer, is absent."""
    sheet = open_sheet(path, predictions_layout(options.task), options)
    sheet.require_id()
    task = options.task
    for name in task.fields if "error" in sheet else ():
        if sheet.is_vague(name) and "status" in task.columns.vague_aliases[name]:
            sheet.forget(name)  # it is the status of the call
    if not any(name in sheet for name in (*task.fields, "error")):
        first = task.main_fields[0]
        sheet.complain_of_missing(f"column of predictions, such as {first}", first)
    lend_visits(sheet, ids)
    answers = _answers(sheet)
    usage = list(
        zip(
            sheet.read("model", lambda cell: tidy(cell) or None),
            sheet.read("input_tokens", values.parse_count),
            sheet.read("output_tokens", values.parse_count),
            sheet.read("usd", lambda cell: values.parse_cost(cell, decimal_commas=sheet.decimal_commas)),
            sheet.read_amounts("latency_s"),
            strict=True,
        )
    )
    flags = (
        sheet.read("needs_review", review.FLAG.coerce),
        sheet.read("review_reasons", lambda cell: tidy(cell) or None),
    )
    reasons = list(map(review.parse_flags, *flags))
    column = id_column(sheet, ids)
    # A failed call may be followed by its retry, so only answers count as duplicates.
    answered = [index for index, answer in enumerate(answers) if any(answer) or index in sheet.faulty]
    rows = index_by_id(sheet, column, answered)
    pairs = pair_ids(ids, rows)
    if column == "patient_id" and isinstance(ids, Roster) and not (pairs and sheet.is_vague(column)):
        pairs = _by_patient(sheet, ids.people, rows) or pairs
    if column and rows and ids and not pairs:
        complain_of_no_match(sheet, column, next(iter(rows)), next(iter(ids)), "the dataset")
    elif column and not options.labelled_only:
        complain_of_strays(sheet, column, rows, pairs.values(), "is not in the dataset")
    if sheet.problems:
        raise InputError(*sheet.problems)
    if warnings is not None:
        warnings += sheet.table.warnings
    saved = {name: (*answers[rows[own]], *usage[rows[own]]) for name, own in pairs.items()}
    return {name: SavedPrediction(*parts, reasons[rows[pairs[name]]]) for name, parts in saved.items()}


def _by_patient(sheet: Sheet, people: Mapping[str, str], rows: Collection[str]) -> dict[str, str]:
    """For notes with ids of their own, each one's patient among `rows`. That takes one note a patient."""
    notes = Counter(people.values())
    pairs = pair_ids(notes, rows) if has_note_ids(people) else {}
    if any(notes[person] > 1 for person in pairs):
        sheet.complain_of_missing("note_id column, which several notes of a patient need", "note_id")
    return {name: pairs[person] for name, person in people.items() if person in pairs}


def _answers(sheet: Sheet) -> list[tuple[Values, dict[str, str]]]:
    """Each row's values and unreadable cells, or neither where its nulls stand for a failure."""
    task = sheet.options.task
    columns = {name: (sheet.cells(name), *_column(sheet, name)) for name in task.fields if name in sheet}
    dates = [name for name in columns if isinstance(task.fields[name], DateField)]
    errors = sheet.read("error", lambda cell: tidy(cell).lower() not in ("", "false", "0"))
    answers: list[tuple[Values, dict[str, str]]] = []
    for index, error in enumerate(errors):
        unreadable = {name: causes[index] for name, (_, _, causes) in columns.items() if index in causes}
        given = {
            name: parsed[index]
            for name, (cells, parsed, _) in columns.items()
            if cells[index] is not None and name not in unreadable
        }
        answer = {
            name: value for name, value in given.items() if value is not None or task.fields[name].nullable
        }
        if not unreadable and all(value is None for value in given.values()) and (error or answer != given):
            answer = {}
        padded = [name for name in dates if _may_be_padded(sheet, columns[name][0][index], answer.get(name))]
        answers.append((task.unpad_dates(answer, padded), unreadable))
    return answers


def _column(sheet: Sheet, name: str) -> tuple[list[Value], dict[int, str]]:
    """Its values, and why each bad cell is a wrong answer. What is likelier a misreading is refused."""
    parsed, errors = sheet.try_field(name)
    # One bad cell among empty ones says little about the column.
    unreadable_column = len(errors) >= min(2, len(parsed)) and all(value is None for value in parsed)
    for index, error in errors.items():
        if unreadable_column or isinstance(error, AmbiguousError):
            sheet.complain_of_cell(name, index, str(error))
    return parsed, {index: f"{sheet.row(index)}: the cell {error}" for index, error in errors.items()}


def _may_be_padded(sheet: Sheet, cell: str | None, value: Value) -> bool:
    """A system that itself wrote 2015-01-01 is scored on that; a spreadsheet that did is undone."""
    return value is not None and (sheet.table.kind == "xlsx" or (cell or "").strip() != value)

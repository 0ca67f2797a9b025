"""An answer key: its scored fields, what else it accepts, and its audit columns."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import values
from smoking_eval.extraction.dataset.columns import (
    KEY_COLUMNS,
    NOTE,
    RANGES,
    ReadOptions,
    audit_name,
    squeezed,
)
from smoking_eval.extraction.dataset.ids import pair_ids, unguarded
from smoking_eval.extraction.dataset.matching import id_column, index_by_id
from smoking_eval.extraction.dataset.sheet import Sheet, open_sheet
from smoking_eval.extraction.notes import ACCEPTED_RANGES, TEN_FIELDS, Source
from smoking_eval.files.plain import one_line
from smoking_eval.tasks.smoking.departures import departures
from smoking_eval.tasks.smoking.fields import CORE_FIELDS, FIELDS, GUIDELINES, NUMBER_FIELDS, Value, Values

MAX_PACK_YEARS = 500
_Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class KeyRow:
    key: Values
    accepted: dict[str, Any]
    audit: dict[str, str]


@dataclass(frozen=True)
class Key:
    fields: tuple[str, ...]
    profile: str
    source: Source
    warnings: tuple[str, ...]
    rows: dict[str, KeyRow]
    inputs: dict[str, dict[str, Any]]  # by id: the age, sex and visit date, None where the key has none


@dataclass(frozen=True)
class Answers:
    """A key's rows in the file's order, before they are paired with notes."""

    sheet: Sheet
    fields: tuple[str, ...]
    profile: str
    rows: list[KeyRow]


def load_key(gold: Path, ids: Collection[str], options: ReadOptions) -> Key:
    """The key's rows for `ids`, in their order. It may hold others too."""
    answers = read_answers(gold, options)
    sheet = answers.sheet
    rows = index_by_id(sheet, id_column(sheet, ids))
    pairs = pair_ids(ids, rows)
    if rows and not sheet.table.unreadable:
        missing = [name for name in ids if name not in pairs]
        for name in () if options.private else missing:
            sheet.complain(f'no row for "{one_line(name)}"')
        if missing and options.private:
            sheet.complain(f"no row for {len(missing):,} of the {len(ids):,} notes")
    if sheet.problems:
        raise InputError(*sheet.problems)
    visits = sheet.inputs["encounter_date"]
    warnings = departures(sheet, [row.key for row in answers.rows], visits, answers.profile)
    return Key(
        answers.fields,
        answers.profile,
        Source("gold", str(gold), sheet.sha256),
        (*sheet.table.warnings, *warnings),
        {name: answers.rows[rows[pairs[name]]] for name in ids},
        {name: {column: of[rows[pairs[name]]] for column, of in sheet.inputs.items()} for name in ids},
    )


def open_key(path: Path, options: ReadOptions) -> Sheet:
    sheet = open_sheet(path, KEY_COLUMNS, (*FIELDS, *RANGES), options)
    if sheet.is_vague("encounter_date"):
        sheet.forget("encounter_date")  # a key's bare "date" may be the day that it was labelled
    sheet.require_id()
    _ = sheet.ids, sheet.inputs
    return sheet


def read_answers(path: Path, options: ReadOptions) -> Answers:
    sheet = open_key(path, options)
    ranged = any(name in sheet for name in RANGES)
    key: _Columns = {
        name: _scored(sheet, name) for name in (CORE_FIELDS if ranged else FIELDS) if name in sheet
    }
    if "quit_date" in key and "quit_date_precision" in sheet:
        precisions = [squeezed(cell or "") for cell in sheet.cells("quit_date_precision")]
        key["quit_date"] = list(map(values.at_stated_precision, key["quit_date"], precisions))
    accepted = _accepted(sheet, key) if ranged else {}
    fields = tuple(name for name in FIELDS if name in key)
    if not fields and not ranged:
        sheet.complain_of_missing("column to score, such as smoking_status", "smoking_status")
    audit = _audit(sheet, fields)
    rows = [
        KeyRow(
            {name: key[name][index] for name in fields},
            {name: of[index] for name, of in accepted.items() if of[index] or name not in GUIDELINES},
            {name: cells[index] for name, cells in audit.items()},
        )
        for index in range(len(sheet))
    ]
    return Answers(sheet, fields, ACCEPTED_RANGES if ranged else TEN_FIELDS, rows)


def _scored(sheet: Sheet, name: str) -> list[Value]:
    column = sheet.read_field(name)
    if name in NUMBER_FIELDS:
        _check_plausible(sheet, name, column)
    elif values.lacks_label(name, None) and None in column:
        for index, cell in enumerate(sheet.cells(name)):
            if column[index] is None and not values.tidy(cell or ""):
                sheet.complain_of_cell(name, index, f"has no label; write {values.choices(name)}")
    return column


def _check_plausible(sheet: Sheet, name: str, column: list[Any]) -> None:
    for index, number in enumerate(column):
        if number is not None and number > MAX_PACK_YEARS:
            sheet.complain_of_cell(name, index, f"is over {MAX_PACK_YEARS}; leave a missing value empty")


def _accepted(sheet: Sheet, key: _Columns) -> _Columns:
    """The ranges and decisions. A value with no range is its own; a range with no value gives its middle."""
    accepted: _Columns = {
        name: sheet.read(name, values.parse_decisions) for name in GUIDELINES if name in sheet
    }
    for name, field in (("pack_years", "pack_years"), ("quit_year", "quit_date")):
        spans = _spans(sheet, name)
        if spans is None:
            continue
        answers = key.setdefault(field, [None] * len(sheet))
        for index, (span, answer) in enumerate(zip(spans, answers, strict=True)):
            if span and answer is None:
                middle = sum(span) / 2
                answers[index] = middle if name == "pack_years" else str(int(middle + 0.5))
            elif answer is not None and not span:
                spans[index] = [answer if name == "pack_years" else int(answer[:4])] * 2
        accepted[name] = spans
    return accepted


def _spans(sheet: Sheet, name: str) -> list[Any] | None:
    low, high = f"{name}_min", f"{name}_max"
    if low not in sheet or high not in sheet:
        for present, absent in ((low, high), (high, low)):
            if present in sheet:
                sheet.complain_of_missing(f"{absent} column to go with {present}", absent)
        return None
    ends: list[list[Any]] = [
        sheet.read(end, values.parse_year) if name == "quit_year" else sheet.read_amounts(end)
        for end in (low, high)
    ]
    if name == "pack_years":
        _check_plausible(sheet, high, ends[1])
    spans: list[Any] = []
    for index, span in enumerate(zip(*ends, strict=True)):
        spans.append(None if None in span else list(span))
        if span.count(None) == 1 and index not in sheet.faulty:
            sheet.complain(f"give both {low} and {high}, or neither", index)
        elif None not in span and span[0] > span[1]:
            sheet.complain_of_cell(low, index, f"is greater than {high}")
    return spans


def _audit(sheet: Sheet, scored: tuple[str, ...]) -> dict[str, list[str]]:
    """The key's other columns, but never one that may hold the note itself."""
    used = {at for name, at in sheet.positions.items() if name not in FIELDS or name in scored}
    audit: dict[str, list[str]] = {}
    for position, (title, meaning) in enumerate(zip(sheet.table.header, sheet.meanings, strict=True)):
        name = audit_name(title)
        if name and position not in used and not (meaning and meaning[1] == NOTE):
            cells = sheet.cells_at(position)
            texts = {cell: _audit_text(cell or "") for cell in set(cells)}
            audit[f"{name}_{position + 1}" if name in audit else name] = [texts[cell] for cell in cells]
    return audit


def _audit_text(cell: str) -> str:
    text = unguarded(cell.strip()).replace("\r\n", "\n")
    return "" if text in ("NA", "NULL") else text

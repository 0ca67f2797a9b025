"""The smoking answer key: ten exact fields, or three with the ranges and decisions that it accepts."""

import re
from typing import Any

from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.task import ColumnNames, KeyColumns
from smoking_eval.files.cells import known, short, squeezed
from smoking_eval.files.dates import FIRST_YEAR, LAST_YEAR
from smoking_eval.files.numerals import parse_whole
from smoking_eval.tasks.smoking.eligibility import DECISIONS, GUIDELINES
from smoking_eval.tasks.smoking.fields import (
    ACCEPTED_RANGES,
    CORE_FIELDS,
    FIELDS,
    NUMBER_FIELDS,
    TEN_FIELDS,
    at_stated_precision,
)

MAX_PACK_YEARS = 500
COLUMNS = ColumnNames(
    aliases={
        "smoking_status": "smoker_status smoke_status tobacco_status",
        "pack_years": "pack_year pack_yrs pk_yrs total_pack_years",
        "quit_date": "date_quit quit_dt smoking_quit_date cessation_date",
    },
    vague_aliases={"smoking_status": "status smoking", "quit_date": "quit_year year_quit"},
    lookalikes={
        "smoking_status": r"smok.*stat|(^|_)(smoker|status)$|(tob|smok).*use",
        "pack_years": r"pa?c?k_?y(ea)?r|(^|_)py$",
        "quit_date": r"(?=.*(quit|cessation|stop))(?=.*(date|dt|year|yr))",
    },
    accepted=("pack_years_min", "pack_years_max", "quit_year_min", "quit_year_max"),
)
_DECISIONS = {squeezed(decision): decision for decision in DECISIONS} | {"ineligible": "not_eligible"}
_Columns = dict[str, list[Any]]


def read_key(sheet: Sheet) -> KeyColumns:
    ranged = any(name in sheet for name in COLUMNS.accepted)
    key: _Columns = {
        name: sheet.read_answers(name) for name in (CORE_FIELDS if ranged else FIELDS) if name in sheet
    }
    for name in NUMBER_FIELDS:
        check_plausible(sheet, name, key.get(name, []))
    if "quit_date" in key and "quit_date_precision" in sheet:
        precisions = [squeezed(cell or "") for cell in sheet.cells("quit_date_precision")]
        key["quit_date"] = list(map(at_stated_precision, key["quit_date"], precisions))
    if not ranged:
        return KeyColumns(key, profile=TEN_FIELDS)
    accepted = _accepted(sheet, key)
    rows = [
        {name: of[index] for name, of in accepted.items() if of[index] or name not in GUIDELINES}
        for index in range(len(sheet))
    ]
    return KeyColumns(key, rows, ACCEPTED_RANGES)


def check_plausible(sheet: Sheet, name: str, column: list[Any], most: int = MAX_PACK_YEARS) -> None:
    for index, number in enumerate(column):
        if number is not None and number > most:
            sheet.complain_of_cell(name, index, f"is over {most}; leave a missing value empty")


def _accepted(sheet: Sheet, key: _Columns) -> _Columns:
    """The ranges and decisions. A value with no range is its own; a range with no value gives its middle."""
    accepted: _Columns = {name: sheet.read(name, _parse_decisions) for name in GUIDELINES if name in sheet}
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
        sheet.read(end, _parse_year) if name == "quit_year" else sheet.read_amounts(end)
        for end in (low, high)
    ]
    if name == "pack_years":
        check_plausible(sheet, high, ends[1])
    spans: list[Any] = []
    for index, span in enumerate(zip(*ends, strict=True)):
        spans.append(None if None in span else list(span))
        if span.count(None) == 1 and index not in sheet.faulty:
            sheet.complain(f"give both {low} and {high}, or neither", index)
        elif None not in span and span[0] > span[1]:
            sheet.complain_of_cell(low, index, f"is greater than {high}")
    return spans


def _parse_year(cell: str) -> int | None:
    return parse_whole(text, FIRST_YEAR, LAST_YEAR) if (text := known(cell)) else None


def _parse_decisions(cell: str) -> list[str] | None:
    if not (text := short(cell)):
        return None
    names = [squeezed(part) for part in re.split(r"[|,;]", text)]
    if not all(name in _DECISIONS for name in names):
        raise ValueError(f"is not {', '.join(DECISIONS)}, or several of them joined by |")
    return [_DECISIONS[name] for name in names]

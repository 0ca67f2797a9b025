"""Reads vignettes in Avey's flat layout, from any kind of table, or in AgentClinic's nested one."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.files.formats import read_tables
from smoking_eval.files.plain import one_line
from smoking_eval.files.table import Nested, Table
from smoking_eval.files.text import MEGABYTE, read_bytes
from smoking_eval.suites.symptomcheck.vignettes import Facts, Vignette, number

MOST_BYTES = 64 * MEGABYTE
MOST_VIGNETTES = 50_000
LONGEST_VIGNETTE = 50_000  # characters
LONGEST_DIAGNOSIS = 300

# Only these reach the patient: a column that we do not know could hold the answer.
HISTORY = (
    "chief_complaints",
    "presentation",
    "history",
    "symptoms",
    "absent_findings",
    "review_of_systems",
    "physical_history",
    "past_medical_history",
    "medications",
    "current_medications",
    "drug_history",
    "allergies",
    "family_history",
    "social_history",
)
_DIAGNOSIS, _DEMOGRAPHICS = "correct_diagnosis", "demographics"
_WRAPPERS = ("osce_examination", "patient_actor")
_WITHHELD = ("id", "source", "objective_for_doctor", "physical_examination_findings", "test_results")
_KNOWN = (_DIAGNOSIS, _DEMOGRAPHICS, "age", "sex", *HISTORY, *_WRAPPERS, *_WITHHELD)
_SPELLINGS = {
    **{name.replace("_", ""): name for name in _KNOWN},
    "diagnosis": _DIAGNOSIS,
    "gender": "sex",
    "chiefcomplaint": "chief_complaints",
    "historyofpresentillness": "history",
    "medicalhistory": "past_medical_history",
}
_BLANK = re.compile(r"[-–—]*|n/a|#n/a|null|nan", re.IGNORECASE)


def read_vignettes(path: Path, warn: Callable[[str], None]) -> list[Vignette]:
    table = _table(path)
    if len(table.rows) > MOST_VIGNETTES:
        raise InputError(f"{table.where}: more than the limit of {MOST_VIGNETTES:,} vignettes")
    problems = list(table.unreadable)
    facts = []
    unknown: dict[str, None] = {}
    for row_number, row in zip(table.numbers, table.rows, strict=True):
        cells = [json.loads(cell) if isinstance(cell, Nested) else cell for cell in row]
        try:
            fields = gather(zip(table.header, cells, strict=False))
            unknown.update(dict.fromkeys(name for name in fields if name not in _KNOWN))
            if fields:
                facts.append(facts_of(fields))
        except ValueError as error:
            problems.append((row_number, str(error)))
    if problems:
        raise InputError(*(f"{table.where}, {table.unit} {at}: {cause}" for at, cause in sorted(problems)))
    if not facts:
        raise InputError(f"{table.where}: it holds no vignettes")
    for warning in table.warnings:
        warn(warning)
    if unknown:
        names = one_line(", ".join(name or "a column with no name" for name in unknown))
        warn(
            f"{table.where}: the patient is not told {names}; the fields it is told are {', '.join(HISTORY)}"
        )
    return number(facts)


def gather(members: Iterable[tuple[str, Any]]) -> dict[str, str]:
    """The fields that hold something, as text and under our names. Raises ValueError."""
    fields: dict[str, str] = {}
    for written, value in members:
        name = _our_name(written)
        found = (
            gather(value.items()) if name in _WRAPPERS and isinstance(value, dict) else {name: _text(value)}
        )
        for field, text in found.items():
            if text and fields.setdefault(field, text) != text and field in _KNOWN:
                raise ValueError(f"{field} is given twice")
    return fields


def facts_of(fields: Mapping[str, str]) -> Facts:
    """Raises ValueError."""
    told = ", ".join(f"{name} {fields[name]}" for name in ("age", "sex") if name in fields)
    demographics = ", ".join(filter(None, (fields.get(_DEMOGRAPHICS), told)))
    history = {name: fields[name] for name in HISTORY if name in fields}
    if _DIAGNOSIS not in fields:
        raise ValueError(f"{_DIAGNOSIS} is empty or missing")
    if not demographics:
        raise ValueError(f"{_DEMOGRAPHICS} (or age and sex) is empty or missing")
    if not history:
        raise ValueError("the patient has nothing to tell: fill in chief_complaints or presentation")
    if len(fields[_DIAGNOSIS]) > LONGEST_DIAGNOSIS:
        raise ValueError(f"{_DIAGNOSIS} is longer than the limit of {LONGEST_DIAGNOSIS} characters")
    if len(demographics) + sum(map(len, history.values())) > LONGEST_VIGNETTE:
        raise ValueError(f"the vignette is longer than the limit of {LONGEST_VIGNETTE:,} characters")
    return demographics, history, fields[_DIAGNOSIS]


def _table(path: Path) -> Table:
    tables = read_tables(read_bytes(path, MOST_BYTES), str(path), _recognize)
    fitting = [table for table in tables if {_DIAGNOSIS, _WRAPPERS[0]} & set(map(_our_name, table.header))]
    if len(fitting) > 1:
        raise InputError(f"{path}: {len(fitting)} sheets hold vignettes; keep them on one")
    if not fitting:
        found = one_line(", ".join(name for table in tables for name in table.header))
        raise InputError(f"{path}: no {_DIAGNOSIS} column; found: {found}")
    return fitting[0]


def _recognize(cells: Sequence[str]) -> int:
    return sum(_our_name(cell) in _KNOWN for cell in cells)


def _our_name(written: str) -> str:
    return _SPELLINGS.get(re.sub(r"[\W_]+", "", written.lower()), written.strip())


def _text(value: object) -> str:
    """On one line, so that an editor's line ends change no cassette."""
    if isinstance(value, dict):
        parts = ((name.replace("_", " "), _text(member)) for name, member in value.items())
        return "; ".join(f"{name}: {text}" for name, text in parts if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    text = "" if value is None else " ".join(str(value).split())
    return "" if _BLANK.fullmatch(text) else text

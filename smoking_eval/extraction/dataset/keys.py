"""An answer key: its scored fields, what else it accepts, and its audit columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.columns import NOTE, ReadOptions, audit_name, key_layout
from smoking_eval.extraction.dataset.ids import pair_ids
from smoking_eval.extraction.dataset.matching import id_column, index_by_id, lend_visits
from smoking_eval.extraction.dataset.opening import open_sheet
from smoking_eval.extraction.dataset.redcap import by_abstractor, flattened
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.extraction.notes import Source
from smoking_eval.files.cells import unguarded
from smoking_eval.files.plain import one_line
from smoking_eval.run.records import Accepted, Values


@dataclass(frozen=True)
class KeyRow:
    key: Values
    accepted: Accepted
    audit: dict[str, str]


@dataclass(frozen=True)
class Key:
    fields: tuple[str, ...]
    profile: str
    source: Source
    warnings: tuple[str, ...]
    rows: dict[str, KeyRow]
    inputs: dict[str, dict[str, Any]]  # by id: the age, sex and visit date, None where the key has none
    people: dict[str, str]  # by id: the patient's id


@dataclass(frozen=True)
class Answers:
    """A key's rows in the file's order, before they are paired with notes."""

    sheet: Sheet
    fields: tuple[str, ...]
    profile: str
    rows: list[KeyRow]

    def warnings(self, visits: Sequence[date | None]) -> Iterable[str]:
        """The task's own, given each row's visit date."""
        keys = [row.key for row in self.rows]
        return self.sheet.options.task.key_warnings(self.sheet, keys, visits, self.profile)


def load_key(gold: Path, ids: Collection[str] | None, options: ReadOptions) -> Key:
    """The key's rows for `ids`, in their order. It may hold others too, and None asks for all."""
    sheet = open_key(gold, options)
    lend_visits(sheet, ids or ())
    return _key(answers_in(sheet), gold, ids)


def load_abstractor_keys(path: Path, options: ReadOptions) -> dict[str, Key]:
    """Each abstractor's whole answer key, by their name or number. Empty if no note was answered by two."""
    sheets = by_abstractor(flattened(open_sheet(path, key_layout(options.task), options)))
    return {name: _key(answers_in(_as_key(sheet)), path, None) for name, sheet in sheets.items()}


def _key(answers: Answers, gold: Path, ids: Collection[str] | None) -> Key:
    sheet = answers.sheet
    options = sheet.options
    rows = index_by_id(sheet, id_column(sheet, ids or ()))
    ids = list(rows) if ids is None else ids
    pairs = pair_ids(ids, rows)
    if pairs and options.labelled_only:
        ids = [name for name in ids if name in pairs]
    if rows and not sheet.table.unreadable:
        missing = [name for name in ids if name not in pairs]
        if pairs and missing:
            sheet.complain(
                f"it covers {len(pairs):,} of the notes; to score only those, pass --labelled-only"
            )
        for name in () if options.private else missing:
            sheet.complain(f'no row for "{one_line(name)}"')
        if missing and options.private:
            sheet.complain(f"no row for {len(missing):,} of the {len(ids):,} notes")
    if sheet.problems:
        raise InputError(*sheet.problems)
    visits, people = sheet.inputs["encounter_date"], sheet.ids.get("patient_id")
    indexes = {name: rows[pairs[name]] for name in ids}
    return Key(
        answers.fields,
        answers.profile,
        Source("gold", str(gold), sheet.sha256),
        (*sheet.table.warnings, *answers.warnings(visits)),
        {name: answers.rows[at] for name, at in indexes.items()},
        {
            name: {column: None if sheet.is_new(column) else of[at] for column, of in sheet.inputs.items()}
            for name, at in indexes.items()
        },
        {name: (people and people[at]) or name for name, at in indexes.items()},
    )


def open_key(path: Path, options: ReadOptions) -> Sheet:
    sheet = flattened(open_sheet(path, key_layout(options.task), options))
    if people := by_abstractor(sheet):
        raise InputError(
            f"{path}: {len(people)} abstractors have answered the same notes, and an answer key has one row a"
            f" note; settle their differences with `smoking-eval agree {path} --out DIR`, or keep the rows of"
            " one"
        )
    return _as_key(sheet)


def _as_key(sheet: Sheet) -> Sheet:
    if sheet.is_vague("encounter_date"):
        sheet.forget("encounter_date")  # a key's bare "date" may be the day that it was labelled
    sheet.require_id()
    _ = sheet.ids, sheet.inputs
    return sheet


def answers_in(sheet: Sheet) -> Answers:
    task = sheet.options.task
    key = task.read_key(sheet)
    fields = tuple(name for name in task.fields if name in key.values)
    if not fields and not key.accepted:
        first = task.main_fields[0]
        sheet.complain_of_missing(f"column to score, such as {first}", first)
    audit = _audit(sheet, fields)
    rows = [
        KeyRow(
            {name: key.values[name][index] for name in fields},
            key.accepted[index] if key.accepted else {},
            {name: cells[index] for name, cells in audit.items()},
        )
        for index in range(len(sheet))
    ]
    return Answers(sheet, fields, key.profile, rows)


def _audit(sheet: Sheet, scored: tuple[str, ...]) -> dict[str, list[str]]:
    """The key's other columns, but never one that may hold the note itself."""
    fields = sheet.options.task.fields
    used = {
        at
        for name, at in sheet.positions.items()
        if name in scored or not (name in fields or sheet.is_optional(name))
    }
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

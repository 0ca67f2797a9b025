"""The output of `extract`, which reads back as an answer key or as saved predictions."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from smoking_eval.extraction.dataset.columns import IDS
from smoking_eval.extraction.fields import BooleanField, Field, IntegerField, NumberField, show
from smoking_eval.extraction.report.spreadsheets import csv_cells
from smoking_eval.extraction.task import Task
from smoking_eval.files.plain import printable
from smoking_eval.files.scratch import scratch_database
from smoking_eval.files.writing import write_csv, write_parquet
from smoking_eval.run.formats import count
from smoking_eval.run.records import Values

_TYPES: dict[type, str] = {BooleanField: "bool", IntegerField: "int64", NumberField: "double"}
_SOURCES = {
    "age": "no age; give an age or birth_date column, --patients FILE or, for one note, --age",
    "encounter_date": "no visit date; give an encounter_date column or, for one note, --encounter-date",
}


def column_types(task: Task) -> dict[str, str]:
    """Every column that a row may have, in order, with pyarrow's name for its type."""
    return {
        **dict.fromkeys(IDS, "string"),
        "age": "int64",
        "sex": "string",
        "encounter_date": "string",
        **{name: _type_of(field) for name, field in task.fields.items()},
        **dict.fromkeys((*task.decisions, "evidence", "error"), "string"),
        "needs_review": "bool",
        "review_reasons": "string",
        "skipped": "string",
    }


def _type_of(field: Field) -> str:
    return next((name for kind, name in _TYPES.items() if isinstance(field, kind)), "string")


def typed(row: Values, types: dict[str, str]) -> Values:
    """For a table whose columns have those types. A list is written as in CSV."""
    return {
        name: printable(show(value)) if types[name] == "string" and value is not None else value
        for name, value in row.items()
        if name in types
    }


class Extracted:
    """What is learnt of the rows as they pass, and needed to write them."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._present: set[str] = set()
        self._lacking: Counter[str] = Counter()
        self._first_error = ""
        self.rows = self.failed = 0

    def add(self, row: Values) -> None:
        self.rows += 1
        self._present.update(row)
        self._lacking.update(self._task.missing_inputs(row) or None)
        if "error" in row:
            self.failed += 1
            self._first_error = self._first_error or str(row["error"])

    def warnings(self) -> Iterator[str]:
        if self.failed:
            yield f"no answer for {self.failed:,} of {self.rows:,} notes; the first: {self._first_error}"
        for name, number in self._lacking.items():
            yield f"warning: decisions are left undecided in {count(number, 'note')} with {_SOURCES[name]}"

    def write(
        self, rows: Iterable[Values], form: str, stream: BinaryIO, *, note_ids: bool, to_file: bool
    ) -> None:
        """With only the columns that some row has."""
        absent = () if note_ids else ("note_id",)
        types = column_types(self._task)
        types = {name: kind for name, kind in types.items() if name in self._present and name not in absent}
        if form == "jsonl":
            shown = ({name: row[name] for name in row if name not in absent} for row in rows)
            stream.writelines(f"{json.dumps(row)}\n".encode() for row in shown)
        elif form == "parquet":
            write_parquet(types, (typed(row, types) for row in rows), stream)
        else:
            write_csv([*types], (csv_cells(map(row.get, types)) for row in rows), stream, for_excel=to_file)


def with_patients_disguised(rows: Iterable[Values]) -> Iterator[Values]:
    """A patient goes by the pseudonym of their first note."""
    with scratch_database("CREATE TABLE people (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;") as people:
        for row in rows:
            patient = ascii(row["patient_id"])
            people.execute("INSERT OR IGNORE INTO people VALUES (?, ?)", (patient, row["note_id"]))
            (name,) = people.execute("SELECT name FROM people WHERE id = ?", (patient,)).fetchone()
            yield {**row, "patient_id": name}

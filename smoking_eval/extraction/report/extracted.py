"""The output of `extract`, which reads back as a key or as saved predictions."""

import json
from collections.abc import Sequence

from smoking_eval.extraction.report.spreadsheets import csv_table
from smoking_eval.run.records import Json
from smoking_eval.tasks.smoking.fields import FIELDS, GUIDELINES

_COLUMNS = (
    "patient_id",
    "note_id",
    "age",
    "sex",
    "encounter_date",
    *FIELDS,
    *GUIDELINES,
    "evidence",
    "error",
)


def render_extracted(rows: Sequence[Json], form: str) -> str:
    if form == "jsonl":
        return "".join(json.dumps(row) + "\n" for row in rows)
    present = {name for row in rows for name in row}
    columns = [name for name in _COLUMNS if name in present]
    return csv_table(columns, ([row.get(name) for name in columns] for row in rows))

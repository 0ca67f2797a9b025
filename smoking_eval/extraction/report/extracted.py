"""The output of `extract`, which reads back as an answer key or as saved predictions."""

import json
from collections.abc import Sequence

from smoking_eval.extraction import review
from smoking_eval.extraction.dataset.columns import IDS
from smoking_eval.extraction.notes import INPUTS
from smoking_eval.extraction.report.spreadsheets import csv_table
from smoking_eval.extraction.task import Task
from smoking_eval.run.records import Values


def render_extracted(task: Task, rows: Sequence[Values], form: str) -> str:
    if form == "jsonl":
        return "".join(json.dumps(row) + "\n" for row in rows)
    present = {name for row in rows for name in row}
    possible = (*IDS, *INPUTS, *task.fields, *task.decisions, "evidence", "error", *review.COLUMNS)
    columns = [name for name in possible if name in present]
    return csv_table(columns, ([row.get(name) for name in columns] for row in rows))

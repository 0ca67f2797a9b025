"""A small clean dataset, and a way to save tables and score them as a user would."""

import csv
import gzip
import io
import json
import shutil
from pathlib import Path
from typing import NamedTuple

import openpyxl

from smoking_eval.cli import main

NOTES = [
    ["patient_id", "age", "sex", "encounter_date", "progress_note"],
    ["001", 61, "female", "2024-03-14", 'Former smoker, quit in 2015.\n20 pack-years; "well" – café owner.'],
    ["002", 55, "male", "2023-11-02", "Smokes 1 ppd for 12.5 years."],
    ["003", 70, "female", "2024-01-25", "Never smoker."],
    ["004", 66, "male", "2024-06-07", "Quit smoking March 2019. 35 pack-years."],
]
KEY = [
    ["patient_id", "smoking_status", "pack_years", "quit_date"],
    ["001", "former", 20, "2015"],
    ["002", "current", 12.5, None],
    ["003", "never", 0, None],
    ["004", "former", 35, "2019-03"],
]


def changed(rows, **columns):
    """The table with these columns replaced, added or, for None, removed."""
    table = {name: list(cells) for name, *cells in zip(*rows, strict=True)} | columns
    return [
        list(row) for row in zip(*([name, *cells] for name, cells in table.items() if cells), strict=True)
    ]


def headed(rows, *names):
    return [list(names), *rows[1:]]


def as_csv(rows, delimiter=",", lineterminator="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=lineterminator, **dialect).writerows(rows)
    return text.getvalue()


def as_objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in as_objects(rows))


def as_xlsx(rows, edit=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def save(name, content):
    """`content` is bytes, text, or rows to be written as CSV."""
    content = as_csv(content) if isinstance(content, list) else content
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


class Scored(NamedTuple):
    status: int
    said: str  # on standard error
    summary: dict | None
    records: list

    def right(self, metric="complete"):
        (provider,) = self.summary["providers"].values()
        return provider["metrics"][metric]["correct"]

    def column(self, name):
        return [record[name] for record in self.records]


class Desk:
    """Runs `smoking-eval run` in the current folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments):
        out = Path("out")
        shutil.rmtree(out, ignore_errors=True)
        status = main(["run", "--no-plots", f"--out={out}", *arguments])
        said = self._capsys.readouterr().err
        if not (out / "summary.json").exists():
            return Scored(status, said, None, [])
        lines = map(json.loads, gzip.decompress((out / "records.jsonl.gz").read_bytes()).splitlines())
        records = [line for line in lines if "patient_id" in line]
        return Scored(status, said, json.loads((out / "summary.json").read_bytes()), records)

    def score(self, *arguments, notes=NOTES, key=KEY, predictions=KEY):
        files = [f"--notes={save('notes', notes)}", f"--gold={save('key', key)}"]
        return self.run(*files, f"--provider=file:{save('predictions', predictions)}", *arguments)

    def refusal(self, *arguments, **tables):
        scored = self.score(*arguments, **tables)
        assert (scored.status, scored.summary) == (4, None), scored.said
        return scored.said

"""The work list as a file, a row at a time."""

import itertools
from collections.abc import Callable, Iterable
from typing import BinaryIO

import msgspec
from msgspec.structs import astuple

from smoking_eval.extraction.fields import show
from smoking_eval.files.plain import csv_text
from smoking_eval.files.writing import write_csv, write_parquet
from smoking_eval.tasks.smoking.history.observations import observations
from smoking_eval.tasks.smoking.history.row import Row

COLUMNS = Row.__struct_fields__
_NOT_TEXT = {"age": "int64", "needs_review": "bool", "last_documented": "date32"}
TYPES = {
    name: "double" if name.startswith("pack_years") else _NOT_TEXT.get(name, "string") for name in COLUMNS
}
_ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
_WIDTHS = {"review_reasons": 50, "why": 70, "quotes": 90}


def _csv(rows: Iterable[Row], stream: BinaryIO) -> None:
    def cell(value: object) -> str:
        return (
            show(value) if isinstance(value, bool | float) else csv_text(str("" if value is None else value))
        )

    write_csv(COLUMNS, (map(cell, astuple(row)) for row in rows), stream)


def _json_lines(items: Iterable[object], stream: BinaryIO) -> None:
    stream.writelines(msgspec.json.encode(each) + b"\n" for each in items)


def _fhir(rows: Iterable[Row], stream: BinaryIO) -> None:
    _json_lines(itertools.chain.from_iterable(map(observations, rows)), stream)


def _xlsx(rows: Iterable[Row], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)

    def new_sheet() -> None:
        sheet = book.create_sheet("Work list")
        sheet.freeze_panes = "B2"
        for number, name in enumerate(COLUMNS, 1):
            sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(
                name, max(len(name) + 2, 13)
            )
        sheet.append(COLUMNS)

    def cell(value: object) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        # XML has no place for these two.
        text = WriteOnlyCell(book.worksheets[-1], value.replace("\ufffe", "").replace("\uffff", ""))
        text.data_type = "s"  # never a formula
        return text

    new_sheet()
    for index, row in enumerate(rows):
        if index and index % _ROWS_A_SHEET == 0:
            new_sheet()
        book.worksheets[-1].append([cell(value) for value in astuple(row)])
    book.save(stream)


def _parquet(rows: Iterable[Row], stream: BinaryIO) -> None:
    write_parquet(TYPES, map(msgspec.structs.asdict, rows), stream)


WRITERS: dict[str, Callable[[Iterable[Row], BinaryIO], None]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "jsonl": _json_lines,
    "parquet": _parquet,
    "fhir": _fhir,
}

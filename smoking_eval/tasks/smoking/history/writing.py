"""The work list as a file, a row at a time."""

import codecs
import csv
import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec.structs import astuple

from smoking_eval.errors import InputError
from smoking_eval.extraction.fields import show
from smoking_eval.files.plain import csv_text
from smoking_eval.tasks.smoking.history.observations import observations
from smoking_eval.tasks.smoking.history.row import Row

COLUMNS = Row.__struct_fields__
_ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
_ROWS_A_GROUP = 10_000
_WIDTHS = {"review_reasons": 50, "why": 70, "quotes": 90}


def _csv(rows: Iterable[Row], stream: BinaryIO) -> None:
    def cell(value: object) -> str:
        return (
            show(value) if isinstance(value, bool | float) else csv_text(str("" if value is None else value))
        )

    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        writer, plain = csv.writer(spool, lineterminator="\n"), True
        writer.writerow(COLUMNS)
        for row in rows:
            cells = [cell(value) for value in astuple(row)]
            plain = plain and all(map(str.isascii, cells))
            writer.writerow(cells)
        # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
        stream.write(b"" if plain else codecs.BOM_UTF8)
        spool.seek(0)
        stream.writelines(line.encode() for line in spool)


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
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {"age": pa.int64(), "needs_review": pa.bool_(), "last_documented": pa.date32()}
    schema = pa.schema(
        (name, pa.float64() if name.startswith("pack_years") else kinds.get(name, pa.string()))
        for name in COLUMNS
    )
    remaining: Iterator[Row] = iter(rows)
    with pq.ParquetWriter(stream, schema) as writer:
        while group := list(itertools.islice(remaining, _ROWS_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(list(map(msgspec.structs.asdict, group)), schema))


WRITERS: dict[str, Callable[[Iterable[Row], BinaryIO], None]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "jsonl": _json_lines,
    "parquet": _parquet,
    "fhir": _fhir,
}


def require_writer(form: str) -> None:
    """Before anything is paid for."""
    if form == "parquet":
        try:
            import pyarrow  # noqa: F401
        except ImportError:
            raise InputError("Parquet needs pyarrow: pip install 'smoking-eval[parquet]'") from None

"""The visible sheets of an xlsx workbook, as tables of what its user sees."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from smoking_eval.errors import InputError
from smoking_eval.files.table import NumberedRow, Recognize, Table, check_size, filled, start_table
from smoking_eval.files.text import DEFAULT, too_large

_EXCEL_CELL_LIMIT = 32_767
_NO_VALUE = "#UNCALCULATED!"
# openpyxl's streaming reader reports neither of these, and each would read as an empty cell.
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(data: bytes, where: str, recognize: Recognize) -> list[Table]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            sheets = _read_sheets(data, where)
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever zipfile and the XML parser raise
        raise InputError(
            f"{where}: not a readable xlsx workbook; unzip an archive, or save again as xlsx or CSV"
        ) from None
    if not sheets:
        raise InputError(f"{where}: the workbook is empty")
    return [
        _table(f'{where}, sheet "{title}"' if len(sheets) > 1 else where, rows, recognize)
        for title, rows in sheets.items()
    ]


def _read_sheets(data: bytes, where: str) -> dict[str, list[NumberedRow]]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    # zipfile never returns more than a member declares.
    if sum(member.file_size for member in archive.infolist()) > DEFAULT:
        raise too_large(f"{where}, unzipped", DEFAULT)
    book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = {}
    size = 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        xml = archive.read(sheet._worksheet_path)
        check_size(where, rows=xml.count(b"<row "), cells=xml.count(b"<c "))
        sheet.reset_dimensions()  # some writers declare the wrong size
        rows = {}
        for number, cells in enumerate(sheet.iter_rows(), 1):
            size += len(cells)
            if cells:
                rows[number] = [_shown(cell) for cell in cells]
            check_size(where, rows=number if number > 1 << 20 else len(rows), cells=size)
        _fill_gaps(rows, xml, where)
        if content := [(number, cells) for number, cells in rows.items() if filled(cells)]:
            sheets[sheet.title] = content
    return sheets


def _fill_gaps(rows: dict[int, list[str]], xml: bytes, where: str) -> None:
    for reference in _UNCALCULATED.findall(xml) if b"<f" in xml else ():
        number, column = coordinate_to_tuple(reference.decode())
        rows[number][column - 1] = _NO_VALUE
    size = 0
    for reference in _MERGED.findall(xml):
        column, top, _, bottom = (bound or 0 for bound in range_boundaries(reference.decode()))
        size += (bottom - top) * column
        check_size(where, cells=size)
        value = rows.get(top, [])[column - 1 : column]
        for number in range(top + 1, bottom + 1):
            if value and filled(cells := rows.get(number, [])):
                cells.extend([""] * (column - len(cells)))
                cells[column - 1] = value[0]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value) if "_x" in value else value
    if isinstance(value, datetime):
        return _date_shown(value, cell.number_format)
    if isinstance(value, float):
        value = int(value) if value.is_integer() else float(f"{value:.15g}")
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value)


def _date_shown(value: datetime, number_format: str) -> str:
    """Excel stores a typed `2015-03` as 1 March, and remembers only by a format with no day."""
    codes = re.sub(r'\[[^\]]*\]|"[^"]*"', "", number_format).lower()
    if "y" in codes and "d" not in codes and value.day == 1:
        return f"{value:%Y}" if "m" not in codes and value.month == 1 else f"{value:%Y-%m}"
    return str(value.date() if value.time() == time() else value)


def _table(where: str, rows: list[NumberedRow], recognize: Recognize) -> Table:
    table, body = start_table(where, "xlsx", rows, recognize)
    width = len(table.header)
    check_size(where, rows=len(body), cells=len(body) * width)
    for number, cells in body:
        if filled(cells[:width]):
            table.numbers.append(number)
            table.rows.append(cells[:width] + [""] * (width - len(cells)))
    if full := [number for number, cells in body if _EXCEL_CELL_LIMIT in map(len, cells)]:
        table.warnings.append(
            f"{where}, row {full[0]}: a cell has {_EXCEL_CELL_LIMIT:,} characters, the most that Excel "
            "keeps, so its text may be cut short"
        )
    return table

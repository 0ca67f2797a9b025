"""The visible sheets of an xlsx workbook, as tables of what its user sees."""

import io
import re
import warnings
from datetime import datetime, time
from typing import IO, Any

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from smoking_eval.errors import InputError
from smoking_eval.files.table import NumberedRow, Recognize, Table, check_size, filled, start_table
from smoking_eval.files.text import DEFAULT, too_large

_EXCEL_CELL_LIMIT = 32_767
_EXCEL_ROW_LIMIT = 1_048_576
_NO_VALUE = "#UNCALCULATED!"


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
    # What `load_workbook` runs. Read-only, it streams rows, where a full load keeps an object a cell.
    reader: Any = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    # zipfile never returns more than a member declares.
    if sum(member.file_size for member in reader.archive.infolist()) > DEFAULT:
        raise too_large(f"{where}, unzipped", DEFAULT)
    reader.read()
    members = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    sheets = {}
    size = 0
    for sheet in reader.wb.worksheets:
        if sheet.sheet_state != "visible":
            continue
        uncalculated, merged = _formulas_and_merges(reader.archive.open(members[sheet.title]), where)
        sheet.reset_dimensions()  # some writers declare the wrong size
        rows = {}
        for number, cells in enumerate(sheet.iter_rows(), 1):
            size += len(cells)
            if cells:
                rows[number] = [_shown(cell) for cell in cells]
            check_size(where, rows=number if number > _EXCEL_ROW_LIMIT else len(rows), cells=size)
        for number, column in map(coordinate_to_tuple, uncalculated):
            rows[number][column - 1] = _NO_VALUE
        _fill_merged(rows, merged, where)
        if content := [(number, cells) for number, cells in rows.items() if filled(cells)]:
            sheets[sheet.title] = content
    return sheets


def _formulas_and_merges(xml: IO[bytes], where: str) -> tuple[list[str], list[CellRange]]:
    """Formulas with no saved value, and merged ranges: streaming, openpyxl gives both as empty cells."""
    uncalculated, merged = [], []
    rows = cells = 0
    for _, element in etree.iterparse(xml, tag=("{*}row", "{*}mergeCell"), resolve_entities=False):
        if reference := element.get("ref"):
            merged.append(CellRange(reference))
        else:
            rows, cells = rows + 1, cells + len(element)
        check_size(where, rows=rows, cells=cells)
        for cell in (formula.getparent() for formula in element.iter("{*}f")):
            if not cell.findtext("{*}v") and cell.get("t") not in ("str", "inlineStr"):
                uncalculated.append(cell.get("r"))
        element.clear()
    return uncalculated, merged


def _fill_merged(rows: dict[int, list[str]], merged: list[CellRange], where: str) -> None:
    check_size(where, cells=sum((area.max_row - area.min_row) * area.min_col for area in merged))
    for area in merged:
        column = area.min_col
        value = rows.get(area.min_row, [])[column - 1 : column]
        for number in range(area.min_row + 1, area.max_row + 1):
            if value and filled(cells := rows.get(number, [])):
                cells.extend([""] * (column - len(cells)))
                cells[column - 1] = value[0]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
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
            table.add(number, cells[:width] + [""] * (width - len(cells)))
    if full := [number for number, cells in body if _EXCEL_CELL_LIMIT in map(len, cells)]:
        table.warnings.append(
            f"{where}, row {full[0]}: a cell has {_EXCEL_CELL_LIMIT:,} characters, the most that Excel "
            "keeps, so its text may be cut short"
        )
    return table

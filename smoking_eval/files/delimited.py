"""CSV and its relatives with semicolons, tabs or bars."""

import csv
import re
from itertools import islice

from smoking_eval.errors import InputError
from smoking_eval.files.table import (
    HEADER_WITHIN,
    NumberedRow,
    Recognize,
    Table,
    check_size,
    find_header,
    start_table,
)
from smoking_eval.files.text import lines, unix_lines

MAX_CELL_CHARACTERS = 2_000_000
_SEPARATORS = ",\t;|"
_SAMPLE = 100_000  # characters in which to look for the header
# Excel's `sep=;` line, which its rows do not count.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# Code fences, and the rules and row counts that SQL clients print.
_DECORATION = re.compile(r"```\w*|\(\d+ rows?(?: affected)?\)|--[-+|: ]*")
_QUOTING = 'put the whole cell in quotes and double each quote inside it ("")'
_BROKEN = (
    "a quote is not closed where its cell ends, or a cell is longer than the limit of "
    f"{MAX_CELL_CHARACTERS:,} characters, so the rest cannot be read; {_QUOTING}"
)


def sniff(text: str, recognize: Recognize) -> tuple[str, list[NumberedRow], int]:
    """The separator that gives the best header, the first rows, and the index of the header among them."""
    # csv.Sniffer goes by how often each mark occurs, which the commas and line breaks of notes mislead.
    sample = unix_lines(text[:_SAMPLE])
    trials = []
    for separator in _SEPARATORS:
        reader = csv.reader(lines(sample), delimiter=separator, skipinitialspace=True)
        rows = list(islice((row for row in enumerate(reader, 1) if _has_content(row[1])), HEADER_WITHIN))
        trials.append((*find_header(rows, recognize), separator, rows))
    _, index, separator, rows = max(trials, key=lambda trial: trial[0])
    return separator, rows, index


def read_delimited(text: str, where: str, recognize: Recognize) -> Table:
    text = unix_lines(text)
    if declared := _SEPARATOR_LINE.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared and declared[1] in _SEPARATORS else sniff(text, recognize)[0]
    check_size(where, rows=0 if '"' in text else text.count("\n"), cells=text.count(separator))
    rows, broken_row = _split(text, where, separator, quoted=True)
    if broken_row and separator == "\t":
        # Databases write tab-separated text with no quoting, so a quote there is only a character.
        unquoted, broken_too = _split(text, where, separator, quoted=False)
        if not broken_too and len({len(cells) for _, cells in unquoted}) == 1:
            rows, broken_row = unquoted, None
    if not rows:
        raise InputError(
            f"{where}, row {broken_row}: {_BROKEN}" if broken_row else f"{where}: the file is empty"
        )
    table, body = start_table(where, "delimited", rows, recognize)
    # Spare separators are harmless when the header or every row has them, and else a sign of shifted cells.
    widths = {len(cells) for _, cells in body}
    usual_widths = {len(rows[-len(body) - 1][1]), *(widths if len(widths) == 1 else ())}
    for number, cells in body:
        if cause := _wrong_width(cells, len(table.header), usual_widths) or _stray_quote(cells, separator):
            table.unreadable.append((number, cause))
        else:
            table.add(number, cells)
    if broken_row:
        table.unreadable.append((broken_row, _BROKEN))
    return table


def _split(text: str, where: str, separator: str, *, quoted: bool) -> tuple[list[NumberedRow], int | None]:
    """The rows with content, and the number of the row at which reading had to stop, if it did."""
    quotechar = '"' if quoted else None
    reader = csv.reader(
        lines(text), delimiter=separator, quotechar=quotechar, skipinitialspace=True, strict=True
    )
    rows: list[NumberedRow] = []
    number = 0
    previous_limit = csv.field_size_limit(MAX_CELL_CHARACTERS)
    try:
        for number, cells in enumerate(reader, 1):
            check_size(where, rows=number)
            if _has_content(cells):
                rows.append((number, cells))
    except csv.Error:
        return rows, number + 1
    finally:
        csv.field_size_limit(previous_limit)
    return rows, None


def _has_content(cells: list[str]) -> bool:
    return any(cell.strip() and not _DECORATION.fullmatch(cell) for cell in cells)


def _wrong_width(cells: list[str], columns: int, usual: set[int]) -> str | None:
    if len(cells) == columns or (len(cells) > columns and len(cells) in usual and not any(cells[columns:])):
        return None
    count = f"{len(cells):,} cell{'s' * (len(cells) > 1)} where the header names {columns:,}"
    if len(cells) > columns:
        return f"{count}; put quotes around a cell that holds the separator, and name every column"
    return f"{count}; give every column a cell, and put quotes around a cell that holds a line break"


def _stray_quote(cells: list[str], separator: str) -> str | None:
    """Two stray quotes make valid CSV in which one cell holds other patients' rows. Look for such rows."""
    for position, cell in enumerate(cells if len(cells) > 1 else ()):
        if "\n" not in cell:
            continue
        first, last = cell[: cell.index("\n")], cell[cell.rindex("\n") + 1 :]
        if last.count(separator) != position or first.count(separator) != len(cells) - 1 - position:
            continue
        middle = [line for line in cell.split("\n")[1:-1] if line.strip()]
        own, other = (
            (cells[0], last.split(separator)[0]) if position else (cells[-1], first.split(separator)[-1])
        )
        is_prose = f"{separator} " in (last if position else first) or re.search(r"\d,\d{3}\b", last)
        if (
            all(line.count(separator) == len(cells) - 1 for line in middle)
            and re.sub(r"\d+", "0", own) == re.sub(r"\d+", "0", other)  # ids of one shape
            and not is_prose
        ):
            return f"a stray quote in column {position + 1} swallows the rows below it; {_QUOTING}"
    return None

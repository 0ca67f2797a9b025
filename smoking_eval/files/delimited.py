"""CSV and its relatives with semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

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
from smoking_eval.files.text import MEGABYTE, unix_lines

MAX_CELL_CHARACTERS = 2 * MEGABYTE
_SEPARATORS = ",\t;|"
_SAMPLE = 100_000  # characters in which to look for the header
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# Code fences, and the rules and row counts that SQL clients print.
_DECORATION = re.compile(r"```\w*|\(\d+ rows?(?: affected)?\)|--[-+|: ]*")
_QUOTING = 'put the whole cell in quotes and double each quote inside it ("")'


def sniff(text: str, recognize: Recognize) -> tuple[str, list[NumberedRow], int]:
    """The separator, the first rows, and the index of the header among them."""
    sample = unix_lines(text[:_SAMPLE])
    trials = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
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
    rows, broken = _split(text, where, separator, quoted=True)
    if broken and separator == "\t":
        # Databases write tab-separated text with no quoting, so a quote there is only a character.
        plain, _ = _split(text, where, separator, quoted=False)
        if len({len(cells) for _, cells in plain}) == 1:
            rows, broken = plain, None
    if not rows:
        raise InputError(
            f"{where}, row {broken[0]}: {broken[1]}" if broken else f"{where}: the file is empty"
        )
    table, body = start_table(where, "delimited", rows, recognize)
    # Spare separators are harmless when they are the file's habit, and a sign of shifted cells when not.
    widths = {len(table.header), len(rows[len(rows) - len(body) - 1][1])}
    body_widths = {len(cells) for _, cells in body}
    if len(body_widths) == 1:
        widths |= body_widths
    for number, cells in body:
        if cause := _misshapen(cells, len(table.header), widths) or _swallowed(cells, separator):
            table.unreadable.append((number, cause))
        else:
            table.numbers.append(number)
            table.rows.append(cells)
    if broken:
        table.unreadable.append(broken)
    return table


def _split(
    text: str, where: str, separator: str, *, quoted: bool
) -> tuple[list[NumberedRow], tuple[int, str] | None]:
    """The rows with content, and the number and fault of the row at which reading had to stop."""
    reader = csv.reader(
        chain.from_iterable(_runs_of_lines(text)),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    rows: list[NumberedRow] = []
    number = 0
    previous_limit = csv.field_size_limit(MAX_CELL_CHARACTERS)
    try:
        for number, cells in enumerate(reader, 1):
            check_size(where, rows=number)
            if _has_content(cells):
                rows.append((number, cells))
    except csv.Error as error:
        cause = f"a quote is not closed where its cell ends, so the rest cannot be read; {_QUOTING}"
        if "field limit" in str(error):
            cause = (
                f"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters, or its quote is "
                "never closed"
            )
        return rows, (number + 1, cause)
    finally:
        csv.field_size_limit(previous_limit)
    return rows, None


def _runs_of_lines(text: str) -> Iterator[Iterable[str]]:
    """One StringIO for the whole text would copy it at four bytes a character."""
    start = 0
    while start < len(text):
        if end := text.rfind("\n", start, start + _SAMPLE) + 1:
            yield io.StringIO(text[start:end])
        else:
            end = text.find("\n", start) + 1 or len(text)
            yield [text[start:end]]
        start = end


def _has_content(cells: list[str]) -> bool:
    if cells and cells[0][:1].isalnum():  # the usual row, settled at once
        return True
    return any(cell.strip() and not _DECORATION.fullmatch(cell) for cell in cells)


def _misshapen(cells: list[str], columns: int, widths: set[int]) -> str | None:
    if len(cells) == columns or (len(cells) > columns and len(cells) in widths and not any(cells[columns:])):
        return None
    count = f"{len(cells):,} cell{'s' * (len(cells) > 1)} where the header names {columns:,}"
    if len(cells) > columns:
        return f"{count}; put quotes around a cell that holds the separator, and name every column"
    return f"{count}; give every column a cell, and put quotes around a cell that holds a line break"


def _swallowed(cells: list[str], separator: str) -> str | None:
    """Spots two stray quotes that pair up: the lines between them are then whole rows."""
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
            and re.sub(r"\d+", "0", own) == re.sub(r"\d+", "0", other)
            and not is_prose
        ):
            return f"a stray quote in column {position + 1} swallows the rows below it; {_QUOTING}"
    return None

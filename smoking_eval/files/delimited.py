"""CSV and its relatives with semicolons, tabs or bars."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from math import inf

from smoking_eval.errors import InputError
from smoking_eval.files.plain import count
from smoking_eval.files.table import (
    HEADER_WITHIN,
    NumberedRow,
    Recognize,
    Table,
    check_size,
    find_header,
    repeats,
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
    delimited = DelimitedText(text, lambda: lines(text), where, recognize)
    check_size(where, rows=0 if '"' in text else text.count("\n"), cells=text.count(delimited.separator))
    return next(delimited.tables())


class DelimitedText:
    """`start` is the beginning of the text, and `read_lines` gives all of it each time."""

    def __init__(
        self, start: str, read_lines: Callable[[], Iterator[str]], where: str, recognize: Recognize
    ) -> None:
        self._read_lines, self._where, self._recognize = read_lines, where, recognize
        declared = _SEPARATOR_LINE.match(start)
        self._skipped = 1 if declared else 0
        start = start[declared.end() if declared else 0 : _SAMPLE]
        separator, rows, index = sniff(start, recognize)
        self.separator = declared[1] if declared and declared[1] in _SEPARATORS else separator
        # Where a LINE column splits notes, the space that starts a piece may be all that parts two words.
        in_pieces = bool(rows) and "line" in map(str.lower, rows[index][1])
        self._trims = not in_pieces or f"{separator} " in start.partition("\n")[0]

    def tables(self, size: float = inf) -> Iterator[Table]:
        """Of about `size` characters each."""
        where, separator = self._where, self.separator
        first: Table | None = None
        for rows, broken_row in self._parts(size, quoted=self._is_quoted):
            if first is None:
                if not rows:
                    raise InputError(
                        f"{where}, row {broken_row}: {_BROKEN}"
                        if broken_row
                        else f"{where}: the file is empty"
                    )
                first, body = start_table(where, "delimited", rows, self._recognize)
                header = rows[find_header(rows, self._recognize)[1]][1]
                # Spare separators are harmless when the header or every row has them, and else a sign of
                # shifted cells.
                widths = {len(cells) for _, cells in body}
                usual_widths = {len(header), *(widths if len(widths) == 1 else ())}
            else:
                body = [row for row in rows if not repeats(row[1], header)]
            table = Table(where, "delimited", first.header, warnings=list(first.warnings))
            for number, cells in body:
                if cause := _wrong_width(cells, len(table.header), usual_widths) or _stray_quote(
                    cells, separator
                ):
                    table.unreadable.append((number, cause))
                else:
                    table.add(number, cells)
            if broken_row:
                table.unreadable.append((broken_row, _BROKEN))
                table.broken = True
            yield table

    @cached_property
    def _is_quoted(self) -> bool:
        """Databases write tab-separated text with no quoting, so a quote there may be only a character."""
        if self.separator != "\t" or not any(broken for _, broken in self._parts(_SAMPLE, quoted=True)):
            return True
        widths = set()
        for rows, broken in self._parts(_SAMPLE, quoted=False):
            widths |= {len(cells) for _, cells in rows}
            if broken or len(widths) > 1:
                return True
        return not widths

    def _parts(self, size: float, *, quoted: bool) -> Iterator[tuple[list[NumberedRow], int | None]]:
        """The rows with content, and the number of the row at which reading had to stop, if it did."""
        reader = csv.reader(
            islice(self._read_lines(), self._skipped, None),
            delimiter=self.separator,
            quotechar='"' if quoted else None,
            skipinitialspace=self._trims,
            strict=True,
        )
        number, more = 0, True
        while more:
            rows: list[NumberedRow] = []
            held, more, broken_row = 0, False, None
            previous_limit = csv.field_size_limit(MAX_CELL_CHARACTERS)
            try:
                for cells in reader:
                    number += 1
                    if size == inf:
                        check_size(self._where, rows=number)
                    if _has_content(cells):
                        rows.append((number, cells))
                        held += sum(map(len, cells), 100 * len(cells))
                        if more := held > size and number >= HEADER_WITHIN:
                            break
            except csv.Error:
                broken_row = number + 1
            finally:
                csv.field_size_limit(previous_limit)
            yield rows, broken_row


def _has_content(cells: list[str]) -> bool:
    return (bool(cells) and cells[0][:1].isalnum()) or any(
        cell.strip() and not _DECORATION.fullmatch(cell) for cell in cells
    )


def _wrong_width(cells: list[str], columns: int, usual: set[int]) -> str | None:
    if len(cells) == columns or (len(cells) > columns and len(cells) in usual and not any(cells[columns:])):
        return None
    found = f"{count(len(cells), 'cell')} where the header names {columns:,}"
    if len(cells) > columns:
        return f"{found}; put quotes around a cell that holds the separator, and name every column"
    return f"{found}; give every column a cell, and put quotes around a cell that holds a line break"


def _stray_quote(cells: list[str], separator: str) -> str | None:
    """Two stray quotes make valid CSV in which one cell holds other patients' rows. Look for such rows."""
    for position, cell in enumerate(cells if len(cells) > 1 else ()):
        if "\n" not in cell or cell.count(separator, cell.rindex("\n")) != position:
            continue
        first, last = cell[: cell.index("\n")], cell[cell.rindex("\n") + 1 :]
        if first.count(separator) != len(cells) - 1 - position:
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

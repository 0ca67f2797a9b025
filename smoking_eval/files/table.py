"""A table of text cells, whichever format held it, and how its header is found."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from smoking_eval.errors import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_CELLS = 20_000_000
HEADER_WITHIN = 50  # rows from the top

# How many of the caller's columns a row names.
Recognize = Callable[[Sequence[str]], int]
NumberedRow = tuple[int, list[str]]


class Nested(str):
    """A JSON list or object, as text."""


@dataclass
class Table:
    where: str  # the file, and the sheet if there are several
    kind: Literal["delimited", "xlsx", "json", "parquet"]
    header: list[str]
    unit: str = "row"
    numbers: list[int] = field(default_factory=list)  # of each row, as its user would count
    rows: list[Sequence[str | None]] = field(default_factory=list)  # None where JSON lacks the name
    unreadable: list[tuple[int, str]] = field(default_factory=list)  # number and cause of rows left out
    warnings: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of what was joined or left out
    broken: bool = False  # whether reading stopped at the last unreadable row
    has_patients: bool = False  # whether a file of FHIR notes holds its Patient resources too
    # For several files as one table: the number before each one's rows, and its name.
    files: list[tuple[int, str]] = field(default_factory=list)

    def place(self, number: int) -> str:
        before, where = next((file for file in reversed(self.files) if file[0] < number), (0, self.where))
        return f"{where}, {self.unit} {number - before}"

    def add(self, number: int, cells: Sequence[str | None]) -> None:
        self.numbers.append(number)
        self.rows.append(cells)

    def only(self, indexes: Sequence[int]) -> "Table":
        return replace(
            self, numbers=[self.numbers[at] for at in indexes], rows=[self.rows[at] for at in indexes]
        )


def concatenated(where: str, tables: Sequence[Table]) -> Table:
    header = list(dict.fromkeys(name for table in tables for name in table.header))
    whole, before = Table(where, tables[0].kind, header, tables[0].unit), 0
    for table in tables:
        whole.files.append((before, table.where))
        for number, row in zip(table.numbers, table.rows, strict=True):
            whole.add(before + number, list(map(dict(zip(table.header, row, strict=True)).get, header)))
        whole.unreadable += [(before + number, cause) for number, cause in table.unreadable]
        whole.warnings += table.warnings
        whole.counts += table.counts
        whole.has_patients |= table.has_patients
        before += max(0, *table.numbers[-1:], *(number for number, _ in table.unreadable), 0)
        check_size(where, rows=len(whole.rows), cells=len(whole.rows) * len(header))
    return whole


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Sequence[NumberedRow], recognize: Recognize) -> tuple[tuple[int, int], int]:
    """The rank and index of the likeliest header: the most known names, then the most names."""
    best, index, fullest = (0, 0), 0, 0
    for position, (_, cells) in enumerate(rows[:HEADER_WITHIN]):
        known, count = recognize(cells), filled(cells)
        if known == 1 and count <= fullest:
            known = 0  # one familiar word in a row of data
        if (known, count) > best:
            best, index = (known, count), position
        fullest = max(fullest, count)
    return best, index


def start_table(
    where: str, kind: Literal["delimited", "xlsx"], rows: Sequence[NumberedRow], recognize: Recognize
) -> tuple[Table, list[NumberedRow]]:
    """A table with its header alone, and the rows below that, less any repeat of the header."""
    check_size(where, columns=max(len(cells) for _, cells in rows))
    (_, count), index = find_header(rows, recognize)
    number, cells = rows[index]
    header = [cell.strip() for cell in cells]
    while header and not header[-1]:
        header.pop()
    table = Table(where, kind, header)
    if count > 2 and any(filled(above) > max(2, count // 2) for _, above in rows[:index]):
        table.warnings.append(f"{where}: the header is row {number}, and the rows above it were not read")
    return table, [row for row in rows[index + 1 :] if not repeats(row[1], cells)]


def check_size(where: str, *, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{where}: more than the limit of {MAX_COLUMNS:,} columns")
    if rows > MAX_ROWS:
        raise InputError(f"{where}: more than the limit of {MAX_ROWS:,} rows")
    if cells > MAX_CELLS:
        raise InputError(f"{where}: more than the limit of {MAX_CELLS:,} cells")


def repeats(cells: list[str], header: list[str]) -> bool:
    # Joined exports keep each part's byte-order mark.
    return cells[1:] == header[1:] and cells[0].lstrip("\ufeff").strip('"') == header[0]

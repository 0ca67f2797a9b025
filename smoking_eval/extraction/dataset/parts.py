"""A table of any size as a series of sheets, which all read its columns and dates in one way."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from smoking_eval.errors import AmbiguousError, InputError
from smoking_eval.extraction.dataset.columns import Layout, ReadOptions, Vocabulary
from smoking_eval.extraction.dataset.opening import parse_sheet
from smoking_eval.extraction.dataset.pieces import Pieces
from smoking_eval.extraction.dataset.sheet import DATES, Sheet
from smoking_eval.files import large
from smoking_eval.files.cells import known, tidy
from smoking_eval.files.dates import Order, orders_shown, parse_date
from smoking_eval.files.table import Table
from smoking_eval.files.text import read_bytes

_ORDERS: tuple[Order | None, ...] = (None, "mdy", "dmy")


class SheetParts:
    """Reads the file through once, so that whatever is wrong with it as a whole is known at the start."""

    def __init__(self, path: Path, layout: Layout, options: ReadOptions, where: str | None = None) -> None:
        self._vocabulary, self._options = Vocabulary(layout, options), options
        where = where or str(path)
        self._tables = large.in_parts(
            path, where, self._vocabulary.count, private=options.private, encoding=options.encoding
        )
        # The rows that settle how the file is read: all of a small file, and a few of a large one.
        self.sample = (
            self._survey(self._tables(), where)
            if self._tables
            else parse_sheet(read_bytes(path), where, layout, options)
        )
        if self.sample.table.broken:
            raise InputError(*self.sample.problems)

    def __iter__(self) -> Iterator[Sheet]:
        tables = self._tables() if self._tables else iter([self.sample.table])
        if self._tables and (pieces := Pieces.of(self.sample)):
            tables = pieces.joined(tables, large.PART)
        return (Sheet(table, self._vocabulary, self._options, "", self.sample) for table in tables)

    def _survey(self, tables: Iterator[Table], where: str) -> Sheet:
        kept: dict[object, tuple[int, list[str | None]]] = {}
        last, has_patients = None, False
        for last in tables:
            has_patients |= last.has_patients
            for proves, index in self._evidence(last):
                kept.setdefault(proves, (last.numbers[index], list(last.rows[index])))
        if last is None:
            raise InputError(f"{where}: the file is empty")
        sample = replace(last.only([]), has_patients=has_patients)
        sample.unreadable = last.unreadable[-1:] if last.broken else [] if kept else last.unreadable
        for number, cells in sorted(dict(kept.values()).items()):
            sample.add(number, cells + [None] * (len(sample.header) - len(cells)))  # JSON names may come late
        return Sheet(sample, self._vocabulary, self._options, "")

    def _evidence(self, table: Table) -> Iterator[tuple[object, int]]:
        """Rows, each with what it shows."""
        if not table.rows:
            return
        yield "a row", 0
        meanings = [self._vocabulary.meaning(title) for title in table.header]
        for at, meaning in enumerate(meanings):
            if meaning is None:
                continue
            cells = [row[at] or "" for row in table.rows]
            for rival in (other for other in range(at) if meanings[other] == meaning):
                differing = (index for index, row in enumerate(table.rows) if row[rival] != row[at])
                yield from (((rival, at), index) for index in islice(differing, 1))
            if meaning[1] == "note_id" and (name := next(filter(tidy, cells), None)):
                yield at, cells.index(name)
            elif meaning[1] in DATES:
                yield from (((at, shown), index) for shown, index in _date_evidence(cells).items())


def _date_evidence(cells: list[str]) -> dict[object, int]:
    found: dict[object, int] = {}
    seen = set()
    for index, cell in enumerate(cells):
        if (cell[4:5] == "-" and cell[:4].isdigit()) or cell in seen:
            continue
        seen.add(cell)
        for order in orders_shown([cell.strip()]):
            found.setdefault(order, index)
        for assumed in _ORDERS:
            try:
                parse_date(known(cell), assumed)
            except AmbiguousError as error:
                found.setdefault(error.args, index)
            except ValueError:
                break
    return found

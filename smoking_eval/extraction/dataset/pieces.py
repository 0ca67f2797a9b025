"""Notes that Epic's Clarity splits over rows: the latest version of each, joined by LINE."""

import marshal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import inf

from smoking_eval.extraction.dataset.columns import NOTE
from smoking_eval.extraction.dataset.sheet import Sheet
from smoking_eval.files.cells import squeezed
from smoking_eval.files.numerals import readings
from smoking_eval.files.scratch import scratch_database
from smoking_eval.files.table import Table

Row = Sequence[str | None]
JOINED = "notes joined from several rows by LINE"
REPLACED = "earlier versions of a note, which are left out"
HEADLESS = "notes whose only row is not LINE 1, and may be incomplete"
_VERSIONS = ("contactdatereal", "notecsnid")  # the highest is the latest
_SCHEMA = """
CREATE TABLE notes (id TEXT UNIQUE);
CREATE TABLE pieces (note INTEGER, number INTEGER, cells BLOB);
"""


@dataclass(frozen=True)
class Pieces:
    """The positions of the columns that tie a note's rows together."""

    id: int
    text: int
    line: int | None
    versions: tuple[int, ...]

    @classmethod
    def of(cls, sheet: Sheet) -> "Pieces | None":
        titles = [squeezed(title[:200]) for title in sheet.table.header]
        line = titles.index("line") if "line" in titles else None
        versions = tuple(titles.index(name) for name in _VERSIONS if name in titles)
        if "note_id" not in sheet or NOTE not in sheet or (line is None and not versions):
            return None
        return cls(sheet.positions["note_id"], sheet.positions[NOTE], line, versions)

    def joined(self, tables: Iterable[Table], size: float = inf) -> Iterator[Table]:
        """A row a note, in the order of their first rows, about `size` characters at a time."""
        with scratch_database(_SCHEMA) as database:
            shape = None
            for table in tables:
                shape = replace(table, numbers=[], rows=[], unreadable=[])
                if size == inf:
                    shape.unreadable = table.unreadable
                elif table.unreadable:
                    yield replace(table, numbers=[], rows=[])
                # A row with no id stands alone.
                ids = [
                    (row[self.id] or "").strip() or f"\n{at}"
                    for at, row in zip(table.numbers, table.rows, strict=True)
                ]
                database.executemany("INSERT OR IGNORE INTO notes VALUES (?)", zip(map(ascii, ids)))
                database.executemany(
                    "INSERT INTO pieces SELECT rowid, ?, ? FROM notes WHERE id = ?",
                    zip(table.numbers, map(_packed, table.rows), map(ascii, ids), strict=True),
                )
            if shape is None:
                return
            database.execute("CREATE INDEX by_note ON pieces (note)")
            part, held = replace(shape.only([]), counts=shape.counts.copy()), 0
            for _, group in groupby(
                database.execute("SELECT * FROM pieces ORDER BY note"), lambda row: row[0]
            ):
                stored = list(group)
                self._add(part, [(number, marshal.loads(cells)) for _, number, cells in stored])
                if (held := held + sum(len(row[2]) + 500 for row in stored)) > size:
                    yield part
                    part, held = Table(shape.where, shape.kind, shape.header, shape.unit), 0
            if held or size == inf:
                yield part

    def _add(self, table: Table, rows: list[tuple[int, Row]]) -> None:
        if len(rows) == 1:
            table.add(*rows[0])
            line = None if self.line is None else rows[0][1][self.line]
            table.counts[HEADLESS] += line not in ("0", "1", "", None)
            return
        try:
            versions = [tuple(_number(row[at], table.header[at]) for at in self.versions) for _, row in rows]
            latest = max(versions)
            rows = [row for row, version in zip(rows, versions, strict=True) if version == latest]
            texts = self._texts([row for _, row in rows], table.header)
        except ValueError as error:
            table.unreadable.append((rows[0][0], f"the rows of this note cannot be joined: {error}"))
            return
        table.counts[REPLACED] += len(set(versions)) - 1
        table.counts[JOINED] += len(texts) > 1
        cells = [next(filter(None, column), "") for column in zip(*(row for _, row in rows), strict=True)]
        cells[self.text] = "".join(texts)
        table.add(rows[0][0], cells)

    def _texts(self, rows: list[Row], header: list[str]) -> list[str]:
        """A piece may end inside a word, so nothing is put between them and none is trimmed."""
        lines: dict[float, str] = {}
        for row in rows:
            text = "" if row[self.text] == "NULL" else row[self.text] or ""
            line = 1 if self.line is None else _number(row[self.line], header[self.line])
            if lines.setdefault(line, text) != text:
                raise ValueError("two have the same LINE and version, and different text")
        if sorted(lines) not in (list(range(len(lines))), list(range(1, len(lines) + 1))):
            raise ValueError("a LINE is missing")
        return [lines[line] for line in sorted(lines)]


def _packed(row: Row) -> bytes:
    return marshal.dumps([cell and str(cell) for cell in row])


def _number(cell: str | None, title: str) -> float:
    if not (found := readings((cell or "").strip())):
        raise ValueError(f"{title} is not a number")
    return found[0]

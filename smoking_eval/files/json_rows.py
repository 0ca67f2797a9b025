"""JSON Lines, or one JSON list of objects, as a table."""

import json
import re
from collections.abc import Iterable, Iterator

from smoking_eval.errors import MOST_PROBLEMS_SHOWN, InputError
from smoking_eval.files.fhir import COLUMNS, Json, Resources, is_resource
from smoking_eval.files.structured import load_json, parse_json
from smoking_eval.files.table import Nested, Recognize, Table, check_size
from smoking_eval.files.text import lines, unix_lines


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"', text) is not None


def is_one_value(text: str) -> bool:
    """A list, or one object over several lines."""
    return re.match(r"\s*(?:\[\s*[{\]]|\{[ \t]*[\r\n])", text) is not None


def read_json_rows(text: str, where: str, recognize: Recognize, *, private: bool) -> Table:
    check_size(where, rows=text.count("\n{"), cells=sum(map(text.count, ",{[")))
    rows = JsonRows(where, recognize, private=private)
    if is_one_value(text):
        value = parse_json(text, where, private=private)
        table = rows.table(enumerate(value if isinstance(value, list) else [value], 1), "item")
    else:
        table = rows.table(rows.values(enumerate(lines(unix_lines(text)), 1), whole=True), "line")
    if not table.rows:
        if table.unreadable and rows.is_fhir:
            return table
        causes = [f"{table.place(number)}: {cause}" for number, cause in table.unreadable]
        lacking = f"it holds no usable {rows.resources.wanted}" if rows.is_fhir else "the file is empty"
        raise InputError(*causes or [f"{where}: {lacking}"])
    if (
        len(table.rows) == 1
        and {type(cell) for cell in table.rows[0]} == {Nested}
        and not _wraps_one_row(table, recognize)
    ):
        raise InputError(
            f"{where}: the rows are nested inside one object; write one object a line "
            '(in pandas, orient="records", lines=True)'
        )
    return table


def _wraps_one_row(table: Table, recognize: Recognize) -> bool:
    """A known name around known columns, as AgentClinic writes a vignette."""
    inside = json.loads(table.rows[0][0] or "null") if len(table.header) == 1 else None
    return isinstance(inside, dict) and bool(recognize(table.header) and recognize(list(inside)))


class JsonRows:
    """Makes tables of one file's values. Each has every column that has been seen so far."""

    def __init__(self, where: str, recognize: Recognize, *, private: bool) -> None:
        self._where, self._private = where, private
        self._columns: dict[str, None] = {}
        self.resources = Resources(recognize)
        self.is_fhir = False

    def tables(self, lines: Iterable[str], size: int) -> Iterator[Table]:
        part, held = [], 0
        for number, line in enumerate(lines, 1):
            part.append((number, line))
            if (held := held + len(line) + 500) > size:
                yield self.table(self.values(part), "line")
                part, held = [], 0
        if part:
            yield self.table(self.values(part), "line")

    def values(
        self, lines: Iterable[tuple[int, str]], *, whole: bool = False
    ) -> Iterator[tuple[int, object]]:
        """A ValueError stands for a line that is not JSON."""
        for number, padded in lines:
            if whole:
                check_size(self._where, rows=number)
            line = padded.lstrip("\ufeff").strip()  # joined files keep each part's byte-order mark
            try:
                if line and not line.startswith("```"):
                    yield number, load_json(line, private=self._private)
            except ValueError as error:
                yield number, error

    def table(self, values: Iterable[tuple[int, object]], unit: str) -> Table:
        table = Table(self._where, "json", [], unit)
        self.resources.counts = table.counts
        objects: list[tuple[int, Json]] = []
        for number, value in values:
            try:
                for row in self._rows(value):
                    self._columns.update(dict.fromkeys(row))
                    objects.append((number, row))
            except ValueError as error:
                table.unreadable.append((number, str(error)))
            if len(table.unreadable) > MOST_PROBLEMS_SHOWN and not self._columns:
                break  # it is no file of objects at all
            rows, columns = len(objects) + len(table.unreadable), len(self._columns)
            check_size(self._where, rows=rows, columns=columns, cells=len(objects) * columns)
        table.header, table.has_patients = list(self._columns), self.resources.has_patients
        for number, row in objects:
            table.add(number, [cell_of(row[name]) if name in row else None for name in table.header])
        return table

    def _rows(self, value: object) -> Iterable[Json]:
        if isinstance(value, ValueError):
            raise value
        if not isinstance(value, dict):
            raise ValueError('not a JSON object ({"name": value, ...})')
        if not is_resource(value):
            return [value]
        if not self.is_fhir:
            self.is_fhir = True
            self._columns.update(dict.fromkeys(COLUMNS[self.resources.wanted]))
        return self.resources.rows(value)


def cell_of(value: object) -> str:
    if isinstance(value, dict | list):
        return Nested(json.dumps(value, ensure_ascii=False, default=str))
    return "" if value is None else str(value)

"""JSON Lines, or one JSON list of objects, as a table."""

import json
import re
from collections.abc import Iterator

from smoking_eval.errors import MOST_PROBLEMS_SHOWN, InputError
from smoking_eval.files.structured import load_json, parse_json
from smoking_eval.files.table import Nested, Table, check_size
from smoking_eval.files.text import lines, unix_lines


def looks_like_json(text: str) -> bool:
    return re.match(r'\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"', text) is not None


def read_json_rows(text: str, where: str, *, private: bool) -> Table:
    check_size(where, rows=text.count("\n{"), cells=sum(map(text.count, ",{[")))
    table = Table(where, "json", [], unit="line")
    columns: dict[str, None] = {}
    objects = []
    for number, value in _values(text, table, private):
        if isinstance(value, dict):
            columns.update(dict.fromkeys(value))
            objects.append((number, value))
        else:
            table.unreadable.append((number, 'not a JSON object ({"name": value, ...})'))
        rows = len(objects) + len(table.unreadable)
        check_size(where, rows=rows, columns=len(columns), cells=len(objects) * len(columns))
    if not objects:
        causes = [f"{where}, {table.unit} {number}: {cause}" for number, cause in table.unreadable]
        raise InputError(*causes or [f"{where}: the file is empty"])
    table.header = list(columns)
    for number, row in objects:
        table.add(number, [_cell(row[name]) if name in row else None for name in columns])
    if len(objects) == 1 and {type(cell) for cell in table.rows[0]} == {Nested}:
        raise InputError(
            f"{where}: the rows are nested inside one object; write one object a line "
            '(in pandas, orient="records", lines=True)'
        )
    return table


def _values(text: str, table: Table, private: bool) -> Iterator[tuple[int, object]]:
    if re.match(r"\s*(?:\[\s*[{\]]|\{[ \t]*[\r\n])", text):  # a list, or one object over several lines
        table.unit = "item"
        value = parse_json(text, table.where, private=private)
        yield from enumerate(value if isinstance(value, list) else [value], 1)
        return
    for number, padded in enumerate(lines(unix_lines(text)), 1):
        check_size(table.where, rows=number)
        line = padded.lstrip("\ufeff").strip()  # joined files keep each part's byte-order mark
        try:
            if line and not line.startswith("```"):
                yield number, load_json(line, private=private)
        except ValueError as error:
            table.unreadable.append((number, str(error)))
            if len(table.unreadable) > MOST_PROBLEMS_SHOWN:
                return


def _cell(value: object) -> str:
    if isinstance(value, dict | list):
        return Nested(json.dumps(value, ensure_ascii=False))
    return "" if value is None else str(value)

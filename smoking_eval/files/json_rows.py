"""JSON Lines, or one JSON list of objects, as a table."""

import json
import re
from collections.abc import Iterator
from typing import Any

from smoking_eval.errors import MOST_PROBLEMS_SHOWN, InputError
from smoking_eval.files.structured import numbered_lines, parse_json
from smoking_eval.files.table import Nested, Table, check_size

_START = re.compile(r'\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"')
_SPREAD_OBJECT = re.compile(r"\s*\{[ \t]*[\r\n]")


def looks_like_json(text: str) -> bool:
    return _START.match(text) is not None


def read_json_rows(text: str, where: str, *, private: bool) -> Table:
    check_size(where, rows=text.count("\n{"), cells=sum(map(text.count, ",{[")))
    table = Table(where, "json", [], unit="line")
    columns: dict[str, None] = {}
    objects = []
    for number, value in _values(text, table, private):
        if isinstance(value, dict):
            columns.update(dict.fromkeys(value))
            objects.append(value)
            table.numbers.append(number)
        else:
            table.unreadable.append((number, 'not a JSON object ({"name": value, ...})'))
        rows = len(objects) + len(table.unreadable)
        check_size(where, rows=rows, columns=len(columns), cells=len(objects) * len(columns))
    if not objects:
        causes = [f"{where}, {table.unit} {number}: {cause}" for number, cause in table.unreadable]
        raise InputError(*causes or [f"{where}: the file is empty"])
    if (
        len(objects) == 1
        and objects[0]
        and all(isinstance(cell, dict | list) for cell in objects[0].values())
    ):
        raise InputError(
            f"{where}: the rows are nested inside one object; write one object a line "
            '(in pandas, orient="records", lines=True)'
        )
    table.header = list(columns)
    table.rows = [[_cell(row[name]) if name in row else None for name in columns] for row in objects]
    return table


def _values(text: str, table: Table, private: bool) -> Iterator[tuple[int, Any]]:
    is_list = re.match(r"\s*\[\s*[{\]]", text)
    if is_list or _SPREAD_OBJECT.match(text):
        table.unit = "item"
        value = parse_json(text, table.where, private=private)
        yield from enumerate(value if is_list else [value], 1)
        return
    for number, line in numbered_lines(text):
        if line.startswith("```"):
            continue
        try:
            yield number, parse_json(line, "", private=private)
        except InputError as error:
            table.unreadable.append((number, str(error).removeprefix(": ")))
            if len(table.unreadable) > MOST_PROBLEMS_SHOWN:
                return


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (dict, list)):
        return Nested(json.dumps(value, ensure_ascii=False))
    return "" if value is None else str(value)

"""What the codes in a column mean, as `--codes` says."""

import re
from collections.abc import Sequence

from smoking_eval.errors import InputError
from smoking_eval.extraction.fields import Notation
from smoking_eval.extraction.task import Task
from smoking_eval.files.cells import plain
from smoking_eval.files.plain import one_line


def plain_code(cell: str) -> str:
    """`1.0`, as pandas writes a column with gaps, is the code `1`."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain(cell).casefold())


def parse_codes(specs: Sequence[str], task: Task) -> dict[str, dict[str, str]]:
    """The repeatable `--codes FIELD=CODE:VALUE,...`, by field and then by code. An empty VALUE is null."""
    codes: dict[str, dict[str, str]] = {}
    for spec in specs:
        where = f"--codes {one_line(spec)}"
        left, _, right = (part.strip() for part in spec.partition("="))
        name = task.field_named(left) or left.lower()
        pairs = [pair.partition(":") for pair in re.split(r",(?=[^,]*:)", right.strip(", "))]
        if not all(code.strip() and colon for code, colon, _ in pairs):
            raise InputError(f"{where}: write FIELD=CODE:VALUE,CODE:VALUE, such as sex=1:female,2:male")
        if name not in (*task.fields, "sex", "age"):
            raise InputError(f"{where}: name one of {', '.join(task.fields)}, sex or age")
        for code, _, value in pairs:
            if codes.setdefault(name, {}).setdefault(plain_code(code), value.strip()) != value.strip():
                raise InputError(f"{where}: the code {one_line(code)} has two meanings")
            try:
                if name in task.fields:
                    task.fields[name].parse(value, Notation())
            except ValueError as error:
                raise InputError(f'{where}: "{one_line(value)}" {error}') from None
    return codes

"""JSON and JSON Lines, within limits of size and nesting."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.files.plain import one_line
from smoking_eval.files.text import DEFAULT, read_text, unix_lines

MAX_DEPTH = 100
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


class _DuplicateKeyError(Exception):
    pass


def parse_json(text: str, where: str, *, private: bool = False) -> Any:
    """The value of `text`. `where` begins any error message, which with `private` quotes nothing."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        cause = f"{error.msg.removesuffix(' at')} at {line}column {error.colno}"
        raise InputError(f"{where}: not valid JSON: {cause if text.strip() else 'it is empty'}") from None
    except _DuplicateKeyError as error:
        key = "a key" if private else f'the key "{one_line(str(error), 60)}"'
        raise InputError(f"{where}: {key} appears twice") from None
    except RecursionError:
        raise InputError(f"{where}: {_TOO_DEEP}") from None
    except ValueError:
        raise InputError(f"{where}: a number has too many digits") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise InputError(f"{where}: {_TOO_DEEP}")
    return value


def read_json(path: Path, limit: int = DEFAULT) -> Any:
    return parse_json(read_text(path, limit), str(path))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Unlike `splitlines`, this leaves U+2028 inside its JSON string."""
    text = unix_lines(text)
    number, position = 1, 0
    for match in re.finditer(r"[^\s\ufeff][^\n]*", text):
        number += text.count("\n", position, match.start())
        position = match.end()
        yield number, match[0]


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _DuplicateKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


def _is_too_deep(value: object) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


_DECODER = json.JSONDecoder(object_pairs_hook=_without_duplicates)

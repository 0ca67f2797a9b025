"""JSON, within limits of size and nesting, and TOML."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.files.plain import one_line
from smoking_eval.files.text import DEFAULT, read_text

MAX_DEPTH = 100
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


class _DuplicateNameError(Exception):
    pass


def read_json(path: Path, limit: int = DEFAULT) -> Any:
    return parse_json(read_text(path, limit), str(path))


def parse_json(text: str, where: str, *, private: bool = False) -> Any:
    try:
        return load_json(text, private=private)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None


def load_json(text: str, *, private: bool = False) -> Any:
    """Raises ValueError with the cause, which with `private` quotes nothing."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        cause = f"{error.msg}: {line}column {error.colno}" if text.strip() else "it is empty"
        raise ValueError(f"not valid JSON: {cause}") from None
    except _DuplicateNameError as error:
        name = "a name" if private else f'the name "{one_line(str(error), 60)}"'
        raise ValueError(f"{name} appears twice") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError:
        raise ValueError("a number has too many digits") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise ValueError(_TOO_DEEP)
    return value


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _DuplicateNameError(Counter(name for name, _ in pairs).most_common(1)[0][0])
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


def parse_toml(text: str, where: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: not valid TOML: {one_line(str(error))}") from None

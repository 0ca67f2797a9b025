"""Checks on the JSON of a result file, each of which names the field at fault."""

from typing import Any

from smoking_eval.suites.symptomcheck.records import MOST_DIAGNOSES, UNREADABLE

NONE = type(None)
_WORDS = {str: "text", int: "a whole number", float: "a number", list: "a list", dict: "an object"}


class ShapeError(Exception):
    pass


def take(holder: object, name: str, *kinds: type) -> Any:
    """A field of one of these kinds. With NONE among them it may be absent."""
    if not isinstance(holder, dict):
        raise ShapeError(f"expected an object with {name}")
    return _checked(holder.get(name), name, kinds)


def take_each(holder: object, name: str, *kinds: type) -> list[Any]:
    return [_checked(item, f"each of {name}", kinds) for item in take(holder, name, list)]


def take_values(holder: object, name: str, kind: type) -> dict[str, Any]:
    return {key: _checked(item, f"each of {name}", (kind,)) for key, item in take(holder, name, dict).items()}


def check_position(position: int) -> int:
    if position == 0 or not UNREADABLE <= position <= MOST_DIAGNOSES:
        raise ShapeError(f"{position} is no position")
    return position


def _checked(value: object, name: str, kinds: tuple[type, ...]) -> Any:
    if type(value) not in kinds or (isinstance(value, int | float) and not -1e15 < value < 1e15):
        raise ShapeError(f"{name} must be {_WORDS.get(kinds[0], 'true or false')}")
    return value

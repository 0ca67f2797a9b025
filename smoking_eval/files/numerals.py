"""Numbers as people type them. Each ValueError's text completes a sentence about the value."""

import math
import re
from collections.abc import Iterable

from smoking_eval.errors import AmbiguousError

_PLAIN = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"([1-9]\d{0,2}([,. '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


def readings(text: str) -> list[float]:
    """Every number that the text could mean: `1,234` has two, the decimal one first."""
    found = []
    if _PLAIN.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text):
        found.append(float(text.replace(",", ".")) + 0.0)  # adding turns -0 into 0
    if grouped := _GROUPED.fullmatch(text):
        found.append(float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"))
    return [number for number in found if math.isfinite(number)]


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some cell, such as `12,5`, can be read no other way."""
    return any("," in cell and _DECIMAL_COMMA.fullmatch(cell) and len(readings(cell)) == 1 for cell in cells)


def parse_decimal(text: str, *, decimal_commas: bool = False) -> float:
    found = readings(text)
    if not found:
        raise ValueError("is not a number")
    if len(found) > 1 and ("," in text) != decimal_commas:
        raise AmbiguousError(
            "is ambiguous: its mark could set off decimals or thousands; write it with no thousands "
            "separator, and add a 0 after three decimals"
        )
    return found[0]


def parse_whole(text: str, low: int, high: int, *, decimal_commas: bool | None = None) -> int:
    """The one reading that is whole and in range, so that `2,015` and `2015.0` are the same year.

    Where the file's decimal mark is given, it is never read as thousands: `2.125` may be a stray fraction.
    """
    possible = readings(text)
    found = [int(number) for number in possible if number.is_integer() and low <= number <= high]
    if not found:
        raise ValueError(f"is not a whole number from {low} to {high}")
    has_decimal_mark = decimal_commas is not None and ("," in text) == decimal_commas
    if len(possible if has_decimal_mark else found) > 1:
        raise AmbiguousError("is ambiguous: its mark could set off decimals or thousands; write digits only")
    return found[0]

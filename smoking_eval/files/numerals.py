"""Numbers as people type them. Each ValueError's text completes a sentence about the value."""

import math
import re
from collections.abc import Iterable

from smoking_eval.errors import AmbiguousError

AMBIGUOUS_WHOLE = "is ambiguous: its mark could set off decimals or thousands; write digits only"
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


def parse_whole(text: str, low: int, high: int) -> int:
    """The one reading that is whole and in range, so that `2,015` and `2015.0` are the same year."""
    found = [int(number) for number in readings(text) if number.is_integer() and low <= number <= high]
    if not found:
        raise ValueError(f"is not a whole number from {low} to {high}")
    if len(found) > 1:
        raise AmbiguousError(AMBIGUOUS_WHOLE)
    return found[0]

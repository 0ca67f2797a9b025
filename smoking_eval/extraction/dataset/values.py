"""The cells that every task's files may have. Each ValueError's text completes a sentence about the cell."""

import re
from datetime import date

from smoking_eval.files.cells import known, short
from smoking_eval.files.dates import Order, parse_date
from smoking_eval.files.numerals import parse_decimal, parse_whole, readings

MAX_AGE = 130
_AGE_UNITS = re.compile(r"(?<=\d)[ -]?(?:(?:years?|yrs?)(?:[ -]old)?|y/?o?)$", re.IGNORECASE)
_SEXES = {"f": "female", "woman": "female", "m": "male", "man": "male"}


def parse_amount(cell: str, *, decimal_commas: bool = False) -> float | None:
    if not (text := known(cell)):
        return None
    number = parse_decimal(text, decimal_commas=decimal_commas)
    if number < 0:
        raise ValueError("is negative")
    return number


def parse_cost(cell: str, *, decimal_commas: bool = False) -> float | None:
    return parse_amount(cell.strip().removeprefix("$"), decimal_commas=decimal_commas)


def parse_count(cell: str) -> int | None:
    return parse_whole(text, 0, 10**9) if (text := known(cell)) else None


def parse_age(cell: str) -> int | None:
    if not (text := _AGE_UNITS.sub("", known(cell))):
        return None
    if text.replace(" ", "") in ("90+", ">89", ">=90"):  # as de-identified exports give the oldest
        return 90
    for number in readings(text):
        if 0 <= number <= MAX_AGE:
            return int(number)
    raise ValueError(f"is not an age from 0 to {MAX_AGE}")


def parse_sex(cell: str) -> str | None:
    text = short(cell).lower()
    return _SEXES.get(text.rstrip("."), text) or None


def parse_visit_date(cell: str, order: Order | None) -> date | None:
    if not (text := known(cell)):
        return None
    parts = parse_date(text, order)
    if len(parts) < 3:
        raise ValueError("has no day; write YYYY-MM-DD, or leave it empty")
    return date(*parts)

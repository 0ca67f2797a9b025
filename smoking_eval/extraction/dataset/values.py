"""The cells that every task's files may have. Each ValueError's text completes a sentence about the cell."""

import contextlib
import re
from datetime import date

from smoking_eval.errors import AmbiguousError
from smoking_eval.extraction.notes import UNDATED
from smoking_eval.files.cells import known, short
from smoking_eval.files.dates import Order, iso, parse_date
from smoking_eval.files.numerals import parse_decimal, parse_whole, readings

MAX_AGE = 130
_AGE_UNITS = re.compile(r"(?<=\d)[ -]?(?:(?:years?|yrs?)(?:[ -]old)?|y/?o?)$", re.IGNORECASE)
_ISO_DAY = re.compile(r"(2[0-2]\d\d-\d\d-\d\d)(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?)?")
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


def parse_sex_concept(cell: str) -> str | None:
    """OMOP's `gender_concept_id`."""
    return {"8507": "male", "8532": "female"}.get(short(cell).removesuffix(".0"))


def parse_birth_date(cell: str, order: Order | None, visit_year: int | None) -> str | None:
    if not (text := known(cell)):
        return None
    parts = parse_date(text, order, visit_year, old=True)
    if visit_year is None and parts[0] >= 2000 and parts != parse_date(text, order, 1999):
        raise AmbiguousError("is ambiguous: the year could be in either century; write it with four digits")
    return iso(parts)


def parse_death(cell: str, order: Order | None, visit_year: int | None) -> str | None:
    """A date, or a yes or no."""
    word = known(cell).lower().removesuffix(".0")
    if word in ("", "false", "f", "no", "n", "0", "alive", "living"):
        return None
    if word in ("true", "t", "yes", "y", "1", "dead", "died", "deceased", "expired"):
        return UNDATED
    # A death follows the visit, where other dates precede it.
    return iso(parse_date(known(cell), order, visit_year and visit_year + 90))


def age_on(visit: date, birth_date: str) -> int:
    """With no day or month of birth, the birthday counts as passed, as in OMOP's and MIMIC's own queries."""
    year, *birthday = map(int, birth_date.split("-"))
    return visit.year - year - ([visit.month, visit.day] < birthday)


def parse_visit_date(cell: str, order: Order | None) -> date | None:
    if stamp := _ISO_DAY.fullmatch(cell):  # a million timestamps are all different, so this is kept quick
        with contextlib.suppress(ValueError):
            return date.fromisoformat(stamp[1])
    if not (text := known(cell)):
        return None
    parts = parse_date(text, order)
    if len(parts) < 3:
        raise ValueError("has no day; write YYYY-MM-DD, or leave it empty")
    return date(*parts)

"""One cell's text as a value. Each ValueError's text completes a sentence about the cell."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from enum import Enum
from typing import Any

from smoking_eval.extraction.dataset.columns import squeezed
from smoking_eval.files.dates import FIRST_YEAR, LAST_YEAR, Order, iso, parse_date
from smoking_eval.files.numerals import parse_decimal, parse_whole, readings
from smoking_eval.tasks.smoking.fields import DECISIONS, FIELDS, LABELS, NUMBER_FIELDS, Value, Values

MAX_AGE = 130
_LONGEST_VALUE = 200
_NULL_WORDS = {"na", "n/a", "n.a.", "#n/a", "<na>", "null", "(null)", "none", "nan", "nat", "\\n"}
_NULLS = {*_NULL_WORDS, "-", "–", "—", "."}
_NO_VALUE = {"unknown", "unk", "notdocumented", "notapplicable", "missing"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_UNITS = re.compile(r"(?<=\d)[ -]?(?:(?:pack|pk)[ -]?(?:years?|yrs?)|py)$", re.IGNORECASE)
_AGE_UNITS = re.compile(r"(?<=\d)[ -]?(?:(?:years?|yrs?)(?:[ -]old)?|y/?o?)$", re.IGNORECASE)

# Those of electronic health records among them. "Smoker, current status unknown" is unknown by the policy.
_STATUS_ALIASES = {
    "current": "smoker, current smoker, currently smoking, currently smokes, active, active smoker, "
    "current every day smoker, current some day smoker, every day, some days, daily smoker, "
    "occasional smoker, heavy tobacco smoker, light tobacco smoker, smokes tobacco daily, "
    "occasional tobacco smoker",
    "former": "ex, ex-smoker, former smoker, past, past smoker, previous, previous smoker, "
    "prior smoker, quit",
    "never": "never smoker, never smoked, non-smoker, lifelong non-smoker, never smoked tobacco, "
    "passive smoke exposure never smoker",
    "unknown": "unk, not documented, not recorded, never assessed, unknown if ever smoked, "
    "smoker current status unknown, not asked, tobacco smoking consumption unknown",
}
_OTHER_ALIASES = {
    "pack_years_kind": {"approx": "approximate"},
    "pack_years_basis": {"computed": "calculated", "never": "never_smoker"},
}
_SPELLINGS = {
    field: {squeezed(label): label for label in labels if label} | _OTHER_ALIASES.get(field, {})
    for field, labels in LABELS.items()
}
_SPELLINGS["smoking_status"] |= {
    squeezed(alias): label for label, aliases in _STATUS_ALIASES.items() for alias in aliases.split(",")
}
_FIELD_NAMES = {squeezed(field): field for field in FIELDS}
_DECISIONS = {squeezed(decision): decision for decision in DECISIONS} | {"ineligible": "not_eligible"}
_SEXES = {"f": "female", "woman": "female", "m": "male", "man": "male"}


def tidy(cell: str) -> str:
    """The cell with plain digits, letters and spaces, or "" for any spelling of null."""
    if not cell.isascii():
        # One character at a time would read 1½ as 11⁄2, which is no number, and 2² as 22, which is.
        cell = unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹]", "^", cell)).translate(_INVISIBLE)
    text = " ".join(cell.split())
    return "" if text.lower() in _NULLS else text


def parse_field(field: str, cell: str, *, order: Order | None = None, decimal_commas: bool = False) -> Value:
    """A value of one of the ten fields. Null is returned even where the policy has none."""
    if field in NUMBER_FIELDS:
        return parse_amount(_UNITS.sub("", _known(cell)), decimal_commas=decimal_commas)
    if field == "quit_date":
        text = _known(cell)
        return iso(parse_date(text, order)) if text else None
    if field == "quit_date_status" and cell.strip().lower() == "n/a":
        return "not_applicable"
    text = _known(cell) if None in LABELS[field] else tidy(cell)
    # A question mark or a sign changes the meaning, as a hyphen or a full stop does not.
    label = None if re.search(r"[?~<>+!]", text) else _SPELLINGS[field].get(squeezed(text))
    if text and label is None:
        codes = "; export the labels, not their codes" if readings(text) else ""
        raise ValueError(f"is not {choices(field)}{codes}")
    return label


def choices(field: str) -> str:
    *others, last = (label or "empty" for label in LABELS[field])
    return f"{', '.join(others)} or {last}"


def lacks_label(field: str, value: Value) -> bool:
    return value is None and None not in LABELS.get(field, (None,))


def parse_amount(cell: str, *, decimal_commas: bool = False) -> float | None:
    if not (text := _known(cell)):
        return None
    number = parse_decimal(text, decimal_commas=decimal_commas)
    if number < 0:
        raise ValueError("is negative")
    return number


def parse_cost(cell: str, *, decimal_commas: bool = False) -> float | None:
    return parse_amount(cell.strip().removeprefix("$"), decimal_commas=decimal_commas)


def parse_count(cell: str) -> int | None:
    return parse_whole(text, 0, 10**9) if (text := _known(cell)) else None


def parse_year(cell: str) -> int | None:
    return parse_whole(text, FIRST_YEAR, LAST_YEAR) if (text := _known(cell)) else None


def parse_age(cell: str) -> int | None:
    if not (text := _AGE_UNITS.sub("", _known(cell))):
        return None
    if text.replace(" ", "") in ("90+", ">89", ">=90"):  # as de-identified exports give the oldest
        return 90
    for number in readings(text):
        if 0 <= number <= MAX_AGE:
            return int(number)
    raise ValueError(f"is not an age from 0 to {MAX_AGE}")


def parse_sex(cell: str) -> str | None:
    text = _short(cell).lower()
    return _SEXES.get(text.rstrip("."), text) or None


def parse_visit_date(cell: str, order: Order | None) -> date | None:
    if not (text := _known(cell)):
        return None
    parts = parse_date(text, order)
    if len(parts) < 3:
        raise ValueError("has no day; write YYYY-MM-DD, or leave it empty")
    return date(*parts)


def parse_decisions(cell: str) -> list[str] | None:
    if not (text := _short(cell)):
        return None
    names = [squeezed(part) for part in re.split(r"[|,;]", text)]
    if not all(name in _DECISIONS for name in names):
        raise ValueError(f"is not {', '.join(DECISIONS)}, or several of them joined by |")
    return [_DECISIONS[name] for name in names]


def at_stated_precision(quit_date: Value, precision: Value) -> Value:
    """Undo the padding of a spreadsheet or a date type: 2015-03-01 at month precision is 2015-03."""
    if not isinstance(quit_date, str) or precision not in ("year", "month"):
        return quit_date
    length = 4 if precision == "year" else 7
    return quit_date[:length] if quit_date[length:] in ("-01", "-01-01") else quit_date


def coerce_values(mapping: Mapping[Any, Any]) -> Values:
    """The fields among what a function or a model returned. A null label counts as not supplied."""
    given = {_FIELD_NAMES.get(squeezed(str(name))): value for name, value in mapping.items()}
    values: Values = {}
    for field in FIELDS:
        if field not in given:
            continue
        raw = given[field].value if isinstance(given[field], Enum) else given[field]
        try:
            if isinstance(raw, (list, tuple, set, dict)):
                raise ValueError("is a collection, not one value")
            value = parse_field(field, "" if raw is None else str(raw))
        except ValueError as error:
            # The value is not quoted, since it may hold note text.
            raise ValueError(f"{field} {error}") from None
        if not lacks_label(field, value):
            values[field] = value
    if isinstance(given.get("quit_date"), date):
        values["quit_date"] = at_stated_precision(values["quit_date"], values.get("quit_date_precision"))
    return values


def _short(cell: str) -> str:
    text = tidy(cell)
    if len(text) > _LONGEST_VALUE:
        raise ValueError("is too long to be a value")
    if re.fullmatch(r"#[A-Z/0]+[!?]|#{3,}", text):
        raise ValueError("is a spreadsheet's error, not a value; correct or recalculate it and save again")
    return text


def _known(cell: str) -> str:
    text = _short(cell)
    return "" if text[:1].isalpha() and squeezed(text) in _NO_VALUE else text

"""Dates as people and programs write them. Each ValueError's text completes a sentence about the value."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal

from smoking_eval.errors import AmbiguousError
from smoking_eval.files.numerals import readings

Order = Literal["mdy", "dmy"]
Parts = tuple[int, ...]  # year, then month and day as far as they are given

FIRST_YEAR, LAST_YEAR = 1900, 2299  # MIMIC shifts its dates as far as the 2210s
_LAST_SHORT_YEAR = 2035  # what two digits can mean, where no visit says
_SERIAL_ZERO = date(1899, 12, 30)
_FIRST_SURE_SERIAL = 29_221  # 1980 in Excel; SAS and Stata reach it in 2040, and R in 2050
_MONTHS = "january february march april may june july august september october november december"
_NOT_A_DATE = "is not a date; write YYYY-MM-DD, YYYY-MM or YYYY"

_TIME = re.compile(
    r"(?:(?:t|,? (?:at )?|:)\d\d?:\d\d(?::\d\d)?| \d\d\.\d\d\.\d\d)(?:[.,]\d+)?"  # Oracle writes 14.30.00
    r" ?(?:[ap]m)? ?(?:z|utc|gmt|[ecmp][sd]t|[+-]\d\d(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
# `2015.1` is left out: it may be an October that lost its zero.
_YEAR_MONTH = re.compile(r"(?P<y>\d{4})(?:[-/]|\.(?=\d\d)(?!00))(?P<m>\d\d?)")
_MONTH_YEAR = re.compile(r"(?P<m>\d\d?)[-/.](?P<y>\d{4})")
_GAP, _NAME, _DAY = r"[-/., ]*", r"(?P<m>[a-z]{3,9})", r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"{_NAME}{_GAP}(?:of )?(?P<y>\d{{4}})",
        rf"{_NAME}(?:-|\.? ?['’])(?P<y>\d\d)",  # Excel shows a typed 2015-03 as Mar-15
        rf"(?P<y>\d{{4}}){_GAP}{_NAME}(?:{_GAP}{_DAY})?",
        rf"{_DAY}{_GAP}(?:of )?{_NAME}{_GAP}(?P<y>\d{{4}}|\d\d)",
        rf"{_NAME}{_GAP}{_DAY}[-/., ]+(?P<y>\d{{4}}|\d\d)",
    )
]


def parse_date(
    text: str, order: Order | None = None, latest: int | None = None, *, old: bool = False
) -> Parts:
    """A year of two digits is the last such year up to `latest`. An `old` date may really be in 1905."""
    latest = latest or _LAST_SHORT_YEAR
    if not _YEAR_FIRST.fullmatch(text):
        text = _bare(text)
    parts = _numeric(text, order, latest) or _named(text, latest) or _from_number(text)
    try:
        date(*(*parts, 1, 1)[:3])
    except ValueError:
        raise ValueError("is not a date in the calendar") from None
    if not FIRST_YEAR <= parts[0] <= LAST_YEAR:
        raise ValueError(f"is not in the years {FIRST_YEAR} to {LAST_YEAR}")
    if len(parts) == 3 and parts[0] == 1905 and not old:
        serial = (date(*parts) - _SERIAL_ZERO).days
        if FIRST_YEAR <= serial <= LAST_YEAR:
            return (serial,)  # a year, typed into a cell that was formatted as a date
    return parts


def orders_shown(cells: Iterable[str]) -> set[Order]:
    """The orders that some cell proves, by a day over 12."""
    shown: set[Order] = set()
    for cell in cells:
        if not cell[:4].isdigit() and (match := _YEAR_LAST.fullmatch(_bare(cell))):
            first, second = int(match[1]), int(match[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                shown.add("dmy" if first > 12 else "mdy")
    return shown


def iso(parts: Parts) -> str:
    return "-".join(f"{part:02}" for part in parts)


def _bare(text: str) -> str:
    return _WEEKDAY.sub("", _TIME.sub("", text.lower()))


def _numeric(text: str, order: Order | None, latest: int) -> Parts | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[3]), int(match[4])
    if match := _YEAR_MONTH.fullmatch(text) or _MONTH_YEAR.fullmatch(text):
        return int(match["y"]), int(match["m"])
    if not (match := _YEAR_LAST.fullmatch(text)):
        return None
    first, second = int(match[1]), int(match[3])
    if match[2] == "-" and len(match[4]) == 2:
        raise AmbiguousError("is ambiguous: the year could be first or last; write it with four digits")
    if order is None and first != second and 1 <= min(first, second) <= max(first, second) <= 12:
        raise AmbiguousError(
            "is ambiguous: the month could be first or second; pass --date-order=mdy or --date-order=dmy"
        )
    day_first = order == "dmy" if order else first > 12
    month, day = (second, first) if day_first else (first, second)
    if order and day <= 12 < month <= 31:
        raise AmbiguousError(f"does not fit --date-order={order}")
    return _year(match[4], latest), month, day


def _named(text: str, latest: int) -> Parts | None:
    for pattern in _NAMED:
        if match := pattern.fullmatch(text):
            day = match.groupdict().get("d")
            for month, name in enumerate(_MONTHS.split(), 1):
                if name.startswith(match["m"]):
                    year = _year(match["y"], latest)
                    return (year, month, int(day)) if day else (year, month)
    return None


def _from_number(text: str) -> Parts:
    if match := re.fullmatch(r"((?:19|20|2[12](?=\d{6}))\d\d)(\d\d)(?:(\d\d)(?:\d{6})?)?(?:\.0)?", text):
        return tuple(int(part) for part in match.groups() if part)
    for number in readings(text):
        if number.is_integer() and FIRST_YEAR <= number <= LAST_YEAR:
            return (int(number),)
    # Excel's serial numbers, up to 2099; 99999 and the like stand for "missing".
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text) and int(text[:5]) <= 73_050:
        if int(text[:5]) < _FIRST_SURE_SERIAL:
            raise AmbiguousError(
                "is ambiguous: Excel, SAS and R count days from different years; write YYYY-MM-DD"
            )
        return (_SERIAL_ZERO + timedelta(days=int(text[:5]))).timetuple()[:3]
    # Milliseconds, as pandas writes JSON; 202403141000 is more likely a date and a time.
    if re.fullmatch(r"(?!20)\d{9}000|\d{10}000", text):
        return (date(1970, 1, 1) + timedelta(milliseconds=int(text))).timetuple()[:3]
    raise ValueError(_NOT_A_DATE)


def _year(digits: str, latest: int) -> int:
    return int(digits) if len(digits) > 2 else latest - (latest - int(digits)) % 100

"""Dates that are known only to lie between two days."""

import calendar
from datetime import date
from typing import NamedTuple

DAYS_A_YEAR = 365.25


class Span(NamedTuple):
    first: date
    last: date

    @classmethod
    def of(cls, text: str) -> "Span":
        """The days of `YYYY`, `YYYY-MM` or `YYYY-MM-DD`."""
        year, *rest = map(int, text.split("-"))
        if len(rest) == 2:
            return cls(date(year, *rest), date(year, *rest))
        first, last = rest * 2 or (1, 12)
        return cls(date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]))


def years_before(day: date, years: int) -> date:
    year = day.year - years
    return date(year, day.month, min(day.day, calendar.monthrange(year, day.month)[1]))


def whole_years(start: date, end: date) -> int:
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def years_between(start: date, end: date) -> float:
    return max((end - start).days, 0) / DAYS_A_YEAR

"""Points in time, and the visit, age and birth date that anchor them."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import cached_property
from math import floor
from typing import NamedTuple

from msgspec import Struct

from smoking_eval.extraction.notes import Note
from smoking_eval.tasks.smoking.reading import heading
from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.stated_age import stated_age

YEAR, MONTH = 365, 30  # the units' lengths in days, as the vocabulary gives them
EARLIEST, LATEST = 1900, 2300  # de-identification shifts years, in MIMIC to as late as 2214
_UNSHIFTED = 2035  # with no date to go by, '35 is 2035 and '36 is 1936


def unit_name(days: float) -> str:
    return {1: "days", 7: "weeks", MONTH: "months", YEAR: "years"}.get(int(days), "decades")


class Day(NamedTuple):
    """A calendar date, as fine as it is known."""

    year: int
    month: int | None = None
    day: int | None = None

    def __str__(self) -> str:
        return "-".join([f"{part:02}" for part in self if part])

    @property
    def precision(self) -> str:
        return "day" if self.day else "month" if self.month else "year"

    @property
    def order(self) -> tuple[int, int, int]:
        return self.year, self.month or 0, self.day or 0

    def shifted(self, count: float, unit: float) -> "Day | None":
        """This date moved by `count` units, no finer than the unit. Halves round to the later date."""
        if not EARLIEST < self.year + count * unit / YEAR < LATEST:
            return None
        if unit >= YEAR or self.month is None:
            return Day(self.year + floor(count * unit / YEAR + 0.5 + 1e-9))
        if unit >= MONTH or self.day is None:
            year, month = divmod(self.year * 12 + self.month - 1 + floor(count * unit / MONTH + 0.5), 12)
            return Day(year, month + 1)
        moved = date(self.year, self.month, self.day) + timedelta(floor(count * unit + 0.5))
        return Day(moved.year, moved.month, moved.day)


def calendar_day(year: int, month: int | None = None, day: int | None = None) -> Day | None:
    """The date, if there is such a date."""
    try:
        date(year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return None
    return Day(year, month, day) if EARLIEST < year < LATEST else None


class Point(Struct, frozen=True):
    """A moment that the note names. It is known by at least one of its date, age and distance."""

    form: str  # how the note gives it: "date", "age", "ago", "idle", "event" or "now"
    derivation: str
    day: Day | None = None
    age: float | None = None
    ago: float | None = None  # years before the visit
    spread: float = 0  # half the width of a span such as "10-12 years ago"
    kind: str = "exact"
    offset: bool = False  # some time before or after an event


def years_between(start: Point, end: Point) -> Amount | None:
    """The difference between two ages where the note gives ages, else between two calendar years."""
    forms = {start.form, end.form}
    years: float
    if "age" in forms and not forms & {"date", "event"} and start.age is not None and end.age is not None:
        years = end.age - start.age
    elif forms <= {"ago", "idle", "now"} and start.ago is not None and end.ago is not None:
        years = start.ago - end.ago
    elif start.day and end.day:
        years = end.day.year - start.day.year
    else:
        return None
    spread = start.spread + end.spread
    if years < 0:
        return None
    if spread:
        return Amount(max(years - spread, 0), years + spread, "range")
    return exactly(years).hedged(start.kind if start.form == "ago" else "exact")


def is_before(first: Point, second: Point) -> bool:
    if first.day and second.day and first.day.year == second.day.year:
        return bool(first.day.month and second.day.month) and first.day.order < second.day.order
    gap = years_between(first, second)
    return gap is not None and gap.middle > 0


_FULL_YEAR = re.compile(r"\b2[0-2][0-9]{2}(?=-[0-9]{1,2}-[0-9])|(?:(?<=[0-9]/)|(?<= in ))2[0-2][0-9]{2}\b")


class Anchor(Struct, dict=True):
    """The visit date, age and birth date: from the note's columns, or else from its text."""

    note: Note
    text: str  # simplified
    parse: Callable[[str, "Anchor"], list[Token]]

    def _dates_at(self, positions: Iterable[int]) -> Iterator[Day]:
        unanchored = Anchor(Note("", encounter_date=self.note.encounter_date), "", self.parse)
        for at in positions:
            tokens = self.parse(self.text[at : at + 24].partition("\n")[0], unanchored)
            if tokens and tokens[0].tag == "POINT" and tokens[0].value.form == "date":
                yield tokens[0].value.day

    @cached_property
    def visit(self) -> Day | None:
        if given := self.note.encounter_date:
            return calendar_day(given.year, given.month, given.day)
        return next(self._dates_at(heading.visit_dates(self.text)), None)

    @property
    def visit_date(self) -> str | None:
        known = self.note.encounter_date or self.visit
        return str(known) if known else None

    @cached_property
    def birth(self) -> Day | None:
        birth = next(self._dates_at(heading.birth_dates(self.text)), None)
        if birth is None or self.visit is None:
            return birth
        if birth.year > self.visit.year - 10:  # a two-digit year, put in the wrong century
            birth = birth._replace(year=birth.year - 100)
        fits = self.note.age is None or abs(self.visit.year - birth.year - self.note.age) <= 1
        return birth if fits else None

    @cached_property
    def age(self) -> int | None:
        if self.note.age is not None:
            return self.note.age
        if self.birth and self.visit:
            return self.visit.year - self.birth.year - (self.visit.order[1:] < self.birth.order[1:])
        return stated_age(self.text)

    @cached_property
    def sex(self) -> str | None:
        return {"m": "m", "f": "f", "w": "f"}.get((self.note.sex or "").strip().lower()[:1])

    @cached_property
    def now(self) -> Point:
        return Point("now", "the visit date", self.visit, self.age, 0)

    @property
    def year_limit(self) -> int:
        """Four digits from here up are no year, such as the time 2130. MIMIC moves visits past 2100."""
        return max(2100, min(self.latest_year + 9, LATEST))

    def full_year(self, year: int) -> int:
        """A two-digit year is the latest one that is no more than a year after the visit."""
        if year > 99:
            return year
        return self.latest_year - (self.latest_year - year) % 100

    @cached_property
    def latest_year(self) -> int:
        if self.visit:
            return self.visit.year + 1
        return max([_UNSHIFTED, *map(int, _FULL_YEAR.findall(self.text))])

    def on(self, day: Day, derivation: str = "date in the note") -> Point:
        return Point("date", derivation, day, ago=self.visit.year - day.year if self.visit else None)

    def before_visit(self, count: Amount, unit: float, wording: str = "") -> Point:
        if unit == YEAR and 0 < count.high < 1:
            count, unit = count.scaled(12), MONTH
        years = count.middle * unit / YEAR
        day = self.visit.shifted(-count.middle, unit) if self.visit else None
        age = None if self.age is None else self.age - years
        spread = (count.high - count.low) / 2 * unit / YEAR
        derivation = f'"{wording or f"{count} {unit_name(unit)} ago"}" from the visit date'
        return Point("ago", derivation, day, age, years, spread, count.kind)

    def at_age(self, age: Amount) -> Point:
        ago = None if self.age is None else self.age - age.middle
        if self.birth:
            day, derivation = self.birth.shifted(age.middle, YEAR), f"birth year + age {age}"
        else:
            day = self.visit.shifted(-ago, YEAR) if self.visit and ago is not None else None
            derivation = f"visit year - years since age {age}"
        return Point("age", derivation, day, age.middle, ago, (age.high - age.low) / 2, age.kind)

    def is_future(self, point: Point) -> bool:
        if point.day and self.visit and point.form != "age":
            return point.day.order > self.visit.order
        return point.ago is not None and point.ago < 0

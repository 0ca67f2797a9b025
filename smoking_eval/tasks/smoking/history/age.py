"""A patient's age on a date, as closely as a birth date or the notes' ages give it."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from smoking_eval.extraction.dataset.values import MAX_AGE
from smoking_eval.tasks.smoking.eligibility import OLDEST, YOUNGEST
from smoking_eval.tasks.smoking.history.finding import Finding
from smoking_eval.tasks.smoking.history.spans import Span, whole_years, years_before


class Age(NamedTuple):
    least: int
    most: int  # MAX_AGE where only an undated note gives an age
    disputed: bool = False

    @property
    def in_range(self) -> bool | None:
        if self.most < YOUNGEST or self.least > OLDEST:
            return False
        return True if self.least >= YOUNGEST and self.most <= OLDEST else None

    def __str__(self) -> str:
        if self.least == self.most:
            return str(self.least)
        if self.most == MAX_AGE:
            return f"at least {self.least}"
        return f"{self.least} {'or' if self.most == self.least + 1 else 'to'} {self.most}"


def age_on(as_of: date, findings: Sequence[Finding]) -> Age | None:
    if births := {each.birth_date for each in findings if each.birth_date}:
        return _age([Span.of(each) for each in births], as_of)
    speaking, every = (
        _from_ages([each for each in findings if each.speaks], as_of),
        _from_ages(findings, as_of),
    )
    # A silent note changes nothing, unless its age settles or unsettles the decision.
    return speaking if speaking and every and speaking.in_range == every.in_range else every


def _from_ages(findings: Sequence[Finding], as_of: date) -> Age | None:
    aged = [(each.day, each.age) for each in findings if each.age is not None]
    births = [
        Span(years_before(day, age + 1) + timedelta(1), years_before(day, age)) for day, age in aged if day
    ]
    if births:
        return _age(births, as_of)
    return Age(max(age for _, age in aged), MAX_AGE) if aged else None


def _age(births: Sequence[Span], as_of: date) -> Age:
    """From the days that all the spans allow or, if there are none, that any does."""
    firsts, lasts = [each.first for each in births], [each.last for each in births]
    disputed = max(firsts) > min(lasts)
    first, last = (min(firsts), max(lasts)) if disputed else (max(firsts), min(lasts))
    return Age(max(whole_years(last, as_of), 0), max(whole_years(first, as_of), 0), disputed)

"""Joins tokens into points in time: calendar dates, holidays, "last May", ages and birthdays."""

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.ages import bare_age, labelled_age
from smoking_eval.tasks.smoking.reading.amounts import exactly
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.rewriting import UNITS, Found, Rule, point, span
from smoking_eval.tasks.smoking.reading.times import (
    EARLIEST,
    MONTH,
    YEAR,
    Anchor,
    Day,
    calendar_day,
)

_CLAUSE_ENDS = ("", "COMMA", "STOP", "CLOSE", "AND", "AFTER", "WHEN")
_YEARLY = frozenset({"MONTH", "SEASON", "HOLIDAY", "EASTER"})


def _year(token: Token, anchor: Anchor) -> int | None:
    if token.tag == "NUMERIC_DATE" and token.value[1] is None:
        return anchor.full_year(token.value[0])
    if token.tag == "AMOUNT" and EARLIEST < token.value.low < anchor.year_limit and len(token.text) == 4:
        return int(token.value.low)
    return None


def _short_year(tokens: list[Token], i: int, anchor: Anchor) -> int | None:
    """Two bare digits that end a clause, where nothing but a year could stand."""
    text = tokens[i].text
    bare = tokens[i].tag == "AMOUNT" and tokens[i].value.kind == "exact" and len(text) == 2 and text.isdigit()
    return anchor.full_year(int(text)) if bare and tokens[i + 1].tag in _CLAUSE_ENDS else None


def _day_of_month(token: Token) -> int | None:
    if token.tag == "ORDINAL":
        return int(token.value)
    return int(token.value.low) if token.tag == "AMOUNT" and 1 <= token.value.low <= 31 else None


def _easter_month(year: int) -> int:
    # Gauss's rule; its two exceptions move the day within April.
    moon = (19 * (year % 19) + 24) % 30
    return 3 if moon + (2 * (year % 4) + 4 * (year % 7) + 6 * moon + 5) % 7 <= 9 else 4


def _within(year: int, token: Token, day: int | None) -> Day | None:
    """The date of a month, season or holiday in a given year."""
    if token.tag == "MONTH":
        return calendar_day(year, token.value, day) or calendar_day(year, token.value)
    if token.tag == "HOLIDAY":
        return calendar_day(year, int(token.value) // 100, int(token.value) % 100 or None)
    return calendar_day(year, _easter_month(year) if token.tag == "EASTER" else None)


def _latest(token: Token, day: int | None, anchor: Anchor, strictly: bool) -> Day | None:
    """The last time that a month, season or holiday came round."""
    visit = anchor.visit
    found = _within(visit.year, token, day) if visit else None
    if visit is None or found is None:
        return None
    season_ends = {"winter": 0, "spring": 5, "summer": 8}.get(token.text, 11)
    month = found.month or season_ends
    passed = (month, found.day or 0) <= visit.order[1:] and not (strictly and month == visit.month)
    return found if passed else _within(visit.year - 1, token, day)


def _yearly(tokens: list[Token], i: int, anchor: Anchor, day: int | None = None) -> Found:
    """As in "March 3, 2015", "summer of '09", "Christmas last year", "in March"."""
    token, before, at = tokens[i], tokens[i - 1], i + 1
    if token.tag == "MONTH" and day is None and tokens[at + 1].tag not in UNITS:
        day = _day_of_month(tokens[at])
        at += day is not None
    year_at = at + (tokens[at].tag in ("COMMA", "IN", "SLASH", "DASH"))
    short = token.tag == "MONTH" and _short_year(tokens, year_at, anchor)  # "March of 97"
    if (year := _year(tokens[year_at], anchor) or short) and (found := _within(year, token, day)):
        return [point(anchor.on(found))], year_at + 1
    if tokens[at].tag in ("RECENT", "THIS") and tokens[at + 1].value == YEAR and anchor.visit:
        found, at = _within(anchor.visit.year - (tokens[at].tag == "RECENT"), token, day), at + 2
    elif before.tag in ("RECENT", "THIS") or (
        before.tag in ("IN", "SINCE", "HEDGE") and token.text != "fall"
    ):
        found = _latest(token, day, anchor, before.tag == "RECENT")
    else:
        return [Token("WORD", None, token.text)], i + 1
    if found is None:
        return [Token("VAGUE")], at
    return [point(replace(anchor.on(found, "the last such date before the visit"), form="event"))], at


def _dashed_years(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """A span with a shortened year at either end: "'83-'11", "1983-'11"."""
    if tokens[i + 1].tag != "DASH" or "NUMERIC_DATE" not in (tokens[i].tag, tokens[i + 2].tag):
        return None
    first, last = _year(tokens[i], anchor), _year(tokens[i + 2], anchor)
    if not (first and last and first < last):
        return None
    return span(anchor.on(Day(first)), anchor.on(Day(last))), i + 3


def _numeric_date(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    if years := _dashed_years(tokens, i, anchor):
        return years
    year, month, day = tokens[i].value
    found = calendar_day(anchor.full_year(year), month, day)
    return [point(anchor.on(found)) if found else Token("VAGUE")], i + 1


def _month_and_short_year(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    month, year = tokens[i].value
    unit = {12: MONTH, 52: 7}.get(year)
    if unit and tokens[i + 1].tag == "AGO":  # British shorthand: "6/12 ago" is six months ago
        return [point(anchor.before_visit(exactly(month), unit))], i + 2
    dated = (
        tokens[i - 1].tag in ("QUIT", "IN", "SINCE", "SMOKING", "COLON") and tokens[i + 1].tag not in UNITS
    )
    found = calendar_day(anchor.full_year(year), month) if dated else None
    if found is None or anchor.is_future(anchor.on(found)):
        return None
    return [point(anchor.on(found))], i + 1


def _amount(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    amount, following = tokens[i].value, tokens[i + 1]
    if following.tag == "COLON" and tokens[i - 1].text == "duration":  # "Duration 2: 8 years"
        return [], i + 1
    if (
        following.tag == "MONTH"
        and _day_of_month(tokens[i])
        and (_year(tokens[i + 2], anchor) or _short_year(tokens, i + 2, anchor))
    ):
        return _yearly(tokens, i + 1, anchor, int(amount.low))
    clock_time = tokens[i - 1].tag == "AT" and amount.low >= 2100
    if not clock_time and (year := _year(tokens[i], anchor)):
        if years := _dashed_years(tokens, i, anchor):
            return years
        if amount.high - amount.low > 1 and amount.high < anchor.year_limit:
            return span(anchor.on(Day(year)), anchor.on(Day(int(amount.high)))), i + 1
        if following.text == "present":  # "1980-present"
            return [Token("FROM"), point(anchor.on(Day(year))), Token("TO")], i + 1
        return [point(anchor.on(Day(min(int(amount.high), anchor.year_limit - 1))))], i + 1
    after_quit = tokens[i - 1].text == "in" and "QUIT" in (tokens[i - 2].tag, tokens[i - 3].tag)
    no_age = tokens[i - 1].tag == "QUIT" and not 10 <= amount.low <= (anchor.age or 100)
    if (after_quit or no_age) and (year := _short_year(tokens, i, anchor)):
        return [point(anchor.on(Day(year)))], i + 1  # "quit in 99", "quit 09"
    return bare_age(tokens, i, anchor)


def _ordinal(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    if tokens[i + 1].tag == "BIRTHDAY":
        return [point(anchor.at_age(exactly(tokens[i].value)))], i + 2
    return _yearly(tokens, i + 1, anchor, tokens[i].value) if tokens[i + 1].tag == "MONTH" else None


def _recent(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """As in "last year", "this month"."""
    token, following = tokens[i], tokens[i + 1]
    if token.text == "in the past" and following.tag not in ("AMOUNT", "DAYS", "VAGUE"):
        return [Token("FORMER", None, token.text)], i + 1
    if following.tag in _YEARLY or following.text == "past":
        return [], i + 1
    if following.tag != "DAYS" or following.text.endswith("s") or following.value > YEAR:
        return None
    if token.text not in ("last", "this", "earlier this") or tokens[i - 1].tag == "FOR":
        return [token, Token("AMOUNT", exactly(1))], i + 1
    count = exactly(token.tag == "RECENT")
    return [point(anchor.before_visit(count, following.value, f"{token.text} {following.text}"))], i + 2


def _yesterday(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    return [point(anchor.before_visit(exactly(1), 1, "yesterday"))], i + 1


RULES: dict[str, Rule] = dict.fromkeys(_YEARLY, _yearly) | {
    "NUMERIC_DATE": _numeric_date,
    "PAIR": _month_and_short_year,
    "AMOUNT": _amount,
    "AGE": labelled_age,
    "ORDINAL": _ordinal,
    "RECENT": _recent,
    "THIS": _recent,
    "YESTERDAY": _yesterday,
}

"""Joins tokens into points in time: calendar dates, holidays, "last May", ages and birthdays."""

from collections.abc import Callable

from smoking_eval.suites.smoking.reading.amounts import Amount, exactly
from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.numbers import PAD
from smoking_eval.suites.smoking.reading.times import (
    EARLIEST,
    LATEST,
    MONTH,
    YEAR,
    Anchor,
    Day,
    Point,
    calendar_day,
)

Found = tuple[list[Token], int] | None  # the tokens to put in place, and the position to go on from
Rule = Callable[[list[Token], int, Anchor], Found]

UNITS = frozenset({"DAYS", "PACKS", "PACK_YEARS", "CIGARETTE", "PER", "SLASH"})
_YEARLY = frozenset({"MONTH", "SEASON", "HOLIDAY", "EASTER"})
_AFTER_STAGE = ("COLON", "CLOSE", "OPEN", "DASH", "COMMA", "STOP", "WAS", "IS", "AMOUNT", "")
_BEFORE_AGE = frozenset({"AT", "SINCE", "UNTIL", "FROM"})


def rewrite(tokens: list[Token], rules: dict[str, Rule], anchor: Anchor) -> list[Token]:
    """Applies, left to right, the rule for each token's tag."""
    count, tokens = len(tokens), tokens + PAD
    result: list[Token] = []
    i = 0
    while i < count:
        rule = rules.get(tokens[i].tag)
        found = rule(tokens, i, anchor) if rule else None
        if found:
            result += found[0]
            i = found[1]
        else:
            result.append(tokens[i])
            i += 1
    return result


def point(value: Point) -> Token:
    return Token("POINT", value)


def _span(start: Point, end: Point) -> list[Token]:
    return [Token("FROM"), point(start), Token("TO"), point(end)]


def _year(token: Token, anchor: Anchor) -> int | None:
    if token.tag == "NUMERIC_DATE" and token.value[1] is None:
        return anchor.full_year(token.value[0])
    if token.tag == "AMOUNT" and EARLIEST < token.value.low < LATEST and len(token.text) == 4:
        return int(token.value.low)
    return None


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
    """ "March 3, 2015", "summer of '09", "Christmas last year", "in March"."""
    token, before, at = tokens[i], tokens[i - 1], i + 1
    if token.tag == "MONTH" and day is None and tokens[at + 1].tag not in UNITS:
        day = _day_of_month(tokens[at])
        at += day is not None
    year_at = at + (tokens[at].tag in ("COMMA", "IN", "SLASH", "DASH"))
    if (year := _year(tokens[year_at], anchor)) and (found := _within(year, token, day)):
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
    return [point(anchor.on(found, "the last such date before the visit")._replace(form="event"))], at


def _numeric_date(tokens: list[Token], i: int, anchor: Anchor) -> Found:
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


def _ages(amount: Amount, is_span: bool, anchor: Anchor) -> list[Token]:
    if amount.kind == "range" and (is_span or amount.high - amount.low > 3):
        return _span(anchor.at_age(exactly(amount.low)), anchor.at_age(exactly(amount.high)))
    return [point(anchor.at_age(amount))]


def _follows_age_cue(tokens: list[Token], i: int) -> bool:
    before, earlier = tokens[i - 1], tokens[i - 2]
    if before.tag == "WAS":
        return earlier.tag in ("PRONOUN", "PATIENT", "WHEN")
    return before.tag in _BEFORE_AGE or (before.tag == "TO" and earlier.tag in ("AMOUNT", "OLD"))


def _amount(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    amount, following = tokens[i].value, tokens[i + 1]
    if following.tag == "COLON" and tokens[i - 1].text == "duration":  # "Duration 2: 8 years"
        return [], i + 1
    if following.tag == "MONTH" and _day_of_month(tokens[i]) and _year(tokens[i + 2], anchor):
        return _yearly(tokens, i + 1, anchor, int(amount.low))
    if year := _year(tokens[i], anchor):
        if amount.high - amount.low > 1 and amount.high < LATEST:
            return _span(anchor.on(Day(year)), anchor.on(Day(int(amount.high)))), i + 1
        return [point(anchor.on(Day(min(int(amount.high), LATEST - 1))))], i + 1
    unitless = following.tag not in UNITS and following.tag not in ("INHALED", "OTHER")
    if (following.tag == "A" and tokens[i + 2].tag == "DAYS") or following.text == "daily":
        return None
    if 5 <= amount.low < 100 and unitless and _follows_age_cue(tokens, i):
        return _ages(amount, tokens[i - 1].tag == "FROM", anchor), i + 1 + (following.tag == "OLD")
    return None


def _age(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """ "age 20", and the form fields "Age started: 20" and "Age at quit: 52"."""
    at = i + 1
    while at < i + 5 and tokens[at].tag in ("AT", "WHEN", "START", "QUIT", "SMOKING", "COLON", "PRONOUN"):
        at += 1
    if tokens[at].tag != "AMOUNT" or not 0 < tokens[at].value.high < 110:
        return None
    is_span = tokens[i - 1].tag == "FROM" or tokens[i].text == "ages"
    amount, end = tokens[at].value, at + 1 + (tokens[at + 1].tag == "OLD" or tokens[at + 1].value == YEAR)
    ages = _ages(amount, is_span, anchor)
    if is_span and tokens[end].tag == "AND" and tokens[end + 1].tag == "AMOUNT":
        ages, end = _span(anchor.at_age(amount), anchor.at_age(tokens[end + 1].value)), end + 2
    cues = [token for token in tokens[i + 1 : at] if token.tag not in ("AT", "WHEN")]
    return [*cues, *ages[:-1], ages[-1]._replace(text=tokens[i].text)], end


def _ordinal(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    if tokens[i + 1].tag == "BIRTHDAY":
        return [point(anchor.at_age(exactly(tokens[i].value)))], i + 2
    return _yearly(tokens, i + 1, anchor, tokens[i].value) if tokens[i + 1].tag == "MONTH" else None


def _recent(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """ "last year", "this month"."""
    token, following = tokens[i], tokens[i + 1]
    if following.tag in _YEARLY or following.text == "past":
        return [], i + 1
    if following.tag != "DAYS" or following.text.endswith("s") or following.value > YEAR:
        return None
    if token.text not in ("last", "this", "earlier this") or tokens[i - 1].tag == "FOR":
        return [token, Token("AMOUNT", exactly(1))], i + 1
    count = exactly(token.tag == "RECENT")
    return [point(anchor.before_visit(count, following.value, f"{token.text} {following.text}"))], i + 2


def _stage(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """ "Period 2:" says that another period follows, and its number is no amount."""
    number = tokens[i + 1]
    if number.tag == "AMOUNT" and number.value.high < 7 and tokens[i + 2].tag in _AFTER_STAGE:
        return [Token("THEN")] if number.value.high > 1 else [], i + 2
    return [], i + 1


def _then(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """In "quit right after that (stay)" the words point back, and start no new period."""
    follows_quit = tokens[i - 1].tag == "QUIT" or (tokens[i - 2].tag, tokens[i - 1].tag) == (
        "QUIT",
        "SMOKING",
    )
    if not (follows_quit and tokens[i].text.startswith(("after th", "afterward", "thereafter", "then"))):
        return None
    if tokens[i + 1].tag == "WORD" and tokens[i].text != "then":
        return [Token("AFTER")], i + 1
    return ([Token("THAT_TIME")], i + 1) if tokens[i + 1].tag in ("", "COMMA", "STOP", "AND") else None


def _yesterday(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    return [point(anchor.before_visit(exactly(1), 1, "yesterday"))], i + 1


_RULES: dict[str, Rule] = dict.fromkeys(_YEARLY, _yearly) | {
    "NUMERIC_DATE": _numeric_date,
    "PAIR": _month_and_short_year,
    "AMOUNT": _amount,
    "AGE": _age,
    "ORDINAL": _ordinal,
    "RECENT": _recent,
    "THIS": _recent,
    "YESTERDAY": _yesterday,
    "STAGE": _stage,
    "THEN": _then,
}


def join_dates(tokens: list[Token], anchor: Anchor) -> list[Token]:
    return rewrite(tokens, _RULES, anchor)

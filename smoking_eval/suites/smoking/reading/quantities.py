"""Joins amounts and units into stated totals, rates (packs a day), durations and "N years ago"."""

from typing import NamedTuple

from smoking_eval.suites.smoking.reading.amounts import Amount, exactly
from smoking_eval.suites.smoking.reading.dates import Found, Rule, join_dates, point, rewrite
from smoking_eval.suites.smoking.reading.lexicon import Token
from smoking_eval.suites.smoking.reading.numbers import join_numbers
from smoking_eval.suites.smoking.reading.times import YEAR, Anchor
from smoking_eval.suites.smoking.reading.tokens import tokenize

CIGARETTE = 1 / 20
_MOST_PACKS_A_DAY, _MOST_YEARS, _MOST_PACK_YEARS = 10, 100, 500
_SMOKING = frozenset({"CIGARETTE", "TOBACCO", "SMOKING", "SMOKED", "SMOKER"})
_ASIDE = frozenset({"OPEN", "COMMA", "OR", "DASH", "SLASH", "COLON"})
# What may stand between a field's unit and its value, as in "Years smoked (total): 30".
_IN_LABEL = _SMOKING | {"HISTORY", "OPEN", "CLOSE", "SLASH", "TOTAL_WORD", "THEN", "COMMA", "WHEN", "HEDGE"}
_IN_LABEL |= {"AFTER", "RESTART", "CURRENT", "FORMER", "EVER", "DAYS", "PACKS", "PER", "IN", "EARLIER"}
_BEFORE_VALUE = frozenset({"COLON", "QUESTION", "IS", "WAS", "DASH", "AT"})
_NOT_A_FIELD_VALUE = frozenset({"DAYS", "PACKS", "PACK_YEARS", "CIGARETTE", "OLD"})


class Duration(NamedTuple):
    number: Amount
    unit: float  # in days

    @property
    def years(self) -> Amount:
        return self.number.scaled(1 / 12 if self.unit == 30 else self.unit / YEAR)


def _daily(tag: str, packs: Amount) -> Token:
    return Token(tag, packs) if packs.high <= _MOST_PACKS_A_DAY else Token("VAGUE")


def _per(tokens: list[Token], i: int) -> tuple[float, int] | None:
    """The days in "a day", "/wk" or "daily" at or just after `i`, and the position after it."""
    while tokens[i].tag in _SMOKING:
        i += 1
    token, following = tokens[i], tokens[i + 1]
    if token.text in ("daily", "every day", "everyday"):
        return 1, i + 1
    if token.tag in ("PER", "A", "SLASH") and following.tag == "DAYS":
        return following.value, i + 2
    if (
        token.tag == "PER"
        and following.tag == "AMOUNT"
        and tokens[i + 2].tag == "DAYS"
        and following.value.low
    ):
        return following.value.middle * tokens[i + 2].value, i + 3
    if token.tag == "PER" and following.text == "other" and tokens[i + 2].tag == "DAYS":
        return 2 * tokens[i + 2].value, i + 3
    return (1, i + 1) if token.text in ("day", "d") else None


def _and_a_half(amount: Amount, tokens: list[Token], i: int) -> tuple[Amount, int]:
    """What may follow the unit: "a pack and a half", "20 years or more"."""
    fraction = tokens[i + 1].text in ("a half", "half", "a quarter", "1/2")
    if tokens[i].tag == "AND" and fraction and tokens[i + 2].tag != "PACKS":
        return amount.plus(tokens[i + 1].value), i + 2
    if tokens[i].tag == "AFTER_HEDGE" and tokens[i + 1].tag not in ("AMOUNT", "WORD", "OTHER", "INHALED"):
        return amount.hedged(tokens[i].value), i + 1
    return amount, i


def _restated(tokens: list[Token], i: int, packs: Amount) -> tuple[float | None, int] | None:
    """Skips the same amount in other units, as in "half a pack (about 10 cigarettes) a day"."""
    at = i
    while tokens[at].tag in _ASIDE or tokens[at].tag == "CIGARETTE":
        at += 1
    if at == i or tokens[at].tag != "AMOUNT" or tokens[at + 1].tag not in ("PACKS", "CIGARETTE"):
        return None
    other = tokens[at].value.scaled(tokens[at + 1].value or CIGARETTE)
    if abs(other.middle - packs.middle) > 0.11 * max(packs.middle, 1):
        return None
    days, end = _per(tokens, at + 2) or (None, at + 2)
    closed = tokens[end].tag == "CLOSE" and tokens[i].tag == "OPEN"
    return days, end + (closed or (tokens[end].tag in ("COMMA", "DASH") and bool(_per(tokens, end + 1))))


def _rate(amount: Amount, tokens: list[Token], i: int) -> Found:
    """`i` is the position of the unit."""
    amount, end = _and_a_half(amount, tokens, i + 1)
    packs = amount.scaled(tokens[i].value or CIGARETTE)
    days, end = _per(tokens, end) or (None, end)
    if again := _restated(tokens, end, packs):
        days, end = days or again[0], again[1]
    if days is None:
        days, end = _per(tokens, end) or (None, end)
    if days is None:
        return [Token("QUANTITY", packs, tokens[i].tag)], end
    if days == YEAR and packs.low >= 5 and tokens[i].value == 1:  # "a 30 pack a year history"
        return [Token("TOTAL", packs)], end
    rate, end = _and_a_half(packs.scaled(1 / days), tokens, end)
    return [_daily("RATE", rate)], end


def _is_time_since_quit(amount: Amount, tokens: list[Token], i: int) -> bool:
    """As in "it has been 3 years since she quit"; `i` is the position of the unit."""
    smoked_for = tokens[i - 2].tag == "FOR"
    return "QUIT" in (tokens[i + 2].tag, tokens[i + 3].tag) and "bound" not in amount.kind and not smoked_for


def _duration(amount: Amount, tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """`i` is the position of the unit."""
    unit = tokens[i].value
    amount, end = _and_a_half(amount, tokens, i + 1)
    if amount.high * unit > _MOST_YEARS * YEAR:
        return [Token("VAGUE")], end
    following = tokens[end]
    if tokens[end + 1].tag == "FRESH" and following.tag == "BEFORE":
        return [point(anchor.before_visit(amount, unit))], end + 2
    if following.text == "into" and tokens[end + 1].tag == "WORD":  # "a year into retirement"
        return [Token("DURATION", Duration(amount, unit)), Token("AFTER")], end + 1
    if following.text.startswith(
        ("afterward", "thereafter", "after th", "after which", "before th", "prior to th")
    ):
        link = "AFTER" if following.tag == "THEN" else "BEFORE"
        named = tokens[end + 1].tag == "WORD"
        relation = Token(link) if named else Token("LATER", "earlier" if link == "BEFORE" else None)
        if "FOR" not in (tokens[i - 2].tag, tokens[i - 1].tag):
            return [Token("DURATION", Duration(amount, unit)), relation], end + 1
    if following.tag == "SINCE" and _is_time_since_quit(amount, tokens, i):
        return [point(anchor.before_visit(amount, unit)._replace(form="idle"))], end + 1
    earlier = following.text in ("prior", "previous", "previously", "earlier")
    if earlier and tokens[i - 2].tag == "FOR":
        return [Token("DURATION", Duration(amount, unit))], end
    if earlier and any(token.tag == "POINT" and token.value.form == "date" for token in tokens[:i]):
        return [Token("DURATION", Duration(amount, unit)), Token("LATER", "earlier")], end + 1
    if following.tag == "AGO" or earlier:
        return [point(anchor.before_visit(amount, unit))], end + 1
    if unit < 30 and (following.tag in ("PER", "SLASH", "A") and tokens[end + 1].tag == "DAYS"):
        return [Token("HABIT")], end + 2  # "3 days a week"
    return [Token("DURATION", Duration(amount, unit))], end


def _total(amount: Amount, end: int) -> Found:
    return [Token("TOTAL", amount) if amount.high <= _MOST_PACK_YEARS else Token("VAGUE")], end


def _amount(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    amount = tokens[i].value
    at = i + 1 + (tokens[i + 1].tag in ("TOTAL_WORD", "ANOTHER", "DASH", "EVER"))
    at += tokens[at].tag in ("CIGARETTE", "TOBACCO") and tokens[at + 1].tag in ("PACKS", "PACK_YEARS")
    at += tokens[at].tag == "WORD" and tokens[at + 1].text in ("years", "yrs") and tokens[i - 1].tag == "FOR"
    unit = tokens[at]
    if tokens[at + 1].tag == "AGO_FIELD" and "bound" not in amount.kind and tokens[at + 2].tag != "COLON":
        if tokens[i - 1].tag == "FOR":  # "1 ppd for 6 yrs quit 2011"
            return [Token("DURATION", Duration(amount, YEAR)), unit], at + 2
        return [unit, point(anchor.before_visit(amount, YEAR)._replace(form="idle"))], at + 2
    if unit.tag == "PACK_YEARS":
        return _total(*_and_a_half(amount, tokens, at + 1))
    if unit.tag in ("PACKS", "CIGARETTE"):
        return _rate(amount, tokens, at)
    if unit.tag == "DAYS" and tokens[at + 1].tag == "PACKS" and tokens[at + 2].tag in ("HISTORY", "SMOKING"):
        return _total(amount, at + 2)  # "a 40-year pack history"
    if unit.tag == "DAYS":
        return _duration(amount, tokens, at, anchor)
    if unit.tag not in _SMOKING and (per := _per(tokens, at)):  # "smokes 10 a day"
        return [_daily("COUNT", amount.scaled(CIGARETTE / per[0]))], per[1]
    cued = tokens[i - 1].tag in ("FOR", "ANOTHER", "RECENT") and unit.tag in (
        "",
        "COMMA",
        "STOP",
        "AND",
        "THEN",
        "BEFORE",
    )
    if (
        cued and 1 < amount.high < 80 and tokens[i - 1].text not in ("x", "times")
    ):  # "and 2 ppd for another 10"
        return [Token("DURATION", Duration(amount, YEAR))], i + 1
    return None


def _field_value(tokens: list[Token], i: int) -> int | None:
    """The position of the bare number that a unit ending at `i` labels, as in "Packs/day: 0.5"."""
    at = i
    while at < i + 7 and tokens[at].tag in _IN_LABEL:
        at += 1
    label_end = at
    while tokens[at].tag in _BEFORE_VALUE:
        at += 1
    if (
        tokens[at].tag != "AMOUNT"
        or (tokens[at + 1].tag in _NOT_A_FIELD_VALUE and tokens[at + 2].tag != "COLON")
    ) and not (tokens[at].tag == "AMOUNT" and _field_value(tokens, at + 2)):
        return None
    return (
        at
        if at > label_end or all(token.tag in _SMOKING or token.tag == "HISTORY" for token in tokens[i:at])
        else None
    )


def _label(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.tag in ("THEN", "RESTART", "CURRENT", "FORMER", "TOTAL_WORD")]


def _pack_years_field(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    colon = next((j for j in range(i + 1, i + 8) if tokens[j].tag in ("COLON", "AMOUNT", "STOP", "")), i + 1)
    labelled = tokens[colon].tag == "COLON" and tokens[colon - 1].tag not in ("DAYS", "QUIT", "AGE", "OTHER")
    at = _field_value(tokens, i + 1) or (_field_value(tokens, colon) if labelled else None)
    return None if at is None else _total(tokens[at].value, at + 1)


def _unit_first(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """ "Packs/day: 1", and "a pack-a-day smoker"."""
    per = _per(tokens, i + 1)
    if per is None:
        return (
            _rate(exactly(1), tokens, i) if tokens[i].text == "pack" and tokens[i + 1].tag == "AND" else None
        )
    if (at := _field_value(tokens, per[1])) is not None:
        rate = tokens[at].value.scaled((tokens[i].value or CIGARETTE) / per[0])
        return [*_label(tokens[i:at]), _daily("RATE", rate)], at + 1
    if tokens[i].text == "pack" and tokens[per[1]].tag != "COLON":
        return _rate(exactly(1), tokens, i)
    return [Token("CIGARETTE" if tokens[i].tag == "CIGARETTE" else "RATE_FIELD")], per[1]


def _years_field(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    at = _field_value(tokens, i + 1) if tokens[i].value == YEAR else None
    if at is None or tokens[at].value.high > _MOST_YEARS:
        return None
    about = [Token("SMOKING")] if any(token.tag in _SMOKING for token in tokens[i:at]) else []
    return [*_label(tokens[i:at]), *about, Token("DURATION", Duration(tokens[at].value, YEAR))], at + 1


def _ago_field(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    at = i + 1
    while tokens[at].tag in _BEFORE_VALUE or tokens[at].tag in _SMOKING:
        at += 1
    if tokens[at].tag != "AMOUNT":
        return None
    unit = tokens[at + 1].value if tokens[at + 1].tag == "DAYS" else YEAR
    return [point(anchor.before_visit(tokens[at].value, unit))], at + 1 + (tokens[at + 1].tag == "DAYS")


def _article(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """ "a year ago", "for a decade"; any other article is dropped."""
    if (
        tokens[i + 1].tag == "DAYS"
        and tokens[i + 1].value > 1
        and tokens[i - 1].tag not in ("FOR", "INHALED", "OTHER")
    ) and tokens[i + 2].tag not in (
        "AGO",
        "AFTER",
        "BEFORE",
        "LATER",
        "AND",
        "AFTER_HEDGE",
        "FORMER",
        "ANOTHER",
    ):
        return [], i + 2
    if tokens[i + 1].tag == "DAYS":
        return _duration(exactly(1), tokens, i + 1, anchor)
    describes_relative = tokens[i - 1].tag == "COMMA" and tokens[i - 2].tag == "RELATIVE"
    return [Token("WHO")] if describes_relative else [], i + 1


_RULES: dict[str, Rule] = {
    "AMOUNT": _amount,
    "PACK_YEARS": _pack_years_field,
    "PACKS": _unit_first,
    "CIGARETTE": _unit_first,
    "DAYS": _years_field,
    "AGO_FIELD": _ago_field,
    "A": _article,
}


def parse(sentence: str, anchor: Anchor) -> list[Token]:
    """A simplified sentence as cue words, quantities and points in time."""
    return rewrite(join_dates(join_numbers(tokenize(sentence)), anchor), _RULES, anchor)

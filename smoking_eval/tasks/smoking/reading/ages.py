"""Joins tokens into the points in time that ages name: "at 50", "ages 18-40", "age started: 20"."""

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.rewriting import UNITS, Found, point, span
from smoking_eval.tasks.smoking.reading.times import YEAR, Anchor

_BEFORE_AGE = frozenset({"AT", "SINCE", "UNTIL", "FROM"})
_STEPS = frozenset({"START", "QUIT", "RESTART"})


def _ages(amount: Amount, is_span: bool, anchor: Anchor) -> list[Token]:
    if amount.kind == "range" and (is_span or amount.high - amount.low > 3):
        return span(anchor.at_age(exactly(amount.low)), anchor.at_age(exactly(amount.high)))
    return [point(anchor.at_age(amount))]


def _follows_age_cue(tokens: list[Token], i: int) -> bool:
    before, earlier = tokens[i - 1], tokens[i - 2]
    if before.tag == "WAS":
        return earlier.tag in ("PRONOUN", "PATIENT", "WHEN")
    return before.tag in _BEFORE_AGE or (before.tag == "TO" and earlier.tag in ("AMOUNT", "OLD"))


def _is_age_at_step(tokens: list[Token], i: int) -> bool:
    """As in "was 21 when she started", "and 50 when he stopped", "began as a 15-year-old"."""
    before = [token.tag for token in tokens[max(i - 4, 0) : i]]
    old = tokens[i + 1].tag == "OLD"
    if old and before[-1:] == ["A"]:
        return not _STEPS.isdisjoint(before) and tokens[i + 2].tag not in ("WORD", "RELATIVE")
    after = [token.tag for token in tokens[i + 1 + old : i + 5 + old]]
    is_own = before[-1:] in (["WAS"], ["AND"], ["COMMA"]) and {"RELATIVE", "WHO"}.isdisjoint(before)
    return is_own and after[0] == "WHEN" and not _STEPS.isdisjoint(after)


def labelled_age(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """As in "age 20", and the form fields "Age started: 20" and "Age at quit: 52"."""
    at = i + 1
    while at < i + 5 and tokens[at].tag in ("AT", "WHEN", "START", "QUIT", "SMOKING", "COLON", "PRONOUN"):
        at += 1
    if tokens[at].tag != "AMOUNT" or not 0 < tokens[at].value.high < 110:
        return None
    is_span = tokens[i - 1].tag in ("FROM", "DAYS") or tokens[i].text == "ages"  # DAYS ends a rate
    amount, end = tokens[at].value, at + 1 + (tokens[at + 1].tag == "OLD" or tokens[at + 1].value == YEAR)
    ages = _ages(amount, is_span, anchor)
    if is_span and len(ages) == 1 and (tokens[end].tag, tokens[end + 1].tag) == ("AND", "AMOUNT"):
        ages, end = span(anchor.at_age(amount), anchor.at_age(tokens[end + 1].value)), end + 2
    cues = [token for token in tokens[i + 1 : at] if token.tag not in ("AT", "WHEN")]
    return [*cues, *ages[:-1], replace(ages[-1], text=tokens[i].text)], end


def bare_age(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """A number that only the word before it makes an age."""
    amount, following = tokens[i].value, tokens[i + 1]
    unitless = following.tag not in UNITS and following.tag not in ("INHALED", "OTHER")
    at = i + 3 if (following.tag, tokens[i + 2].tag) == ("TO", "AMOUNT") else i + 1  # "from 20 to 5 a day"
    if (tokens[at].tag == "A" and tokens[at + 1].tag == "DAYS") or tokens[at].text == "daily":
        return None
    if 5 <= amount.low < 100 and unitless and (_follows_age_cue(tokens, i) or _is_age_at_step(tokens, i)):
        return _ages(amount, tokens[i - 1].tag == "FROM", anchor), i + 1 + (following.tag == "OLD")
    return None

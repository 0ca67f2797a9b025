"""Joins amounts and units into stated totals, rates (packs a day), durations and "N years ago"."""

from typing import NamedTuple

from msgspec.structs import replace

from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.rewriting import Found, Rule, point
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import MONTH, YEAR, Anchor

CIGARETTE = 1 / 20
_MOST_PACKS_A_DAY, MOST_YEARS, _MOST_PACK_YEARS = 10, 100, 500
_MOST_MISWRITTEN = 150
SMOKING_WORDS = frozenset({"CIGARETTE", "TOBACCO", "SMOKING", "SMOKED", "SMOKER"})
_ASIDE = frozenset({"OPEN", "COMMA", "OR", "DASH", "SLASH", "COLON"})
_AFTER_ONE_UNIT = tag_set("AGO AFTER BEFORE LATER AND AFTER_HEDGE FORMER ANOTHER")
_AFTER_BARE_YEARS = frozenset({"", "COMMA", "STOP", "AND", "THEN", "BEFORE", "IS", "PRONOUN", "CLOSE", "BUT"})


class Duration(NamedTuple):
    number: Amount
    unit: float  # in days

    @property
    def years(self) -> Amount:
        return self.number.scaled(1 / 12 if self.unit == MONTH else self.unit / YEAR)


def daily(tag: str, packs: Amount) -> Token:
    return Token(tag, packs) if packs.high <= _MOST_PACKS_A_DAY else Token("VAGUE")


def per_days(tokens: list[Token], i: int) -> tuple[float, int] | None:
    """The days in "a day", "/wk" or "daily" at or just after `i`, and the position after it."""
    while tokens[i].tag in SMOKING_WORDS:
        i += 1
    token, following = tokens[i], tokens[i + 1]
    if token.text in ("daily", "every day", "everyday"):
        return 1, i + 1
    if token.tag == "PER" and following.tag == "A":  # "a pack lasts him a week"
        return per_days(tokens, i + 1)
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
    days, end = per_days(tokens, at + 2) or (None, at + 2)
    closed = tokens[end].tag == "CLOSE" and tokens[i].tag == "OPEN"
    return days, end + (closed or (tokens[end].tag in ("COMMA", "DASH") and bool(per_days(tokens, end + 1))))


def _packs_a_year(packs: Amount, end: int) -> Found:
    """These are pack-years, miswritten, unless there are so many that they may be just what they say."""
    return [Token("TOTAL" if packs.high < _MOST_MISWRITTEN else "AMOUNT", packs)], end


def read_rate(amount: Amount, tokens: list[Token], i: int) -> Found:
    """`i` is the position of the unit."""
    amount, end = _and_a_half(amount, tokens, i + 1)
    packs = amount.scaled(tokens[i].value or CIGARETTE)
    days, end = per_days(tokens, end) or (None, end)
    if again := _restated(tokens, end, packs):
        days, end = days or again[0], again[1]
    if days is None:
        days, end = per_days(tokens, end) or (None, end)
    if days is None:
        return [Token("QUANTITY", packs, tokens[i].tag)], end
    if days == YEAR and packs.low >= 5 and tokens[i].value == 1:  # "a 30 pack a year history"
        return _packs_a_year(packs, end)
    rate, end = _and_a_half(packs.scaled(1 / days), tokens, end)
    return [daily("RATE", rate)], end


def _is_time_since_quit(amount: Amount, tokens: list[Token], i: int) -> bool:
    """As in "it has been 3 years since she quit"; `i` is the position of the unit."""
    smoked_for = tokens[i - 2].tag == "FOR"
    return "QUIT" in (tokens[i + 2].tag, tokens[i + 3].tag) and "bound" not in amount.kind and not smoked_for


def _duration(amount: Amount, tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """`i` is the position of the unit."""
    unit = tokens[i].value
    amount, end = _and_a_half(amount, tokens, i + 1)
    if amount.high * unit > MOST_YEARS * YEAR:
        return [Token("VAGUE")], end
    following = tokens[end]
    if tokens[end + 1].tag == "FRESH" and following.tag == "BEFORE":
        return [point(anchor.before_visit(amount, unit))], end + 2
    if following.text == "into" and tokens[end + 1].tag == "WORD":  # "a year into retirement"
        return [Token("DURATION", Duration(amount, unit)), Token("AFTER")], end + 1
    if following.tag != "AGO" and following.text.startswith(
        ("afterward", "thereafter", "after th", "after which", "before th", "prior to th")
    ):
        link = "AFTER" if following.tag == "THEN" else "BEFORE"
        named = tokens[end + 1].tag == "WORD"
        relation = Token(link) if named else Token("LATER", "earlier" if link == "BEFORE" else None)
        if "FOR" not in (tokens[i - 2].tag, tokens[i - 1].tag):
            return [Token("DURATION", Duration(amount, unit)), relation], end + 1
    if following.tag == "SINCE" and _is_time_since_quit(amount, tokens, i):
        return [point(replace(anchor.before_visit(amount, unit), form="idle"))], end + 1
    earlier = following.text in ("prior", "previous", "previously", "earlier")
    earlier |= following.text == "before" and tokens[end + 1].tag in ("", "COMMA", "STOP", "CLOSE", "AND")
    if earlier and tokens[i - 2].tag == "FOR":
        return [Token("DURATION", Duration(amount, unit))], end
    if earlier and any(token.tag == "POINT" and token.value.form == "date" for token in tokens[:i]):
        return [Token("DURATION", Duration(amount, unit)), Token("LATER", "earlier")], end + 1
    if following.tag == "AGO" or earlier:
        return [point(anchor.before_visit(amount, unit))], end + 1
    if unit < MONTH and (following.tag in ("PER", "SLASH", "A") and tokens[end + 1].tag == "DAYS"):
        return [Token("HABIT")], end + 2  # "3 days a week"
    return [Token("DURATION", Duration(amount, unit))], end


def read_total(amount: Amount, end: int) -> Found:
    return [Token("TOTAL", amount) if amount.high <= _MOST_PACK_YEARS else Token("VAGUE")], end


def _has_rate(tokens: list[Token]) -> bool:
    return any(token.tag in ("PACKS", "CIGARETTE") for token in tokens)


def _names_smoking(tokens: list[Token]) -> bool:
    return any(token.tag in SMOKING_WORDS for token in tokens[-5:])


def _amount(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    amount = tokens[i].value
    at = i + 1 + (tokens[i + 1].tag in ("TOTAL_WORD", "ANOTHER", "DASH", "EVER"))
    at += tokens[at].tag in ("CIGARETTE", "TOBACCO") and tokens[at + 1].tag in ("PACKS", "PACK_YEARS")
    at += tokens[at].tag == "WORD" and tokens[at + 1].text in ("years", "yrs") and tokens[i - 1].tag == "FOR"
    unit = tokens[at]
    if tokens[at + 1].tag == "AGO_FIELD" and "bound" not in amount.kind and tokens[at + 2].tag != "COLON":
        if tokens[i - 1].tag == "FOR":  # "1 ppd for 6 yrs quit 2011"
            return [Token("DURATION", Duration(amount, YEAR)), unit], at + 2
        return [unit, point(replace(anchor.before_visit(amount, YEAR), form="idle"))], at + 2
    if unit.tag == "PACK_YEARS" and "/" in unit.text:
        return _packs_a_year(*_and_a_half(amount, tokens, at + 1))
    if unit.tag == "PACK_YEARS" or (unit.text == "pa" and _names_smoking(tokens[:i])):  # paquets-années
        return read_total(*_and_a_half(amount, tokens, at + 1))
    if unit.tag in ("PACKS", "CIGARETTE"):
        return read_rate(amount, tokens, at)
    if unit.tag == "DAYS" and tokens[at + 1].tag == "PACKS" and tokens[at + 2].tag in ("HISTORY", "SMOKING"):
        return read_total(amount, at + 2)  # "a 40-year pack history"
    if unit.tag == "DAYS":
        return _duration(amount, tokens, at, anchor)
    return _unitless(tokens, i, at)


def _unitless(tokens: list[Token], i: int, at: int) -> Found:
    """An amount at `i` whose unit, due at `at`, is left to be understood."""
    amount, unit = tokens[i].value, tokens[at]
    if unit.tag not in SMOKING_WORDS and (per := per_days(tokens, at)):  # "smokes 10 a day"
        return [daily("COUNT", amount.scaled(CIGARETTE / per[0]))], per[1]
    if unit.tag in ("FOR", "OPEN") and tokens[i - 1].tag in ("THEN", "TO") and _has_rate(tokens[:i]):
        return [
            daily("RATE", amount.scaled(1 if amount.high < 4 else CIGARETTE))
        ], i + 1  # "then 2 for 9 years"
    cued = tokens[i - 1].tag in ("FOR", "ANOTHER", "RECENT") and unit.tag in _AFTER_BARE_YEARS
    if cued and 1 < amount.high < 80 and tokens[i - 1].text not in ("x", "times"):
        return [Token("DURATION", Duration(amount, YEAR))], i + 1  # "and 2 ppd for another 10"
    return None


def _article(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """As in "a year ago" and "for a decade"; any other article is dropped."""
    if tokens[i + 1].tag == "DAYS":
        counted = tokens[i - 1].tag in ("FOR", "INHALED", "OTHER") or tokens[i + 2].tag in _AFTER_ONE_UNIT
        if tokens[i + 1].value > 1 and not counted:
            return [], i + 2
        return _duration(exactly(1), tokens, i + 1, anchor)
    describes_relative = tokens[i - 1].tag == "COMMA" and tokens[i - 2].tag == "RELATIVE"
    return [Token("WHO")] if describes_relative else [], i + 1


def _lone_unit(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """After "for", a unit with no number is one of it: "for another year", "for the first decade"."""
    at = i + 1 + (tokens[i + 1].tag == "A")
    cues = [tokens[at]] if tokens[at].tag in ("ANOTHER", "RECENT") else []
    at += len(cues)
    another = tokens[at - 1].tag == "ANOTHER" and tokens[at].text in ("month", "year")
    if tokens[at - 1].tag == "A" or not (another or tokens[at].text == "decade"):
        return None
    found = _duration(exactly(1), tokens, at, anchor)
    return found and ([tokens[i], *cues, *found[0]], found[1])


RULES: dict[str, Rule] = {"AMOUNT": _amount, "A": _article, "FOR": _lone_unit}

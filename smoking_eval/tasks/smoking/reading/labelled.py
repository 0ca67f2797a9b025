"""Reads the numbers of a form, whose units come first: "Packs/day: 0.5", "Years since quitting: 9"."""

from smoking_eval.tasks.smoking.reading.amounts import exactly
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.quantities import (
    CIGARETTE,
    MOST_YEARS,
    SMOKING_WORDS,
    Duration,
    daily,
    per_days,
    read_rate,
    read_total,
)
from smoking_eval.tasks.smoking.reading.rewriting import Found, Rule, point
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import YEAR, Anchor

# What may stand between a field's unit and its value, as in "Years smoked (total): 30".
_IN_LABEL = SMOKING_WORDS | tag_set(
    "HISTORY OPEN CLOSE SLASH TOTAL_WORD THEN COMMA WHEN HEDGE "
    "AFTER RESTART CURRENT FORMER EVER DAYS PACKS PER IN EARLIER"
)
_BEFORE_VALUE = frozenset({"COLON", "QUESTION", "IS", "WAS", "DASH", "AT"})
_NOT_A_FIELD_VALUE = frozenset({"DAYS", "PACKS", "PACK_YEARS", "CIGARETTE", "OLD"})


def _past_aside(tokens: list[Token], i: int) -> int | None:
    """The position of the colon in "Packs/day (since restarting):", whatever the brackets hold."""
    tags = [token.tag for token in tokens[i : i + 9]]
    if "OPEN" not in tags[:2] or "COLON" not in tags:
        return None
    at = tags.index("COLON")
    return i + at if tags[at - 1] == "CLOSE" and tags[0] in _IN_LABEL and "QUIT" not in tags[:at] else None


def _field_value(tokens: list[Token], i: int) -> int | None:
    """The position of the bare number that a unit ending at `i` labels, as in "Packs/day: 0.5"."""
    at = i
    while at < i + 7 and tokens[at].tag in _IN_LABEL:
        at += 1
    at = _past_aside(tokens, i) or at
    label_end = at
    while tokens[at].tag in _BEFORE_VALUE:
        at += 1
    if tokens[at].tag != "AMOUNT":
        return None
    has_own_unit = tokens[at + 1].tag in _NOT_A_FIELD_VALUE and tokens[at + 2].tag != "COLON"
    if has_own_unit and not _field_value(tokens, at + 2):  # else that unit labels the next field
        return None
    adjoins = all(token.tag in SMOKING_WORDS or token.tag == "HISTORY" for token in tokens[i:at])
    return at if at > label_end or adjoins else None


def _label(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.tag in ("THEN", "RESTART", "CURRENT", "FORMER", "TOTAL_WORD")]


def _pack_years_field(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    colon = next((j for j in range(i + 1, i + 8) if tokens[j].tag in ("COLON", "AMOUNT", "STOP", "")), i + 1)
    labelled = tokens[colon].tag == "COLON" and tokens[colon - 1].tag not in ("DAYS", "QUIT", "AGE", "OTHER")
    at = _field_value(tokens, i + 1) or (_field_value(tokens, colon) if labelled else None)
    return None if at is None else read_total(tokens[at].value, at + 1)


def _unit_first(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """As in "Packs/day: 1", and "a pack-a-day smoker"."""
    per = per_days(tokens, i + 1)
    if per is None:
        return (
            read_rate(exactly(1), tokens, i)
            if tokens[i].text == "pack" and tokens[i + 1].tag == "AND"
            else None
        )
    if (at := _field_value(tokens, per[1])) is not None:
        rate = tokens[at].value.scaled((tokens[i].value or CIGARETTE) / per[0])
        return [*_label(tokens[i:at]), daily("RATE", rate)], at + 1
    if tokens[i].text == "pack" and tokens[per[1]].tag != "COLON":
        return read_rate(exactly(1), tokens, i)
    return [Token("CIGARETTE" if tokens[i].tag == "CIGARETTE" else "RATE_FIELD")], per[1]


def _years_field(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    at = _field_value(tokens, i + 1) if tokens[i].value == YEAR else None
    if at is None or tokens[at].value.high > MOST_YEARS:
        return None
    about = [Token("SMOKING")] if any(token.tag in SMOKING_WORDS for token in tokens[i:at]) else []
    return [*_label(tokens[i:at]), *about, Token("DURATION", Duration(tokens[at].value, YEAR))], at + 1


def _ago_field(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    at = i + 1
    while tokens[at].tag in _BEFORE_VALUE or tokens[at].tag in SMOKING_WORDS:
        at += 1
    if tokens[at].tag != "AMOUNT":
        return None
    unit = tokens[at + 1].value if tokens[at + 1].tag == "DAYS" else YEAR
    return [point(anchor.before_visit(tokens[at].value, unit))], at + 1 + (tokens[at + 1].tag == "DAYS")


RULES: dict[str, Rule] = {
    "PACK_YEARS": _pack_years_field,
    "PACKS": _unit_first,
    "CIGARETTE": _unit_first,
    "DAYS": _years_field,
    "AGO_FIELD": _ago_field,
}

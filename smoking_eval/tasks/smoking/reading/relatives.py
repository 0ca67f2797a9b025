"""Works out when a relative was born, and the age at which a quit is placed in their life."""

from smoking_eval.tasks.smoking.reading.amounts import exactly
from smoking_eval.tasks.smoking.reading.clauses import tags_of
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.times import YEAR, Anchor, Point

_OLDEST_CHILD = 70


def _years(token: Token) -> float | None:
    """The age that a token may give."""
    if token.tag == "AMOUNT" and token.value.high < _OLDEST_CHILD:
        return float(token.value.middle)
    if token.tag == "DURATION":
        return float(token.value.years.middle)
    return token.value.age if token.tag == "POINT" and token.value.form == "age" else None


def _is_past_age(tokens: list[Token], i: int) -> bool:
    before = tokens[max(i - 2, 0) : i]
    turned = tokens[i].text == "turned" and "WHEN" in tags_of(tokens[max(i - 4, 0) : i])
    was = tags_of(before[-1:]) == {"WAS"} and before[0].text != "has"  # not "has had his 4th birthday"
    return "CURRENT" not in tags_of(before) and (turned or was)


def age_then(tokens: list[Token]) -> float | None:
    """The age in "when her son was 5"."""
    return next(
        (
            _years(token)
            for i, token in enumerate(tokens)
            if _is_past_age([Token("WHEN"), *tokens], i + 1) and _years(token)
        ),
        None,
    )


def age_after_aside(tokens: list[Token]) -> float:
    """The age in "when her son, born in 1990, turned 10", or else 0."""
    for i, token in enumerate(tokens[:-1]):
        if token.tag in ("COMMA", "CLOSE", "DASH") and (age := age_then(tokens[i + 1 : i + 3])):
            return age
    return 0


def birth_of(tokens: list[Token], anchor: Anchor) -> Point | None:
    """The birth of someone whose birth date or present age these tokens give."""
    for i, token in enumerate(tokens):
        before, after = tags_of(tokens[max(i - 2, 0) : i]), tags_of(tokens[i + 1 : i + 2])
        if token.tag == "POINT" and token.value.form != "age":
            if "BORN" in before or (
                "BORN" in tags_of(tokens[:i]) and before & {"IN", "OPEN", "COMMA", "WAS"}
            ):
                born: Point = token.value
                return born
        elif (years := _years(token)) is not None and not _is_past_age(tokens, i):
            bracketed = "OPEN" in before and "CLOSE" in after and token.tag == "AMOUNT"
            if (
                token.tag == "POINT"
                or bracketed
                or "OLD" in after
                or before & {"IS", "CURRENT"}
                or "CURRENT" in after
            ):
                return anchor.before_visit(exactly(years), YEAR)
    return None

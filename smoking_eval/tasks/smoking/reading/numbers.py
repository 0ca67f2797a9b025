"""Joins number tokens into amounts: mixed fractions, ranges, and the hedges on either side."""

from smoking_eval.tasks.smoking.reading.amounts import Amount, exactly
from smoking_eval.tasks.smoking.reading.lexicon import Token

PAD = [Token("")] * 8  # lets a rule look ahead without counting
_MOST_WHOLE_PACKS = 6
_STARTS = frozenset({"NUMBER", "FRACTION", "A", "HEDGE"})
_UNITS = frozenset({"PACKS", "DAYS"})
_RANGE_WORDS = frozenset({"DASH", "TO", "OR"})


def _number(tokens: list[Token], i: int) -> tuple[float, int] | None:
    """One number starting at `i`, and the position after it."""
    token, following = tokens[i], tokens[i + 1]
    if token.tag == "FRACTION":
        return token.value, i + 1 + (following.tag == "A" and tokens[i + 2].tag in _UNITS)
    if token.tag == "A":
        if following.tag == "FRACTION":
            return _number(tokens, i + 1)
        return (1.0, i + 1) if following.tag == "PACKS" else None
    if token.tag != "NUMBER":
        return None
    if token.value == 100 and token.text[0].isalpha():
        at = i + 1 + (following.tag == "AND")
        if tokens[at].tag == "NUMBER":
            return 100 + tokens[at].value, at + 1
    repeated = [("OPEN", None), (token.tag, token.value), ("CLOSE", None)]
    if following.tag == "OPEN" and [(each.tag, each.value) for each in tokens[i + 1 : i + 4]] == repeated:
        return token.value, i + 4  # "two (2)"
    at = i + 1 + (following.tag in ("AND", "DASH"))
    of_packs = tokens[at + 1].tag in ("PACKS", "A")  # "from age 18 half a pack" is no mixed number
    if tokens[at].tag == "FRACTION" and token.value < (_MOST_WHOLE_PACKS if of_packs else 100):
        return token.value + tokens[at].value, at + 1
    return token.value, i + 1


def _upper_end(tokens: list[Token], start: int, i: int, low: float) -> tuple[float, int] | None:
    """The second number of a range whose first runs from `start` to `i`."""
    between = start > 0 and tokens[start - 1].text == "between"
    # "half a pack to a pack" repeats the unit.
    repeated = tokens[i].tag == "PACKS" and tokens[i + 1].tag in ("TO", "OR")
    if repeated and tokens[start - 1].text == "from":
        return None
    at = i + repeated
    if tokens[at].tag in _RANGE_WORDS or (between and tokens[at].tag == "AND"):
        at += 1 + (tokens[at].tag == "DASH" and tokens[at + 1].tag == "TO")  # "a 30- to 40-year history"
    elif not (tokens[at].text.isalpha() and tokens[start].text.isalpha() and tokens[at].tag == "NUMBER"):
        return None
    found = _number(tokens, at)
    short_year = low > 1900 and len(tokens[at].text) == 2  # 1985-99
    if found and short_year and tokens[found[1]].tag not in ("DAYS", "PACK_YEARS", "PACKS", "CIGARETTE"):
        return low + (found[0] - low) % 100, found[1]
    return found if found and low < found[0] and (low > 1900) == (found[0] > 1900) else None


def _amount(tokens: list[Token], i: int) -> tuple[Token, int] | None:
    hedges = []
    while tokens[i].tag == "HEDGE":
        hedges.append(tokens[i].value)
        i += 1
    found = _number(tokens, i)
    if found is None and hedges:
        # "about a year", "~pack a day"
        if tokens[i].tag == "A" and tokens[i + 1].tag == "DAYS":
            found = 1.0, i + 1
        elif tokens[i].tag == "PACKS":
            found = 1.0, i
    if found is None:
        return None
    amount, end = exactly(found[0]), found[1]
    if upper := _upper_end(tokens, i, end, found[0]):
        amount, end = Amount(found[0], upper[0], "range"), upper[1]
    if tokens[end].tag == "AFTER_HEDGE":
        hedges.append(tokens[end].value)
        end += 1
    for hedge in hedges:
        amount = amount.hedged(hedge)
    return Token("AMOUNT", amount, tokens[i].text), end


def join_numbers(tokens: list[Token]) -> list[Token]:
    padded = tokens + PAD
    joined: list[Token] = []
    done = 0
    for i, token in enumerate(tokens):
        if token.tag in _STARTS and i >= done and (found := _amount(padded, i)):
            if token.text == "up to" and (found[0].value.low > 1900 or padded[found[1] + 1].tag == "AGO"):
                found = Token("UNTIL"), i + 1  # "smoked up to 5 years ago"
            joined += tokens[done:i]
            joined.append(found[0])
            done = found[1]
    return joined + tokens[done:] if done else tokens

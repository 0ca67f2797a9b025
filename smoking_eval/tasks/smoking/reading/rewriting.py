"""The rules that join tokens into larger ones, and how they are applied."""

from collections.abc import Callable

from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.numbers import PAD
from smoking_eval.tasks.smoking.reading.times import Anchor, Point

Found = tuple[list[Token], int] | None  # the tokens to put in place, and the position to go on from
Rule = Callable[[list[Token], int, Anchor], Found]

UNITS = frozenset({"DAYS", "PACKS", "PACK_YEARS", "CIGARETTE", "PER", "SLASH"})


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


def span(start: Point, end: Point) -> list[Token]:
    return [Token("FROM"), point(start), Token("TO"), point(end)]

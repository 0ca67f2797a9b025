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
    padded = tokens + PAD
    result: list[Token] = []
    done = 0
    for i, token in enumerate(tokens):
        if token.tag in rules and i >= done and (found := rules[token.tag](padded, i, anchor)):
            result += tokens[done:i]
            result += found[0]
            done = found[1]
    return result + tokens[done:] if done else tokens


def point(value: Point) -> Token:
    return Token("POINT", value)


def span(start: Point, end: Point) -> list[Token]:
    return [Token("FROM"), point(start), Token("TO"), point(end)]

"""Tells the words that start another smoking period from those that only look like it."""

from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.rewriting import Found, Rule
from smoking_eval.tasks.smoking.reading.times import Anchor

_AFTER_STAGE = ("COLON", "CLOSE", "OPEN", "DASH", "COMMA", "STOP", "WAS", "IS", "AMOUNT", "")


def _stage(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """A label such as "Period 2:" says that another period follows, and its number is no amount."""
    number = tokens[i + 1]
    if number.tag == "AMOUNT" and number.value.high < 7 and tokens[i + 2].tag in _AFTER_STAGE:
        return [Token("THEN")] if number.value.high > 1 else [], i + 2
    return [], i + 1


def _stages(tokens: list[Token], i: int, anchor: Anchor) -> Found:
    """The years in "two stints of 10 and 20 years" and "three stretches of 8 years each"."""
    tags = [token.tag for token in tokens[i - 1 : i + 5]] if i else []
    if tags[2:] == ["AMOUNT", "AND", "AMOUNT", "DAYS"]:
        return [Token("FOR"), Token("AMOUNT", tokens[i + 1].value.plus(tokens[i + 3].value))], i + 4
    if tags[:4] == ["AMOUNT", "STAGES", "AMOUNT", "DAYS"] and tokens[i + 3].text == "each":
        years = tokens[i - 1].value.times(tokens[i + 1].value)
        return [Token("FOR"), Token("AMOUNT", years), tokens[i + 2]], i + 4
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


RULES: dict[str, Rule] = {"STAGE": _stage, "STAGES": _stages, "THEN": _then}
